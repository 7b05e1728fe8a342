"""Coverage over time: the run's own, the prediction, and both baselines."""

from dataclasses import replace
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np

from evosweep.validating import Evidence
from firmware_bridge.logs.records import RunHeader
from firmware_bridge.validation.checks import TOLERANCE
from robot.controllers import make_controller
from robot.policy import Policy, load_policy
from sim.drawing import palette
from sim.drawing.axes import Series
from sim.drawing.backdrop import Backdrop, Table
from sim.drawing.recording import Recording
from sim.driving import drive
from sim.grid.body import GridBody
from sim.grid.room import Room

POINTS = 100
EXAMPLE_ROOMS = 20
BASELINE_COLOURS = {"bounce": palette.ORANGE, "planner": palette.VIOLET}


class Band(NamedTuple):
    label: str
    times_s: Table
    low: Table
    high: Table


class Curves(NamedTuple):
    span_s: float
    what: str  # the y axis
    own: list[Series]  # against seconds
    simulated: list[Series]
    band: Band | None = None  # None if nothing could be predicted; then the curves are in m2


def coverage_over_time(evidence: Evidence, recording: Recording) -> Curves:
    log, scene = evidence.log, evidence.scene
    times_s = np.linspace(0, _span_s(evidence), POINTS)
    swept_m2 = np.interp(times_s, [0, *(leg.time_s for leg in log.legs)], [0, *log.swept_m2_by_leg])
    in_room = scene is not None and isinstance(scene.place, Room)
    if scene is None or log.damage or not log.steps or not (in_room or find_spec("numba")):
        return Curves(
            times_s[-1], "Area swept (m²)", [Series("this run, by odometry", palette.BLUE, times_s, swept_m2)], []
        )
    placed, true = recording.backdrop.known, recording.truth is not None
    own = [Series("this run, true", palette.RED, times_s, recording.coverage(times_s))] if placed and true else []
    if in_room and placed:
        shares = replace(recording, truth=None).coverage(times_s)
    else:
        shares = (swept_m2 / scene.floor_m2(log.header.profile)).clip(max=1)
    own.append(Series("this run, by odometry", palette.BLUE, times_s, shares))
    if isinstance(scene.place, Room):
        return _in_rooms(log.header, evidence.examples[:EXAMPLE_ROOMS] or [scene.place], times_s, own)
    from firmware_bridge.validation.floor import coverage_curves

    curves = coverage_curves(log, scene)
    band = Band("90% of simulated runs", curves.times_s, curves.low, curves.high)
    return Curves(times_s[-1], "Floor swept", own, _simulated(curves.times_s, curves.mean, curves.baselines), band)


def _span_s(evidence: Evidence) -> float:
    """A run that gave up early in a grid room is held against the whole run that it should have made."""
    log, scene, header = evidence.log, evidence.scene, evidence.log.header
    if not (scene and isinstance(scene.place, Room) and log.end and log.end.stop_reason in ("tree_loops", "stuck")):
        return log.duration_s
    controller = make_controller(header.policy, header.profile, header.blind, header.seed)
    legs = drive(controller, GridBody(scene.place, header.profile), header.max_steps, header.max_s)
    return max(log.duration_s, legs[-1].time_s)


def _simulated(times_s: Table, predicted: Table, baselines: dict[str, Table]) -> list[Series]:
    others = (Series(name, BASELINE_COLOURS[name], times_s, values) for name, values in baselines.items())
    return [Series("predicted", palette.GREEN, times_s, predicted), *others]


def _in_rooms(header: RunHeader, rooms: list[Room], times_s: Table, own: list[Series]) -> Curves:
    """One room is known exactly, so its band is the tolerance. Several are examples, whose dirt does not count."""
    exact = len(rooms) == 1

    def cleaned(policy: Policy, room: Room) -> Table:
        body, backdrop = GridBody(room, header.profile), Backdrop.of_room(room, dirt_known=exact)
        drive(make_controller(policy, header.profile, header.blind, header.seed), body, max_s=times_s[-1])
        when_s, totals = backdrop.growth(backdrop.sweep(np.array(body.take_path()), header.profile.swath_m))
        return totals[np.searchsorted(when_s, times_s, "right")]

    table = np.array([cleaned(header.policy, room) for room in rooms])
    baselines = {
        name: np.mean([cleaned(load_policy(name), room) for room in rooms[:4]], 0) for name in BASELINE_COLOURS
    }
    if exact:
        band = Band(f"down to {TOLERANCE:.0%} below it", times_s, table[0] * (1 - TOLERANCE), table[0])
    else:
        band = Band("90% of simulated runs", times_s, *np.percentile(table, (5, 95), axis=0))
    return Curves(
        times_s[-1],
        "Dirt collected" if exact else "Floor swept",
        own,
        _simulated(times_s, table.mean(0), baselines),
        band,
    )
