"""Places a log's legs on a map."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from robot.estimation.contact_model import likeliest_bearing_rad
from robot.estimation.kalman import DISTANCE_GAIN, HEADING, TURN_GAIN, VEER, Noise, X, Y
from robot.maps.clearance import Clearance
from robot.motion import RADIANS_PER_CDEG, Pose
from robot.profile import RobotProfile
from robot.track import Table, Track
from sim.localising.following import Steps, Trace, steps_of
from sim.localising.searching import choose, find_traces, join, twin_of
from sim.localising.smoothing import PASSES, smooth
from sim.maps.clearance import measure_clearance
from sim.maps.reach import Reach

POINT_GAP_M = 0.04
LEAST_UNMAPPED_GAP_M = 0.1


class Stretch(NamedTuple):
    """Legs `first` to `stop - 1`, in the map's frame."""

    first: int
    stop: int
    start: Pose
    path: Table  # rows of time_s, x_m and y_m
    spread_m: float  # the usual standard deviation of a position
    unmapped_m: Table  # rows of x_m and y_m, where it bumped into something that the map lacks
    # True amounts over those in the log.
    distance_gain: float
    turn_gain: float
    veer_rad_per_m: float
    noise: Noise
    evidence: float


@dataclass(frozen=True)
class Placement:
    stretches: list[Stretch]  # in order
    twins: list[Stretch]  # other places where some of those fit as well


def place(track: Track, profile: RobotProfile, reach: Reach, passes: int = PASSES) -> Placement:
    """Only the legs' outcomes are used."""
    clearance, steps = measure_clearance(reach), steps_of(track)
    traces = list(find_traces(clearance, steps, profile))
    pieces = join(choose(traces, len(steps)))
    twins = filter(None, (twin_of(piece, traces) for piece in pieces))
    return Placement(*([_stretch(clearance, steps, trace, track, profile, passes) for trace in some] for some in (pieces, twins)))


def _stretch(clearance: Clearance, steps: Steps, trace: Trace, track: Track, profile: RobotProfile, passes: int) -> Stretch:
    smoothed, first, stop = smooth(clearance, steps, trace, passes), trace.first + 1, trace.stop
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
    bearings_rad = after[:, HEADING] + [likeliest_bearing_rad(bumpers) for bumpers in own.bumpers.tolist()]
    touched_m = after[:, :HEADING] + profile.radius_m * np.column_stack([np.cos(bearings_rad), np.sin(bearings_rad)])
    unmapped = (own.bumpers > 0) & (smoothed.mapped[1:] < 0.5) & (smoothed.gaps_m[1:] > LEAST_UNMAPPED_GAP_M)
    return Stretch(
        first,
        stop,
        Pose(*before[0, :DISTANCE_GAIN].tolist()),
        np.column_stack([track.times_s(profile, legs + first, shares), points_m]),
        float(np.sqrt(np.median(smoothed.covariances[:, X, X] + smoothed.covariances[:, Y, Y]))),
        touched_m[unmapped],
        *np.average(after[:, DISTANCE_GAIN:], 0, np.abs(own.distance_m) + 1e-3).tolist(),
        smoothed.noise,
        float(trace.evidence[1:].sum()),
    )
