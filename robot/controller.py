"""The contract between a policy and whatever drives it: the simulator, a chassis or a replay."""

from typing import NamedTuple, Protocol

from robot.motion import Motion, Outcome, Pose


class Finish(NamedTuple):
    """A controller's word that the run is over."""

    reason: str
    cut_short: bool


class Controller(Protocol):
    """Decides from outcomes alone, and does no I/O. The same outcomes always give the same motions."""

    @property
    def steps(self) -> int:
        """How many steps it has begun. A step is one decision, and may take several motions."""

    @property
    def mid_step(self) -> bool:
        """Whether the latest outcome's step needed the motion just returned, such as backing up after a bump."""

    @property
    def leaf(self) -> int:
        """The number of the node (or place on the tape) behind the latest motion, or -1 if the guard chose it."""

    @property
    def pose(self) -> Pose:
        """Where it believes it is after the latest outcome, in the odometry frame."""

    def senses(self) -> dict[str, float]:
        """What the latest decision sensed, by name. Asking changes nothing."""

    def step(self, outcome: Outcome) -> Motion | Finish:
        """The next motion. The first outcome is that of standing still; none ends later than LAST_OBSTACLE."""
