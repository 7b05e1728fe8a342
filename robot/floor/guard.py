"""The guard, which no tree can overrule: it frees a robot that makes no headway, or ends the run."""

import math
from dataclasses import dataclass, field
from typing import Self

from robot.arithmetic import DEGREE, QUARTER_TURN, uniform
from robot.floor.aground import Probe, is_aground, look_for_wall, needs_probing
from robot.floor.state import RETURNING, ROAMING, Move, RobotState
from robot.profile import RobotProfile

# Raise it with any change to when or how the guard acts, so that older logs are not held to it.
REVISION = 2

_SPOT_RADII, _POCKET_RADII, _NOOK_RADII = 3, 8, 20
_POCKET_GAIN, _NOOK_GAIN = 1.5, 4.0
# In times its patience. It gives up soon if it cannot move at all, and later if it is shut in one spot.
_IN_NOOK, _SPELL, _WEDGED, _SHUT_IN = 3, 3, 3, 15
_STILL_M = 0.01
_RELEASE_SHARE = 0.6  # of its time, at which it has found enough new floor to be let go
# The way out. These and its turns were tuned on generated pockets.
_DASH_RADII, _ZIGZAG_RADII, _THROUGH_RADII, _LEANING_RAD_PER_RADIUS = 6, 3, 1.7, 0.12
_MOST_ZIGZAGS, _DASH_CHANCE = 5, 0.015


@dataclass(slots=True)
class Stay:
    """How long it has kept within reach of one place."""

    reach_m: float
    most_s: float
    gain: float = 0.0  # a second on new floor makes up for this many
    x_m: float = 0.0
    y_m: float = 0.0
    time_s: float = 0.0
    spell_s: float = 0.0  # that the guard has left, to get it out


@dataclass(slots=True)
class Guard:
    patience_s: float
    spot: Stay
    pocket: Stay
    nook: Stay
    probe: Probe = field(default_factory=Probe)
    still_s: float = 0.0
    is_probing: int = 0
    zigzags: int = 0

    @classmethod
    def of(cls, profile: RobotProfile) -> Self:
        """With time enough to turn right round and drive clear, several times over."""
        radius_m = profile.radius_m
        clearing_s = 360 / profile.turn_deg_s + 4 * radius_m / profile.speed_m_s
        patience_s = 3 * clearing_s + 8 * (profile.bump_s + profile.least_motion_s)
        pocket = Stay(_POCKET_RADII * radius_m, patience_s, _POCKET_GAIN)
        nook = Stay(_NOOK_RADII * radius_m, _IN_NOOK * patience_s, _NOOK_GAIN)
        return cls(patience_s, Stay(_SPOT_RADII * radius_m, patience_s), pocket, nook)


def _overstays(stay: Stay, robot: RobotState, more_s: float) -> bool:
    x_m, y_m = robot.estimate.x_m, robot.estimate.y_m
    dx_m, dy_m = x_m - stay.x_m, y_m - stay.y_m
    stay.time_s = max(0.0, stay.time_s + more_s)
    if dx_m * dx_m + dy_m * dy_m > stay.reach_m * stay.reach_m:
        stay.x_m, stay.y_m, stay.time_s = x_m, y_m, 0.0
    return stay.time_s > stay.most_s


def _is_confined(guard: Guard, stay: Stay, robot: RobotState) -> bool:
    """It goes over the same floor again and again. That may be all there is, so the guard takes turns with the tree."""
    is_on_course = robot.place.found and not (robot.job.setbacks or stay.spell_s)
    new_share = 1.0 if is_on_course else robot.visits.unknown_share
    overstays = _overstays(stay, robot, robot.duration_s * (1 - stay.gain * new_share))
    if stay.spell_s:
        stay.spell_s -= robot.duration_s
        if stay.spell_s <= 0 or stay.time_s < stay.most_s * _RELEASE_SHARE:
            stay.spell_s, stay.time_s = 0.0, 0.0
    elif overstays:
        stay.spell_s = _SPELL * guard.patience_s
    return stay.spell_s > 0


def needs_freeing(guard: Guard, robot: RobotState) -> bool:
    """Call it once after each motion."""
    duration_s = max(robot.duration_s, 0.01)
    guard.still_s = guard.still_s + duration_s if robot.distance_m < _STILL_M else 0.0
    guard.is_probing = 1 if needs_probing(guard.probe, robot) else 0
    is_confined = _is_confined(guard, guard.pocket, robot) | _is_confined(guard, guard.nook, robot)
    return _overstays(guard.spot, robot, duration_s) or is_confined or guard.is_probing > 0


def is_trapped(guard: Guard) -> bool:
    is_held = guard.still_s > _WEDGED * guard.patience_s or guard.spot.time_s > _SHUT_IN * guard.patience_s
    return is_held or is_aground(guard.probe)


def break_free(guard: Guard, robot: RobotState) -> Move:
    """Hop along the wall on its right, and zigzag into any gap, which shows as a bump on the left."""
    if guard.is_probing:
        return look_for_wall(guard.probe, robot)
    chance, side, radius_m = uniform(robot), robot.bump_side, robot.radius_m
    leaning_rad_per_m = -_LEANING_RAD_PER_RADIUS / radius_m
    if uniform(robot) < _DASH_CHANCE:  # or it could go round one leg for ever
        return Move((2 * chance - 1) * math.pi, _DASH_RADII * radius_m, 0.0, ROAMING)
    if not robot.bumped:
        return Move(0.0, _DASH_RADII * radius_m, leaning_rad_per_m, RETURNING)
    if side > 0 and guard.zigzags < _MOST_ZIGZAGS:
        guard.zigzags += 1
        return Move(-(20 + 9 * chance) * DEGREE, _ZIGZAG_RADII * radius_m, 0.0, RETURNING)
    if side < 0 and guard.zigzags and robot.run_m < _THROUGH_RADII * radius_m:
        return Move((14 + 10 * chance) * DEGREE, _ZIGZAG_RADII * radius_m, leaning_rad_per_m, RETURNING)
    guard.zigzags, hop_m = 0, (1.1 + 0.5 * uniform(robot)) * radius_m
    turn_rad = ((21, 80, 125)[side + 1] + 12 * chance) * DEGREE + 0.17 * min(max(robot.hop_rad, 0.0), QUARTER_TURN)
    return Move(turn_rad, 1.5 * math.pi * hop_m, -1 / hop_m, RETURNING)
