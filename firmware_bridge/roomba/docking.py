"""Watches a robot's own search for its dock. No I/O."""

from enum import Enum, auto

from firmware_bridge.roomba.codec import ON_DOCK
from firmware_bridge.roomba.tracking import Tracker

_SEATED_MS = 1500  # a robot can touch the contacts, and back off to try again
_IDLE_MS = 5000  # one that stands for this long has missed the command, or given up
_AGROUND_MS = 45_000
_MOST_REPEATS = 4


class Seeking(Enum):
    GOES_ON = auto()
    NEEDS_TELLING = auto()
    DOCKED = auto()
    FAILED = auto()


class DockSearch:
    def __init__(self, tracker: Tracker) -> None:
        self._tracker, self._repeats = tracker, 0
        self._moved_ms = self._off_dock_ms = self._met_ms = tracker.time_ms

    def judge(self) -> Seeking:
        tracker, now_ms = self._tracker, self._tracker.time_ms
        if not tracker.still:
            self._moved_ms = now_ms
        if not tracker.sample.chargers & ON_DOCK:
            self._off_dock_ms = now_ms
        if tracker.bumpers:
            self._met_ms = now_ms
        is_aground = tracker.advanced_ms and now_ms - max(tracker.advanced_ms, self._met_ms) > _AGROUND_MS
        if tracker.alarms.final or is_aground:
            return Seeking.FAILED
        if now_ms - max(self._moved_ms, self._off_dock_ms) >= _SEATED_MS:
            return Seeking.DOCKED
        if self._off_dock_ms - self._moved_ms <= _IDLE_MS:
            return Seeking.GOES_ON
        self._repeats, self._moved_ms = self._repeats + 1, now_ms
        return Seeking.FAILED if self._repeats > _MOST_REPEATS else Seeking.NEEDS_TELLING
