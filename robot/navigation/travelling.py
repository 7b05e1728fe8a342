"""Keeps a goal that is further off than a stroke can see, and the ways that lead there."""

from robot.floor.state import RobotState
from robot.navigation.chart import Guide
from robot.navigation.routes import FAR_M, best_goal, dirt_around, find_ways

MOST_SETBACKS = 5  # motions in a row that bring it no nearer
_ARRIVED_M, _STRAYED_M = 0.3, 1.0
_SETBACK_TOLL_M = 1.0
_KEPT_APPEAL = 0.6  # of a goal, each time that it is chosen, so that dirt out of reach is given up


def _ways_still_hold(robot: RobotState, guide: Guide, here: int, home: int) -> bool:
    """It drops a goal that is reached, half clean, or blocked."""
    job, way_m = robot.job, guide.ways_m[here]
    job.setbacks, job.nearest_m = (0, way_m) if way_m < job.nearest_m else (job.setbacks + 1, job.nearest_m)
    job.homing_setbacks = job.homing_setbacks + 1 if job.setbacks and home >= 0 else max(0, job.homing_setbacks - 1)
    if job.setbacks >= MOST_SETBACKS and way_m < FAR_M:
        guide.tolls_m[guide.parents[here]] += _SETBACK_TOLL_M
        guide.tolls_m[guide.parents[guide.parents[here]]] += _SETBACK_TOLL_M
        job.goal = -1
    elif home < 0 and (way_m < _ARRIVED_M or dirt_around(guide, job.goal) < job.goal_dirt / 2):
        job.goal = -1
    met_a_thing = robot.place.bumped and robot.place.surprised
    return bool(job.goal >= 0 and home in (-1, job.goal) and way_m < job.nearest_m + _STRAYED_M and not met_a_thing)


def find_route(robot: RobotState, guide: Guide, here: int, home: int) -> bool:
    """Whether the guide's ways lead from the node `here` to a goal. That is `home`, unless it is -1."""
    job = robot.job
    if job.goal >= 0 and _ways_still_hold(robot, guide, here, home):
        return True
    job.goal = home if home >= 0 else job.goal
    if job.goal < 0:
        job.goal = best_goal(guide, here, job.halving_m, job.worth / job.eagerness)
        if job.goal < 0:
            return False
        job.goal_dirt, job.setbacks = dirt_around(guide, job.goal), 0
        guide.appeal[job.goal] *= _KEPT_APPEAL
    find_ways(guide, job.goal, here)
    job.nearest_m = guide.ways_m[here]
    job.goal = job.goal if job.nearest_m < FAR_M else -1
    return job.goal >= 0
