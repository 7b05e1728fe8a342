"""What the generation loop needs from a world."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from ga.search import Candidate, Scorer, Search
from robot.policy import Policy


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
