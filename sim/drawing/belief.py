"""Where a map-guided robot believed that it was, as a path in the map's frame."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot.controller import Controller
from robot.legs import Leg
from robot.motion import Outcome, Pose
from robot.navigation.state import WIDENING_DOUBT
from robot.profile import RobotProfile
from robot.track import Integers, Table, Track
from sim.maps.findings import Span

SEARCHING, LOST, UNSURE, SURE = range(4)
MOST_CORRECTION_M = 0.4  # of one leg. A larger one is a change of mind, and not a way that it drove
NOWHERE = np.array([(math.inf, 0.0, 0.0)])  # a path whose time never comes


class Fix(NamedTuple):
    """What a controller believes after a leg."""

    pose: Pose | None  # None while it searches
    spread_m: float = 0.0
    doubt: float = 0.0
    coverage: float | None = None

    @classmethod
    def of(cls, controller: Controller) -> Self:
        senses = controller.senses()
        return cls(controller.pose_on_map, senses.get("spread_m", 0.0), senses.get("doubt", 0.0), controller.coverage)


def laid_over(fixes: Sequence[Fix], legs: Sequence[Leg], truth: Table) -> Sequence[Fix]:
    """Turned and shifted from a frame of their own, to lie as near as they can to the true path."""
    rows = [(leg.time_s, *fix.pose) for leg, fix in zip(legs, fixes, strict=False) if fix.pose]
    if not rows:
        return fixes
    times_s, x_m, y_m, _ = np.transpose(rows)
    ours, true = x_m + 1j * y_m, np.interp(times_s, truth[:, 0], truth @ (0, 1, 1j))
    middle, true_middle = complex(ours.mean()), complex(true.mean())
    angle_rad = cmath.phase(np.vdot(ours - middle, true - true_middle))

    def moved(pose: Pose) -> Pose:
        place = (complex(pose.x_m, pose.y_m) - middle) * cmath.rect(1, angle_rad) + true_middle
        return Pose(place.real, place.imag, pose.heading_rad + angle_rad)

    return [fix._replace(pose=fix.pose and moved(fix.pose)) for fix in fixes]


class Belief(NamedTuple):
    """Its tables have an entry for the start of each leg, and one for the end of the run."""

    path: Table  # rows of time_s, x_m and y_m. What it drove while it searched has the time at which it was found
    times_s: Table
    states: Integers
    spreads_m: Table
    coverages: Table  # by its own estimate, or NaN
    offsets_rad: Table  # from the heading by odometry to that on the map

    @classmethod
    def of(cls, legs: Sequence[Leg], fixes: Sequence[Fix], profile: RobotProfile, gap_m: float) -> Self:
        """There is a fix for each leg, but for the last if that is under way or was cut short."""
        fixes = [fixes[0], *fixes]  # the first leg stands still
        if len(fixes) == len(legs):
            pose = fixes[-1].pose
            fixes.append(fixes[-1]._replace(pose=pose and pose.after(legs[-1].outcome)))
        times_s, states = np.array([0.0, *(leg.time_s for leg in legs)]), _states(fixes)
        starts, corrections_m, shown_s = _lay_out(legs, fixes, states, times_s)
        odometry = Track.of(legs)
        track = odometry._replace(x_m=starts[:, 0], y_m=starts[:, 1], heading_rad=starts[:, 2])
        numbers, shares, x_m, y_m = track.points(gap_m)
        points_m = np.column_stack([x_m, y_m]) + shares[:, None] * corrections_m[numbers]
        path = np.column_stack([np.maximum(track.times_s(profile, numbers, shares), shown_s[numbers]), points_m])
        path = path[np.isfinite(path[:, 0])]
        spreads_m, coverages = np.array([(fix.spread_m, fix.coverage) for fix in fixes], float).T
        offsets_rad = track.heading_rad - odometry.heading_rad
        return cls(path if len(path) else NOWHERE, times_s, states, spreads_m, coverages, offsets_rad)

    def entry_at(self, times_s: ArrayLike) -> Integers:
        return np.asarray(np.searchsorted(self.times_s[1:], np.asarray(times_s), "right"))

    def state_at(self, time_s: float) -> int:
        return int(self.states[self.entry_at(time_s)])

    def is_placed(self, times_s: ArrayLike) -> NDArray[np.bool_]:
        return np.asarray(self.states[self.entry_at(times_s)] >= UNSURE)

    @property
    def losses(self) -> list[Span]:
        edges = np.flatnonzero(np.diff(self.states == LOST, prepend=False, append=False)).reshape(-1, 2)
        return [Span(*span) for span in self.times_s[edges.clip(max=len(self.times_s) - 1)].tolist()]


def _states(fixes: Sequence[Fix]) -> Integers:
    """A loss dates from the last fix that left no doubt, as it does for the controller."""
    states, sure = np.full(len(fixes), SEARCHING), None
    for number, fix in enumerate(fixes):
        if fix.pose:
            was_unsure = states[number - 1] == UNSURE
            states[number] = UNSURE if fix.doubt > (0 if was_unsure else WIDENING_DOUBT) else SURE
            sure = number if sure is None or not fix.doubt or not fixes[number - 1].pose else sure
        elif sure is not None:
            states[sure if fixes[number - 1].pose else number : number + 1] = LOST
    return states


def _lay_out(legs: Sequence[Leg], fixes: Sequence[Fix], states: Integers, times_s: Table) -> tuple[Table, Table, Table]:
    """For each leg: its start, what to add by its end, and from when it is shown, which may be never."""
    starts, corrections_m, shown_s = np.zeros((len(legs), 3)), np.zeros((len(legs), 2)), np.full(len(legs), np.inf)
    later: Pose | None = None  # the start of the next leg, by dead reckoning back from a fix
    for number in reversed(range(len(legs))):
        outcome, start, end = legs[number].outcome, fixes[number].pose, fixes[number + 1].pose
        if start and end and states[number] != LOST:
            reckoned = start.after(outcome)
            if math.dist(reckoned[:2], end[:2]) < MOST_CORRECTION_M:
                starts[number], corrections_m[number] = start, (end.x_m - reckoned.x_m, end.y_m - reckoned.y_m)
            else:
                starts[number] = _before(end, outcome)
            shown_s[number] = 0.0
        elif start:  # it may have been carried in any of the legs that led to a loss
            later = None
        elif known := end or later:
            starts[number] = later = _before(known, outcome)
            shown_s[number] = times_s[number + 1] if end else shown_s[number + 1]
    return starts, corrections_m, shown_s


def _before(end: Pose, outcome: Outcome) -> Pose:
    return end.moved(0, -outcome.distance_mm, -outcome.arc_cdeg).moved(-outcome.turn_cdeg, 0, 0)
