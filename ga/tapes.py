"""Searches over tapes, and the classic one. A tape is bytes, each the number of a move in MOVE_NAMES."""

from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

import numpy as np

from ga.search import Child, Search
from robot.evolution import Judge

DIRECTIONS = 4  # up, down, left and right; a tape is never bred to stay


class TapeGenes(NamedTuple):
    lifespan: int
    mutation_rate: float
    crossover: str  # of the classic search: halves, alternate or random
    # The moves of a tape up to its best moment. It tells a search nothing of where to go.
    useful_part: Callable[[bytes], bytes]


class TapeSearch(Search[bytes]):
    key = "tapes"

    def __init__(self, genes: TapeGenes, size: int) -> None:
        super().__init__(size)
        self.lifespan, self.mutation_rate, self.crossover, self.useful_part = genes

    def write(self, tape: bytes) -> str:
        return tape.hex()[1::2]

    def read(self, data: Any) -> bytes:
        return bytes(int(digit, DIRECTIONS) for digit in data)

    def champion(self, judge: Judge[bytes]) -> bytes:
        """The shortest of the best."""
        scores = judge.score(tapes := self.finalists(), 0)
        best = (tape for tape, score in zip(tapes, scores, strict=True) if score == scores.max())
        return min(best, key=lambda tape: len(self.useful_part(tape)))


class ClassicTapeSearch(TapeSearch):
    """Parents are drawn in proportion to their scores, so a score of 0 drops out. If all do, it starts anew."""

    def breed(self, random: Random) -> list[Child[bytes]]:
        draws = np.random.default_rng(random.getrandbits(64))
        children = draws.integers(DIRECTIONS, size=(self.size, self.lifespan), dtype=np.uint8)
        if not self.scores.any():
            return [(child.tobytes(), ()) for child in children]
        couples = draws.choice(len(self.candidates), (self.size, 2), p=self.scores / self.scores.sum())
        # Where the lifespan has grown, the new genes stay random.
        genes = np.frombuffer(b"".join(self.candidates), np.uint8).reshape(len(self.candidates), -1)[:, : self.lifespan]
        shape, places = (self.size, genes.shape[1]), np.arange(genes.shape[1])
        if self.crossover == "random":
            from_first = draws.integers(2, size=shape, dtype=bool)
        else:
            from_first = places < len(places) // 2 if self.crossover == "halves" else places % 2 == 0
        crossed = np.where(from_first, genes[couples[:, 0]], genes[couples[:, 1]])
        np.copyto(children[:, : len(places)], crossed, where=draws.random(shape, np.float32) >= self.mutation_rate)
        return [
            (child.tobytes(), (self.candidates[first], self.candidates[second]))
            for child, (first, second) in zip(children, couples.tolist(), strict=True)
        ]
