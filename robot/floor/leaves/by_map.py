"""The leaves that use a map. Each says what it wishes for, and `robot.navigation` finds the stroke.

Until the robot is found, each of them searches.
"""

from robot.floor.declarations import Number, Numbers, leaf
from robot.floor.state import SWEEPING, TOUCHING, TRAVELLING, Move, RobotState, search
from robot.navigation.state import Job, Taste

_TASTE, _JOB = Taste(), Job()  # a run begins with the usual numbers

SWEEP_NUMBERS = {
    "overhead_s": Number(
        0, _TASTE.overhead_s, 2, "Time added to every stroke when it is scored. More favours long strokes"
    ),
    "lone_dirt": Number(
        0,
        _TASTE.lone_dirt,
        12,
        "A bonus for dirt beside swept floor or a wall, which leaves fewer scraps. It shrinks as `spread_m` grows",
    ),
    "bump_s": Number(0, _TASTE.bump_s, 3, "Time added for a bump. More makes it avoid bumps"),
    "daring_m": Number(
        -0.03, _TASTE.daring_m, 0.05, "It assumes this much more room beside obstacles than the map shows"
    ),
    "touch_gain": Number(
        0,
        _TASTE.touch_gain,
        10,
        "A bonus for ending at a mapped wall, which shows it where it is. It grows with `spread_m`",
    ),
}
TRAVEL_NUMBERS = {
    "halving_m": Number(
        0.5, _JOB.halving_m, 30, "A goal this far away is worth half as much. More lets it choose distant goals"
    ),
    "eagerness": Number(
        0.1,
        _JOB.eagerness,
        10,
        "It sets out if the goal's worth, times this, beats `stroke_worth`. More makes it leave sooner",
    ),
    "haste": Number(
        0.05,
        _JOB.haste,
        4,
        "Getting a metre nearer the goal scores as much as sweeping this many metres. More goes straighter",
    ),
}


def _wish(robot: RobotState, wish: int) -> Move:
    return Move(0.0, 0.0, 0.0, wish) if robot.place.found else search(robot)


@leaf(SWEEP_NUMBERS, needs_map=True)
def sweep(robot: RobotState, numbers: Numbers) -> Move:
    """The stroke that cleans most in each second. Other leaves and `stroke_worth` keep to its numbers."""
    taste = robot.job.taste
    before = taste.overhead_s, taste.lone_dirt, taste.bump_s, taste.daring_m, taste.touch_gain
    now = numbers.overhead_s, numbers.lone_dirt, numbers.bump_s, numbers.daring_m, numbers.touch_gain
    taste.overhead_s, taste.lone_dirt, taste.bump_s, taste.daring_m, taste.touch_gain = now
    robot.job.stale |= before != now
    return _wish(robot, SWEEPING)


@leaf(TRAVEL_NUMBERS, needs_map=True)
def travel(robot: RobotState, numbers: Numbers) -> Move:
    """A stroke towards dirt that is further off, or else the best one here."""
    job = robot.job
    job.halving_m, job.eagerness, job.haste = numbers.halving_m, numbers.eagerness, numbers.haste
    return _wish(robot, TRAVELLING)


@leaf({}, wording="touch a wall", needs_map=True)
def touch(robot: RobotState, numbers: Numbers) -> Move:
    """The one that tells most of where it is, for the time that it takes."""
    return _wish(robot, TOUCHING)
