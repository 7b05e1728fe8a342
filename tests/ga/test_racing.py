import numpy as np

from ga.racing import race
from robot.evolution import Judge


def raced(truths, seed, handicaps=0.0):
    random, played = np.random.default_rng(seed), []

    def score(finalists, round):
        played.extend(finalists)
        return np.array(finalists) + random.normal(0, 1) + random.normal(0, 0.01, len(finalists))

    return race(Judge(score, 24), truths, np.zeros(len(truths)) + handicaps), len(played)


def test_clear_losers_cost_few_rounds_and_a_close_race_is_run_out():
    clear = [raced([0.5, 0.6, 0.9, 0.7], seed) for seed in range(50)]
    assert set(clear) == {(0.9, 12)}
    close = [raced([0.5, 0.51, 0.3, 0.2], seed) for seed in range(200)]
    assert np.mean([winner == 0.51 for winner, _ in close]) > 0.97
    assert np.mean([played for _, played in close]) > 24


def test_a_handicap_counts_and_a_lone_finalist_plays_nothing():
    assert raced([0.5, 0.6], 0, np.array([0, 0.3]))[0] == 0.5
    assert raced([0.5], 0) == (0.5, 0)
