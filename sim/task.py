"""A world, set up for one training: what scores the candidates, and makes a policy of the champion."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from robot.draws import CHOOSING, CHOOSING_ON, SCORING
from robot.errors import note
from robot.evolution import Judge, Scorer, Scores
from robot.policy import Policy, load_policy
from robot.profile import RobotProfile
from robot.track import Table
from robot.tree import Tree, count_nodes
from sim.settings import TaskSettings, Unused

# Given a tree and its coverage in each of a generation's episodes, returns its score.
# If it needs a third argument, that is the Episodes.
type Fitness = Callable[..., float]


class Result(NamedTuple):
    policy: Policy  # `made` is filled in by the caller
    score: float  # from 0 to 1, on episodes that had no part in training or in choosing the champion
    details: dict[str, Any]  # more figures for the user, such as the baselines' scores


class Task[Candidate: Hashable](ABC):
    """Making one reads the maps and compiles the simulator. Raises InputError if they will not do."""

    scorer: Scorer[Candidate]  # it holds the maps
    unused: ClassVar[Unused] = {}  # settings that are harmless here, and are only mentioned
    scored_where = ""  # follows the champion's score in a sentence
    generations: int  # how many to run if the user gives neither generations nor minutes

    def __init__(self, settings: TaskSettings) -> None:
        self.settings, self.robot = settings, settings.robot or RobotProfile()

    @abstractmethod
    def size(self, candidate: Candidate) -> int: ...

    @abstractmethod
    def policy(self, candidate: Candidate) -> Policy: ...

    @abstractmethod
    def result(self, champion: Candidate) -> Result: ...

    def judge(self, generations: int) -> Judge[Candidate]:
        """For picking the champion, after a training of that length."""
        return Judge(lambda finalists, _: self.scorer(finalists, CHOOSING))

    def workers_scorer(self) -> Scorer[Candidate]:
        """One that can be sent to other processes, and starts no threads."""
        return self.scorer


class Episodes(NamedTuple):
    """Each has a value for each episode. From a simulator, each has a row of those for each tree."""

    coverage: Table
    bumps: Table
    distance_m: Table
    duration_s: Table


class Simulator(Protocol):
    def coverage(self, trees: Sequence[Tree], generation: int, episodes: int, threads: int | None) -> Table:
        """A row for each tree, and a column for each of a generation's first episodes."""

    def episodes(self, trees: Sequence[Tree], generation: int, episodes: int, threads: int | None) -> Episodes:
        """The same, with more figures, which may take longer."""


def _wants_episodes(fitness: Fitness) -> bool:
    try:
        inspect.signature(fitness).bind("tree", "coverages")
    except TypeError:
        return True
    return False


@dataclass(frozen=True)
class TreeScorer:
    simulator: Simulator
    episodes: int
    threads: int | None
    fitness: Fitness | None

    def __call__(self, trees: Sequence[Tree], generation: int) -> Scores:
        if self.fitness and _wants_episodes(self.fitness):
            rows = map(Episodes, *self.simulator.episodes(trees, generation, self.episodes, self.threads), strict=True)
            return np.array(
                [self.fitness(tree, row.coverage, row) for tree, row in zip(trees, rows, strict=True)], float
            )
        coverage = self.simulator.coverage(trees, generation, self.episodes, self.threads)
        if self.fitness is None:
            return np.asarray(coverage.mean(axis=1))
        return np.array([self.fitness(tree, row) for tree, row in zip(trees, coverage, strict=True)], float)


def in_rounds(scorer: Scorer[Tree]) -> Scorer[Tree]:
    return lambda trees, round: scorer(trees, CHOOSING_ON + round if round else CHOOSING)


class TreeTask(Task[Tree]):
    scorer: TreeScorer
    judging_episodes: int  # in each round
    scored_where = " on unseen episodes"

    def __init__(self, settings: TaskSettings, own_fitness: bool) -> None:
        super().__init__(settings)
        self.own_fitness = own_fitness

    size = staticmethod(count_nodes)

    def judge(self, generations: int) -> Judge[Tree]:
        return Judge(in_rounds(replace(self.scorer, episodes=self.judging_episodes)))

    def scored(self, champion: Tree, simulator: Simulator, episodes: int, baselines: Sequence[str] = ()) -> Result:
        """Beside the built-in `baselines`, and beside any start, which is handed back unless it is beaten."""
        others = {start.name: start.policy.genome} if (start := self.settings.start) else {}
        others |= {name: load_policy(name).genome for name in baselines if name not in others}
        trees = list(dict.fromkeys([champion, *others.values()]))
        means = simulator.coverage(trees, SCORING, episodes, self.settings.threads).mean(axis=1)
        scores = dict(zip(trees, means.tolist(), strict=True))
        if start and (champion == start.policy.genome or not self._beats(champion, start.policy.genome, scores)):
            note("No tree beat %s, so that is the result. A longer training may.", start.name)
            champion = start.policy.genome
        details = {"baselines": {name: scores[tree] for name, tree in others.items()}} if others else {}
        return Result(self.policy(champion), scores[champion], details)

    def _beats(self, tree: Tree, start: Tree, coverages: dict[Tree, float]) -> bool:
        """A user's own fitness may well trade coverage away, so then it has the last word."""
        if self.own_fitness:
            judge = self.judge(0)
            ours, theirs = np.sum([judge.score([tree, start], round) for round in range(judge.rounds)], axis=0)
            return bool(ours >= theirs)
        return coverages[tree] >= coverages[start]

    def workers_scorer(self) -> TreeScorer:
        return replace(self.scorer, threads=1)
