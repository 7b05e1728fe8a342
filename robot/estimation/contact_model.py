"""From the place of a contact on the robot's rim to the bumpers that it closes, and back."""

import math

from robot.arithmetic import DEGREE
from robot.motion import LEFT_BUMPER, RIGHT_BUMPER

_HEAD_ON_SINE = math.sin(10 * DEGREE)  # a contact this near to straight ahead closes both
_SIDE_RAD = 40 * DEGREE


def bumpers_closed(ahead: float, leftward: float) -> int:
    """By a contact that lies in this direction from the centre."""
    if leftward * leftward <= _HEAD_ON_SINE * _HEAD_ON_SINE * (leftward * leftward + ahead * ahead):
        return LEFT_BUMPER | RIGHT_BUMPER
    return LEFT_BUMPER if leftward > 0 else RIGHT_BUMPER


def side_of(end: int) -> int:
    """1 on the left and -1 on the right. A cliff or a virtual wall has no side, so it counts as head on."""
    return (end == LEFT_BUMPER) - (end == RIGHT_BUMPER)


def likeliest_bearing_rad(end: int) -> float:
    """Of the contact behind an End, to the left of straight ahead."""
    return side_of(end) * _SIDE_RAD
