"""Rolls from rest to rest, one frame at a time, by closing the loop on the encoders. No I/O.

Lengths are the millimetres that the encoders count. The profile's calibration applies on the way in and out.
A wheel changes direction only at rest, since its encoder cannot tell which way it turns.
"""

import math
from collections.abc import Callable, Generator
from functools import lru_cache
from typing import NamedTuple

from firmware_bridge.roomba.codec import FRAME_MS, HALF_AXLE_MM, SAFE, SPEED_STEP_MM_S, TOP_SPEED_MM_S
from firmware_bridge.roomba.lookouts import LightBumpers
from firmware_bridge.roomba.tracking import Tracker
from robot.motion import RADIANS_PER_CDEG, End, Outcome
from robot.profile import RobotProfile

type Speeds = tuple[int, int]  # right and left, in mm/s
type Steering = Generator[Speeds, None, End]
type Watch = Callable[[], int]  # gives the End that stops a roll, if any

STILL: Speeds = (0, 0)

_MOST_ACCELERATION_MM_S2 = 2000
_LEAST_LAG_S, _MOST_LAG_S = 0.02, 0.3
_LEAST_LESSON_MM = 60  # shorter rolls never reach the speed at which lag shows
_STEERING_PER_S, _MOST_STEERING_PER_TICK = 10.0, 0.6  # more would swing, on a link that delivers in bursts
_NEAR_ENOUGH_MM = 0.5
_LONGEST_TICK_S = 0.06  # samples that waited for a busy host are not time in which it steered
_STALL_S = 1.0
_STALL_MM = 3.0
_TOP_STEP = int(TOP_SPEED_MM_S / SPEED_STEP_MM_S)
# Each is just above its step, so that it is the same step whether a robot rounds or truncates.
_STEP_SPEEDS = [math.ceil(step * SPEED_STEP_MM_S) for step in range(_TOP_STEP + 1)]


@lru_cache(2048)
def _speeds(right_steps: int, left_steps: int, right_way: int, left_way: int) -> Speeds:
    right_mm_s, left_mm_s = (_STEP_SPEEDS[min(max(0, steps), _TOP_STEP)] for steps in (right_steps, left_steps))
    return right_mm_s * right_way, left_mm_s * left_way


class Way(NamedTuple):
    """An arc or a turn on the spot. It keeps its beginning, so a roll that was broken off can go on."""

    forward_mm: float
    spin_mm: float  # by which the right wheel goes farther than the centre
    most_mm_s: float
    from_right_mm: float
    from_left_mm: float


class Wheels:
    def __init__(self, tracker: Tracker, profile: RobotProfile) -> None:
        self.mode = SAFE  # that the robot should be in. It does not roll in any other
        self.distance_scale = profile.distance_scale
        self.cdeg_per_spin_mm = profile.turn_scale / HALF_AXLE_MM / RADIANS_PER_CDEG
        self._tracker, self._lights = tracker, LightBumpers(tracker)
        self._speed_mm_s = profile.speed_m_s * 1000 / profile.distance_scale
        self._approach_mm_s = (profile.approach_m_s or math.inf) * 1000
        self._spin_mm_s = profile.turn_deg_s * 100 / self.cdeg_per_spin_mm
        self._acceleration_mm_s2 = min((profile.acceleration_m_s2 or math.inf) * 1000, _MOST_ACCELERATION_MM_S2)
        self._lag_s = _LEAST_LAG_S  # from a sample to the wheels' answer, as learnt from overshoots
        self._slipped_mm = self._driven_mm = self._spin_by_driven_mm2 = 0.0
        self._reported = self.odometry()

    def odometry(self) -> tuple[int, int]:
        """The distance in mm and the heading in cdeg."""
        forward_mm, spin_mm = self._tracker.forward_mm - self._slipped_mm, self._tracker.spin_mm
        return round(forward_mm * self.distance_scale), round(spin_mm * self.cdeg_per_spin_mm)

    def discount(self, slipped_mm: float) -> None:
        self._slipped_mm += slipped_mm

    def report(self) -> Outcome:
        """How it has moved since the last report."""
        before, self._reported = self._reported, self.odometry()
        (distance_mm, heading_cdeg), arc_cdeg = self._reported, 0
        if self._driven_mm:
            # The arc that ends on the true heading and has the true mean heading also ends in the true place.
            mean_cdeg = self._spin_by_driven_mm2 / self._driven_mm * self.cdeg_per_spin_mm
            arc_cdeg = round(2 * (heading_cdeg - mean_cdeg))
        self._driven_mm = self._spin_by_driven_mm2 = 0.0
        return Outcome(heading_cdeg - before[1] - arc_cdeg, distance_mm - before[0], arc_cdeg)

    def way(self, forward_mm: float, spin_mm: float, most_mm_s: float = math.inf, missed_mm: float = 0.0) -> Way:
        """From here. `missed_mm` is spin to make up on the way."""
        tracker = self._tracker
        return Way(forward_mm, spin_mm, most_mm_s, tracker.right_mm + missed_mm, tracker.left_mm - missed_mm)

    def wait(self, seconds: float) -> Generator[Speeds]:
        until_ms = self._tracker.time_ms + 1000 * seconds
        while self._tracker.time_ms < until_ms:
            yield STILL

    def roll(self, way: Way, watch: Watch) -> Steering:
        tracker, acceleration_mm_s2 = self._tracker, self._acceleration_mm_s2
        forward_mm, spin_mm, most_mm_s, from_right_mm, from_left_mm = way
        # Progress and speed are those of the outer wheel.
        length_mm = abs(forward_mm) + abs(spin_mm)
        right_share, left_share = (forward_mm + spin_mm) / length_mm, (forward_mm - spin_mm) / length_mm
        tracker.left_reverses, tracker.right_reverses = left_share < 0, right_share < 0
        left_way, right_way = -1 if left_share < 0 else 1, -1 if right_share < 0 else 1
        top_mm_s = length_mm / max(
            abs(forward_mm) / min(most_mm_s, self._speed_mm_s),
            abs(spin_mm) / self._spin_mm_s,
            length_mm / _STEP_SPEEDS[-1],
        )
        gentle_mm_s = min(top_mm_s, self._approach_mm_s * length_mm / forward_mm) if forward_mm > 0 else top_mm_s
        norm = right_share**2 + left_share**2
        right_step_mm_s, left_step_mm_s = right_way * SPEED_STEP_MM_S, left_way * SPEED_STEP_MM_S
        speed_mm_s, headway_mm, stalled_s, steered_ms = 0.0, -math.inf, 0.0, tracker.time_ms - FRAME_MS
        lag_mm_s, half_lag_s, since_ms = acceleration_mm_s2 * self._lag_s, self._lag_s / 2, -1
        lag_mm2_s2, braking_mm_s2, may_slow = lag_mm_s**2, 2.0 * acceleration_mm_s2, gentle_mm_s < top_mm_s
        while not (end := watch()):
            right_mm, left_mm = tracker.right_mm - from_right_mm, tracker.left_mm - from_left_mm
            done_mm = (right_mm * right_share + left_mm * left_share) / norm
            if (to_go_mm := length_mm - done_mm) < _NEAR_ENOUGH_MM + speed_mm_s * half_lag_s:
                break
            if tracker.time_ms - steered_ms != since_ms:  # on a sound link, samples come evenly
                since_ms = tracker.time_ms - steered_ms
                tick_s = min(since_s := since_ms / 1000, _LONGEST_TICK_S)
                gain_mm_s, loss_mm_s = acceleration_mm_s2 * tick_s, acceleration_mm_s2 * since_s
                per_s = _STEERING_PER_S if since_s == tick_s else _MOST_STEERING_PER_TICK / since_s
            steered_ms = tracker.time_ms
            if tracker.mode != self.mode:
                speed_mm_s = 0.0
            elif done_mm > headway_mm + _STALL_MM:
                headway_mm, stalled_s = done_mm, 0.0
            elif (stalled_s := stalled_s + tick_s) > _STALL_S:
                end = End.STALL
                break
            allowed_mm_s = top_mm_s
            if may_slow and (self._lights.see_something(tracker.forward_mm, spin_mm) or tracker.in_force_field):
                allowed_mm_s = max(gentle_mm_s, speed_mm_s - loss_mm_s)
            stoppable_mm_s = math.sqrt(lag_mm2_s2 + braking_mm_s2 * to_go_mm) - lag_mm_s
            speed_mm_s = min(speed_mm_s + gain_mm_s, allowed_mm_s, stoppable_mm_s)
            asked_mm_s = speed_mm_s if speed_mm_s > SPEED_STEP_MM_S else SPEED_STEP_MM_S
            right_steps = (asked_mm_s * right_share + per_s * (done_mm * right_share - right_mm)) / right_step_mm_s
            left_steps = (asked_mm_s * left_share + per_s * (done_mm * left_share - left_mm)) / left_step_mm_s
            before_mm, spin_before_mm = tracker.forward_mm, tracker.spin_mm
            yield _speeds(int(right_steps + 0.5), int(left_steps + 0.5), right_way, left_way)
            if forward_mm != 0.0:
                self._note_ground(before_mm, spin_before_mm)
        while speed_mm_s or not tracker.at_rest:
            speed_mm_s = 0.0
            before_mm, spin_before_mm = tracker.forward_mm, tracker.spin_mm
            yield STILL
            if forward_mm != 0.0:
                self._note_ground(before_mm, spin_before_mm)
            if end <= End.BUMP_BOTH and (later := watch()) <= End.VIRTUAL_WALL:
                end = later or end
        if not end and length_mm > _LEAST_LESSON_MM:
            right_mm, left_mm = tracker.right_mm - from_right_mm, tracker.left_mm - from_left_mm
            overshoot_mm = (right_mm * right_share + left_mm * left_share) / norm - length_mm
            self._lag_s = min(max(self._lag_s + overshoot_mm / top_mm_s / 2, _LEAST_LAG_S), _MOST_LAG_S)
        return End(end)

    def _note_ground(self, before_mm: float, spin_before_mm: float) -> None:
        """Note the heading at which it covered any ground since then."""
        driven_mm = abs(self._tracker.forward_mm - before_mm)
        self._driven_mm += driven_mm
        self._spin_by_driven_mm2 += driven_mm * (spin_before_mm + self._tracker.spin_mm) * 0.5
