"""The drive leaf: one motion."""

from robot.arithmetic import DEGREE, uniform
from robot.floor.declarations import Number, Numbers, leaf
from robot.floor.state import LONGEST_MOTION_M, ROAMING, Move, RobotState

NUMBERS = {
    "turn_deg": Number(-180, 0, 180, "First it turns this far on the spot", explore=True),
    "scatter_deg": Number(0, 0, 180, "Up to this much is added to or taken from the turn, at random"),
    "distance_m": Number(0, LONGEST_MOTION_M, LONGEST_MOTION_M, "Then it drives this far, or until it bumps"),
    "curve_deg_per_m": Number(-360, 0, 360, "Its heading changes this much in each metre. 0 is a straight line"),
}


@leaf(NUMBERS, order=1)
def drive(robot: RobotState, numbers: Numbers) -> Move:
    """Positive turns and curves lead away from the latest bump, or to the left after one head on."""
    away = -DEGREE if robot.bump_side > 0 else DEGREE
    turn_deg = numbers.turn_deg + numbers.scatter_deg * (2 * uniform(robot) - 1)
    return Move(away * turn_deg, numbers.distance_m, away * numbers.curve_deg_per_m, ROAMING)
