"""What several policies did in the same episodes. No path is kept, so each episode takes a few numbers."""

from collections.abc import Callable
from threading import Lock
from typing import NamedTuple

import numpy as np

from robot.track import Table

TIME_UP, DONE, CUT_SHORT = ENDINGS = ("time_up", "done", "cut_short")
MILESTONES = (0.8, 0.9)  # the coverages whose times are noted
CURVE_SHARES = np.linspace(0, 1, 301)  # of an episode's time
_WHOLE = 2**32  # curves are added up as integers, so that the order of the threads does not show
_ROUNDING = 1e-9

Progress = Callable[[int, int], object]  # is told how many are done, and of how many


class Growth(NamedTuple):
    """The coverage from each of these times on, of which the first is 0."""

    times_s: Table
    coverages: Table

    def at(self, times_s: Table) -> Table:
        return self.coverages[self.times_s.searchsorted(times_s + _ROUNDING, "right") - 1]

    def time_to_s(self, coverage: float) -> float:
        """Infinite if it never gets there."""
        place = self.coverages.searchsorted(coverage - _ROUNDING)
        return float(self.times_s[place]) if place < len(self.times_s) else np.inf


class Trial(NamedTuple):
    """One policy in one episode."""

    coverage: float
    duration_s: float
    bumps: int
    ending: str
    growth: Growth


class Trials:
    """Tables are indexed [policy, episode]. Any thread may add to them."""

    def __init__(self, policies: int, episodes: int, on_progress: Progress) -> None:
        self.coverages, self.durations_s, self.bumps = np.zeros((3, policies, episodes))
        self.endings = np.zeros((policies, episodes), np.uint8)  # places in ENDINGS
        self.milestones_s = np.zeros((len(MILESTONES), policies, episodes))  # infinite where one was not reached
        self.allowed_s = np.zeros(episodes)  # how long each lasts
        self._spans_s = np.zeros(episodes)
        self._curve_sums = np.zeros((policies, len(CURVE_SHARES)), np.int64)
        self._lock, self._done, self._on_progress = Lock(), 0, on_progress

    def add(self, policy: int, episode: int, trial: Trial, span_s: float) -> None:
        """No policy's coverage grows after `span_s` in this episode."""
        place, growth = (policy, episode), trial.growth
        self.coverages[place], self.durations_s[place], self.bumps[place] = trial[:3]
        self.endings[place], self._spans_s[episode] = ENDINGS.index(trial.ending), span_s
        self.milestones_s[:, policy, episode] = [growth.time_to_s(coverage) for coverage in MILESTONES]
        curve = (growth.at(CURVE_SHARES * span_s) * _WHOLE).astype(np.int64)
        with self._lock:
            self.allowed_s[episode] = span_s
            self._curve_sums[policy] += curve
            self._done += 1
            self._on_progress(self._done, self.coverages.size)

    @property
    def lengths_differ(self) -> bool:
        return bool(np.ptp(self._spans_s) > _ROUNDING)

    def curves(self) -> tuple[Table, Table]:
        """Times, and each policy's mean coverage at them. Every episode is stretched to the mean length."""
        times_s = CURVE_SHARES * self._spans_s.mean()
        kept = slice(int(times_s.searchsorted(self.allowed_s.max())) + 1)
        return times_s[kept], self._curve_sums[:, kept] / (_WHOLE * len(self.allowed_s))
