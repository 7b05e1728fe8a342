"""The contract between a policy and whatever drives it: the simulator, a chassis or a replay."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from robot.motion import Motion, Outcome, Pose


class Finish(NamedTuple):
    """A controller's word that the run is over."""

    reason: str
    cut_short: bool


class Controller(ABC):
    """Decides from outcomes alone, and does no I/O. The same outcomes always give the same motions."""

    steps = 0  # that it has begun. A step is one decision, and may take several motions
    mid_step = False  # the latest outcome's step needed the motion just returned, such as backing up after a bump
    leaf = -1  # the number of the node (or place on the tape) behind the latest motion, or -1 if the guard chose it
    pose = Pose()  # by its estimator, after the latest outcome
    # Of one that uses a map, and only once it has found the robot there.
    pose_on_map: Pose | None = None
    coverage: float | None = None  # the share of its job that it expects to be swept
    is_home = False  # it has driven back to its start
    longest_s: float | None = None  # the limit of a run that is given none

    def recall(self) -> bool:
        """The cleaning must end. Returns whether it goes on all the same, to drive back to its start."""
        return False

    def senses(self) -> dict[str, float]:
        """What the latest decision sensed, by name. Asking changes nothing."""
        return {}

    @abstractmethod
    def step(self, outcome: Outcome) -> Motion | Finish:
        """The next motion. The first outcome is that of standing still; none ends later than LAST_OBSTACLE."""
