"""The floor world's episodes: which home, start and drift follow from a seed, a generation and a number."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from robot.draws import CHOOSING, draw_bits, episode_key
from robot.floor.language import FloorLanguage
from robot.motion import Pose
from robot.navigation.localiser import UNKNOWN
from robot.profile import RobotProfile
from robot.track import Table
from robot.tree import Tree
from sim.floor.batch import TOTALS, new_workspace, pack_trees, run_batch
from sim.floor.body import place_disc
from sim.floor.physics import Disc
from sim.floor.terrain import Terrain, make_terrain
from sim.maps.homes import generate_home
from sim.task import Episodes
from sim.threads import run_jobs

# A home takes as long to make as some twenty episodes take to run, so training takes turns among this many.
TRAINING_HOMES = 150


def home_seed(seed: int, generation: int, turn: int) -> int:
    return draw_bits(episode_key(seed, generation, turn), 2)


def _generated_terrain(seed: int, profile: RobotProfile) -> Terrain:
    return make_terrain(generate_home(seed), profile)


_training_terrain = lru_cache(TRAINING_HOMES)(_generated_terrain)


@dataclass(frozen=True)
class FloorSimulator:
    language: FloorLanguage
    maps: tuple[Terrain, ...]  # with none, homes are generated
    profile: RobotProfile
    seed: int
    drifts: tuple[float, ...]  # that the episodes take turns at
    most_homes: int = TRAINING_HOMES  # that are generated for training

    trees_per_job = 16

    def terrain(self, generation: int, episode: int, episodes: int) -> Terrain:
        turn = max(generation, 0) * episodes + episode
        return self.maps[turn % len(self.maps)] if self.maps else self.generated(generation, turn)

    def generated(self, generation: int, turn: int) -> Terrain:
        """Scoring and evaluating have homes of their own, which training never meets."""
        if generation < CHOOSING:
            return _generated_terrain(home_seed(self.seed, generation, turn), self.profile)
        return _training_terrain(home_seed(self.seed, 0, turn % min(self.most_homes, TRAINING_HOMES)), self.profile)

    def place(self, terrain: Terrain, generation: int, episode: int) -> tuple[Disc, Pose]:
        """The robot, and what it is told of its start."""
        drift = self.drifts[(generation + episode) % len(self.drifts)]
        return place_disc(terrain, self.profile, drift, episode_key(self.seed, generation, episode)), UNKNOWN

    def episodes(self, trees: Sequence[Tree], generation: int, episodes: int, threads: int | None) -> Episodes:
        parts = [slice(first, first + self.trees_per_job) for first in range(0, len(trees), self.trees_per_job)]
        batches = [pack_trees(self.language, trees[part]) for part in parts]
        table = np.empty((len(trees), episodes), TOTALS)

        def run(job: int) -> None:
            part, episode = divmod(job, episodes)
            terrain, seed = self.terrain(generation, episode, episodes), episode_key(self.seed, generation, episode)
            disc, start = self.place(terrain, generation, episode)
            space = new_workspace(terrain, disc, terrain.duration_s, record=False)
            table[parts[part], episode] = run_batch(
                self.language, batches[part], self.profile, disc, seed, space, start
            )

        run_jobs(run, len(parts) * episodes, threads)
        return Episodes(*(table[name].astype(float) for name in Episodes._fields))

    def coverage(self, trees: Sequence[Tree], generation: int, episodes: int, threads: int | None) -> Table:
        return self.episodes(trees, generation, episodes, threads).coverage
