"""Two driven wheels under a round, sprung bumper, moved 15 ms at a time. Its motion is not the simulator's code."""

import math
from collections import defaultdict
from random import Random

from firmware_bridge.roomba.codec import (
    AXLE_MM,
    BUMP_LEFT,
    BUMP_RIGHT,
    DROP_LEFT,
    DROP_RIGHT,
    FRAME_S,
    ON_DOCK,
    WHEEL_DROPS,
)
from firmware_bridge.roomba.emulator.dock import POST_RADIUS_M, Dock
from firmware_bridge.roomba.emulator.drivetrain import Drivetrain, Stride, counted
from firmware_bridge.roomba.emulator.surroundings import CLIFF, Surroundings
from robot.estimation.motion_model import MotionModel
from robot.maps.plan import Point
from robot.motion import Pose
from robot.profile import RobotProfile
from sim.floor.scene import FloorScene

# From the specification's drawing and owners' notes.
_CLIFF_BEARINGS_RAD = [math.radians(degrees) for degrees in (67, 15, -15, -67)]
_CLIFF_SENSOR_RADII, _RECEIVER_RADII = 0.92, 0.85
_LIGHT_BEARINGS_RAD = [math.radians(degrees) for degrees in (70, 35, 10, -10, -35, -70, -90)]  # the last is `wall`
_LIGHT_RANGES_M = (0.02, 0.05, 0.08)  # beyond the bumper
_BUMPER_TRAVEL_M = 0.009
# Nobody has published these, so they are estimates.
_BUMPER_SWITCH_M = 0.001
_HEAD_ON_RAD = math.radians(10)
_SLIDING_COSINE = 0.5  # it slides along a wall that it meets less squarely than this
_SPINNING_SHARE = 0.4  # of their speed, that the wheels keep when the body is held fast
_MISSED, _IMAGINED = 0.1, 0.01
_BEAM_WIDTH_M, _BEAM_LENGTH_M = 0.3, 4.0
_ROOM_BEHIND_DOCK_M = 0.25
_HANGING_TWIST_RAD = math.radians(2)
_SNAG_M = 0.05  # that it must reverse to get off one
_DRIFT_EVERY_M = 0.04  # of both wheels together

_NO_CLIFFS = (0, 0, 0, 0)


class RoombaBody:
    # Without these, Python is slow to find the attributes of an object that has over 30.
    __slots__ = (
        "_drift", "_drivetrain", "_gap_m", "_hanging_frames", "_live_bumpers", "_nearness", "_post_m", "_random",
        "_sight_m", "_snagged_m", "_surroundings", "_undrifted_m", "_variance", "_wall_bearing_rad", "beached",
        "beam_m", "bumps", "cliffs", "dock", "dock_hits", "fell", "heading_rad", "held_bumpers", "held_fast",
        "impacts_m_s", "jammed", "left_counts", "left_mm_s", "radius_m", "right_counts", "right_mm_s", "start",
        "wheel_drops", "x_m", "y_m",
    )  # fmt: skip

    def __init__(
        self, scene: FloorScene, profile: RobotProfile, rates: defaultdict[str, float], random: Random
    ) -> None:
        # From its centre, each range of its light sensors and how near a wall there seems.
        self._nearness = {profile.radius_m + range_m: _LIGHT_RANGES_M[0] / range_m for range_m in _LIGHT_RANGES_M}
        self._sight_m = max(self._nearness)
        self._surroundings = Surroundings(scene.plan, profile.radius_m, self._sight_m)
        self._random = random
        self.radius_m = profile.radius_m
        self.x_m, self.y_m, self.heading_rad = scene.body(profile).pose
        self.start = self.pose  # also its place on the dock, with the heading that leads away from it
        self.dock: Dock | None = None
        self._post_m: Point | None = None  # only a dock that was there from the start has a body
        if rates["docked"]:
            if scene.start:
                self.heading_rad = math.remainder(self.heading_rad + math.pi, math.tau)
            else:
                self.heading_rad = max((turn * math.tau / 16 for turn in range(16)), key=self._room_behind_m)
                self.start = self.start._replace(heading_rad=self.heading_rad - math.pi)
            self._post_m = self.place_dock().post_m
        self.left_mm_s = self.right_mm_s = 0.0
        near_wrap = rates["encoder-wrap"]
        self.left_counts, self.right_counts = (65_500.0, 30.0) if near_wrap else self._any_counts()
        self.bumps = 0  # as packet 7 has them
        self.cliffs: tuple[int, ...] = _NO_CLIFFS
        self.wheel_drops = 0
        self.fell = self.jammed = self.beached = self.held_fast = False
        self.held_bumpers = 0  # by lint
        self.impacts_m_s: list[float] = []
        self.dock_hits = 0
        self._hanging_frames = 0
        self._snagged_m = 0.0
        self._live_bumpers = BUMP_LEFT * (not rates["dead-left-bumper"]) | BUMP_RIGHT * (not rates["dead-right-bumper"])
        self.beam_m = rates["virtual-wall"]  # ahead of the start, or 0 for none

        self._drift = MotionModel(profile.drift, scene.drift)
        self._drivetrain = Drivetrain(self._drift, rates, random)
        self._variance = self._undrifted_m = 0.0

        self._gap_m = 0.0  # from the centre to the nearest wall, or less
        self._wall_bearing_rad = 0.0
        self._move(0.0)
        self._feel()

    def _any_counts(self) -> tuple[float, float]:
        return self._random.uniform(0, 65_536), self._random.uniform(0, 65_536)

    def forget_counts(self) -> None:
        self.left_counts, self.right_counts = self._any_counts()

    def place_dock(self) -> Dock:
        """Any dock is where it started."""
        self.dock = self.dock or Dock(self.start, self.radius_m, self._surroundings)
        return self.dock

    def hang_wheel(self, frames: int) -> None:
        """As on a threshold, which also turns it a little."""
        if not self.wheel_drops:
            self.wheel_drops, self._hanging_frames = self._random.choice((DROP_LEFT, DROP_RIGHT)), frames
            self.heading_rad += self._random.gauss(0, _HANGING_TWIST_RAD)

    def lift(self) -> None:
        self.wheel_drops, self.cliffs, self._hanging_frames = WHEEL_DROPS, (1, 1, 1, 1), 0

    def snag(self) -> None:
        """Run aground on something that it can back off."""
        self.beached, self._snagged_m = True, _SNAG_M

    @property
    def hangs(self) -> bool:
        return self._hanging_frames > 0

    def _room_behind_m(self, heading_rad: float) -> float:
        back_m = min(_ROOM_BEHIND_DOCK_M, self.radius_m)
        x_m, y_m = self.x_m - back_m * math.cos(heading_rad), self.y_m - back_m * math.sin(heading_rad)
        return 0.0 if self._surroundings.is_near_cliff(x_m, y_m) else self._surroundings.to_wall(x_m, y_m)[0]

    @property
    def pose(self) -> Pose:
        return Pose(self.x_m, self.y_m, self.heading_rad)

    def step(self, right_mm_s: float, left_mm_s: float) -> None:
        """Run the motors towards these speeds for one frame."""
        if self._hanging_frames:
            self._hanging_frames -= 1
            self.wheel_drops *= self._hanging_frames > 0
        if self.jammed:
            self.left_mm_s = self.right_mm_s = 0.0
            return
        stride = self._drivetrain.stride(self.left_mm_s, self.right_mm_s, left_mm_s, right_mm_s)
        self.left_mm_s, self.right_mm_s = stride.left_mm_s, stride.right_mm_s
        if self.beached:
            self._spin_freely(stride)
        elif not self.wheel_drops:
            self._roll(stride)
        if self.held_fast and (centre_mm_s := self.left_mm_s + self.right_mm_s):
            kept = min(1.0, _SPINNING_SHARE * abs((left_mm_s + right_mm_s) / centre_mm_s))
            lost_mm_s = centre_mm_s * (1 - kept) / 2
            self.left_mm_s, self.right_mm_s = self.left_mm_s - lost_mm_s, self.right_mm_s - lost_mm_s
            self.left_counts += counted(stride.left_mm - lost_mm_s * FRAME_S / 2, left_mm_s)
            self.right_counts += counted(stride.right_mm - lost_mm_s * FRAME_S / 2, right_mm_s)
        else:
            self.left_counts += stride.left_counts
            self.right_counts += stride.right_counts

    def _spin_freely(self, stride: Stride) -> None:
        self.bumps, self.held_fast = self.held_bumpers, False
        if self._snagged_m and stride.left_mm < 0 and stride.right_mm < 0:
            self._snagged_m = max(0.0, self._snagged_m + (stride.left_mm + stride.right_mm) / 2000)
            self.beached = self._snagged_m > 0

    def _roll(self, stride: Stride) -> None:
        self.heading_rad += stride.half_turn_rad
        self.held_fast = False
        if stride.forward_m != 0.0:
            self._move(stride.forward_m)
        self.heading_rad += stride.half_turn_rad
        self._variance += stride.variance
        self._undrifted_m += stride.rolled_m
        if self._undrifted_m > _DRIFT_EVERY_M:
            self.heading_rad += self._random.gauss(0.0, math.sqrt(self._variance))
            self._variance = self._undrifted_m = 0.0
        if self._gap_m < self.radius_m or self._surroundings.has_cliffs:
            self._feel()
        else:
            self.bumps = self.held_bumpers

    def _to_obstacle(self, x_m: float, y_m: float) -> tuple[float, float, float]:
        nearest = self._surroundings.to_wall(x_m, y_m)
        if self._post_m:
            dx_m, dy_m = self._post_m[0] - x_m, self._post_m[1] - y_m
            if (gap_m := (apart_m := math.hypot(dx_m, dy_m)) - POST_RADIUS_M) < nearest[0]:
                return gap_m, dx_m * gap_m / apart_m, dy_m * gap_m / apart_m
        return nearest

    def _move(self, forward_m: float) -> None:
        dx_m, dy_m = forward_m * math.cos(self.heading_rad), forward_m * math.sin(self.heading_rad)
        x_m, y_m, gap_m = self.x_m + dx_m, self.y_m + dy_m, self._gap_m - abs(forward_m)
        if gap_m < self.radius_m:
            gap_m, wall_x_m, wall_y_m = self._to_obstacle(x_m, y_m)
            self._wall_bearing_rad = math.atan2(wall_y_m, wall_x_m)
            shell_m = self.radius_m - min(_BUMPER_TRAVEL_M, self.radius_m / 10)
            if gap_m < shell_m and gap_m < self._gap_m:
                push_back = min(shell_m, self._gap_m) / gap_m - 1
                squarely = dx_m * wall_x_m + dy_m * wall_y_m > _SLIDING_COSINE * abs(forward_m) * gap_m
                self.held_fast = squarely
                if squarely:
                    share = max(0.0, (self._gap_m - shell_m) / (self._gap_m - gap_m))
                    x_m, y_m = self.x_m + dx_m * share, self.y_m + dy_m * share
                else:
                    x_m, y_m = x_m - wall_x_m * push_back, y_m - wall_y_m * push_back
                gap_m = self._to_obstacle(x_m, y_m)[0]
                if gap_m < min(shell_m, self._gap_m) - 1e-4:  # wedged between two walls
                    self.held_fast = True
                    return
        self.x_m, self.y_m, self._gap_m = x_m, y_m, gap_m

    def _feel(self) -> None:
        bumps = 0
        if self._gap_m < self.radius_m - _BUMPER_SWITCH_M:
            bearing_rad = math.remainder(self._wall_bearing_rad - self.heading_rad, math.tau)
            if abs(bearing_rad) < math.pi / 2:
                bumps = BUMP_LEFT * (bearing_rad > -_HEAD_ON_RAD) | BUMP_RIGHT * (bearing_rad < _HEAD_ON_RAD)
                if not self.bumps and self.left_mm_s * self.right_mm_s > 0:
                    self._strike()
        self.bumps = bumps & self._live_bumpers | self.held_bumpers
        self.cliffs = _NO_CLIFFS
        if self._surroundings.has_cliffs and self._surroundings.is_near_cliff(self.x_m, self.y_m):
            sensor_m, wheel_m = _CLIFF_SENSOR_RADII * self.radius_m, min(AXLE_MM / 2000, 0.7 * self.radius_m)
            self.cliffs = tuple(int(self._kind_at(bearing, sensor_m) == CLIFF) for bearing in _CLIFF_BEARINGS_RAD)
            right, left = (self._kind_at(bearing, wheel_m) == CLIFF for bearing in (-math.pi / 2, math.pi / 2))
            self.wheel_drops = right << 2 | left << 3
            self.fell = bool(self.wheel_drops)

    def _strike(self) -> None:
        self.impacts_m_s.append((self.left_mm_s + self.right_mm_s) / 2000)
        self.dock_hits += self._gap_m < self._surroundings.to_wall(self.x_m, self.y_m)[0] - 1e-6
        self._variance += self._drift.variance(bumps=1)
        if self._random.random() < self._drift.twist_share:
            self._variance += self._drift.rad_per_twist**2

    def _place_at(self, bearing_rad: float, range_m: float) -> tuple[float, float]:
        angle_rad = self.heading_rad + bearing_rad
        return self.x_m + range_m * math.cos(angle_rad), self.y_m + range_m * math.sin(angle_rad)

    def _kind_at(self, bearing_rad: float, range_m: float) -> int:
        return self._surroundings.kind(*self._place_at(bearing_rad, range_m))

    def nearness_of_walls(self) -> dict[int, float]:
        """How near a wall seems, up to 1, to each light sensor that sees one. The six bumpers come first."""
        nearness, draw = {}, self._random.random
        if self._gap_m < self._sight_m:
            gap_m = self._gap_m = self._to_obstacle(self.x_m, self.y_m)[0]
            if ranges_m := [range_m for range_m in self._nearness if range_m > gap_m]:
                seen = self._surroundings.walls_seen(
                    self.x_m, self.y_m, self.heading_rad, _LIGHT_BEARINGS_RAD, ranges_m
                )
                nearness = {sensor: self._nearness[range_m] for sensor, range_m in seen.items() if draw() > _MISSED}
        if (sensor := int(draw() / _IMAGINED)) < len(_LIGHT_BEARINGS_RAD):
            nearness[sensor] = self._nearness[self._sight_m]
        return nearness

    def _from_start(self, x_m: float, y_m: float) -> tuple[float, float]:
        """How far a place is ahead of the start, and to its left."""
        start_x_m, start_y_m, heading_rad = self.start
        dx_m, dy_m, cosine, sine = x_m - start_x_m, y_m - start_y_m, math.cos(heading_rad), math.sin(heading_rad)
        return dx_m * cosine + dy_m * sine, dy_m * cosine - dx_m * sine

    @property
    def in_beam(self) -> bool:
        """Whether the receiver on its nose is in the virtual wall."""
        if not self.beam_m:
            return False
        ahead_m, aside_m = self._from_start(*self._place_at(0.0, _RECEIVER_RADII * self.radius_m))
        return 0 < ahead_m - self.beam_m < _BEAM_WIDTH_M and abs(aside_m) < _BEAM_LENGTH_M / 2

    @property
    def dock_code(self) -> int:
        """What the receiver on its nose reads of the dock."""
        return self.dock.code_at(*self._place_at(0.0, _RECEIVER_RADII * self.radius_m)) if self.dock else 0

    @property
    def sees_dock(self) -> bool:
        return self.place_dock().is_seen_from(self.x_m, self.y_m)

    @property
    def chargers(self) -> int:
        """As packet 34 has them."""
        return ON_DOCK if self.dock and self.dock.touches(self.x_m, self.y_m, self.heading_rad) else 0
