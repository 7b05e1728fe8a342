"""What the light bumpers, the stasis sensor and the dock's force field say of the way ahead. No I/O.

None of the three can be relied on, so each has a way out for when it is wrong.
"""

import math
from collections import deque

from firmware_bridge.roomba.codec import HALF_AXLE_MM, STASIS_DIRTY
from firmware_bridge.roomba.tracking import Tracker

_FRONT_LIGHTS, _LEFT_LIGHT, _RIGHT_LIGHT = 0b011110, 0b000001, 0b100000
_BITS_OF = [[bit for bit in range(6) if lights >> bit & 1] for lights in range(64)]
_LONGEST_APPROACH_MM, _GAP_MM = 400.0, 60.0
_GLIMPSE_MS = _AFTERGLOW_MS = 90

_SLIP_MM, _LONGEST_DOUBT_MM = 350.0, 8000.0
_UNDER_WAY_MM = 50.0  # by then the sensor speaks of this drive, and not of the one before
_MOST_ESCAPES = 3

_AWAY_COSINE = math.cos(math.radians(110))
_MOST_BARS, _BARS_WITHIN_MS, _EXCUSED_MS = 8, 60_000, 30_000


class LightBumpers:
    """A light that stays lit for longer than any approach sees carpet or dust, and is ignored until it goes out."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._lit_mm: dict[int, tuple[float, float]] = {}  # where each light came on, and where it was last seen
        self._since_ms = self._seen_ms = -_AFTERGLOW_MS

    def see_something(self, forward_mm: float, bend: float) -> bool:
        """Ahead, or on the side to which it curves."""
        now_ms = self._tracker.time_ms
        is_recent = now_ms - self._seen_ms < _AFTERGLOW_MS
        if lights := self._tracker.light_bumpers:
            sees, side = False, _LEFT_LIGHT if bend > 0.0 else _RIGHT_LIGHT if bend < 0.0 else 0
            for bit in _BITS_OF[lights & (_FRONT_LIGHTS | side)]:
                sees |= self._is_news(bit, forward_mm)
            if sees:
                self._since_ms, self._seen_ms = self._since_ms if is_recent else now_ms, now_ms
                return True
        return is_recent and self._seen_ms - self._since_ms >= _GLIMPSE_MS

    def _is_news(self, bit: int, forward_mm: float) -> bool:
        first_mm, last_mm = self._lit_mm.get(bit, (forward_mm, forward_mm))
        first_mm = forward_mm if forward_mm - last_mm > _GAP_MM else first_mm
        self._lit_mm[bit] = first_mm, forward_mm
        return forward_mm - first_mm < _LONGEST_APPROACH_MM


class Stasis:
    """Wheels that turn while the caster does not. It counts only on bends as gentle as one where it has worked.

    If backing off does not help, the sensor may have failed. Then the robot drives on, and a bump would prove that.
    """

    def __init__(self, tracker: Tracker) -> None:
        self.slipped_mm = 0.0
        self._tracker = tracker
        self._proven_bend = -1.0
        self._escapes = 0
        self.set_off(0.0, 0.0)

    def set_off(self, forward_mm: float, bend: float) -> None:
        self._began_mm = self._looked_mm = forward_mm
        self._bend, self._looked_ms = abs(bend), self._tracker.time_ms

    def slips(self, forward_mm: float) -> bool:
        """Call it at each sample of a drive."""
        tracker, looked_mm, looked_ms = self._tracker, self._looked_mm, self._looked_ms
        self._looked_mm, self._looked_ms = forward_mm, tracker.time_ms
        if tracker.advanced_ms > looked_ms:
            self.slipped_mm, self._escapes = 0.0, 0
            if self._bend > self._proven_bend and forward_mm - self._began_mm > _UNDER_WAY_MM:
                self._proven_bend = self._bend
            return False
        is_in_doubt = self._escapes == _MOST_ESCAPES
        if is_in_doubt or (self._bend <= self._proven_bend and not tracker.stasis & STASIS_DIRTY):
            self.slipped_mm += forward_mm - looked_mm
        return self.slipped_mm > (_LONGEST_DOUBT_MM if is_in_doubt else _SLIP_MM)

    def may_escape(self) -> bool:
        self._escapes, self.slipped_mm = self._escapes + 1, 0.0
        return self._escapes <= _MOST_ESCAPES

    def note_bump(self) -> None:
        if self._escapes and self.slipped_mm > 2 * _UNDER_WAY_MM:
            self._proven_bend, self._escapes = -1.0, 0
        self.slipped_mm = 0.0


class ForceField:
    """It is a wall, but for a robot that is in it already and heads back the way it came, or that it shuts in."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._visit, self._inward_spin_mm = 0, 0.0
        self._bars_ms: deque[int] = deque(maxlen=_MOST_BARS)
        self._excused_until_ms = 0

    def lies_ahead(self, spin_mm: float) -> None:
        self._visit, self._inward_spin_mm = self._tracker.field_visits, spin_mm

    def bars(self, spin_mm: float) -> bool:
        tracker = self._tracker
        if not tracker.in_force_field or tracker.time_ms < self._excused_until_ms:
            return False
        if self._visit != tracker.field_visits:
            self.lies_ahead(spin_mm)
        return math.cos((spin_mm - self._inward_spin_mm) / HALF_AXLE_MM) > _AWAY_COSINE

    def note_bar(self) -> None:
        self._bars_ms.append(now_ms := self._tracker.time_ms)
        if len(self._bars_ms) == _MOST_BARS and now_ms - self._bars_ms[0] < _BARS_WITHIN_MS:
            self._excused_until_ms = now_ms + _EXCUSED_MS
            self._bars_ms.clear()
