"""From the place of a contact on the robot's rim to the bumpers that it closes, and back."""

import math

from robot.arithmetic import DEGREE, bell
from robot.motion import BOTH_BUMPERS, LEFT_BUMPER, RIGHT_BUMPER

_HEAD_ON_SINE = math.sin(10 * DEGREE)  # a contact this near to straight ahead closes both
_SIDE_RAD = 40 * DEGREE
_RAGGEDNESS_RAD = 16 * DEGREE  # of a mapped wall's direction
_WRONG_SIDE = 0.08  # in a corner, the nearer wall need not be the one touched


def bumpers_closed(ahead: float, leftward: float) -> int:
    """By a contact that lies in this direction from the centre."""
    if leftward * leftward <= _HEAD_ON_SINE * _HEAD_ON_SINE * (leftward * leftward + ahead * ahead):
        return BOTH_BUMPERS
    return LEFT_BUMPER if leftward > 0 else RIGHT_BUMPER


def bumper_likelihood(bumpers: int, ahead: float, leftward: float) -> float:
    """That a mapped wall in this direction, a unit vector, closes these bumpers."""
    side = side_of(bumpers)
    miss = max(0.0, _HEAD_ON_SINE - side * leftward if side else abs(leftward) - _HEAD_ON_SINE) + max(0.0, -ahead)
    return _WRONG_SIDE + bell(miss * miss * (1 / _RAGGEDNESS_RAD**2))


def side_of(end: int) -> int:
    """1 on the left and -1 on the right. A cliff or a virtual wall has no side, so it counts as head on."""
    return 1 if end == LEFT_BUMPER else -1 if end == RIGHT_BUMPER else 0


def likeliest_bearing_rad(end: int) -> float:
    """Of the contact behind an End, to the left of straight ahead."""
    return side_of(end) * _SIDE_RAD
