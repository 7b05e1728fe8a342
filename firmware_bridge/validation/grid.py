"""Holds a run in a grid room against the simulator's prediction."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from firmware_bridge.logs.reading import RunLog
from firmware_bridge.validation.checks import NO_TRUTH, TOLERANCE, Coverage, at_least
from robot.controllers import make_controller
from robot.grid.language import OWN_CELL
from sim.driving import drive
from sim.grid.body import GridBody
from sim.grid.episode import dirt_share, simulate
from sim.grid.room import Room

Cell = tuple[int, int]


def _cells_along(room: Room, points_m: NDArray[np.float64]) -> set[Cell]:
    return {cell for cell in {room.cell_at(x_m, y_m) for x_m, y_m in points_m.tolist()} if room.is_floor(*cell)}


def _predicted_cells(log: RunLog, room: Room) -> set[Cell]:
    """Where the policy should have been. If it gave up early, that is where it should have been in the whole run."""
    header = log.header
    gave_up = log.end is not None and log.end.stop_reason in ("tree_loops", "stuck")
    if header.policy.world == "grid" and not (gave_up and header.max_s):
        steps = header.max_steps if gave_up and header.max_steps else log.steps
        return set(simulate(header.policy.tree, room, steps, header.blind).cells)
    body = GridBody(room, header.profile)
    controller = make_controller(header.policy, header.profile, header.blind, header.seed)
    drive(controller, body, header.max_steps if gave_up else log.steps, header.max_s)
    return _cells_along(room, np.array(body.take_path())[:, 1:])


def _dirt_left(log: RunLog, room: Room) -> dict[Cell, int]:
    """What the chassis's own sensor last read in each cell that it stood on."""
    start, poses = room.start_pose, ((leg.pose.after(leg.outcome), leg.outcome) for leg in log.legs)
    return {room.cell_at(start.x_m + pose.x_m, start.y_m + pose.y_m): outcome.dirt[OWN_CELL] for pose, outcome in poses}


def _share(room: Room, cells: Iterable[Cell], dirt_left: dict[Cell, int]) -> float:
    return dirt_share(sum(max(0, int(room.cells[y, x]) - dirt_left.get((x, y), 0)) for x, y in cells), room)


def coverage_in_room(log: RunLog, room: Room, truth: NDArray[np.float64] | None) -> Coverage:
    """Shares of the dirt, for a run whose room and start are known exactly."""
    predicted = _share(room, _predicted_cells(log, room), {})
    least = predicted * (1 - TOLERANCE)
    dirt_left = _dirt_left(log, room)
    odometry = _share(
        room, _cells_along(room, log.odometry_path(room.cell_m / 3)[:, 1:] + room.start_pose[:2]), dirt_left
    )
    checks = [at_least("coverage", "dirt collected, by odometry,", odometry, predicted, least), NO_TRUTH]
    true = None
    if truth is not None:
        true = _share(room, _cells_along(room, truth[:, 1:]), dirt_left)
        checks[1] = at_least("true_coverage", "dirt collected on the true path", true, predicted, least)
    return Coverage(checks, odometry, true, predicted)


def coverage_in_rooms(log: RunLog, rooms: Sequence[Room], truth: NDArray[np.float64] | None) -> Coverage:
    """Shares of the floor, for a run whose walls are known, but not its dirt or its start. `rooms` are examples."""
    floor_cells = int(rooms[0].floor.sum())
    shares = np.array([len(_predicted_cells(log, room)) / floor_cells for room in rooms])
    predicted, least = float(shares.mean()), float(shares.min()) * (1 - TOLERANCE)
    odometry = min(1.0, log.swept.area_m2 / rooms[0].cell_m ** 2 / floor_cells)
    checks = [at_least("coverage", "floor swept, by odometry,", odometry, predicted, least), NO_TRUTH]
    true = None
    if truth is not None:
        true = len(_cells_along(rooms[0], truth[:, 1:])) / floor_cells
        checks[1] = at_least("true_coverage", "floor truly swept", true, predicted, least)
    low, high = np.percentile(shares, (5, 95)).tolist()
    return Coverage(checks, odometry, true, predicted, (low, high))
