"""The generation loop."""

from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from ga.search import Candidate, Scorer, Scores, Search
from robot.errors import InputError


class Generation(NamedTuple):
    """A row of the history. The scores are those of that generation's own training episodes."""

    generation: int  # from 1
    best_score: float
    mean_score: float
    best_nodes: int
    mean_nodes: float


class Evolution:
    """A generation's randomness follows from the seed and its number, so a run can stop and go on at any of them."""

    def __init__(self, search: Search, scorer: Scorer, size: Callable[[Candidate], int], seed: int) -> None:
        self.search, self.scorer, self.seed = search, scorer, seed
        self.history: list[Generation] = []
        self.candidates: Sequence[Candidate] = ()  # of the latest generation
        self.scores: Scores = np.zeros(0)
        self._size = size

    def step(self) -> Generation:
        number = len(self.history)
        self.candidates = self.search.ask(Random(f"{self.seed}/{number}"))
        self.scores = self.scorer(self.candidates, number)
        if not np.isfinite(self.scores).all():
            raise InputError("fitness: it gave a score that is not a finite number. Mend the fitness function.")
        self.search.tell(self.scores)
        sizes, best = list(map(self._size, self.candidates)), int(self.scores.argmax())
        best_score, mean_score = round(float(self.scores[best]), 6), round(float(self.scores.mean()), 6)
        self.history.append(
            Generation(number + 1, best_score, mean_score, sizes[best], round(sum(sizes) / len(sizes), 2))
        )
        return self.history[-1]
