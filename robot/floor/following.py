"""The follow and comb leaves. Both keep a wall on the right, which leads through every room whatever the drift.

Following is a row of hops: turn away at each bump, and curve back. Combing adds a lane, out from the wall and back
beside itself, wherever the map shows enough new floor. A lane always tries to get back to the wall that it left, so
that the tour of the home keeps its place.
"""

import math

from robot.floor.arithmetic import DEGREE, QUARTER_TURN, bearing, direction, wrap
from robot.floor.compass import off_axis_rad
from robot.floor.language import ACTIONS, COMB, LONGEST_MOTION_M
from robot.floor.mind import HOPPING, LEAVING, OUTWARD, RETURNING, ROAMING, TURNING, Mind, Move
from robot.floor.odometry_map import MARKS_PER_M, cell_at, mark_now
from robot.shared import shared

# Where each number lies in a comb leaf. A follow leaf has the first three.
(
    _TURN_DEG,
    _TURN_PER_HOP,
    _CURVE_DEG_PER_M,
    _LOOK_M,
    _MEMORY_M,
    _LEAST_NEW_SHARE,
    _LEAST_GAIN_M,
    _OVERRUN_M,
    _LEAVE_TURN_DEG,
    _LEAVE_RADIUS_M,
    _U_TURN_DEG,
    _U_TURN_RADIUS_M,
    _FAR_TURN_DEG,
    _FAR_RADIUS_M,
) = range(len(ACTIONS["comb"]))

_LONGEST_HOP_RAD = 1.5 * math.pi
_USUAL_SWATH_M = 0.25  # the radii at the far end set how close the lanes lie, so they scale with the swath
_SQUARED_UP_RAD = 30 * DEGREE  # a lane this near to the home's axis takes its direction


@shared
def follow(mind: Mind) -> Move:
    if not mind.bumped:  # it has no wall, so it looks for one
        mind.stage = ROAMING
        return 0.0, LONGEST_MOTION_M, 0.0
    dx_m, dy_m = mind.x_m - mind.wall_x_m, mind.y_m - mind.wall_y_m
    mind.wall_x_m, mind.wall_y_m = mind.x_m, mind.y_m
    # A hop that got somewhere shows which way the wall runs.
    if mind.action == COMB and mind.stage == HOPPING and mind.run_m > mind.radius_m / 3:
        mind.wall_rad = bearing(dx_m, dy_m)
        if _plan_lane(mind):
            return _leave_wall(mind)
    hop_rad = min(max(mind.hop_rad, 0.0), QUARTER_TURN)
    return _hop(mind, mind.numbers[_TURN_DEG] * DEGREE + mind.numbers[_TURN_PER_HOP] * hop_rad)


@shared
def _hop(mind: Mind, turn_rad: float) -> Move:
    mind.stage = HOPPING
    curve_rad_per_m = mind.numbers[_CURVE_DEG_PER_M] * DEGREE
    return turn_rad, _LONGEST_HOP_RAD / curve_rad_per_m, -curve_rad_per_m


@shared
def _plan_lane(mind: Mind) -> bool:
    """Choose the length of lane that gains most, and say whether that is enough."""
    askew_rad = off_axis_rad(mind, mind.wall_rad)
    mind.lane_rad = mind.wall_rad + QUARTER_TURN - (askew_rad if abs(askew_rad) < _SQUARED_UP_RAD else 0.0)
    cosine, sine = direction(mind.lane_rad)
    x, y, swath_m = mind.x_m / mind.cell_m, mind.y_m / mind.cell_m, 2 * mind.cell_m
    now, fading = mark_now(mind), 1 / (mind.numbers[_MEMORY_M] * MARKS_PER_M)
    gain, best_gain, best_swaths = 0.0, 0.0, 0
    for swaths in range(1, int(mind.numbers[_LOOK_M] / swath_m) + 1):
        mark = mind.cells[cell_at(x + 2 * swaths * cosine, y + 2 * swaths * sine)]
        newness = min((now - abs(mark)) * fading, 1.0)
        if mark < 0 and newness < 1:
            break
        gain += newness - mind.numbers[_LEAST_NEW_SHARE]
        if gain > best_gain:
            best_gain, best_swaths = gain, swaths
    mind.lane_m = best_swaths * swath_m + mind.numbers[_OVERRUN_M]
    return best_gain * swath_m > mind.numbers[_LEAST_GAIN_M]


@shared
def _leave_wall(mind: Mind) -> Move:
    """Turn on the spot only enough to clear the wall. The rest of the turn is an arc, which sweeps as it goes."""
    whole_rad = wrap(mind.lane_rad - mind.heading_rad - QUARTER_TURN) + QUARTER_TURN
    along_rad = max(wrap(mind.wall_rad - mind.heading_rad), 0.0)
    turn_rad = min(whole_rad, along_rad + mind.numbers[_LEAVE_TURN_DEG] * DEGREE)
    arc_m = (whole_rad - turn_rad) * mind.numbers[_LEAVE_RADIUS_M]
    mind.stage, mind.lane_m, mind.detoured = LEAVING, max(mind.lane_m - arc_m, 0.0), 0
    return turn_rad, arc_m, 1 / mind.numbers[_LEAVE_RADIUS_M]


@shared
def _from_wall_m(mind: Mind) -> float:
    cosine, sine = direction(mind.wall_rad)
    return cosine * (mind.y_m - mind.wall_y_m) - sine * (mind.x_m - mind.wall_x_m)


@shared
def is_in_lane(mind: Mind) -> bool:
    if mind.stage == RETURNING and mind.bumped:
        return not mind.detoured and _from_wall_m(mind) > 4 * mind.radius_m
    return mind.stage >= LEAVING


@shared
def go_on_with_lane(mind: Mind) -> Move:
    if mind.stage == LEAVING:
        mind.lane_x_m, mind.lane_y_m = mind.x_m, mind.y_m
        if not mind.bumped:
            mind.stage = OUTWARD
            return 0.0, mind.lane_m, 0.0
    if mind.stage <= OUTWARD:
        u_turn_rad = mind.numbers[_U_TURN_DEG] * DEGREE
        mind.stage, mind.back_rad = TURNING, mind.lane_rad - u_turn_rad
        radius_m = mind.numbers[_FAR_RADIUS_M if mind.bumped else _U_TURN_RADIUS_M] * (2 * mind.cell_m / _USUAL_SWATH_M)
        if not mind.bumped:
            return 0.0, u_turn_rad * radius_m, -1 / radius_m
        if mind.run_m > 2 * mind.radius_m:
            turn_rad = min(mind.numbers[_FAR_TURN_DEG] * DEGREE, u_turn_rad)
            return -turn_rad, (u_turn_rad - turn_rad) * radius_m, -1 / radius_m
    if mind.stage == TURNING:
        mind.stage = RETURNING
        closing = max(-direction(mind.back_rad - mind.wall_rad)[1], 0.3)
        distance_m = max(_from_wall_m(mind) / closing + 1.5 * mind.radius_m, 0.0)
        return mind.back_rad - mind.heading_rad, distance_m, 0.0
    return _detour(mind) if mind.bumped else _hop(mind, 0.0)  # with no bump, the wall has ended or has a doorway


@shared
def _detour(mind: Mind) -> Move:
    """Something blocks the way back, so cross to the way out, which was clear."""
    mind.stage, mind.back_rad, mind.detoured = TURNING, mind.lane_rad - math.pi, 1
    cosine, sine = direction(mind.lane_rad)
    across_m = sine * (mind.x_m - mind.lane_x_m) - cosine * (mind.y_m - mind.lane_y_m)
    return mind.lane_rad + QUARTER_TURN - mind.heading_rad, min(max(across_m, mind.cell_m), 2.0), 0.0
