"""What passes between a controller and any chassis. All are integers, so that replay is exact.

Angles are in hundredths of a degree (cdeg), and positive turns left. The odometry frame has its origin at the start
of the run, with x ahead and y to the left.
"""

import math
from enum import IntEnum
from typing import NamedTuple

FULL_TURN_CDEG = 36_000
RADIANS_PER_CDEG = math.tau / FULL_TURN_CDEG

LEFT_BUMPER = 1
RIGHT_BUMPER = 2
BOTH_BUMPERS = LEFT_BUMPER | RIGHT_BUMPER
NO_DIRT = (0,) * 9
UNKNOWN_BATTERY_S = -1


class End(IntEnum):
    """Why a motion ended. The values go on the wire, and a bump's value is its bumper bits."""

    DONE = 0
    BUMP_LEFT = 1
    BUMP_RIGHT = 2
    BUMP_BOTH = 3
    CLIFF = 4
    VIRTUAL_WALL = 5
    STALL = 6
    LIFTED = 7
    BATTERY = 8
    BUTTON = 9
    WATCHDOG = 10
    OVERCURRENT = 11
    STOPPED = 12

    @property
    def reason(self) -> str:
        """As a run's `stop_reason`."""
        return self.name.lower()


# Ends from BUMP_LEFT to this one are obstacles, which controllers handle. Later ones end the run.
LAST_OBSTACLE = End.VIRTUAL_WALL.value


class Motion(NamedTuple):
    """Turn on the spot, then drive a signed distance along an arc.

    Only driving forwards ends at a bump or cliff: a chassis can always turn, or reverse, away from one.
    The heading changes on the arc by `curve_cdeg_per_m` times the signed distance.
    """

    turn_cdeg: int = 0
    distance_mm: int = 0
    curve_cdeg_per_m: int = 0


class Outcome(NamedTuple):
    """What a motion did, by the chassis's own odometry, and what it senses at rest afterwards."""

    turn_cdeg: int = 0
    distance_mm: int = 0
    arc_cdeg: int = 0  # the change of heading while it drove
    duration_ms: int = 0
    end: int = 0  # an End
    bumpers: int = 0
    wall: int = 0  # 1 when a wall is close on the right
    light_bumpers: int = 0  # six bits, from the left (bit 0) to the right
    dirt: tuple[int, ...] = NO_DIRT  # 3x3 levels in the odometry frame, by rows from the upper left
    battery_s: int = UNKNOWN_BATTERY_S  # the seconds of driving that it expects before End.BATTERY
    headway: int = 0  # 1 when a sensor other than the wheels has just shown that it moves


class Reading(NamedTuple):
    """A sample of the chassis's sensors. Time, distance, heading and dirt hits add up from the handshake."""

    time_ms: int = 0
    distance_mm: int = 0
    heading_cdeg: int = 0
    bumpers: int = 0
    cliff: int = 0
    battery_mv: int = 0  # 0 when it is not measured
    dirt_hits: int = 0
    moving: int = 0


def shortest_turn_cdeg(angle_cdeg: int) -> int:
    """The same change of heading, within half a turn either way."""
    return FULL_TURN_CDEG // 2 - (FULL_TURN_CDEG // 2 - angle_cdeg) % FULL_TURN_CDEG


class Pose(NamedTuple):
    x_m: float = 0.0
    y_m: float = 0.0
    heading_rad: float = 0.0

    def moved(self, turn_cdeg: float, distance_mm: float, arc_cdeg: float) -> Pose:
        """The pose after a turn on the spot and then an arc."""
        half_arc_rad = arc_cdeg * RADIANS_PER_CDEG / 2
        chord_m = distance_mm / 1000 * (math.sin(half_arc_rad) / half_arc_rad if half_arc_rad else 1.0)
        bearing_rad = self.heading_rad + turn_cdeg * RADIANS_PER_CDEG + half_arc_rad
        return Pose(
            self.x_m + chord_m * math.cos(bearing_rad),
            self.y_m + chord_m * math.sin(bearing_rad),
            bearing_rad + half_arc_rad,
        )

    def after(self, outcome: Outcome) -> Pose:
        return self.moved(outcome.turn_cdeg, outcome.distance_mm, outcome.arc_cdeg)


# Seconds since the start, and the true x_m and y_m in the map's own frame.
PathPoint = tuple[float, float, float]


class PathKeeper:
    _path: list[PathPoint]

    def take_path(self) -> list[PathPoint]:
        """The true path since the last call, with points at most 5 cm apart. The first call includes the start."""
        path, self._path = self._path, []
        return path
