"""Turns a floor plan into a room of the grid world."""

import itertools
import math

import numpy as np
from numpy.typing import NDArray

from robot.errors import InputError
from robot.grid.cells import FULL_DIRT
from robot.grid.room import MAX_SIDE_CELLS
from robot.maps.plan import FloorPlan, Mask, box_around
from robot.track import Table
from sim.grid.room import WALL, Room
from sim.maps.reach import Reach, largest_region

MAX_SHIFTS = 5  # placings of the grid that are tried along each axis


def coarsen(plan: FloorPlan, cell_m: float, radius_m: float) -> Room:
    """A cell is floor if it holds no speck of obstacle and the robot can drive from it to each floor cell beside it.

    The grid is placed where it keeps most floor, since a few centimetres decide whether a doorway stays open.
    Raises InputError if no cell is left, or too many.
    """
    reach = Reach(plan, radius_m, cell_m)
    rows, columns = box_around(reach.fits)
    corner_m = plan.centres_m((rows.start, columns.start))
    span_m = plan.centres_m((rows.stop - 1, columns.stop - 1)) - corner_m
    if span_m.max() / cell_m >= MAX_SIDE_CELLS:
        raise InputError(f"{plan.name}: more than {MAX_SIDE_CELLS:,} cells of {cell_m:g} m across. Use larger cells.")
    free_below = np.pad(plan.free.cumsum(0, np.int32).cumsum(1, np.int32), ((1, 0), (1, 0)))
    lattice_m = np.moveaxis(np.indices([int(side_m // cell_m) + 1 for side_m in span_m]), 0, -1).swapaxes(0, 1) * cell_m
    pixels_a_cell = math.ceil(round(cell_m / plan.pixel_m, 6))
    # Half-pixel shifts let cells that are an even number of pixels wide line up with the pixels.
    shifts_m = np.arange(0, pixels_a_cell, math.ceil(pixels_a_cell / MAX_SHIFTS)) - (pixels_a_cell % 2 == 0) * 0.499
    placings = (corner_m + shift + lattice_m for shift in itertools.product(shifts_m * plan.pixel_m, repeat=2))
    floor, centres_m = max(
        ((_floor_cells(reach, free_below, centres_m, cell_m), centres_m) for centres_m in placings),
        key=lambda placing: placing[0].sum(),
    )
    if not floor.any():
        raise InputError(f"{plan.name}: no cell of {cell_m:g} m is free. Check the map's scale, or use smaller cells.")
    rows, columns = box_around(floor)
    x_m, y_m = centres_m[rows.start, columns.start] - 1.5 * cell_m
    floor = np.pad(floor[rows, columns], 1)[::-1]
    cells = np.argwhere(floor)
    y, x = cells[np.square(cells - np.array(floor.shape) // 2).sum(axis=1).argmin()]
    return Room(np.where(floor, FULL_DIRT, WALL).astype(np.uint8), (int(x), int(y)), cell_m, (float(x_m), float(y_m)))


def _floor_cells(reach: Reach, free_below: NDArray[np.int32], centres_m: Table, cell_m: float) -> Mask:
    """`free_below[row, column]` counts the free pixels below and to the left of that corner."""
    plan = reach.plan
    centres = (centres_m - plan.origin_m) / plan.pixel_m
    half, limits = cell_m / plan.pixel_m / 2 - 0.01, plan.free.shape[::-1]
    low, high = np.floor(centres - half).astype(int), np.ceil(centres + half).astype(int)
    (left, bottom), (right, top) = (corner.clip(0, limits).transpose(2, 0, 1) for corner in (low, high))
    free = free_below[top, right] - free_below[top, left] - free_below[bottom, right] + free_below[bottom, left]
    floor = plan.look_up(reach.fits, centres_m) & (free == (high - low).prod(axis=-1))
    clearance_m = plan.look_up(reach.clearance_m, centres_m)
    # A grid has no walls between cells, so where a move is blocked the tighter of its two cells has to go.
    for before, after in ((np.s_[:-1], np.s_[1:]), (np.s_[:, :-1], np.s_[:, 1:])):
        blocked = np.zeros_like(floor[before])
        for share in np.linspace(0, 1, math.ceil(cell_m / plan.pixel_m) + 1)[1:-1]:
            blocked |= ~plan.look_up(reach.fits, centres_m[before] * (1 - share) + centres_m[after] * share)
        blocked &= floor[before] & floor[after]
        tighter_before = clearance_m[before] < clearance_m[after]
        floor[before] &= ~(blocked & tighter_before)
        floor[after] &= ~(blocked & ~tighter_before)
    return largest_region(floor)
