"""The two halves of a map-guided decision: `observe` comes before the tree, and `steer` makes a move of its wish."""

import math

from robot.arithmetic import uniform
from robot.floor.state import AIMING, ROAMING, SWEEPING, TOUCHING, TRAVELLING, Move, RobotState
from robot.inlining import out_of_line
from robot.motion import Outcome
from robot.navigation.chart import Guide, node_at
from robot.navigation.dirt import forget_sweeps, forget_things
from robot.navigation.fence import allowed_m
from robot.navigation.homing import aim_before_dock, head_home, reserve_s
from robot.navigation.localiser import localise
from robot.navigation.state import BATTERY, CLEAN, DONE, LOST, UNDER_WAY, Place
from robot.navigation.strokes import Aim, Stroke, best_stroke
from robot.navigation.travelling import MOST_SETBACKS, find_route

# It is done when a spell of this many ideal times, or seconds, has cleaned less than this share in each ideal time.
_SPELL_IDEALS, _LEAST_SPELL_S, _POOR_RATE = 0.3, 90.0, 0.012
_MOST_POOR_SPELLS = 4  # with much left, which it may be on its way to
_MUCH_LEFT = 0.12
_NOTHING_LEFT = 0.002
_MOST_BLOCKED, _HOP_M = 3, 0.3  # after so many bumps on the spot, it hops at random
_UNTOUCHED_M, _UNTOUCHED_CROSSINGS, _MISSED_M, _MISSED_DOUBT = 7.0, 3.0, 2.0, 2.0
_TURN_MOTIONS = 12  # that the guard and the map each have, in turn, to free it


def begin_run(guide: Guide, place: Place) -> None:
    """Ready the guide for a new run."""
    place.crossing_m = guide.chart.crossing_m
    forget_sweeps(guide, 0)
    forget_things(guide, place, 0)
    for node in range(len(guide.appeal)):
        guide.appeal[node], guide.tolls_m[node] = 1.0, 0.0


def _count_left(guide: Guide) -> float:
    total = 0.0
    for node in range(len(guide.node_dirt)):
        total += guide.node_dirt[node]
    return total / guide.chart.floor_cells


def _is_done(robot: RobotState, guide: Guide, outcome: Outcome) -> bool:
    job, ideal_s = robot.job, guide.chart.ideal_s
    if robot.place.cornered or (job.left > 0.5 and job.goal >= 0 and not job.setbacks):
        return False  # it is stuck, or on its way to a far room
    job.since_s += outcome.duration_ms / 1000
    if job.since_s > max(_SPELL_IDEALS * ideal_s, _LEAST_SPELL_S):
        is_poor = job.left_before - job.left < _POOR_RATE * job.since_s / ideal_s
        job.poor_spells, job.left_before, job.since_s = job.poor_spells + 1 if is_poor else 0, job.left, 0.0
    return job.poor_spells >= (_MOST_POOR_SPELLS if job.left > _MUCH_LEFT else 1) or job.left < _NOTHING_LEFT


def observe(robot: RobotState, guide: Guide, outcome: Outcome) -> None:
    place, job, chart = robot.place, robot.job, guide.chart
    taken, is_lost = localise(guide, place, outcome)
    job.left, job.stale, job.worth = job.left - taken / chart.floor_cells, 1, 0.0
    if is_lost or place.steps == 1:
        job.left = job.left_before = _count_left(guide)
        job.goal, job.since_s, job.has_turned_back = -1, 0.0, job.has_turned_back * place.knows_home
    if chart.has_no_go and not place.found:
        job.ending = LOST
    if place.found and not job.recalled and _is_done(robot, guide, outcome):
        job.recalled = CLEAN
    if job.returns and not job.recalled and 0 <= outcome.battery_s < reserve_s(chart):
        job.recalled = BATTERY
    if job.faces_dock and place.found and place.met_beam and not place.knows_home:  # most likely its dock's
        place.knows_home, place.home_x_m, place.home_y_m = 1, place.x_m, place.y_m
        place.home_heading_rad = place.heading_rad + math.pi
    if job.recalled and job.faces_dock and job.returns and place.knows_home and not job.has_turned_back:
        job.has_turned_back = 1
        forget_things(guide, place, 0)  # such as the edge of its dock's force field
        aim_before_dock(guide, place)
    if job.recalled and not job.returns:
        job.ending = job.ending or DONE


def _as_move(guide: Guide, stroke: Stroke) -> Move:
    return Move(stroke.turn_rad, stroke.distance_m, stroke.bend_rad / guide.chart.cell_m, ROAMING)


def _hop(robot: RobotState) -> Move:
    return Move((2 * uniform(robot) - 1) * math.pi, _HOP_M, 0.0, ROAMING)


@out_of_line
def appraise(robot: RobotState, guide: Guide, wish: int) -> Stroke:
    """The best stroke for a wish. That for sweeping is kept, since a sense has often asked for it already."""
    place, job, chart = robot.place, robot.job, guide.chart
    here, aim = node_at(chart, place.x_m, place.y_m), Aim(1.0, job.taste.touch_gain, 0.0)
    if wish == TOUCHING:
        aim = Aim(0.0, 1.0, 0.0)
    elif wish == TRAVELLING:
        home = node_at(chart, place.home_x_m, place.home_y_m) if job.recalled else -1
        if find_route(robot, guide, here, home):
            aim = Aim(0.01 if job.recalled else 1.0, job.taste.touch_gain, job.haste)
    is_sweep = aim.dirt == 1 and not aim.pull
    if is_sweep and not job.stale:
        return Stroke(job.worth, job.turn_rad, job.distance_m, job.bend_rad)
    stroke = best_stroke(guide, place, job.taste, aim, here)
    if is_sweep:
        job.worth, job.turn_rad, job.distance_m, job.bend_rad = stroke
        job.stale = 0
    return stroke


def _may_be_aground(robot: RobotState) -> bool:
    """It has missed a wall, or met none for long. If it then misses more, it is lost, and the guard takes over."""
    place = robot.place
    clear_m = _MISSED_M if place.doubt > _MISSED_DOUBT else max(_UNTOUCHED_M, _UNTOUCHED_CROSSINGS * place.crossing_m)
    return bool(place.found and not robot.bumped and robot.run_m > clear_m)


def steer(robot: RobotState, guide: Guide, move: Move, by_guard: bool) -> Move:
    place, job = robot.place, robot.job
    is_freeing = by_guard and move.purpose != AIMING  # and not looking for a wall
    place.cornered = 1 if is_freeing or job.homing_setbacks > MOST_SETBACKS else 0
    if is_freeing and place.found and place.steps // _TURN_MOTIONS % 2:  # the map may know a way out
        move, by_guard, job.worth = Move(0.0, 0.0, 0.0, TRAVELLING), False, 0.0
    if job.recalled and job.returns and (job.arrived or not by_guard):
        move = head_home(robot)
    if move.purpose >= SWEEPING and _may_be_aground(robot) and appraise(robot, guide, TOUCHING).distance_m:
        move = Move(0.0, 0.0, 0.0, TOUCHING)
    if move.purpose >= SWEEPING:
        if move.purpose != TRAVELLING and not job.recalled:
            job.goal = -1
        stroke = appraise(robot, guide, move.purpose)
        move = _as_move(guide, stroke) if stroke.distance_m and place.blocked < _MOST_BLOCKED else _hop(robot)
    if job.ending != UNDER_WAY:
        return Move(0.0, 0.0, 0.0, ROAMING)
    if not place.found:
        return move
    # Every move passes the fence, the guard's too.
    distance_m = allowed_m(guide, place, move.turn_rad, move.curve_rad_per_m, move.distance_m)
    return Move(move.turn_rad, distance_m, move.curve_rad_per_m, move.purpose)
