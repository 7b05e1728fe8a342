"""What training and evaluation need from a world."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ga.population import Mutation, Selection
from ga.search import Candidate, Scorer, Search
from robot.policy import Policy

# Given a tree and its coverage in each of a generation's episodes, returns its score.
Fitness = Callable[[Candidate, NDArray[np.float64]], float]


class Operators(NamedTuple):
    """The user's own parts of a tree search."""

    fitness: Fitness | None = None
    selection: Selection | None = None
    mutation: Mutation | None = None

    def scores(self, trees: Sequence[Candidate], coverage: NDArray[np.float64]) -> NDArray[np.float64]:
        """One score for each tree, from a row of coverages for each."""
        if self.fitness is None:
            return np.asarray(coverage.mean(axis=1))
        return np.array([self.fitness(tree, row) for tree, row in zip(trees, coverage, strict=True)], float)


class Evaluation(NamedTuple):
    coverage: float  # the mean
    interval: tuple[float, float] | None  # 95% confidence in that mean; None for a single episode
    episodes: int
    details: dict[str, Any]

    @classmethod
    def of(cls, coverages: NDArray[np.float64], details: dict[str, Any]) -> "Evaluation":
        from scipy.special import stdtrit

        mean, count = float(coverages.mean()), coverages.size
        if count < 2:
            return cls(mean, None, count, details)
        margin = float(stdtrit(count - 1, 0.975) * coverages.std(ddof=1) / count**0.5)
        return cls(mean, (max(0.0, mean - margin), min(1.0, mean + margin)), count, details)


class Result(NamedTuple):
    policy: Policy  # `made` is filled in by the caller
    score: float  # from 0 to 1, on episodes that had no part in training or in choosing the champion
    details: dict[str, Any]  # more figures for the user, such as the baselines' scores


class Training(Protocol):
    """One world, set up for one run. Making it reads the maps and raises InputError if they will not do."""

    search: Search
    # Compiled and ready when the Training is made. It can be sent to worker processes, and holds the maps.
    scorer: Scorer
    generations: int  # how many to run if the user gives neither generations nor minutes

    def size(self, candidate: Candidate) -> int:
        """Nodes, or moves on a tape."""

    def policy(self, candidate: Candidate) -> Policy: ...

    def finish(self, finalists: Sequence[Candidate]) -> Result:
        """Pick and score the champion. The same finalists always give the same result."""
