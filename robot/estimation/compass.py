"""Corrects the heading from walls already met. Most of a home's walls lie along one axis or square to it.

Three or more bumps in a line give a wall's direction. A Kalman filter weighs its departure from the axis against the
drift to be expected since the last one, and learns how far the robot veers in a metre. A line too far off to be
drift, such as a slanted wall, has next to no weight.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from robot.arithmetic import DEGREE, arc_steps, bearing, wrap
from robot.estimation.odometry import Estimate
from robot.motion import RADIANS_PER_CDEG, Outcome, Pose

_LEAST_GAP_M, _GREATEST_GAP_M = 0.17, 1.2  # between the bumps of a line
_LEAST_LINE_M, _GREATEST_BULGE_M = 0.7, 0.07
_DRIFT_VARIANCE_PER_M = (2.2 * DEGREE) ** 2
_RAGGEDNESS_VARIANCE = (5 * DEGREE) ** 2  # of the direction of a line 1 m long
_SLANT_LIKELIHOOD = 0.8


@dataclass(slots=True)
class Compass:
    """An Estimator."""

    cell_m: float  # an arc is summed as chords of at most one and a half of these
    x_m: float = 0.0
    y_m: float = 0.0
    heading_rad: float = 0.0
    travelled_m: float = 0.0
    # The direction of the home's walls.
    axis_rad: float = 0.0
    axis_evidence: float = 0.0
    # The filter, whose state is the heading and its veer.
    veer_rad_per_m: float = 0.0
    heading_variance: float = 0.3  # at first the axis could lie anywhere
    covariance: float = 0.0
    veer_variance: float = (0.25 * DEGREE) ** 2
    fixed_at_m: float = 0.0
    # The line of bumps so far.
    line_start_x_m: float = 0.0
    line_start_y_m: float = 0.0
    line_end_x_m: float = 0.0
    line_end_y_m: float = 0.0

    @property
    def pose(self) -> Pose:
        return Pose(self.x_m, self.y_m, self.heading_rad)

    def update(self, outcome: Outcome) -> Estimate:
        advance(self, outcome, True)
        return Estimate(self.pose, "start", math.sqrt(_predicted_variance(self)))


class Chords(NamedTuple):
    """An arc, in cells: its start, its first chord, and the turn from each chord to the next."""

    x: float
    y: float
    dx: float
    dy: float
    cosine: float
    sine: float
    chords: int
    step: float  # along the arc, and negative in reverse


def advance(compass: Compass, outcome: Outcome, trust_bump: bool) -> Chords:
    """Move the pose, and return the way that it came. A bump that is not trusted is kept out of the line."""
    distance_m, cell_m = outcome.distance_mm / 1000, compass.cell_m
    arc_rad = outcome.arc_cdeg * RADIANS_PER_CDEG + compass.veer_rad_per_m * distance_m
    heading_rad = wrap(compass.heading_rad + outcome.turn_cdeg * RADIANS_PER_CDEG)
    count = int(abs(distance_m) / cell_m / 1.5) + 1
    step = distance_m / cell_m / count
    dx, dy, cosine, sine = arc_steps(heading_rad, step, arc_rad / count)
    x, y = compass.x_m / cell_m, compass.y_m / cell_m
    way = Chords(x, y, dx, dy, cosine, sine, count, step)
    for _ in range(count):
        x, y = x + dx, y + dy
        dx, dy = dx * cosine - dy * sine, dx * sine + dy * cosine
    compass.x_m, compass.y_m, compass.heading_rad = x * cell_m, y * cell_m, heading_rad + arc_rad
    compass.travelled_m += abs(distance_m)
    if outcome.end and trust_bump:
        _add_bump(compass)
    return way


def off_axis_rad(compass: Compass, direction_rad: float) -> float:
    """The angle from the nearest of the home's four directions."""
    return wrap(4 * (direction_rad - compass.axis_rad)) / 4


def _add_bump(compass: Compass) -> None:
    """Add the place of a bump to the line of those before it, or start another line."""
    gap_x, gap_y = compass.x_m - compass.line_end_x_m, compass.y_m - compass.line_end_y_m
    gap_squared = gap_x * gap_x + gap_y * gap_y
    if gap_squared < _LEAST_GAP_M * _LEAST_GAP_M:
        return
    line_x, line_y = compass.x_m - compass.line_start_x_m, compass.y_m - compass.line_start_y_m
    length_squared = line_x * line_x + line_y * line_y
    bulge = gap_x * line_y - gap_y * line_x
    is_straight = (
        bulge * bulge <= _GREATEST_BULGE_M * _GREATEST_BULGE_M * length_squared and length_squared > gap_squared
    )
    is_long = length_squared > _LEAST_LINE_M * _LEAST_LINE_M
    if gap_squared > _GREATEST_GAP_M * _GREATEST_GAP_M:
        compass.line_start_x_m, compass.line_start_y_m = compass.x_m, compass.y_m
    elif is_long or not is_straight:
        if is_straight:
            _correct(compass, off_axis_rad(compass, bearing(line_x, line_y)), length_squared)
        compass.line_start_x_m, compass.line_start_y_m = compass.line_end_x_m, compass.line_end_y_m
    compass.line_end_x_m, compass.line_end_y_m = compass.x_m, compass.y_m


def _predicted_variance(compass: Compass) -> float:
    """Of the heading. Over d metres it gains d times the veer, so P = F P F' + Q d, with F = [[1, d], [0, 1]]."""
    since_m = compass.travelled_m - compass.fixed_at_m
    growth = 2 * compass.covariance + since_m * compass.veer_variance + _DRIFT_VARIANCE_PER_M
    return compass.heading_variance + since_m * growth


def _correct(compass: Compass, error_rad: float, length_squared: float) -> None:
    """A Kalman update by a measured heading: S = P[0, 0] + R, K = P[:, 0] / S, x -= b K error.

    b is the belief that the wall lies along the axis, and P loses b K K' (S - (1 - b) error^2).
    """
    compass.heading_variance = _predicted_variance(compass)
    compass.covariance += (compass.travelled_m - compass.fixed_at_m) * compass.veer_variance
    compass.fixed_at_m = compass.travelled_m
    variance = compass.heading_variance + _RAGGEDNESS_VARIANCE / length_squared
    # A bell curve, from arithmetic that every machine does alike.
    tail = 1 + error_rad * error_rad / (8 * variance)
    likelihood = 1 / (tail * tail * tail * tail * math.sqrt(variance))
    belief = likelihood / (likelihood + _SLANT_LIKELIHOOD)
    heading_gain, veer_gain = compass.heading_variance / variance, compass.covariance / variance
    # The first few lines show where the axis lies. Later ones show how the heading has drifted from it.
    axis_share = 1 / (1 + compass.axis_evidence * compass.axis_evidence)
    compass.axis_evidence += belief
    compass.axis_rad += belief * heading_gain * error_rad * axis_share
    compass.heading_rad -= belief * heading_gain * error_rad * (1 - axis_share)
    compass.veer_rad_per_m -= belief * veer_gain * error_rad
    learnt = belief * (variance - (1 - belief) * error_rad * error_rad)
    compass.heading_variance -= heading_gain * heading_gain * learnt
    compass.covariance -= heading_gain * veer_gain * learnt
    compass.veer_variance -= veer_gain * veer_gain * learnt
