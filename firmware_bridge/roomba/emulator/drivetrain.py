"""What two motors do in one frame on open floor, with this run's errors."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from random import Random

from firmware_bridge.roomba.codec import AXLE_MM, FRAME_S, MM_PER_COUNT, SPEED_STEP_MM_S, TOP_SPEED_MM_S
from robot.estimation.motion_model import MotionModel

_SLOWEST_MM_S = 10
# Nobody has published these, so they are estimates.
_ACCELERATION_MM_S2, _BRAKING_MM_S2 = 2000, 2500
_STRIDES_KEPT = 8192


@lru_cache(256)
def wheel_speed_mm_s(asked_mm_s: float) -> float:
    """The speed that a wheel really settles at."""
    if abs(asked_mm_s) <= _SLOWEST_MM_S:
        return 0.0
    steps = max(1, round(abs(asked_mm_s) / SPEED_STEP_MM_S))
    return math.copysign(min(steps * SPEED_STEP_MM_S, TOP_SPEED_MM_S), asked_mm_s)


def counted(rolled_mm: float, goal_mm_s: float) -> float:
    """An encoder takes its sign from the command, not from the wheel."""
    return (abs(rolled_mm) if goal_mm_s >= 0.0 else -abs(rolled_mm)) / MM_PER_COUNT


@dataclass(slots=True, init=False)
class Stride:
    """One frame's motion. `Drivetrain` shares these, so they are never changed."""

    # Of each wheel: its speed at the end, how far its rim goes, and what its encoder adds.
    left_mm_s: float
    right_mm_s: float
    left_mm: float
    right_mm: float
    left_counts: float
    right_counts: float
    # Of the body.
    forward_m: float
    half_turn_rad: float
    rolled_m: float  # by both wheels together
    variance: float  # that it adds to the heading's


class Drivetrain:
    def __init__(self, drift: MotionModel, rates: defaultdict[str, float], random: Random) -> None:
        self._drift, self._left_grip = drift, 1 - rates["slip"]
        self._speeding_mm_s = _ACCELERATION_MM_S2 * FRAME_S / (1 + rates["sluggish"])
        self._slowing_mm_s = _BRAKING_MM_S2 * FRAME_S / (1 + rates["sluggish"])
        # An error that is asked for takes the place of this run's own.
        turn_bias, distance_bias = random.gauss(0, drift.turn_bias()), random.gauss(0, drift.distance_bias())
        self._distance_gain = 1 + (rates["distance-error"] - rates["distance-shortfall"] or distance_bias)
        self._turn_gain = 1 + (rates["turn-error"] - rates["turn-shortfall"] or turn_bias)
        self._veer_rad_per_m = random.gauss(0, drift.veer_rad_per_m())
        self.stride = lru_cache(_STRIDES_KEPT)(self._stride)  # speeds come in steps, so the same few recur

    def _stride(self, left_mm_s: float, right_mm_s: float, left_goal_mm_s: float, right_goal_mm_s: float) -> Stride:
        stride = Stride()
        stride.left_mm_s = self._approach(left_mm_s, left_goal_mm_s)
        stride.right_mm_s = self._approach(right_mm_s, right_goal_mm_s)
        stride.left_mm = (left_mm_s + stride.left_mm_s) * FRAME_S / 2
        stride.right_mm = (right_mm_s + stride.right_mm_s) * FRAME_S / 2
        stride.left_counts = counted(stride.left_mm, left_goal_mm_s)
        stride.right_counts = counted(stride.right_mm, right_goal_mm_s)
        left_m, right_m = stride.left_mm * self._left_grip / 1000, stride.right_mm / 1000
        forward_m = stride.forward_m = (left_m + right_m) / 2 * self._distance_gain
        turn_rad = (right_m - left_m) / (AXLE_MM / 1000) * self._turn_gain + forward_m * self._veer_rad_per_m
        stride.half_turn_rad, stride.rolled_m = turn_rad / 2, abs(right_m) + abs(left_m)
        # The heading's random drift grows with the distance, and with turns on the spot.
        stride.variance = self._drift.variance(turn_rad if left_m * right_m < 0 else 0.0, forward_m)
        return stride

    def _approach(self, speed_mm_s: float, goal_mm_s: float) -> float:
        change_mm_s = goal_mm_s - speed_mm_s
        most_mm_s = self._slowing_mm_s if change_mm_s * speed_mm_s < 0 else self._speeding_mm_s
        return goal_mm_s if abs(change_mm_s) <= most_mm_s else speed_mm_s + math.copysign(most_mm_s, change_mm_s)
