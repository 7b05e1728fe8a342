"""The floor world's episodes: which home, start and drift follow from a seed, a generation and a number."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from robot.draws import CHOOSING, draw_bits, episode_key
from robot.profile import RobotProfile
from robot.tree import Tree
from sim.floor.episodes import Table, coverages, plant
from sim.floor.terrain import Terrain, survey
from sim.maps.homes import generate_home
from sim.threads import run_jobs

# A home takes as long to make as some fifty episodes take to run, so training takes turns among this many.
TRAINING_HOMES = 150
_TREES_PER_JOB = 16


def _generated_terrain(home_seed: int, profile: RobotProfile) -> Terrain:
    return survey(generate_home(home_seed), profile)


_training_terrain = lru_cache(TRAINING_HOMES)(_generated_terrain)


class FloorWorld(NamedTuple):
    maps: tuple[Terrain, ...]  # with none, homes are generated
    profile: RobotProfile
    seed: int

    def terrain(self, generation: int, episode: int, episodes: int) -> Terrain:
        """Scoring and evaluating have generated homes of their own, which training never meets."""
        turn = max(generation, 0) * episodes + episode
        if self.maps:
            return self.maps[turn % len(self.maps)]
        if generation < CHOOSING:
            return _generated_terrain(draw_bits(episode_key(self.seed, generation, turn), 2), self.profile)
        return _training_terrain(draw_bits(episode_key(self.seed, 0, turn % TRAINING_HOMES), 2), self.profile)

    def coverage(self, trees: Sequence[Tree], generation: int, drifts: Sequence[float], threads: int | None) -> Table:
        """A row for each tree, and a column for each episode, which has the drift given for it."""
        forests = [plant(trees[first : first + _TREES_PER_JOB]) for first in range(0, len(trees), _TREES_PER_JOB)]
        table = np.empty((len(trees), len(drifts)))

        def run(job: int) -> None:
            forest, episode = divmod(job, len(drifts))
            terrain, seed = self.terrain(generation, episode, len(drifts)), episode_key(self.seed, generation, episode)
            rows = slice(forest * _TREES_PER_JOB, (forest + 1) * _TREES_PER_JOB)
            table[rows, episode] = coverages(forests[forest], terrain, self.profile, drifts[episode], seed)

        run_jobs(run, len(forests) * len(drifts), threads)
        return table
