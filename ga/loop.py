"""The generation loop."""

import gc
from collections.abc import Callable, Hashable
from random import Random

import numpy as np

from ga.search import Search
from robot.errors import InputError
from robot.evolution import Generation, Scorer


class Evolution[Candidate: Hashable]:
    """A generation's randomness follows from the seed and its number, so a run can stop and go on at any of them."""

    def __init__(
        self, search: Search[Candidate], scorer: Scorer[Candidate], size: Callable[[Candidate], int], seed: int
    ) -> None:
        self.search, self.scorer, self.seed, self._size = search, scorer, seed, size
        self.history: list[Generation] = []

    def step(self) -> Generation:
        number = len(self.history)
        # Trees hold no cycles, and searching a large population for them can take as long as breeding it.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            candidates = self.search.ask(Random(f"{self.seed}/{number}"))
            scores, sizes = self.scorer(candidates, number), list(map(self._size, candidates))
        finally:
            if was_collecting:
                gc.enable()
        if not np.isfinite(scores).all():
            raise InputError("fitness: it gave a score that is not a finite number. Mend the fitness function.")
        self.search.tell(scores)
        best_score, mean_score = round(float(scores.max()), 6), round(float(scores.mean()), 6)
        mean_size = round(sum(sizes) / len(sizes), 2)
        self.history.append(Generation(number + 1, best_score, mean_score, sizes[scores.argmax()], mean_size))
        return self.history[-1]
