"""The guard, which no tree can overrule: it frees a robot that makes no headway, or ends the run."""

import math

from robot.floor.arithmetic import DEGREE, uniform
from robot.floor.mind import ROAMING, Mind, Move
from robot.motion import Outcome
from robot.shared import shared

_HEADWAY_RADII = 3
# It gives up after this many times its patience: soon if it cannot move at all, and later if it is shut in.
_WEDGED, _SHUT_IN = 3, 15
_STILL_MM = 10
# A robot that pushes a wall with a dead bumper and slipping wheels believes that it is driving on.
_LONGEST_CLEAR_RUN_M = 30.0


@shared
def watch_headway(mind: Mind, outcome: Outcome) -> None:
    dx_m, dy_m, headway_m = mind.x_m - mind.anchor_x_m, mind.y_m - mind.anchor_y_m, _HEADWAY_RADII * mind.radius_m
    duration_s = max(outcome.duration_ms, 10) / 1000
    mind.stuck_s += duration_s
    mind.still_s = mind.still_s + duration_s if abs(outcome.distance_mm) < _STILL_MM else 0.0
    if dx_m * dx_m + dy_m * dy_m > headway_m * headway_m:
        mind.anchor_x_m, mind.anchor_y_m, mind.stuck_s, mind.still_s = mind.x_m, mind.y_m, 0.0, 0.0
    mind.unchecked_m = 0.0 if mind.bumped else mind.unchecked_m + abs(outcome.distance_mm) / 1000


@shared
def needs_freeing(mind: Mind) -> bool:
    return mind.stuck_s > mind.patience_s or mind.unchecked_m > _LONGEST_CLEAR_RUN_M


@shared
def is_trapped(mind: Mind) -> bool:
    return mind.still_s > _WEDGED * mind.patience_s or mind.stuck_s > _SHUT_IN * mind.patience_s


@shared
def break_free(mind: Mind) -> Move:
    """Feel along the wall in tiny hops, which find the narrowest way out, and now and then strike out at random.

    It never reverses, as cliff sensors only face ahead.
    """
    mind.unchecked_m, mind.stage = 0.0, ROAMING
    if mind.bumped and uniform(mind) < 0.97:
        turn_rad = (10 + 30 * uniform(mind) + (0 if mind.bump_side < 0 else 55)) * DEGREE
        radius_m = (0.3 + 0.7 * uniform(mind)) * mind.radius_m
        return turn_rad, math.pi * radius_m, -1 / radius_m
    return (2 * uniform(mind) - 1) * math.pi, 2 * _HEADWAY_RADII * mind.radius_m, 0.0
