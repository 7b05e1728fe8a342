"""How the true motion departs from what the wheels count."""

import math

from robot.arithmetic import DEGREE, QUARTER_TURN
from robot.profile import Drift

MOST_DISTANCE_BIAS = 0.1  # the simulator's trails have room for no more


class MotionModel:
    """Its attributes are standard deviations, but for `twist_share`."""

    def __init__(self, drift: Drift, scale: float = 1.0) -> None:
        self._drift, self._scale = drift, scale
        self.rad_per_root_rad = scale * drift.deg_per_quarter_turn * DEGREE / math.sqrt(QUARTER_TURN)  # on the spot
        self.rad_per_root_m = scale * drift.deg_per_root_m * DEGREE
        self.rad_per_bump = scale * drift.deg_per_bump * DEGREE
        self.twist_share, self.rad_per_twist = drift.twist_share, scale * drift.deg_per_twist * DEGREE

    def distance_bias(self, deviations: float = 1.0) -> float:
        return min(max(deviations * self._scale * self._drift.distance_bias, -MOST_DISTANCE_BIAS), MOST_DISTANCE_BIAS)

    def turn_bias(self, deviations: float = 1.0) -> float:
        """A share of each turn. Like the veer, it holds for a whole run."""
        return deviations * self._scale * self._drift.turn_bias

    def veer_rad_per_m(self, deviations: float = 1.0) -> float:
        return deviations * self._scale * self._drift.bias_deg_per_m * DEGREE

    def variance(self, turn_rad: float = 0.0, distance_m: float = 0.0, bumps: int = 0) -> float:
        """What these add to the heading's, leaving out the biases and twists."""
        turning, driving = self.rad_per_root_rad**2 * abs(turn_rad), self.rad_per_root_m**2 * abs(distance_m)
        return turning + driving + self.rad_per_bump**2 * bumps
