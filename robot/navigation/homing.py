"""The way back to the start."""

import math

from robot.arithmetic import bearing, direction, wrap
from robot.floor.state import ROAMING, TOUCHING, TRAVELLING, Move, RobotState, search
from robot.navigation.chart import GAP_UNITS, Chart, Guide, gap_in, in_cells
from robot.navigation.state import DONE, NO_WAY_BACK, Place

_DETOUR, _SPARE_S = 3.0, 120.0
_NEAR_M, _IN_SIGHT_M, _AT_HOME_M = 1.8, 0.45, 0.05
_SURE_M, _MOST_FIXES = 0.045, 6
# A robot's own search takes it the rest of the way to its dock.
_STEP_M, _BEFORE_DOCK_STEPS = 0.05, 10
_DOCK_SURE_M, _BY_DOCK_M, _IN_FIELD_M = 0.12, 0.15, 0.6
_MOST_HOMING_MOTIONS = 600


def reserve_s(chart: Chart) -> float:
    """Of the battery. Few ways in a home are much longer than two of its sides."""
    cells: int = chart.dirt.shape[0] + chart.dirt.shape[1]
    return _DETOUR * cells * chart.cell_m / chart.speed_m_s + _SPARE_S


def aim_before_dock(guide: Guide, place: Place) -> None:
    """Move its home out of the force field, to where a robot's own search has the dock's beams before it."""
    chart, (cosine, sine) = guide.chart, direction(place.home_heading_rad)
    for _ in range(_BEFORE_DOCK_STEPS):
        x_m, y_m = place.home_x_m + _STEP_M * cosine, place.home_y_m + _STEP_M * sine
        x, y = in_cells(chart, x_m, y_m)
        if gap_in(chart.gaps, x, y) < GAP_UNITS or (chart.is_fenced and chart.fence_m[int(y), int(x)] < _IN_SIGHT_M):
            return
        place.home_x_m, place.home_y_m = x_m, y_m


def head_home(robot: RobotState) -> Move:
    """A wish, or the last motions themselves. It touches a wall first if it is unsure."""
    place, job = robot.place, robot.job
    job.homing_motions += 1
    if job.arrived:
        job.ending = job.ending or DONE
    elif job.homing_motions > _MOST_HOMING_MOTIONS or (place.found and not place.knows_home):
        job.ending = job.ending or NO_WAY_BACK
    if not place.found:
        return search(robot)
    dx_m, dy_m = place.home_x_m - place.x_m, place.home_y_m - place.y_m
    apart_m = math.sqrt(dx_m * dx_m + dy_m * dy_m)
    is_unsure = place.spread_m > _DOCK_SURE_M if job.faces_dock else place.spread_m > _SURE_M or place.doubt > 0
    if apart_m < _NEAR_M and is_unsure and job.fixes < _MOST_FIXES:
        job.fixes += 1
        return Move(0.0, 0.0, 0.0, TOUCHING)
    # It settles for less with each try.
    is_there = apart_m < _AT_HOME_M + job.approaches * _AT_HOME_M / 4 and apart_m < _IN_SIGHT_M / 2
    if is_there or (job.faces_dock and apart_m < (_IN_FIELD_M if place.met_beam else _BY_DOCK_M)):
        job.arrived = 1
        return Move(wrap(place.home_heading_rad + math.pi * job.faces_dock - place.heading_rad), 0.0, 0.0, ROAMING)
    if apart_m < _IN_SIGHT_M and not place.blocked:
        job.approaches += 1
        return Move(wrap(bearing(dx_m, dy_m) - place.heading_rad), apart_m, 0.0, ROAMING)
    return Move(0.0, 0.0, 0.0, TRAVELLING)
