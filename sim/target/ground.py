"""Every place that a tape's moves can lead to from its start, and the moves between them."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from robot.errors import InputError
from robot.grid.cells import MOVE_STEPS
from robot.maps.plan import FloorPlan, Mask, Point
from robot.track import Table

MAX_PLACES = 2_000_000
ROUNDING_M = 1e-9

# Each move's step in x and y, with y up as on a floor plan.
STEPS = np.array(MOVE_STEPS) * (1, -1)


def walled_arena(width: int, height: int, obstacles: Sequence[tuple[int, int, int, int]], unit_m: float) -> FloorPlan:
    """One pixel to a unit. Obstacles are left, top, width and height, from the upper-left corner."""
    free = np.ones((height, width), bool)
    for left, top, across, down in obstacles:
        free[top : top + down, left : left + across] = False
    free = np.pad(free[::-1], 1)
    return FloorPlan("the arena", free, np.zeros_like(free), unit_m, (-unit_m, -unit_m))


class Ground:
    """A lattice of places one move apart, numbered row by row. Moves are numbered as in MOVE_NAMES.

    The robot is a square or a disc that reaches `half_width_m` from its centre.
    Raises InputError if it does not fit at the start.
    """

    def __init__(self, plan: FloorPlan, start_m: Point, move_m: float, half_width_m: float, square: bool) -> None:
        self.plan = plan
        self.start_m = start_m
        self.move_m = move_m
        self.half_width_m = half_width_m
        self.square = square
        free = np.pad(plan.free, 1)
        self._edges = KDTree(plan.centres_m(np.argwhere(ndimage.binary_dilation(free) & ~free) - 1))
        if not plan.free.any() or not self._fits(np.array([start_m]))[0]:
            raise InputError(
                f"{plan.name}: a robot {2 * half_width_m:g} m wide does not fit at the start. "
                "Give a --start on open floor, further from any wall."
            )
        # The lattice overhangs the plan, so a robot crashes before it can leave the lattice.
        before = np.ceil(np.subtract(start_m, plan.origin_m) / move_m).astype(int) + 1
        self._columns, rows = (math.ceil(side * plan.pixel_m / move_m) + 4 for side in plan.free.shape[::-1])
        if self._columns * rows > MAX_PLACES:
            raise InputError(
                f"{plan.name}: moves of {move_m:g} m lead to over {MAX_PLACES:,} places. Make them longer."
            )
        self.start = int(before[1] * self._columns + before[0])
        self.offsets: NDArray[np.int64] = STEPS @ (1, self._columns)
        rows_and_columns = np.indices((rows, self._columns)).reshape(2, -1).T
        self.points_m: Table = (rows_and_columns[:, ::-1] - before) * move_m + start_m
        self.passable = self._passable()  # [place, move]

    def clearance_m(self, points_m: ArrayLike, limit_m: float, norm: float = 2) -> Table:
        """From each point to the side of the nearest obstacle pixel, up to `limit_m`."""
        half_pixel_m = self.plan.pixel_m / 2
        gaps_m, _ = self._edges.query(points_m, p=norm, distance_upper_bound=limit_m + half_pixel_m)
        return np.where(self.plan.look_up(self.plan.free, points_m), np.minimum(gaps_m - half_pixel_m, limit_m), 0.0)

    def _fits(self, points_m: Table) -> Mask:
        clearance_m = self.clearance_m(points_m, self.half_width_m, math.inf if self.square else 2)
        return clearance_m >= self.half_width_m - ROUNDING_M

    def _passable(self) -> Mask:
        fits = self._fits(self.points_m)
        passable = np.column_stack([fits & np.roll(fits, -offset) for offset in self.offsets])
        # A long move could jump an obstacle, so it is checked on the way too.
        checks = math.ceil(2 * self.move_m / self.half_width_m)
        for move, step in enumerate(STEPS):
            for check in range(1, checks):
                places = np.flatnonzero(passable[:, move])
                passable[places, move] = self._fits(self.points_m[places] + step * self.move_m * check / checks)
        return passable

    def walking_moves(self, places: ArrayLike) -> Table:
        """The fewest moves from each place to any of these. It is infinite where there is no way."""
        return np.asarray(dijkstra(self._graph, indices=places, unweighted=True, min_only=True))

    @cached_property
    def moves_from_start(self) -> Table:
        return self.walking_moves([self.start])

    @cached_property
    def _graph(self) -> object:
        places, moves = np.nonzero(self.passable)
        ends = (places.astype(np.int32), (places + self.offsets[moves]).astype(np.int32))
        return sparse.csr_matrix((np.ones(len(places)), ends), shape=(len(self.points_m),) * 2)
