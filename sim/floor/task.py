"""The training of a floor tree, with a map or without."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from robot.evolution import Judge
from robot.floor.language import FLOOR, MAPLESS, FloorLanguage
from robot.language import Own
from robot.maps.plan import FloorPlan
from robot.policy import Policy, load_policy
from robot.track import Table
from robot.tree import Tree
from sim.floor.simulator import FloorSimulator
from sim.floor.terrain import make_terrain
from sim.maps.reading import load_map
from sim.navigation.simulator import ARRANGEMENTS, GuidedSimulator, GuidedTraining, arranged_terrain
from sim.settings import TaskSettings
from sim.task import Episodes, Fitness, Result, TreeScorer, TreeTask, in_rounds

MOST_EPISODES, MORE_ON_A_MAP, LEAST_JUDGING_HOMES = 12, 3, 32
FREE_BUMPS_PER_MIN, BUMP_PENALTY = 12.0, 0.004  # for each bump a minute beyond those


class FloorTask(TreeTask):
    generations, population, episodes = 60, 128, 8
    built_in: ClassVar[FloorLanguage] = MAPLESS
    baselines: ClassVar[tuple[str, ...]] = ("bounce", "planner")
    # Training episodes take turns at these multiples of the drift, so that no tree comes to rely on one level.
    drift_multiples: ClassVar[tuple[float, ...]] = (1, 3, 1, 2)
    judging_rounds = 8, 96  # one for each generation, within these bounds. A round has twice a generation's episodes
    scoring_effort = 8  # times a generation's episodes
    usual_fitness: ClassVar[Fitness | None] = None

    def __init__(self, settings: TaskSettings, fitness: Fitness | None) -> None:
        super().__init__(settings, bool(fitness))
        own = settings.start.policy.own if settings.start else Own()
        self.language = self.built_in.with_declared(
            [*(settings.senses or ()), *(settings.leaves or ()), *own.senses, *own.leaves]
        )
        self._scoring, training = self._simulators([load_map(file, self.robot) for file in settings.maps])
        varied = self._training = replace(
            training, drifts=tuple(settings.drift * times for times in self.drift_multiples)
        )
        self.scorer = TreeScorer(
            varied, settings.rooms or self.episodes, settings.threads, fitness or type(self).usual_fitness
        )
        self.judging_episodes = 2 * min(self.scorer.episodes, MOST_EPISODES)
        varied.coverage([load_policy("bounce").genome], 0, 1, 1)  # compile now, not on the training's clock

    def _simulators(self, plans: list[FloorPlan]) -> tuple[FloorSimulator, FloorSimulator]:
        """For the champion's score, and for training."""
        maps = tuple(make_terrain(plan, self.robot) for plan in plans)
        simulator = FloorSimulator(self.language, maps, self.robot, self.settings.seed, (self.settings.drift,))
        return simulator, simulator

    def judge(self, generations: int) -> Judge[Tree]:
        """A longer training has closer finalists, more time to spare for them, and more homes ready to use."""
        homes = max(LEAST_JUDGING_HOMES, generations * self.scorer.episodes)
        scorer = replace(
            self.scorer, simulator=replace(self._training, most_homes=homes), episodes=self.judging_episodes
        )
        return Judge(in_rounds(scorer), int(np.clip(generations, *self.judging_rounds)))

    def policy(self, tree: Tree) -> Policy:
        return Policy(world="floor", own=self.language.own_in(tree), tree=tree, robot=self.robot)

    def result(self, champion: Tree) -> Result:
        """With no homes to make, there is time for more episodes, which a close call with its start needs."""
        effort = self.scoring_effort * (MORE_ON_A_MAP if self.settings.maps and self.settings.start else 1)
        return self.scored(champion, self._scoring, effort * min(self.scorer.episodes, MOST_EPISODES), self.baselines)


def gentle_coverage(tree: Tree, coverages: Table, episodes: Episodes) -> float:
    bumps_per_min = 60 * np.mean(episodes.bumps / episodes.duration_s)
    return float(coverages.mean() - BUMP_PENALTY * max(0.0, bumps_per_min - FREE_BUMPS_PER_MIN))


class GuidedTask(FloorTask):
    """Its episodes take some fifty times as long, so it has fewer."""

    generations, population, episodes = 20, 32, 6
    built_in, baselines, drift_multiples = FLOOR, ("champion", "navigator"), (1, 1.3, 1)
    judging_rounds, usual_fitness = (4, 8), gentle_coverage

    def _simulators(self, plans: list[FloorPlan]) -> tuple[FloorSimulator, FloorSimulator]:
        maps = tuple(arranged_terrain(plan, self.robot, number) for number in range(ARRANGEMENTS) for plan in plans)
        same = self.robot, self.settings.seed, (self.settings.drift,)
        return GuidedSimulator(self.language, maps[: len(plans)], *same), GuidedTraining(self.language, maps, *same)
