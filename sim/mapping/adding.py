"""Lays another log on a map that is being made."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from robot.estimation.kalman import HEADING
from robot.estimation.motion_model import MotionModel
from robot.maps.clearance import Clearance
from robot.profile import RobotProfile
from robot.track import Track
from sim.localising.following import FOUND, Trace, steps_of
from sim.localising.searching import choose, find_traces, join, net_evidence
from sim.mapping.graph import Graph, Terms

_TRACE_DEVIATIONS, _TRACE_SOFT = (0.2, 0.2, 0.2), 2.0
_MOST_STRAIN = 20.0


class Part(NamedTuple):
    """Legs of a log in a row, as one run."""

    run: Graph
    traces: list[Trace]
    cost: float


def _along(track: Track, traces: list[Trace], model: MotionModel) -> Part:
    """From the first to the last, and by odometry between them."""
    first, stop = traces[0].first, traces[-1].stop
    run = Graph.of_run(Track._make(column[first:stop] for column in track), model)
    nodes = np.concatenate([np.arange(trace.first, trace.stop) for trace in traces]) - first
    poses = np.concatenate([trace.means[:, :3] for trace in traces])
    drifts_rad = np.unwrap(poses[:, HEADING] - run.poses[nodes, HEADING])
    poses[:, HEADING] = run.poses[nodes, HEADING] + drifts_rad
    guess = np.column_stack([np.interp(np.arange(stop - first), nodes, each) for each in (*poses.T[:2], drifts_rad)])
    run, unknowns = replace(run, poses=guess + run.poses * (0, 0, 1)), (3 * nodes[:, None] + np.arange(3)).ravel()

    def terms() -> list[Terms]:
        errors = (run.poses[nodes] - poses).ravel()
        return [Terms.of(errors, np.tile(_TRACE_DEVIATIONS, len(nodes)), (unknowns, 1)).softened(_TRACE_SOFT)]

    for _ in range(3):
        run = run.improved(terms())
    return Part(run, traces, run.cost(terms()))


def lay_on(clearance: Clearance, track: Track, profile: RobotProfile, model: MotionModel) -> list[Part]:
    """What can be found of it. Where it left the map and came back, as through a new room, odometry fills the gap."""
    steps, parts = steps_of(track), list[Part]()
    pieces = join(choose(find_traces(clearance, steps, profile), len(steps)))
    for piece in (piece for piece in pieces if net_evidence(piece) > FOUND):
        alone = _along(track, [piece], model)
        together = _along(track, [*parts[-1].traces, piece], model) if parts else None
        if together and together.cost < parts[-1].cost + alone.cost + _MOST_STRAIN:
            parts[-1] = together
        else:
            parts.append(alone)
    return parts
