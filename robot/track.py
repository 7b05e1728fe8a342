"""A run's legs as columns."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from robot.legs import Leg
from robot.motion import RADIANS_PER_CDEG, End, Outcome
from robot.profile import LIGHT_RANGE_RADII, RobotProfile

MAX_HOPS = 10_000  # on one leg

Table = NDArray[np.float64]
Integers = NDArray[np.int64]


class Track(NamedTuple):
    # The pose that the controller believed at the start of each leg.
    x_m: Table
    y_m: Table
    heading_rad: Table
    # Its outcome.
    turn_cdeg: Integers
    distance_mm: Integers
    arc_cdeg: Integers
    duration_ms: Integers
    end: Integers

    @classmethod
    def of(cls, legs: Sequence[Leg]) -> Self:
        outcome_of = attrgetter(*(name for name in cls._fields if name in Outcome._fields))
        return cls.of_rows(np.array([leg.pose + outcome_of(leg.outcome) for leg in legs], ROW))

    @classmethod
    def of_rows(cls, rows: NDArray[Any]) -> Self:
        return cls(*(rows[name] for name in cls._fields))

    def part(self, first: int, stop: int) -> Track:
        return Track._make(column[first:stop] for column in self)

    @property
    def ends_s(self) -> Table:
        return np.asarray(self.duration_ms.cumsum() / 1000)

    @property
    def bumpers(self) -> Integers:
        """Those that ended each leg."""
        return self.end * (self.end <= End.BUMP_BOTH)

    def points(self, gap_m: float) -> tuple[Integers, Table, Table, Table]:
        """Points at most `gap_m` apart, with both ends of each leg: the leg, the share of it driven, x and y."""
        distances_m = self.distance_mm / 1000
        hops = np.minimum(np.abs(distances_m) // gap_m, MAX_HOPS).astype(np.int64) + 1
        legs = np.arange(len(hops)).repeat(hops + 1)
        shares = (np.arange(len(legs)) - ((hops + 1).cumsum() - hops - 1)[legs]) / hops[legs]
        half_arcs_rad = shares * (self.arc_cdeg * (RADIANS_PER_CDEG / 2))[legs] + 1e-12  # never 0, for the ratio
        chords_m = shares * distances_m[legs] * np.sin(half_arcs_rad) / half_arcs_rad
        bearings_rad = (self.heading_rad + self.turn_cdeg * RADIANS_PER_CDEG)[legs] + half_arcs_rad
        dx_m, dy_m = chords_m * np.cos(bearings_rad), chords_m * np.sin(bearings_rad)
        return legs, shares, self.x_m[legs] + dx_m, self.y_m[legs] + dy_m

    def times_s(self, profile: RobotProfile, legs: Integers, shares: Table) -> Table:
        """When it had driven those shares of those legs. A leg's time is split as the profile would split it."""
        ramp_s = profile.speed_m_s / (profile.acceleration_m_s2 or np.inf)
        turning_s, arc_s = (np.abs(cdeg) / 100 / profile.turn_deg_s for cdeg in (self.turn_cdeg, self.arc_cdeg))
        turning_s, driving_s = (
            steady_s + np.minimum(ramp_s, np.sqrt(steady_s * ramp_s))
            for steady_s in (turning_s, np.maximum(np.abs(self.distance_mm) / 1000 / profile.speed_m_s, arc_s))
        )
        took_s = self.duration_ms / 1000
        resting_s = profile.bump_s * (self.end > 0)
        # The last of the way to a bump may be slower.
        length_m = np.abs(self.distance_mm).clip(1) / 1000
        slow_m = np.minimum(length_m, LIGHT_RANGE_RADII * profile.radius_m) * (self.bumpers > 0)
        slower_s_per_m = max(0.0, 1 / (profile.approach_m_s or np.inf) - 1 / profile.speed_m_s)
        resting_s = resting_s + slow_m * slower_s_per_m
        # A leg that took longer was held up as it drove.
        pace = (took_s / (turning_s + driving_s + resting_s).clip(1e-9)).clip(max=1)
        set_off_s, driving_s = took_s.cumsum() - took_s + turning_s * pace, took_s - (turning_s + resting_s) * pace
        slowed_s = (slow_m[legs] - (1 - shares) * length_m[legs]).clip(0) * slower_s_per_m * pace[legs]
        return np.maximum.accumulate(set_off_s[legs] + shares * driving_s[legs] + slowed_s)

    def path(self, profile: RobotProfile, gap_m: float) -> Table:
        """Rows of time_s, x_m and y_m, at most `gap_m` apart."""
        legs, shares, x_m, y_m = self.points(gap_m)
        return np.vstack([np.zeros(3), np.column_stack([self.times_s(profile, legs, shares), x_m, y_m])])


ROW = np.dtype([(name, float if kind == Table else np.int64) for name, kind in Track.__annotations__.items()])
