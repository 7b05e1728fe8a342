"""The contract between an emulated chassis and the world that it drives in."""

from typing import Protocol

from robot.motion import Motion, Outcome, Pose
from robot.profile import RobotProfile

# Seconds since the start, and the true x_m and y_m in the map's own frame.
PathPoint = tuple[float, float, float]


class Body(Protocol):
    """A robot in a world, moved one whole motion at a time."""

    @property
    def profile(self) -> RobotProfile: ...

    @property
    def pose(self) -> Pose:
        """The true pose in the map's own frame."""

    def rehearse(self, motion: Motion) -> Outcome:
        """What `drive` would return, changing nothing."""

    def drive(self, motion: Motion) -> Outcome: ...

    def take_path(self) -> list[PathPoint]:
        """The true path since the last call, with points at most 5 cm apart. The first call includes the start."""
