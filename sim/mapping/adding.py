"""Lays another log on a map that is being made."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from robot.estimation.kalman import HEADING, SIZE
from robot.estimation.motion_model import MotionModel
from robot.maps.clearance import Clearance
from robot.track import Track
from sim.localising.following import Steps, Trace, extend_backwards, extend_forwards, search, steps_of
from sim.localising.searching import Assumption
from sim.mapping.graph import Graph, Terms

_TRACE_DEVIATIONS, _TRACE_SOFT = (0.2, 0.2, 0.2), 2.0
_MOST_STRAIN, _LEAST_EVIDENCE = 20.0, 20.0
_LEAST_BUMPS, _MOST_FAILURES = 15, 20


class Part(NamedTuple):
    """Legs of a log in a row, as one run."""

    run: Graph
    traces: list[Trace]
    cost: float

    @property
    def span_m(self) -> float:
        return float(np.hypot(*np.ptp(self.run.poses[:, :HEADING], axis=0)))


def _along(track: Track, traces: list[Trace], model: MotionModel) -> Part:
    """From the first to the last, and by odometry between them."""
    first, stop = traces[0].first, traces[-1].stop
    run = Graph.of_run(track.part(first, stop), model)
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


def _traces(clearance: Clearance, steps: Steps, assumption: Assumption) -> Iterator[Trace]:
    """In order. After a search that fails it skips on, since the robot may be in a room that the map lacks."""
    bumps, placed_to, bump, failures = np.flatnonzero(steps.bumpers), 0, 0, 0
    while bump < len(bumps) - _LEAST_BUMPS and failures < _MOST_FAILURES:
        trace = search(clearance, steps, int(bumps[bump]), *assumption)
        totals = trace.fresh_evidence().cumsum()
        if totals[-1] < _LEAST_EVIDENCE:
            bump, failures = bump + len(bumps) // _MOST_FAILURES + 1, failures + 1
            continue
        yield extend_backwards(
            clearance, steps, trace, trace.first + int(np.argmax(totals >= _LEAST_EVIDENCE)), placed_to
        )
        placed_to, bump = trace.stop, int(np.searchsorted(bumps, trace.stop))


def lay_on(clearance: Clearance, track: Track, assumption: Assumption, model: MotionModel) -> list[Part]:
    """What can be found of it. Where it left the map and came back, as through a new room, odometry fills the gap."""
    parts: list[Part] = []
    for trace in _traces(clearance, steps_of(track), assumption):
        alone = _along(track, [trace], model)
        together = _along(track, [*parts[-1].traces, trace], model) if parts else None
        if together and together.cost < parts[-1].cost + alone.cost + _MOST_STRAIN:
            parts[-1] = together
        else:
            parts.append(alone)
    return parts


def followed_on(clearance: Clearance, track: Track, assumption: Assumption, run: Graph) -> Graph:
    """With as many more of the track's legs as the map explains. The run is its first legs."""
    legs = len(run.poses)
    means = np.column_stack([run.poses, run.biases[run.runs, : SIZE - 3]])
    known = Trace(0, means, np.zeros(legs), run.met, assumption.noise)
    rest = extend_forwards(clearance, steps_of(track), known, legs - 1)
    return _along(track, [known.between(0, legs - 1), rest], run.model).run
