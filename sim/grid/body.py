"""A robot in a grid room, for the emulator. It takes any motion, and cleans the cell that its centre is in."""

import math
from random import Random
from typing import NamedTuple

from robot.grid.cells import LOOKS
from robot.motion import FULL_TURN_CDEG, LEFT_BUMPER, RIGHT_BUMPER, End, Motion, Outcome, PathPoint, Pose
from robot.profile import RobotProfile
from sim.body import Body
from sim.grid.room import WALL, Room

BUMPER_REACH_CELLS = 0.25
LONGEST_HOP_M = 0.04


class _Trip(NamedTuple):
    outcome: Outcome
    pose: Pose
    path: list[PathPoint]
    cleaned: set[tuple[int, int]]


class GridBody(Body):
    """`slip` is the chance that a drive goes nowhere, and `brush` the chance that a cell is never cleaned."""

    def __init__(self, room: Room, profile: RobotProfile, seed: int = 0, slip: float = 0.0, brush: float = 0.0) -> None:
        self.room = room
        self.profile = profile
        self.pose = room.start_pose
        self.cells = room.cells.copy()
        self._seed, self._slip, self._brush = seed, slip, brush
        self._clock_ms = 0
        self._path = [(0.0, self.pose.x_m, self.pose.y_m)]
        self._rehearsed: tuple[Motion, _Trip] | None = None

    def rehearse(self, motion: Motion) -> Outcome:
        self._rehearsed = motion, self._trip(motion)
        return self._rehearsed[1].outcome

    def drive(self, motion: Motion) -> Outcome:
        trip = self._rehearsed[1] if self._rehearsed and self._rehearsed[0] == motion else self._trip(motion)
        self._rehearsed = None
        self.pose = trip.pose
        self._path += trip.path
        self._clock_ms += trip.outcome.duration_ms
        for x, y in trip.cleaned:
            self.cells[y, x] = 0
        return trip.outcome

    def _happens(self, chance: float, *when: int) -> bool:
        return chance > 0 and Random(str((self._seed, *when))).random() < chance

    def _trip(self, motion: Motion) -> _Trip:
        profile, cell_m = self.profile, self.room.cell_m
        turned = pose = self.pose.moved(motion.turn_cdeg % FULL_TURN_CDEG, 0, 0)
        turn_s = abs(motion.turn_cdeg) / 100 / profile.turn_deg_s
        s_per_mm = max(1 / profile.speed_m_s, abs(motion.curve_cdeg_per_m) / 100 / profile.turn_deg_s) / 1000
        direction = 1 if motion.distance_mm > 0 else -1
        grip = 0 if self._happens(self._slip, self._clock_ms) else 1
        hop_mm = max(1, int(1000 * min(LONGEST_HOP_M, cell_m / 5)))
        reach_m = direction * BUMPER_REACH_CELLS * cell_m
        driven_mm, end = 0, End.DONE
        path = [(self._clock_ms / 1000 + turn_s, pose.x_m, pose.y_m)]
        visited = {self.room.cell_at(pose.x_m, pose.y_m)}
        while driven_mm != motion.distance_mm:
            next_mm = direction * min(abs(driven_mm) + hop_mm, abs(motion.distance_mm))
            ahead = turned.moved(0, grip * next_mm, next_mm * motion.curve_cdeg_per_m / 1000)
            cell = self.room.cell_at(ahead.x_m, ahead.y_m)
            bumper_x_m = ahead.x_m + reach_m * math.cos(ahead.heading_rad)
            bumper_y_m = ahead.y_m + reach_m * math.sin(ahead.heading_rad)
            if not (self.room.is_floor(*cell) and self.room.is_floor(*self.room.cell_at(bumper_x_m, bumper_y_m))):
                end = End.BUMP_BOTH
                break
            pose, driven_mm = ahead, next_mm
            visited.add(cell)
            path.append((path[0][0] + abs(driven_mm) * s_per_mm, pose.x_m, pose.y_m))
        took_s = turn_s + abs(driven_mm) * s_per_mm + (profile.bump_s if end else 0)
        duration_ms = math.ceil(max(took_s, profile.least_motion_s) * 1000 - 1e-6)
        path.append(((self._clock_ms + duration_ms) / 1000, pose.x_m, pose.y_m))
        cleaned = {cell for cell in visited if not self._happens(self._brush, *cell)}
        x, y = self.room.cell_at(pose.x_m, pose.y_m)
        levels = (0 if (x + dx, y + dy) in cleaned else int(self.cells[y + dy, x + dx]) for dx, dy in LOOKS)
        outcome = Outcome(
            motion.turn_cdeg,
            driven_mm,
            round(driven_mm * motion.curve_cdeg_per_m / 1000),
            duration_ms,
            end.value,
            LEFT_BUMPER | RIGHT_BUMPER if end else 0,
        )
        if "dirt_grid" in profile.senses:
            outcome = outcome._replace(dirt=tuple(0 if level == WALL else level for level in levels))
        return _Trip(outcome, pose._replace(heading_rad=pose.heading_rad % math.tau), path, cleaned)
