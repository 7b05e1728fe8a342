"""The follow leaf keeps a wall on the right, which leads through every room whatever the drift.

It does so in hops: turn away at each bump, and curve back.
"""

import math

from robot.arithmetic import DEGREE, QUARTER_TURN
from robot.floor.declarations import Number, Numbers, leaf
from robot.floor.state import HOPPING, LONGEST_MOTION_M, ROAMING, Move, RobotState

HOP_NUMBERS = {
    "turn_deg": Number(5, 40, 170, "How far it turns left, away from the wall, before a hop", explore=True, step=0.7),
    "turn_per_hop": Number(
        0, 0.25, 1, "It also turns by this share of how far the last hop curved, counting at most 90 degrees of that"
    ),
    "curve_deg_per_m": Number(
        40,
        200,
        900,
        "How tightly a hop curves back to the wall. Tighter hops find narrower doorways, but take more time",
        step=0.35,
    ),
}
_LONGEST_HOP_RAD = 1.5 * math.pi


def hop(numbers: Numbers, turn_rad: float) -> Move:
    curve_rad_per_m = numbers.curve_deg_per_m * DEGREE
    return Move(turn_rad, _LONGEST_HOP_RAD / curve_rad_per_m, -curve_rad_per_m, HOPPING)


@leaf(HOP_NUMBERS, order=2)
def follow(robot: RobotState, numbers: Numbers) -> Move:
    if not robot.bumped:  # it has no wall, so it looks for one
        return Move(0.0, LONGEST_MOTION_M, 0.0, ROAMING)
    robot.wall_x_m, robot.wall_y_m = robot.estimate.x_m, robot.estimate.y_m
    return hop(numbers, numbers.turn_deg * DEGREE + numbers.turn_per_hop * min(max(robot.hop_rad, 0.0), QUARTER_TURN))
