"""The contract between a search and the generation loop."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

# A tree or a tape: immutable and hashable.
Candidate: TypeAlias = Any
Scores: TypeAlias = NDArray[np.float64]
# Scores candidates, higher being better, on the episodes that follow from a generation's number.
# A candidate's score does not depend on the others, so any share of them may be scored anywhere.
Scorer: TypeAlias = Callable[[Sequence[Candidate], int], Scores]


class Search(Protocol):
    """Hands out candidates and takes back scores. Its only randomness is the generator passed in."""

    def ask(self, random: Random) -> Sequence[Candidate]:
        """The next generation."""

    def tell(self, scores: Scores) -> None:
        """Take a score for each candidate of the latest `ask`."""

    def parents(self, place: int) -> Sequence[Candidate]:
        """What the candidate at this place in the latest `ask` was bred from; nothing if it is new or unchanged."""

    def finalists(self) -> Sequence[Candidate]:
        """The candidates to choose a champion from, the most promising first."""

    def save(self) -> dict[str, Any]:
        """All that `restore` needs to go on exactly, as JSON data. Called after `tell`."""

    def restore(self, state: dict[str, Any]) -> None: ...
