"""A run laid out by time, so that any moment of it can be looked up without playing the ones before."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from robot.grid.cells import OWN_CELL
from robot.legs import Leg
from robot.motion import RADIANS_PER_CDEG, Pose
from robot.policy import Policy
from robot.profile import RobotProfile
from robot.track import Table
from sim.drawing import palette
from sim.drawing.backdrop import Backdrop
from sim.drawing.belief import Belief
from sim.drawing.palette import Colour
from sim.maps.findings import Patch, Span, Thing

LEAST_CHORD_M = 0.05  # a shorter leg says little about the true heading


def points_at(path: Table, times_s: Table) -> Table:
    """Where a path (rows of time_s, x_m, y_m) is at these times."""
    return np.column_stack([np.interp(times_s, path[:, 0], path[:, axis]) for axis in (1, 2)])


def placed(points_m: Table, start: Pose) -> Table:
    """Points that are measured from the robot's start, in the frame where the run began at `start`."""
    cos, sin = math.cos(start.heading_rad), math.sin(start.heading_rad)
    return np.asarray(points_m @ np.array([[cos, sin], [-sin, cos]]) + start[:2])


def _parting_s(path: Table, other: Table) -> float:
    """The two are the same before this time."""
    shared = min(len(path), len(other))
    first = np.append((path[:shared] != other[:shared]).any(axis=1)[:-1], True).argmax()
    return float(min(path[first, 0], other[first, 0]))


@dataclass(frozen=True, eq=False)
class Recording:
    """It has at least one leg. Paths are rows of time_s, x_m and y_m in the backdrop's frame."""

    policy: Policy
    profile: RobotProfile
    legs: Sequence[Leg]
    senses: Sequence[dict[str, float]]  # what the decision behind each leg sensed; it may end early
    backdrop: Backdrop
    start: Pose
    believed: Table  # by the controller's estimator
    truth: Table | None
    goal: tuple[float, float, float] | None = None  # of a tape: x_m, y_m, and how near it must come
    estimated: bool = False  # `truth` is then the estimate, which waits and jumps where it is `unplaced`
    unplaced: Sequence[Span] = ()
    patches: Sequence[Patch] | None = None  # the largest that it missed. None where what is left is not shown as missed
    things: Sequence[Thing] = ()
    dirt_hits_s: Table = field(default_factory=lambda: np.zeros(0))
    belief: Belief | None = None  # of a map-guided robot, which is shown in place of `believed`
    earlier: tuple[Table, Table] | None = None  # the `path` and `swept_s` of a part of this run, to spare sweeping it

    @property
    def by_belief(self) -> Belief | None:
        """The belief, if nothing truer is known."""
        return self.belief if self.truth is None else None

    @property
    def path(self) -> Table:
        """The truest one known."""
        if self.by_belief:
            return self.by_belief.path
        return self.believed if self.truth is None else self.truth

    @property
    def trails(self) -> list[tuple[str, Colour, Table]]:
        """The paths that are drawn, with the truest last."""
        if self.estimated:
            return [("estimated path", palette.BLUE, self.path)]
        true = [] if self.truth is None else [("true path", palette.RED, self.truth)]
        if self.belief:
            return [("believed path", palette.BLUE, self.belief.path), *true]
        return [("odometry", palette.BLUE, self.believed), *true]

    @property
    def duration_s(self) -> float:
        return self.legs[-1].time_s

    @cached_property
    def _ends_s(self) -> Table:
        return np.array([leg.time_s for leg in self.legs])

    @cached_property
    def _starts_s(self) -> Table:
        return np.append(0.0, self._ends_s[:-1])

    @cached_property
    def decisions_s(self) -> Table:
        """When each step begins, and then when the run ends."""
        begins = np.diff([leg.step for leg in self.legs], prepend=0) > 0
        return np.append(self._starts_s[begins], self.duration_s)

    def leg_at(self, time_s: float) -> int:
        """The number of the leg under way. At the moment between two, it is the one that begins."""
        return min(int(np.searchsorted(self._ends_s, time_s, "right")), len(self.legs) - 1)

    @cached_property
    def _heading_offsets_rad(self) -> Table:
        """For each leg, from the believed heading to the heading on `path`."""
        if self.by_belief:
            return self.by_belief.offsets_rad
        driven, believed = (
            (points_at(path, self._ends_s) - points_at(path, self._starts_s)) @ (1, 1j)
            for path in (self.path, self.believed)
        )
        telling = np.minimum(abs(driven), abs(believed)) > LEAST_CHORD_M
        latest = np.maximum.accumulate(telling * np.arange(len(telling)))
        return np.asarray((np.angle(driven * believed.conj()) * telling)[latest] + self.start.heading_rad)

    def pose_at(self, time_s: float) -> Pose:
        number = self.leg_at(time_s)
        leg, into_s = self.legs[number], time_s - self._starts_s[number]
        took_s = max(leg.outcome.duration_ms / 1000, 1e-3)
        turn_s = min(abs(leg.outcome.turn_cdeg) / 100 / self.profile.turn_deg_s, took_s)
        turned, driven = np.clip([into_s / max(turn_s, 1e-3), (into_s - turn_s) / max(took_s - turn_s, 1e-3)], 0, 1)
        turn_rad = (turned * leg.outcome.turn_cdeg + driven * leg.outcome.arc_cdeg) * RADIANS_PER_CDEG
        x_m, y_m = points_at(self.path, np.array([time_s]))[0]
        return Pose(x_m, y_m, leg.pose.heading_rad + turn_rad + self._heading_offsets_rad[number])

    @cached_property
    def bumps(self) -> Table:
        """Rows of time_s, x_m and y_m: the front of the robot, whenever an obstacle ended a leg."""
        numbers: NDArray[np.int64] = np.flatnonzero([leg.bumped for leg in self.legs])
        believed_rad = [self.legs[number].pose.after(self.legs[number].outcome).heading_rad for number in numbers]
        headings_rad, times_s = believed_rad + self._heading_offsets_rad[numbers], self._ends_s[numbers]
        reach_m = self.backdrop.pixel_m / 4 if self.backdrop.by_cells else self.profile.radius_m
        ahead_m = reach_m * np.column_stack([np.cos(headings_rad), np.sin(headings_rad)])
        return np.column_stack([times_s, points_at(self.path, times_s) + ahead_m])[self.is_placed(times_s)]

    @cached_property
    def dirt_hits(self) -> Table:
        """Rows of time_s, x_m and y_m."""
        times_s = self.dirt_hits_s[self.is_placed(self.dirt_hits_s)]
        return np.column_stack([times_s, points_at(self.path, times_s)])

    def is_placed(self, times_s: Table) -> NDArray[np.bool_]:
        if self.by_belief:
            return self.by_belief.is_placed(times_s)
        return np.asarray(np.searchsorted(np.ravel(self.unplaced), times_s) % 2 == 0)

    def bumps_by(self, time_s: float) -> int:
        return int(np.searchsorted(self._bumps_s, time_s, "right"))

    @cached_property
    def _bumps_s(self) -> Table:
        return self._ends_s[[leg.bumped for leg in self.legs]]

    @cached_property
    def swept_s(self) -> Table:
        """When each pixel of the backdrop is cleaned. Infinite where it never is."""
        if self.earlier and not self.backdrop.by_cells:
            path, swept_s = self.earlier
            from_s = _parting_s(path, self.path)
            later_s = self.backdrop.sweep(self.path[self.path[:, 0] >= from_s], self.profile.swath_m)
            return np.where(swept_s < from_s, swept_s, later_s)
        swept_s = self.backdrop.sweep(self.path, self.profile.swath_m)
        if self.backdrop.by_cells:
            still_dirty_s = np.array([leg.time_s for leg in self.legs if leg.outcome.dirt[OWN_CELL]])
            swept_s[self.backdrop.pixels_at(points_at(self.path, still_dirty_s))] = np.inf
        return swept_s

    @cached_property
    def _growth(self) -> tuple[Table, Table]:
        return self.backdrop.growth(self.swept_s)

    def coverage(self, times_s: Table) -> Table:
        """The share of the dirt or floor cleaned by these times. In an unknown room it is the area in m2."""
        when_s, totals = self._growth
        if belief := self.by_belief:  # the figure that the run prints
            return np.nan_to_num(belief.coverages[belief.entry_at(times_s)], nan=totals[0])
        return totals[np.searchsorted(when_s, times_s, "right")]

    def goal_distance_m(self, times_s: Table) -> Table:
        assert self.goal
        return np.asarray(np.hypot(*(points_at(self.path, times_s) - self.goal[:2]).T))
