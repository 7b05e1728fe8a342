"""Tells, by bumps alone, a robot whose wheels spin freely from one that is crossing open floor.

After a long way with no bump it backs off, in case it has run on to something, and then looks for a wall. It tries
those that it met last or, if that would take longer and its rooms are known to be small, the far side of this one.
If there is none, it is aground.
"""

import math
from dataclasses import dataclass

from robot.arithmetic import DEGREE, bearing, uniform, wrap
from robot.floor.state import AIMING, LONGEST_MOTION_M, Move, RobotState
from robot.motion import BOTH_BUMPERS, LEFT_BUMPER, RIGHT_BUMPER

# The span is the longest straight run that it thinks possible.
_USUAL_SPAN_M, _FIRST_SPAN_M, _SPAN_CROSSINGS, _FALSE_ALARM_GROWTH = 14.0, 24.0, 5.5, 1.08
_SUSPECT_SHARE, _OVERRUN_M = 0.64, 1.2  # of the span, driven with no bump; and by how much a motion may pass that
_BACK_M, _NEAR_M, _BEYOND_M, _LEAST_PROBE_M = 0.2, 4.0, 0.8, 4.0
_CROSSING_M, _SMALL_ROOM_M, _LEAST_CROSSINGS = 1.0, 8.0, 2
_STRAIGHT_SHARE, _LOST_CROSSINGS = 0.6, 3
_SWERVE_RAD = 20 * DEGREE
# At random, and the last one far: on open ground, and where it may be pushing walls with a dead bumper.
_ROOMY_TRIES, _MOST_TRIES = 1, 6

_CLEAR, _BACKING, _RETURNING, _TRYING, _AGROUND = range(5)


@dataclass(slots=True)
class Probe:
    stage: int = _CLEAR
    tries: int = 0
    asked_m: float = 0.0
    owed_m: float = 0.0  # of a try that is longer than one motion
    turned_back_m: float = 0.0  # how far it was from its latest bump
    clear_m: float = 0.0  # driven since the latest bump
    # What its bumps have shown.
    span_m: float = _FIRST_SPAN_M
    least_span_m: float = _USUAL_SPAN_M
    longest_m: float = 0.0
    bumps: int = 0
    bumpers: int = 0
    crossings: int = 0
    crossed_m: float = 0.0
    x_m: float = 0.0
    y_m: float = 0.0
    earlier_x_m: float = 0.0
    earlier_y_m: float = 0.0


def is_aground(probe: Probe) -> bool:
    return probe.stage == _AGROUND


def _apart_m(robot: RobotState, x_m: float, y_m: float) -> float:
    dx_m, dy_m = x_m - robot.estimate.x_m, y_m - robot.estimate.y_m
    return math.sqrt(dx_m * dx_m + dy_m * dy_m)


def _turn_to_rad(robot: RobotState, x_m: float, y_m: float) -> float:
    return wrap(bearing(x_m - robot.estimate.x_m, y_m - robot.estimate.y_m) - robot.estimate.heading_rad)


def _note_bump(probe: Probe, robot: RobotState) -> None:
    if probe.clear_m + robot.distance_m > _CROSSING_M:
        apart_m = _apart_m(robot, probe.x_m, probe.y_m)
        probe.longest_m = max(probe.longest_m, apart_m, probe.turned_back_m)
        if apart_m > max(_CROSSING_M, (probe.clear_m + robot.distance_m) * _STRAIGHT_SHARE):
            probe.crossings, probe.crossed_m = probe.crossings + 1, probe.crossed_m + apart_m
    probe.bumpers |= LEFT_BUMPER * (robot.bump_side >= 0) | RIGHT_BUMPER * (robot.bump_side <= 0)
    probe.earlier_x_m, probe.earlier_y_m = probe.x_m, probe.y_m
    probe.x_m, probe.y_m, probe.bumps = robot.estimate.x_m, robot.estimate.y_m, probe.bumps + 1
    probe.least_span_m *= _FALSE_ALARM_GROWTH if probe.stage else 1.0
    # The fewer its bumps, the less they say of the size of the place.
    probe.span_m = max(probe.least_span_m, probe.longest_m * (1.8 + 6 / (1 + probe.bumps)))
    probe.span_m = max(probe.span_m, _SPAN_CROSSINGS * probe.crossed_m / max(probe.crossings, 1))


def _suspect_m(probe: Probe, robot: RobotState) -> float:
    return _SUSPECT_SHARE * max(probe.span_m, _SPAN_CROSSINGS * robot.place.crossing_m)


def _missed_its_walls(robot: RobotState) -> bool:
    """It has got lost on its map, and met nothing since."""
    return robot.place.losses > 0 and not robot.place.search_bumps


def needs_probing(probe: Probe, robot: RobotState) -> bool:
    """Call it once after each motion. One that knows where it is on a map would get lost first."""
    if robot.bumped:
        _note_bump(probe, robot)
    is_held_back = probe.stage and robot.distance_m < 0.9 * probe.asked_m  # as by a fence
    has_tried_all = probe.stage == _TRYING and not (probe.tries or probe.owed_m)
    if robot.bumped or is_held_back or (has_tried_all and robot.headway):
        probe.stage, probe.clear_m = _CLEAR, 0.0
        return False
    probe.clear_m += robot.distance_m
    if has_tried_all:
        probe.stage = _AGROUND
    is_suspect = probe.clear_m > (_NEAR_M / 2 if _missed_its_walls(robot) else _suspect_m(probe, robot))
    return probe.stage > 0 or (is_suspect and not robot.place.found)


def longest_move_m(probe: Probe, robot: RobotState) -> float:
    """So that no long motion puts off the test."""
    if probe.stage or probe.clear_m < _NEAR_M / 2 or robot.place.found:
        return LONGEST_MOTION_M
    return min(LONGEST_MOTION_M, _suspect_m(probe, robot) + _OVERRUN_M - probe.clear_m)


def _next_try(probe: Probe, robot: RobotState) -> tuple[float, float]:
    """A turn and a distance."""
    apart_m, span_m = _apart_m(robot, probe.x_m, probe.y_m), _suspect_m(probe, robot) / _SUSPECT_SHARE
    stage, probe.stage = probe.stage, _TRYING
    if _missed_its_walls(robot):
        probe.tries = 0
        return _SWERVE_RAD, _LEAST_PROBE_M + _LOST_CROSSINGS * robot.place.crossing_m
    is_roomy = probe.longest_m > _SMALL_ROOM_M
    if probe.bumpers != BOTH_BUMPERS or (is_roomy and stage != _BACKING):
        probe.tries -= 1
        return (1 + uniform(robot)) * math.pi / 2, _LEAST_PROBE_M if probe.tries else 2 * span_m
    if stage == _RETURNING:
        probe.tries = 0
        distance_m = max(span_m / 3, probe.longest_m, probe.turned_back_m)
        return _turn_to_rad(robot, probe.earlier_x_m, probe.earlier_y_m), distance_m
    is_small = probe.crossings >= _LEAST_CROSSINGS and not is_roomy
    back_rad = _turn_to_rad(robot, probe.x_m, probe.y_m)
    if apart_m > _NEAR_M and is_small:
        probe.tries = 0
        return wrap(back_rad + math.pi + _SWERVE_RAD), max(span_m - apart_m, _LEAST_PROBE_M)
    probe.stage, probe.turned_back_m, probe.tries = _RETURNING, apart_m, _ROOMY_TRIES
    return back_rad, apart_m * 1.1 + _BEYOND_M


def look_for_wall(probe: Probe, robot: RobotState) -> Move:
    if is_aground(probe):
        return Move(0.0, 0.0, 0.0, AIMING)
    if not probe.stage:  # it reverses only in its own tracks, as cliff sensors face ahead
        probe.stage, probe.tries, probe.asked_m, probe.owed_m = _BACKING, _MOST_TRIES, 0.0, 0.0
        return Move(0.0, -min(_BACK_M, robot.distance_m), robot.arc_rad / max(robot.distance_m, 0.01), AIMING)
    turn_rad, distance_m = (0.0, probe.owed_m) if probe.owed_m else _next_try(probe, robot)
    probe.asked_m = min(distance_m, LONGEST_MOTION_M)
    probe.owed_m = distance_m - probe.asked_m
    return Move(turn_rad, probe.asked_m, 0.0, AIMING)
