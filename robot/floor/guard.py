"""The guard, which no tree can overrule: it frees a robot that makes no headway, or ends the run."""

import math

from robot.floor.arithmetic import uniform
from robot.floor.manoeuvres import Move
from robot.floor.mind import Mind
from robot.motion import Outcome
from robot.shared import shared

_HEADWAY_RADII = 3
_TRIES = 8  # it gives up after this many times its patience
# A robot that pushes a wall with a dead bumper and slipping wheels believes that it is driving on.
_LONGEST_CLEAR_RUN_M = 30.0


@shared
def watch_headway(mind: Mind, outcome: Outcome) -> None:
    dx_m, dy_m, headway_m = mind.x_m - mind.anchor_x_m, mind.y_m - mind.anchor_y_m, _HEADWAY_RADII * mind.radius_m
    mind.stuck_s += max(outcome.duration_ms, 10) / 1000
    if dx_m * dx_m + dy_m * dy_m > headway_m * headway_m:
        mind.anchor_x_m, mind.anchor_y_m, mind.stuck_s = mind.x_m, mind.y_m, 0.0
    mind.unchecked_m = 0.0 if mind.bumped else mind.unchecked_m + abs(outcome.distance_mm) / 1000


@shared
def needs_freeing(mind: Mind) -> bool:
    return mind.stuck_s > mind.patience_s or mind.unchecked_m > _LONGEST_CLEAR_RUN_M


@shared
def is_trapped(mind: Mind) -> bool:
    return mind.stuck_s > _TRIES * mind.patience_s


@shared
def break_free(mind: Mind) -> Move:
    """Turn at random and drive forwards. It never reverses, as cliff sensors only face ahead."""
    mind.unchecked_m = 0.0
    turn_rad = (2 * uniform(mind) - 1) * math.pi
    return turn_rad, 2 * _HEADWAY_RADII * mind.radius_m, 0.0
