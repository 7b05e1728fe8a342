"""Corrects the heading from walls already met. Most of a home's walls lie along one axis or square to it.

Three or more bumps in a line give a wall's direction. A Kalman filter weighs its departure from the axis against the
drift to be expected since the last one, and learns how far the robot veers in a metre. A line too far off to be
drift, such as a slanted wall, has next to no weight.
"""

import math

from robot.floor.arithmetic import DEGREE, bearing, wrap
from robot.floor.mind import Mind
from robot.shared import shared

_LEAST_GAP_M, _GREATEST_GAP_M = 0.17, 1.2  # between the bumps of a line
_LEAST_LINE_M, _GREATEST_BULGE_M = 0.7, 0.07
_DRIFT_VARIANCE_PER_M = (2.2 * DEGREE) ** 2
_RAGGEDNESS_VARIANCE = (5 * DEGREE) ** 2  # of the direction of a line 1 m long
_SLANT_LIKELIHOOD = 0.8


@shared
def off_axis_rad(mind: Mind, direction_rad: float) -> float:
    """The angle from the nearest of the home's four directions."""
    return wrap(4 * (direction_rad - mind.axis_rad)) / 4


@shared
def take_bearing(mind: Mind) -> None:
    """Add the place of a bump to the line of those before it, or start another line."""
    gap_x, gap_y = mind.x_m - mind.line_end_x_m, mind.y_m - mind.line_end_y_m
    gap_squared = gap_x * gap_x + gap_y * gap_y
    if gap_squared < _LEAST_GAP_M * _LEAST_GAP_M:
        return
    line_x, line_y = mind.x_m - mind.line_start_x_m, mind.y_m - mind.line_start_y_m
    length_squared = line_x * line_x + line_y * line_y
    bulge = gap_x * line_y - gap_y * line_x
    is_straight = (
        bulge * bulge <= _GREATEST_BULGE_M * _GREATEST_BULGE_M * length_squared and length_squared > gap_squared
    )
    is_long = length_squared > _LEAST_LINE_M * _LEAST_LINE_M
    if gap_squared > _GREATEST_GAP_M * _GREATEST_GAP_M:
        mind.line_start_x_m, mind.line_start_y_m = mind.x_m, mind.y_m
    elif is_long or not is_straight:
        if is_straight:
            _correct(mind, off_axis_rad(mind, bearing(line_x, line_y)), length_squared)
        mind.line_start_x_m, mind.line_start_y_m = mind.line_end_x_m, mind.line_end_y_m
    mind.line_end_x_m, mind.line_end_y_m = mind.x_m, mind.y_m


@shared
def _correct(mind: Mind, error_rad: float, length_squared: float) -> None:
    since_m, mind.fixed_at_m = mind.travelled_m - mind.fixed_at_m, mind.travelled_m
    mind.heading_variance += since_m * (2 * mind.covariance + since_m * mind.veer_variance + _DRIFT_VARIANCE_PER_M)
    mind.covariance += since_m * mind.veer_variance
    variance = mind.heading_variance + _RAGGEDNESS_VARIANCE / length_squared
    # A bell curve, from arithmetic that every machine does alike.
    tail = 1 + error_rad * error_rad / (8 * variance)
    likelihood = 1 / (tail * tail * tail * tail * math.sqrt(variance))
    belief = likelihood / (likelihood + _SLANT_LIKELIHOOD)
    heading_gain, veer_gain = mind.heading_variance / variance, mind.covariance / variance
    # The first few lines show where the axis lies. Later ones show how the heading has drifted from it.
    axis_share = 1 / (1 + mind.axis_evidence * mind.axis_evidence)
    mind.axis_evidence += belief
    mind.axis_rad += belief * heading_gain * error_rad * axis_share
    mind.heading_rad -= belief * heading_gain * error_rad * (1 - axis_share)
    mind.veer_rad_per_m -= belief * veer_gain * error_rad
    learnt = belief * (variance - (1 - belief) * error_rad * error_rad)
    mind.heading_variance -= heading_gain * heading_gain * learnt
    mind.covariance -= heading_gain * veer_gain * learnt
    mind.veer_variance -= veer_gain * veer_gain * learnt
