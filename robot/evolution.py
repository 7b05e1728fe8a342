"""What passes between a search, the world that scores it, and whoever watches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from robot.display import Shown, as_html
from robot.policy import Policy

type Scores = NDArray[np.float64]
# Scores candidates, higher being better, on the episodes that follow from a generation's number.
# A candidate's score does not depend on the others, so any of them may be scored anywhere.
type Scorer[Candidate] = Callable[[Sequence[Candidate], int], Scores]


class Judge[Candidate](NamedTuple):
    """Scores finalists, in up to so many rounds. Each round has episodes of its own, which had no part in training."""

    score: Scorer[Candidate]
    rounds: int = 1


class Generation(NamedTuple):
    """A row of the history. The scores are those of that generation's own training episodes."""

    generation: int  # from 1
    best_score: float
    mean_score: float
    best_nodes: int
    mean_nodes: float


type Listener = Callable[[Generation], object]


class Population(NamedTuple):
    """One generation's candidates."""

    candidates: Sequence[Any]
    scores: Scores
    parents: Sequence[Sequence[Any]]  # of each; none if it is new or unchanged


@dataclass(frozen=True)
class TrainResult(Shown):
    policy: Policy
    score: float  # from 0 to 1, on episodes that had no part in training or in choosing the champion
    nodes: int
    generations: int
    train_s: float  # all generations, without imports, compiling or the final scoring
    interrupted: bool
    details: dict[str, Any]
    history: list[Generation] = field(repr=False)

    def _repr_html_(self) -> str:
        rows = self._rows("policy", "details", "history") | self.details
        return as_html(f"Trained a {self.policy.title}", rows, self.policy.rules())
