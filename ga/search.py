"""What every search has in common: it hands out candidates, and takes back scores."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import islice
from random import Random
from typing import Any

import numpy as np

from robot.evolution import Judge, Population, Scores

KEPT_AT_RANDOM = 0.04  # of the population

type Child[Candidate] = tuple[Candidate, tuple[Candidate, ...]]  # with its parents


def best_first(scores: Scores) -> list[int]:
    """Places by falling score. Of equals, the earlier comes first."""
    return list(np.argsort(-scores, kind="stable").tolist())


class Brood[Candidate](Sequence[Candidate]):
    """Breeds its candidates in order, as they are asked for. So the first can be scored while the rest are bred."""

    def __init__(self, children: Iterable[Child[Candidate]], size: int) -> None:
        self._children, self._size = iter(children), size
        self.candidates: list[Candidate] = []
        self.parents: list[tuple[Candidate, ...]] = []

    def breed_up_to(self, count: int) -> list[Candidate]:
        for candidate, parents in islice(self._children, max(0, count - len(self.candidates))):
            self.candidates.append(candidate)
            self.parents.append(parents)
        return self.candidates

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, places: Any) -> Any:
        is_run = type(places) is slice and not places.step
        return self.breed_up_to(places.indices(self._size)[1] if is_run else self._size)[places]

    def __iter__(self) -> Iterator[Candidate]:
        return iter(self.breed_up_to(self._size))


class Search[Candidate: Hashable](ABC):
    """Its only randomness is the generator passed in."""

    key: str  # of the candidates in a checkpoint
    at_random = False  # a control: it breeds nothing, and draws all but its best few anew

    def __init__(self, size: int) -> None:
        self.size = size
        self.candidates: list[Candidate] = []
        self.scores: Scores = np.zeros(0)
        self._parents: list[tuple[Candidate, ...]] = []
        self.start: Candidate | None = None

    @abstractmethod
    def breed(self, random: Random) -> Iterable[Child[Candidate]]:
        """The next generation, of `size`. At first `candidates` is empty, and once this returns it is the new one."""

    @abstractmethod
    def write(self, candidate: Candidate) -> Any:
        """As JSON data."""

    @abstractmethod
    def read(self, data: Any) -> Candidate: ...

    def begin_with(self, start: Candidate) -> None:
        """The first generation is bred from this one, and holds it."""
        self.start, self.candidates, self.scores = start, [start], np.zeros(1)

    def _drawn(self, random: Random) -> list[Child[Candidate]]:
        kept = Search.finalists(self)[: max(1, round(self.size * KEPT_AT_RANDOM))]
        self.candidates, self.scores = [], np.zeros(0)
        return [*((best, ()) for best in kept), *islice(self.breed(random), self.size - len(kept))]

    def ask(self, random: Random) -> Sequence[Candidate]:
        """`candidates` is whole once all of these have been looked at."""
        brood = Brood(children := self._drawn(random) if self.at_random else self.breed(random), self.size)
        if isinstance(children, list):
            brood.breed_up_to(self.size)
        self.candidates, self._parents = brood.candidates, brood.parents
        return brood

    def tell(self, scores: Scores) -> None:
        self.scores = scores

    @property
    def population(self) -> Population:
        return Population(self.candidates, self.scores, self._parents)

    def finalists(self) -> Sequence[Candidate]:
        """The most promising first."""
        return list(dict.fromkeys(self.candidates[place] for place in best_first(self.scores)))

    def champion(self, judge: Judge[Candidate]) -> Candidate:
        return self.finalists()[0]

    def save(self) -> dict[str, Any]:
        """All that `restore` needs to go on exactly. Call it after `tell`."""
        return {self.key: list(map(self.write, self.candidates)), "scores": self.scores.tolist()}

    def restore(self, state: dict[str, Any]) -> None:
        scored = list(zip(state[self.key], state["scores"], strict=True))
        self.candidates = [self.read(data) for data, _ in scored]
        self.scores = np.array([float(score) for _, score in scored])
        self._parents = [()] * len(scored)
