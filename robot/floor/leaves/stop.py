"""The stop leaf ends the run."""

from robot.floor.declarations import Numbers, leaf
from robot.floor.state import ROAMING, Move, RobotState
from robot.navigation.state import CLEAN, DONE


@leaf({}, drawn=False)
def stop(robot: RobotState, numbers: Numbers) -> Move:
    """A robot that is to drive back to its start does that first."""
    job = robot.job
    job.recalled = job.recalled or CLEAN
    if not job.returns:
        job.ending = job.ending or DONE
    return Move(0.0, 0.0, 0.0, ROAMING)
