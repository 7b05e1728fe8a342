import math
import statistics
from itertools import islice
from pathlib import Path

import pytest

import evosweep
from evosweep.settings import EvaluateSettings, TrainSettings
from evosweep.training import Trainer
from robot.errors import InputError
from robot.policy import Policy, load_policy
from sim.maps.paths import read_path
from sim.target.world import WORLD

MAZE = Path(__file__).parents[3] / "examples" / "maps" / "maze.txt"


def new_crowd(algorithm="default", **target):
    return Trainer(TrainSettings(world="target", algorithm=algorithm, target=target))


def lives(crowd):
    while True:
        crowd.step()
        yield crowd.task.course.play(crowd.population.candidates)


def train(generations=None, **settings):
    return evosweep.train(world="target", generations=generations, **settings)


def generations_until_half_arrive(crowd):
    return next(number for number, trial in enumerate(islice(lives(crowd), 200), 1) if trial.arrived.sum() >= 50)


def test_half_the_default_crowd_soon_arrives():
    goals = [(0, 0), (700, 400), (40, 210), (380, 20), (650, 120), (300, 390), (410, 230)]
    counts = [generations_until_half_arrive(new_crowd(goal=goal)) for goal in goals]
    assert statistics.median(counts) <= 4


def test_the_classic_crowd_learns():
    crowd = new_crowd("classic", goal=(500, 130))
    first, *between, last = islice(lives(crowd), 100)
    assert first.arrived.sum() < 25 < 50 <= max(trial.arrived.sum() for trial in between)
    assert last.distances_m.mean() < first.distances_m.mean() / 2


def test_a_route_through_the_maze_is_short_and_a_chassis_drives_it(tmp_path):
    result = train(map=MAZE, target={"start": "1,1", "goal": "6.3, 1"})
    assert result.details["arrived"]
    assert result.details["moves"] <= 1.15 * result.details["shortest_moves"]
    assert result.score == pytest.approx(result.details["shortest_moves"] / result.details["moves"])
    result.policy.save(tmp_path / "route.json")
    assert "examples" not in (tmp_path / "route.json").read_text()
    policy = load_policy(tmp_path / "route.json")
    exact = WORLD.evaluate(policy, EvaluateSettings(drift=0, episodes=1, paths=tmp_path))
    assert (exact.coverage, exact.details["bumped"]) == (1, 0)
    path = read_path(tmp_path / "episode-0000.csv")
    assert path[0, 1:].tolist() == [1, 1]
    assert math.dist(path[-1, 1:], (6.3, 1)) <= 0.251
    drifting = WORLD.evaluate(policy, EvaluateSettings(drift=30, episodes=4))
    assert drifting.coverage < 0.8
    assert drifting.details["bumped"] > 0.5


def test_the_arena_counts_y_downwards():
    assert set(train(20, target={"goal": [350, 50]}).policy.tape) == {"up"}


def test_a_tape_that_falls_short_says_so(caplog):
    result = train(1, algorithm="classic", target={"goal": [690, 10]})
    assert not result.details["arrived"]
    assert result.score < 0.5
    assert "short of the goal" in caplog.text


def test_a_gap_too_narrow_for_the_chassis_is_pointed_out(caplog):
    result = train(30, target={"goal": [600, 200], "obstacles": [[450, 0, 20, 185], [450, 215, 20, 185]]})
    assert result.details["arrived"]
    assert "would bump" in caplog.text


@pytest.mark.parametrize("classic", [False, True])
def test_settings_change_between_generations(classic):
    crowd = new_crowd("classic" if classic else "default")
    next(lives(crowd))
    goal_m = crowd.task.course.goal_m
    crowd.task.change(size=7, lifespan=40, robot_size=10, mutation_rate=0.5)
    crowd.follow_task()
    assert next(lives(crowd)).moves.shape == (7, 40)
    assert (crowd.task.course.goal_m, crowd.task.course.size_m, crowd.task.must_arrive) == (goal_m, 0.1, 4)
    for changes in ({"robot_size": 450}, {"lifespan": 0}, {"size": 0}):
        with pytest.raises(InputError):
            crowd.task.change(**changes)
    assert next(lives(crowd)).moves.shape == (7, 40)
    assert crowd.task.target.robot_size == 10


def test_the_crowd_learns_again_when_its_goal_moves():
    crowd = new_crowd(goal=(600, 50))
    generations_until_half_arrive(crowd)
    crowd.task.move_goal((1.0, 0.5))
    crowd.follow_task()
    assert 1 < generations_until_half_arrive(crowd) < 10
    with pytest.raises(InputError, match="no route"):
        crowd.task.move_goal((9.0, 0.5))
    assert crowd.task.course.goal_m == (1.0, 0.5)
    crowd.task.move_goal()
    assert crowd.task.course.goal_m != (1.0, 0.5)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"target": {"goal": "1,2,3"}}, "not a point"),
        ({"target": {"goal": [690, 10], "lifespan": 20}}, "lifespan of at least"),
        ({"target": {"lifespan": 100_000}, "population": 100_000}, "genes"),
        ({"map": MAZE, "target": {"start": [0, 0]}}, "does not fit"),
        ({"map": MAZE, "target": {"start": [1e300, 0]}}, "does not fit"),
        ({"map": MAZE, "target": {"obstacles": [[1, 1, 1, 1]]}}, "for the arena"),
        ({"map": [MAZE, MAZE]}, "one --map"),
    ],
)
def test_impossible_settings_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        train(1, **settings)


def test_a_tape_needs_a_sound_course_to_be_evaluated():
    policy = train(1).policy
    damaged = policy.model_copy(update={"course": policy.course | {"plan": {"pixels": 3}}})
    for bad, cause in ((damaged, "damaged"), (Policy(world="target", tape=["up"]), "no course")):
        with pytest.raises(InputError, match=cause):
            WORLD.evaluate(bad, EvaluateSettings())


def test_a_tape_is_trained_run_and_validated_from_the_command_line(cli):
    trained = cli("train", "--world", "target", "--goal", "500,100", "--generations", 20, "--json").json
    assert trained["arrived"]
    assert cli("run", "policy.json", "--emulated", "--log", "run.mcap", "--json").json["stop_reason"] == "tape_ended"
    verdict = cli("validate", "run.mcap", "--json").json
    assert (verdict["verdict"], verdict["mismatches"]) == ("pass", 0)
