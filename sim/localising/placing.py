"""Places a log's legs on a map."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from robot.estimation.contact_model import likeliest_bearing_rad
from robot.estimation.kalman import DISTANCE_GAIN, HEADING, TURN_GAIN, VEER, Noise, X, Y
from robot.maps.clearance import Clearance
from robot.motion import RADIANS_PER_CDEG, Pose
from robot.profile import RobotProfile
from robot.track import Table, Track
from sim.localising.following import Steps, Trace, steps_of
from sim.localising.searching import SURE, choose, find_traces, join, net_evidence, twin_of
from sim.localising.smoothing import FOR_PATH, Effort, smooth
from sim.maps.clearance import measure_clearance
from sim.maps.findings import Span
from sim.maps.reach import Reach

POINT_GAP_M = 0.04
LEAST_UNMAPPED_GAP_M = 0.1
WIDEST_SPREAD_M = 0.2  # an account that is vaguer places nothing


class Stretch(NamedTuple):
    """Legs `first` to `stop - 1`, in the map's frame."""

    first: int
    stop: int
    start: Pose
    path: Table  # rows of time_s, x_m and y_m
    spread_m: float  # the usual standard deviation of a position
    unmapped_m: Table  # likewise, where it touched something that the map lacks
    # True amounts over those in the log.
    distance_gain: float
    turn_gain: float
    veer_rad_per_m: float
    noise: Noise
    is_sure: bool  # it fits too well for chance

    @property
    def span(self) -> Span:
        return Span(float(self.path[0, 0]), float(self.path[-1, 0]))


class Placement(NamedTuple):
    stretches: list[Stretch]  # in order
    twins: list[Stretch]  # other places where some of those fit as well


def place(track: Track, profile: RobotProfile, reach: Reach, effort: Effort = FOR_PATH) -> Placement:
    """Only the legs' outcomes are used."""
    clearance, steps = measure_clearance(reach), steps_of(track)
    traces = find_traces(reach.plan, clearance, steps, profile)
    pieces = join(choose(traces, len(steps)))
    twins = filter(None, (twin_of(piece, traces) for piece in pieces))

    def refined(traces: Iterable[Trace]) -> list[Stretch]:
        stretches = (_stretch(clearance, steps, trace, track, profile, effort) for trace in traces)
        return [stretch for stretch in stretches if stretch.spread_m <= WIDEST_SPREAD_M]

    return Placement(refined(pieces), refined(twins))


def _stretch(
    clearance: Clearance, steps: Steps, trace: Trace, track: Track, profile: RobotProfile, effort: Effort
) -> Stretch:
    smoothed, first, stop = smooth(clearance, steps, trace, effort), trace.first + 1, trace.stop
    before, after, own = smoothed.means[:-1], smoothed.means[1:], steps[first:stop]
    corrected = Track(
        before[:, X],
        before[:, Y],
        before[:, HEADING] + smoothed.turn_errors_rad[1:],
        own.turn_rad * before[:, TURN_GAIN] / RADIANS_PER_CDEG,
        own.distance_m * before[:, DISTANCE_GAIN] * 1000,
        (own.arc_rad * before[:, TURN_GAIN] + own.distance_m * before[:, VEER]) / RADIANS_PER_CDEG,
        track.duration_ms[first:stop],
        track.end[first:stop],
    )
    legs, shares, *places = corrected.points(POINT_GAP_M)
    points_m = np.column_stack(places)
    points_m += shares[:, None] * (after[:, :HEADING] - points_m[shares == 1])[legs]
    times_s, ends_s = track.times_s(profile, legs + first, shares), track.ends_s
    bearings_rad = after[:, HEADING] + np.array([likeliest_bearing_rad(bumpers) for bumpers in own.bumpers.tolist()])
    touched_m = after[:, :HEADING] + profile.radius_m * np.column_stack([np.cos(bearings_rad), np.sin(bearings_rad)])
    unmapped = (own.bumpers > 0) & (smoothed.mapped[1:] < 0.5) & (smoothed.gaps_m[1:] > LEAST_UNMAPPED_GAP_M)
    distance_gain, turn_gain, veer_rad_per_m = np.average(
        after[:, DISTANCE_GAIN:], 0, np.abs(own.distance_m) + 1e-3
    ).tolist()
    return Stretch(
        first,
        stop,
        Pose(*before[0, :DISTANCE_GAIN].tolist()),
        np.column_stack([[ends_s[first - 1], *times_s, ends_s[stop - 1]], np.pad(points_m, ((1, 1), (0, 0)), "edge")]),
        float(np.sqrt(np.median(smoothed.covariances[:, X, X] + smoothed.covariances[:, Y, Y]))),
        np.column_stack([ends_s[first:stop], touched_m])[unmapped],
        distance_gain,
        turn_gain,
        veer_rad_per_m,
        smoothed.noise,
        net_evidence(trace) >= SURE,
    )
