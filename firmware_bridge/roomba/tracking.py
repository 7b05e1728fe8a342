"""What the stream says of the robot: its clock, its odometry and its state. No I/O."""

from firmware_bridge.roomba.alarms import Alarms
from firmware_bridge.roomba.battery import Battery
from firmware_bridge.roomba.codec import (
    ADVANCING,
    BUMP_LEFT,
    BUMP_RIGHT,
    FORCE_FIELD_CODES,
    FRAME_MS,
    FRAME_S,
    FULL,
    MM_PER_COUNT,
    OFF,
    SAFE,
    STATE_FIELDS,
    TOP_SPEED_MM_S,
    Sample,
    count_change,
)
from robot.motion import LEFT_BUMPER, RIGHT_BUMPER

_HIGHEST_BATTERY_MV = 24_000
_MOST_COUNTS_PER_S = 1.5 * TOP_SPEED_MM_S / MM_PER_COUNT
_LEAST_UNSEEN_FRAMES = 3
_SAFE_COUNTS = int(_LEAST_UNSEEN_FRAMES * FRAME_S * _MOST_COUNTS_PER_S)  # a change that is always plausible
_LONGEST_UNSEEN_S = 1.0  # the wheels are told to stop long before the stream has been silent for this long
_DOUBTS_BEFORE_TRUST = 4  # encoders that stay somewhere impossible have been reset
_FIELD_MEMORY_MS = 240  # the dock's codes come and go
_STATE, _MOTION = slice(STATE_FIELDS), slice(STATE_FIELDS, None)


def _cliff_bits(sample: Sample) -> int:
    return sample.cliff_left | sample.cliff_front_left | sample.cliff_front_right | sample.cliff_right


class Tracker:
    def __init__(self, sample: Sample, mode_offset: int, now_s: float) -> None:
        self.sample = sample  # the latest whose state was new. For the fields after that state, use these:
        self.asked_mm_s = sample.asked_right_mm_s, sample.asked_left_mm_s
        self.light_bumpers, self.stasis = sample.light_bumpers, sample.stasis
        self._left_counts, self._right_counts = sample.left_counts, sample.right_counts
        self.time_ms = 0
        self.left_mm = self.right_mm = 0.0
        self.forward_mm = self.spin_mm = 0.0  # how far the centre has gone, and the right wheel beyond that
        # The encoders cannot sense direction, so a wheel that coasts backwards counts up. These say which way the
        # left and right wheels turn. Only then do they overrule the counts, so that a wild one cancels out.
        self.left_reverses = self.right_reverses = False
        self.mode = sample.mode - mode_offset
        self.cliff = False
        self.meets_something = True  # if not, there is no bump, cliff, virtual wall or charger to look for
        self.still = True
        self.dirt_hits = 0
        self.battery = Battery(sample)
        self.alarms = Alarms()
        self.echoes = False  # it has been seen to report the speeds that it is asked for
        self.advanced_ms = 0  # when its stasis sensor last showed headway, if ever
        self.field_visits = 0  # to the force field of a dock
        self.in_force_field = self._sees_field = False
        self._field_until_ms = 0
        self._mode_offset = mode_offset
        self._taken_s = now_s
        self._doubts = 0
        self._state: tuple[int, ...] = ()  # that was last found plausible

    @property
    def bumpers(self) -> int:
        contacts = self.sample.contacts
        return (LEFT_BUMPER if contacts & BUMP_LEFT else 0) | (RIGHT_BUMPER if contacts & BUMP_RIGHT else 0)

    @property
    def at_rest(self) -> bool:
        is_asked = self.echoes and self.mode >= SAFE and any(self.asked_mm_s)
        return self.still and not is_asked

    def take(self, values: tuple[int, ...], lost: int, now_s: float) -> bool:
        """Take the next frame, unless it is implausible: one damaged frame in 256 can pass the checksum."""
        self.time_ms += (1 + lost) * FRAME_MS
        if self.in_force_field:
            self.in_force_field = self.time_ms < self._field_until_ms
        news = None
        if values[_STATE] != self._state and not self._is_plausible(news := Sample._make(values)):
            return False
        asked_right_mm_s, asked_left_mm_s, left_counts, right_counts, light_bumpers, stasis = values[_MOTION]
        left, right = left_counts - self._left_counts, right_counts - self._right_counts
        if abs(left) > _SAFE_COUNTS or abs(right) > _SAFE_COUNTS:
            left, right = count_change(left_counts, self._left_counts), count_change(right_counts, self._right_counts)
            unseen_s = (_LEAST_UNSEEN_FRAMES + lost + self._doubts) * FRAME_S + now_s - self._taken_s
            if max(abs(left), abs(right)) > min(unseen_s, _LONGEST_UNSEEN_S) * _MOST_COUNTS_PER_S:
                self._doubts += 1
                if self._doubts < _DOUBTS_BEFORE_TRUST:
                    return False
                left = right = 0
        self.still = not (left or right or self._doubts)
        self._left_counts, self._right_counts = left_counts, right_counts
        self._taken_s, self._doubts = now_s, 0
        if news is not None:
            self._note(news)
        elif not self.alarms.is_calm:
            self.alarms.take(self.sample)
        if self.left_reverses and not (self.echoes and self.mode >= SAFE and asked_left_mm_s < 0):
            left = -abs(left)
        if self.right_reverses and not (self.echoes and self.mode >= SAFE and asked_right_mm_s < 0):
            right = -abs(right)
        self.left_mm = left_mm = self.left_mm + left * MM_PER_COUNT
        self.right_mm = right_mm = self.right_mm + right * MM_PER_COUNT
        self.forward_mm, self.spin_mm = (right_mm + left_mm) * 0.5, (right_mm - left_mm) * 0.5
        if not self.echoes:
            self.echoes = asked_right_mm_s != self.asked_mm_s[0]
        self.asked_mm_s = asked_right_mm_s, asked_left_mm_s
        self.light_bumpers, self.stasis = light_bumpers, stasis
        if stasis == ADVANCING:
            self.advanced_ms = self.time_ms
        if self._sees_field:
            self.field_visits += not self.in_force_field
            self.in_force_field, self._field_until_ms = True, self.time_ms + _FIELD_MEMORY_MS
        self.battery.take(self.sample, self.mode, self.still)
        return True

    def _note(self, sample: Sample) -> None:
        self.dirt_hits += sample.dirt > 0 and not self.sample.dirt
        self.sample, self._state = sample, sample[:STATE_FIELDS]
        self.mode, self.cliff = sample.mode - self._mode_offset, _cliff_bits(sample) > 0
        self.meets_something = bool(self.cliff or sample.contacts or sample.virtual_wall or sample.chargers)
        self._sees_field = sample.infrared in FORCE_FIELD_CODES
        self.alarms.take(sample)

    def _is_plausible(self, sample: Sample) -> bool:
        has_a_mode = OFF <= sample.mode - self._mode_offset <= FULL
        return (
            has_a_mode and _cliff_bits(sample) | sample.virtual_wall <= 1 and sample.battery_mv <= _HIGHEST_BATTERY_MV
        )
