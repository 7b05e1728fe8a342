"""The contract between the run loop and a chassis driver."""

from collections import Counter
from typing import NamedTuple, Protocol

from robot.motion import Motion, Outcome, Reading
from robot.profile import RobotProfile, Sense


class ChassisInfo(NamedTuple):
    name: str
    senses: tuple[Sense, ...]
    profile: RobotProfile | None  # None if the chassis does not know its own size and speeds
    can_dock: bool = False


class Chassis(Protocol):
    """A driver. One thread calls it, and any method but `halt` may raise ChassisError.

    Only `poll` keeps the wheels turning: when the caller dies or hangs, the chassis stops.
    """

    @property
    def health(self) -> Counter[str]:
        """Counts of what has happened on the link, such as frames that arrived damaged."""

    def connect(self) -> ChassisInfo:
        """Find the chassis, without moving it. From here on `poll` gives readings."""

    def prepare(self, profile: RobotProfile) -> None:
        """Get ready to clean at this profile's speeds and with its calibration, brushes on."""

    def begin(self, motion: Motion) -> None:
        """Start a motion, once the one before has given its outcome."""

    def poll(self) -> list[Reading | Outcome]:
        """Wait at most 0.1 s for news. Each motion gives exactly one outcome."""

    def halt(self) -> bool:
        """Stop the wheels and brushes for good, and say whether the chassis confirmed it.

        Safe at any time. A second call only repeats the answer.
        """

    def dock(self) -> None:
        """After `halt`, send it home to charge. Only for a chassis that `can_dock`."""
