"""Searches over tapes, and the classic one. A tape is bytes, each the number of a move in MOVE_NAMES."""

from collections.abc import Sequence
from random import Random
from typing import Any, Literal

import numpy as np

from ga.population import best_first
from ga.search import Scores

DIRECTIONS = 4  # up, down, left and right; a tape is never bred to stay

Crossover = Literal["halves", "alternate", "random"]
Child = tuple[bytes, tuple[bytes, ...]]  # a tape and its parents


class TapePopulation:
    """`size`, `lifespan` and `mutation_rate` may be changed between generations."""

    def __init__(self, size: int, lifespan: int, mutation_rate: float) -> None:
        self.size = size
        self.lifespan = lifespan
        self.mutation_rate = mutation_rate
        self.tapes: list[bytes] = []
        self.scores: Scores = np.zeros(0)
        self._parents: list[tuple[bytes, ...]] = []

    def breed(self, random: Random) -> list[Child]:
        """The next generation. At first, `tapes` is empty."""
        raise NotImplementedError

    def ask(self, random: Random) -> Sequence[bytes]:
        self.tapes, self._parents = map(list, zip(*self.breed(random), strict=True))
        return self.tapes

    def tell(self, scores: Scores) -> None:
        self.scores = scores

    def parents(self, place: int) -> Sequence[bytes]:
        return self._parents[place]

    def finalists(self) -> Sequence[bytes]:
        return list(dict.fromkeys(self.tapes[place] for place in best_first(self.scores)))

    def save(self) -> dict[str, Any]:
        return {"tapes": [tape.hex()[1::2] for tape in self.tapes], "scores": self.scores.tolist()}

    def restore(self, state: dict[str, Any]) -> None:
        scored = list(zip(state["tapes"], state["scores"], strict=True))
        self.tapes = [bytes(int(digit, DIRECTIONS) for digit in tape) for tape, _ in scored]
        self.scores = np.array([float(score) for _, score in scored])
        self._parents = [()] * len(scored)


class ClassicTapeSearch(TapePopulation):
    """Parents are drawn in proportion to their scores, so a score of 0 drops out. If all do, it starts anew."""

    def __init__(self, size: int, lifespan: int, mutation_rate: float, crossover: Crossover) -> None:
        super().__init__(size, lifespan, mutation_rate)
        self.crossover = crossover

    def breed(self, random: Random) -> list[Child]:
        draws = np.random.default_rng(random.getrandbits(64))
        children = draws.integers(DIRECTIONS, size=(self.size, self.lifespan), dtype=np.uint8)
        if not self.scores.any():
            return [(child.tobytes(), ()) for child in children]
        couples = draws.choice(len(self.tapes), (self.size, 2), p=self.scores / self.scores.sum())
        # Where the lifespan has grown, the new genes stay random.
        genes = np.frombuffer(b"".join(self.tapes), np.uint8).reshape(len(self.tapes), -1)[:, : self.lifespan]
        shape, places = (self.size, genes.shape[1]), np.arange(genes.shape[1])
        if self.crossover == "random":
            from_first = draws.integers(2, size=shape, dtype=bool)
        else:
            from_first = places < len(places) // 2 if self.crossover == "halves" else places % 2 == 0
        crossed = np.where(from_first, genes[couples[:, 0]], genes[couples[:, 1]])
        np.copyto(children[:, : len(places)], crossed, where=draws.random(shape, np.float32) >= self.mutation_rate)
        return [
            (child.tobytes(), (self.tapes[first], self.tapes[second]))
            for child, (first, second) in zip(children, couples.tolist(), strict=True)
        ]
