"""A Gaussian belief in a pose and in the biases of the wheels, and how a motion and a bump change it."""

import math
from typing import NamedTuple, Self

from robot.arithmetic import DEGREE, QUARTER_TURN, direction, wrap
from robot.estimation.motion_model import MotionModel
from robot.inlining import out_of_line
from robot.track import Table

# The places in a mean. A gain is the true amount over the counted one, and the veer is in radians a counted metre.
X, Y, HEADING, DISTANCE_GAIN, TURN_GAIN, VEER = range(SIZE := 6)

OVERRUN_M = 0.004  # that wheels count after a bump
_LEAST_VARIANCE_M2, _LEAST_VARIANCE_RAD2 = 0.004**2, (0.1 * DEGREE) ** 2  # of any motion
_GAIN_VARIANCE_PER_M, _VEER_VARIANCE_PER_M = 0.0002**2, (0.01 * DEGREE) ** 2  # biases wander, as floors change
_HALF_AXLE_M = 0.12


class Step(NamedTuple):
    """A motion as the wheels counted it. Compiled code gets it as a numpy record."""

    turn_rad: float
    distance_m: float
    arc_rad: float
    after_bump: int
    bumpers: int  # that ended it
    facing_rad: float  # from its last heading to that of the bump, which differ only when time runs backwards


class Noise(NamedTuple):
    """Variances, but for the share and the likelihood."""

    rad2_per_rad: float
    rad2_per_m: float
    rad2_per_bump: float
    rad2_per_twist: float
    twist_share: float
    m2_per_m: float = 0.012**2
    wall_m2: float = 0.018**2  # of a mapped wall's place
    unmapped: float = 0.045  # the likelihood of a bump with something that the map lacks

    @classmethod
    def of(cls, model: MotionModel) -> Self:
        turn, drive, bump, twist = model.rad_per_root_rad, model.rad_per_root_m, model.rad_per_bump, model.rad_per_twist
        return cls(turn * turn, drive * drive, bump * bump, twist * twist, model.twist_share)

    def as_drift(self) -> dict[str, float]:
        """Those fields of a profile's drift that `of` reads."""
        variances = {
            "deg_per_quarter_turn": self.rad2_per_rad * QUARTER_TURN,
            "deg_per_root_m": self.rad2_per_m,
            "deg_per_bump": self.rad2_per_bump,
            "deg_per_twist": self.rad2_per_twist,
        }
        return {name: math.sqrt(rad2) / DEGREE for name, rad2 in variances.items()} | {"twist_share": self.twist_share}


class Travel(NamedTuple):
    """Where a step leads from one mean."""

    dx_m: float
    dy_m: float
    set_off_rad: float  # the heading after the turn
    bend_rad: float
    length_m: float
    dx_by_bend_m: float
    dy_by_bend_m: float


def travel(mean: Table, step: Step) -> Travel:
    set_off_rad, length_m = mean[HEADING] + step.turn_rad * mean[TURN_GAIN], step.distance_m * mean[DISTANCE_GAIN]
    half_rad = (step.arc_rad * mean[TURN_GAIN] + step.distance_m * mean[VEER]) / 2
    chord_m, chord_by_bend_m = length_m, 0.0
    if abs(half_rad) > 0.01:
        cosine, sine = direction(half_rad)
        chord_m = length_m * sine / half_rad
        chord_by_bend_m = (length_m * cosine - chord_m) / half_rad / 2
    cosine, sine = direction(set_off_rad + half_rad)
    dx_m, dy_m = chord_m * cosine, chord_m * sine
    by_bend_m = chord_by_bend_m * cosine - dy_m / 2, chord_by_bend_m * sine + dx_m / 2
    return Travel(dx_m, dy_m, set_off_rad, 2 * half_rad, length_m, by_bend_m[0], by_bend_m[1])


def arrive(mean: Table, way: Travel) -> None:
    mean[X] += way.dx_m
    mean[Y] += way.dy_m
    mean[HEADING] = wrap(way.set_off_rad + way.bend_rad)


def turn_variance(step: Step, noise: Noise) -> float:
    """What the heading gains before the robot sets off, with no twist."""
    return _LEAST_VARIANCE_RAD2 + noise.rad2_per_rad * abs(step.turn_rad) + noise.rad2_per_bump * step.after_bump


def fill_jacobian(jacobian: Table, mean: Table, step: Step, way: Travel) -> None:
    """Its three rows are how the pose after the step depends on the mean before it. It begins as an identity's."""
    for row, along_m, across_m, by_bend_m in (
        (X, way.dx_m, -way.dy_m, way.dx_by_bend_m),
        (Y, way.dy_m, way.dx_m, way.dy_by_bend_m),
    ):
        jacobian[row, HEADING], jacobian[row, DISTANCE_GAIN] = across_m, along_m / mean[DISTANCE_GAIN]
        jacobian[row, TURN_GAIN] = across_m * step.turn_rad + by_bend_m * step.arc_rad
        jacobian[row, VEER] = by_bend_m * step.distance_m
    jacobian[HEADING, TURN_GAIN], jacobian[HEADING, VEER] = step.turn_rad + step.arc_rad, step.distance_m


def propagate(covariance: Table, jacobian: Table, mean: Table, step: Step, way: Travel, noise: Noise) -> None:
    """P = F P F' + Q, where Q is the noise of the drive."""
    _mix_pose_rows(covariance, jacobian)
    for row in range(SIZE):
        for column in range(row):
            covariance[row, column], covariance[column, row] = covariance[column, row], covariance[row, column]
    _mix_pose_rows(covariance, jacobian)
    driven_m = abs(step.distance_m)
    bend_variance, by_bend = noise.rad2_per_m * driven_m, (way.dx_by_bend_m, way.dy_by_bend_m, 1.0)
    # A wheel that slips also shifts a robot that turns on the spot.
    shift_m = _HALF_AXLE_M * _HALF_AXLE_M * step.turn_rad * mean[VEER]
    scatter_m2 = _LEAST_VARIANCE_M2 + bend_variance * driven_m * driven_m / 24 + shift_m * shift_m
    chord_m, stretch = (way.dx_m, way.dy_m, 0.0), noise.m2_per_m / max(driven_m, 1e-3)
    for row in range(3):
        for column in range(3):
            covariance[row, column] += bend_variance * by_bend[row] * by_bend[column]
            covariance[row, column] += stretch * chord_m[row] * chord_m[column]
    covariance[X, X] += scatter_m2
    covariance[Y, Y] += scatter_m2
    covariance[DISTANCE_GAIN, DISTANCE_GAIN] += _GAIN_VARIANCE_PER_M * driven_m
    covariance[TURN_GAIN, TURN_GAIN] += _GAIN_VARIANCE_PER_M * driven_m
    covariance[VEER, VEER] += _VEER_VARIANCE_PER_M * driven_m


def _mix_pose_rows(table: Table, jacobian: Table) -> None:
    for column in range(SIZE):
        x, y, heading = 0.0, 0.0, 0.0
        for inner in range(SIZE):
            x += jacobian[X, inner] * table[inner, column]
            y += jacobian[Y, inner] * table[inner, column]
            heading += jacobian[HEADING, inner] * table[inner, column]
        table[X, column], table[Y, column], table[HEADING, column] = x, y, heading


def variance_along(covariance: Table, x: float, y: float) -> float:
    """Of the position, in one direction."""
    return float(x * x * covariance[X, X] + 2 * x * y * covariance[X, Y] + y * y * covariance[Y, Y])


def correct(mean: Table, covariance: Table, lean: Table, error: float, variance: float) -> None:
    """A Kalman update by one measurement. `lean` is P H', and `variance` is H P H' + R."""
    for row in range(SIZE):
        gain = lean[row] / variance
        mean[row] -= gain * error
        for column in range(SIZE):
            covariance[row, column] -= gain * lean[column]


def touch(mean: Table, covariance: Table, lean: Table, gap_m: float, x: float, y: float, wall_m2: float) -> None:
    """Close a gap that grows in the direction x, y. `lean` is room to work in."""
    for row in range(SIZE):
        lean[row] = covariance[row, X] * x + covariance[row, Y] * y
    correct(mean, covariance, lean, gap_m, variance_along(covariance, x, y) + wall_m2)


@out_of_line
def copy_belief(mean: Table, covariance: Table, to_mean: Table, to_covariance: Table) -> None:
    for row in range(SIZE):
        to_mean[row] = mean[row]
        for column in range(SIZE):
            to_covariance[row, column] = covariance[row, column]


def counted_m(distance_m: float, bumpers: int) -> float:
    """Less what the wheels ran on after a bump."""
    return distance_m - min(max(distance_m, 0.0), OVERRUN_M) if bumpers else distance_m
