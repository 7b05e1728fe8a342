"""The contract of an estimator, and the plainest one, which adds up what the wheels count."""

import math
from typing import NamedTuple, Protocol

from robot.estimation.motion_model import MotionModel
from robot.motion import RADIANS_PER_CDEG, Outcome, Pose
from robot.profile import Drift


class Estimate(NamedTuple):
    pose: Pose
    frame: str  # "start": the origin is where the run began, with x ahead and y to the left
    spread_rad: float  # the heading's standard deviation


class Estimator(Protocol):
    """It knows nothing of what chose the motions, so it can run alone over a log."""

    def update(self, outcome: Outcome) -> Estimate: ...


class Odometry:
    def __init__(self, drift: Drift) -> None:
        self.pose = Pose()
        self.heading_cdeg = 0  # exact, and never wrapped
        self._model = MotionModel(drift)
        self._variance = self._distance_m = 0.0

    def update(self, outcome: Outcome) -> Estimate:
        model, distance_m = self._model, outcome.distance_mm / 1000
        self.pose = self.pose.after(outcome)
        self.heading_cdeg += outcome.turn_cdeg + outcome.arc_cdeg
        self._distance_m += distance_m
        self._variance += model.variance(outcome.turn_cdeg * RADIANS_PER_CDEG, distance_m, bool(outcome.end))
        biases_rad = model.turn_bias() * self.pose.heading_rad, model.veer_rad_per_m() * self._distance_m
        return Estimate(self.pose, "start", math.hypot(math.sqrt(self._variance), *biases_rad))
