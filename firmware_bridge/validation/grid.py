"""Holds a run in a grid room against the simulator's prediction."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from firmware_bridge.logs.reading import RunLog
from firmware_bridge.validation.checks import NO_TRUTH, TOLERANCE, Check, Coverage, believed_curve, predicted_curves
from robot.grid.cells import OWN_CELL
from robot.legs import Limits
from robot.policy import Policy
from robot.track import Table
from sim.body import Driven, drive
from sim.drawing import palette
from sim.drawing.axes import Band, Curves, Series
from sim.drawing.recording import Recording
from sim.grid.body import GridBody
from sim.grid.episode import dirt_share, simulate
from sim.grid.room import Room
from sim.grid.scene import GridScene, room_backdrop

CHARTED_ROOMS = 20

Cell = tuple[int, int]


def _cells_along(room: Room, points_m: Table) -> set[Cell]:
    return {cell for cell in {room.cell_at(x_m, y_m) for x_m, y_m in points_m.tolist()} if room.is_floor(*cell)}


class GridModel:
    """Coverage is of the dirt if the room and start are known exactly, and otherwise of the floor."""

    def __init__(self, log: RunLog, scene: GridScene, truth: Table | None) -> None:
        self._log, self._scene, self._truth = log, scene, truth
        # A run that gave up early is held against the whole run that it should have made.
        self._gave_up = log.end is not None and log.end.stop_reason in ("tree_loops", "stuck")

    def _drive(self, policy: Policy, room: Room, limits: Limits) -> Driven:
        header = self._log.header
        return drive(
            policy.controller(header.profile, header.seed, header.blind), GridBody(room, header.profile), limits
        )

    def _predicted_cells(self, room: Room) -> set[Cell]:
        header = self._log.header
        limits = header.limits if self._gave_up else Limits(self._log.steps, header.max_s)
        if header.policy.language.by_cells and limits.steps and not (self._gave_up and limits.seconds):
            return set(simulate(header.policy.genome, room, limits.steps, header.blind).cells)
        return _cells_along(room, self._drive(header.policy, room, limits).path[:, 1:])

    def assess(self) -> Coverage:
        log, truth, room, examples = self._log, self._truth, self._scene.room, self._scene.examples
        if examples:
            room, what = examples[0], ("floor swept, by odometry,", "floor truly swept")
            floor_cells = int(room.floor.sum())
            shares = np.array([len(self._predicted_cells(example)) / floor_cells for example in examples])
            believed = min(1.0, log.swept.area_m2 / room.cell_m**2 / floor_cells)
            true = None if truth is None else len(_cells_along(room, truth[:, 1:])) / floor_cells
        else:
            what, start = ("dirt collected, by odometry,", "dirt collected on the true path"), room.start_pose
            # What the chassis's own sensor last read in each cell that it stood on.
            ends = ((leg.pose.after(leg.outcome), leg.outcome.dirt[OWN_CELL]) for leg in log.legs)
            left = {room.cell_at(start.x_m + pose.x_m, start.y_m + pose.y_m): level for pose, level in ends}
            shares = np.array([_collected(room, self._predicted_cells(room), {})])
            believed = _collected(room, _cells_along(room, log.odometry_path(room.cell_m / 3)[:, 1:] + start[:2]), left)
            true = None if truth is None else _collected(room, _cells_along(room, truth[:, 1:]), left)
        predicted, least = float(shares.mean()), float(shares.min()) * (1 - TOLERANCE)
        true_check = NO_TRUTH if true is None else _at_least("true_coverage", what[1], true, predicted, least)
        checks = [_at_least("coverage", what[0], believed, predicted, least), true_check]
        low, high = np.percentile(shares, (5, 95)).tolist()
        return Coverage(checks, believed, true, predicted, (low, high) if examples else None)

    def curves(self, recording: Recording) -> Curves:
        log, header, exact = self._log, self._log.header, not self._scene.examples
        rooms, span_s = self._scene.examples[:CHARTED_ROOMS] or [self._scene.room], log.duration_s
        if self._gave_up:
            span_s = max(span_s, self._drive(header.policy, self._scene.room, header.limits).legs[-1].time_s)
        believed = believed_curve(log, span_s, self._scene.floor_m2(header.profile))
        own, times_s = [believed], np.asarray(believed.xs)
        if recording.backdrop.known:
            own = [believed._replace(ys=replace(recording, truth=None).coverage(times_s))]
            if recording.truth is not None:
                own.insert(0, Series("this run, true", palette.RED, times_s, recording.coverage(times_s)))

        def cleaned(policy: Policy, room: Room) -> Table:
            backdrop, path = room_backdrop(room, exact), self._drive(policy, room, Limits(seconds=span_s)).path
            when_s, totals = backdrop.growth(backdrop.sweep(path, header.profile.swath_m))
            return totals[np.searchsorted(when_s, times_s, "right")]

        curves = predicted_curves(
            header.policy,
            own,
            times_s,
            lambda of: np.array([cleaned(of, room) for room in rooms[: None if of is header.policy else 4]]),
        )
        if not exact:
            return curves
        predicted = np.asarray(curves.simulated[0].ys)
        band = Band(f"down to {TOLERANCE:.0%} below it", times_s, predicted * (1 - TOLERANCE), predicted)
        return curves._replace(what="Dirt collected", band=band)


def _collected(room: Room, cells: Iterable[Cell], dirt_left: dict[Cell, int]) -> float:
    return dirt_share(sum(max(0, int(room.cells[y, x]) - dirt_left.get((x, y), 0)) for x, y in cells), room)


def _at_least(name: str, what: str, value: float, predicted: float, least: float) -> Check:
    return Check.of(name, value >= least, f"{what} is {value:.1%}; predicted {predicted:.1%}, and at least {least:.1%}")
