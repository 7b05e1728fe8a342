"""The guard, which no tree can overrule: it frees a robot that makes no headway, or ends the run."""

import math
from dataclasses import dataclass
from typing import Self

from robot.arithmetic import DEGREE, uniform
from robot.floor.state import ROAMING, Move, RobotState
from robot.profile import RobotProfile

_HEADWAY_RADII = 3
# It gives up after this many times its patience: soon if it cannot move at all, and later if it is shut in.
_WEDGED, _SHUT_IN = 3, 15
_STILL_M = 0.01
# A robot that pushes a wall with a dead bumper and slipping wheels believes that it is driving on.
_LONGEST_CLEAR_RUN_M = 30.0


@dataclass(slots=True)
class Guard:
    patience_s: float
    anchor_x_m: float = 0.0
    anchor_y_m: float = 0.0
    stuck_s: float = 0.0
    still_s: float = 0.0
    unchecked_m: float = 0.0

    @classmethod
    def of(cls, profile: RobotProfile) -> Self:
        """With time enough to turn right round and drive clear, several times over."""
        clearing_s = 360 / profile.turn_deg_s + 4 * profile.radius_m / profile.speed_m_s
        return cls(3 * clearing_s + 8 * (profile.bump_s + profile.least_motion_s))


def needs_freeing(guard: Guard, robot: RobotState) -> bool:
    """Call it once after each motion."""
    x_m, y_m, duration_s = robot.estimate.x_m, robot.estimate.y_m, max(robot.duration_s, 0.01)
    dx_m, dy_m, headway_m = x_m - guard.anchor_x_m, y_m - guard.anchor_y_m, _HEADWAY_RADII * robot.radius_m
    guard.stuck_s += duration_s
    guard.still_s = guard.still_s + duration_s if robot.distance_m < _STILL_M else 0.0
    if dx_m * dx_m + dy_m * dy_m > headway_m * headway_m:
        guard.anchor_x_m, guard.anchor_y_m, guard.stuck_s, guard.still_s = x_m, y_m, 0.0, 0.0
    guard.unchecked_m = 0.0 if robot.bumped else guard.unchecked_m + robot.distance_m
    return guard.stuck_s > guard.patience_s or guard.unchecked_m > _LONGEST_CLEAR_RUN_M


def is_trapped(guard: Guard) -> bool:
    return guard.still_s > _WEDGED * guard.patience_s or guard.stuck_s > _SHUT_IN * guard.patience_s


def break_free(guard: Guard, robot: RobotState) -> Move:
    """Feel along the wall in tiny hops, which find the narrowest way out, and now and then strike out at random.

    It never reverses, as cliff sensors only face ahead.
    """
    guard.unchecked_m = 0.0
    if robot.bumped and uniform(robot) < 0.97:
        turn_rad = (10 + 30 * uniform(robot) + (0 if robot.bump_side < 0 else 55)) * DEGREE
        radius_m = (0.3 + 0.7 * uniform(robot)) * robot.radius_m
        return Move(turn_rad, math.pi * radius_m, -1 / radius_m, ROAMING)
    return Move((2 * uniform(robot) - 1) * math.pi, 2 * _HEADWAY_RADII * robot.radius_m, 0.0, ROAMING)
