"""A grid room, a floor plan or an unknown room as one kind of table, ready to be coloured in and swept."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from robot.maps.plan import FloorPlan, pixel_centres_m
from robot.maps.swept import first_sweeps
from robot.navigation.mission import Mission
from robot.profile import RobotProfile
from robot.track import Table
from sim.drawing import palette

WALL, OUT_OF_REACH, FLOOR, CLIFF, UNKNOWN, SOLID, KEEP_OUT, NOT_ASKED, CLEANED_BEFORE = range(9)
_COLOURS = np.array(
    [
        *(palette.WALL, palette.OUT_OF_REACH, palette.SWEPT, palette.CLIFF, palette.UNKNOWN, palette.PAGE),
        *(palette.KEEP_OUT, palette.NOT_ASKED, palette.SWEPT),
    ],
    np.uint8,
)

MAX_SIDE_PIXELS = 1002
LEAST_PIXELS_PER_SWATH = 16  # finer plans are thinned out to this
EVEN_DIRT = 0.25  # the shade of unswept floor, where all of it counts the same
UNKNOWN_MARGIN_M = 1.0
WALL_M = 0.12  # obstacles are pale beyond this depth, so that a path that drifts into one can be seen


class Backdrop(NamedTuple):
    """Tables are indexed [row, column], and rows go up the y axis."""

    kinds: NDArray[np.uint8]
    dirt: Table  # from 0 to 1
    pixel_m: float
    origin_m: tuple[float, float]
    by_cells: bool = False  # the robot cleans the pixel under its centre, not a disc
    known: bool = True

    @classmethod
    def of_plan(cls, plan: FloorPlan, profile: RobotProfile | None = None) -> Self:
        """With a profile, the floor that this robot can sweep is dirty. Without one, all of it is clean."""
        from scipy import ndimage

        from sim.maps.reach import Reach

        floor, stride = plan.free, math.ceil(max(plan.free.shape) / MAX_SIDE_PIXELS)
        if profile:
            floor = Reach(plan, profile.radius_m, profile.swath_m).floor
            stride = max(stride, int(profile.swath_m / plan.pixel_m / LEAST_PIXELS_PER_SWATH))
        kinds = plan.free.astype(np.uint8) + floor + np.uint8(CLIFF) * plan.cliff
        for axis in (0, 1):  # the least kind is WALL, so thin walls survive
            kinds = np.minimum.reduceat(kinds, np.arange(0, kinds.shape[axis], stride), axis)
        pixel_m = plan.pixel_m * stride
        kinds[ndimage.distance_transform_edt(kinds == WALL) > max(1.5, WALL_M / pixel_m)] = SOLID
        return cls(kinds, (kinds == FLOOR) * (EVEN_DIRT if profile else 0.0), pixel_m, plan.origin_m)

    @classmethod
    def around(cls, points_m: Table, pixel_m: float, by_cells: bool) -> Self:
        """An unknown room that holds these points, with a pixel centred on the origin."""
        low_m = np.floor(points_m.min(axis=0)) - max(UNKNOWN_MARGIN_M, 2 * pixel_m)
        high_m = np.ceil(points_m.max(axis=0)) + max(UNKNOWN_MARGIN_M, 2 * pixel_m)
        pixel_m *= math.ceil((high_m - low_m).max() / pixel_m / MAX_SIDE_PIXELS)
        x_m, y_m = (np.floor(low_m / pixel_m) - 0.5) * pixel_m
        shape = np.ceil((high_m - (x_m, y_m)) / pixel_m).astype(int)[::-1]
        return cls(np.full(shape, UNKNOWN, np.uint8), np.zeros(shape), pixel_m, (x_m, y_m), by_cells, known=False)

    def with_zones(self, mission: Mission) -> Self:
        """Only the floor that the mission leaves to be cleaned is dirty. Its plan need not be this one."""
        kinds = self.kinds.copy()
        only, avoid, swept = mission.masks_at(pixel_centres_m(kinds.shape, self.pixel_m, self.origin_m))
        if avoid is not None:
            kinds[np.isin(kinds, (FLOOR, OUT_OF_REACH)) & avoid] = KEEP_OUT
        if only is not None:
            kinds[(kinds == FLOOR) & ~only] = NOT_ASKED
        if swept is not None:
            kinds[(kinds == FLOOR) & swept] = CLEANED_BEFORE
        return self._replace(kinds=kinds, dirt=self.dirt * (kinds == FLOOR))

    def has(self, kind: int) -> bool:
        return bool((self.kinds == kind).any())

    @property
    def job_m2(self) -> float:
        """The floor that coverage is a share of."""
        return int(np.isin(self.kinds, (FLOOR, CLEANED_BEFORE)).sum()) * self.pixel_m**2

    @property
    def size_m(self) -> tuple[float, float]:
        return self.kinds.shape[1] * self.pixel_m, self.kinds.shape[0] * self.pixel_m

    def colours(self) -> NDArray[np.uint8]:
        """Red, green and blue of each pixel before it is swept."""
        shades = palette.LEAST_DIRT + self.dirt[..., None] * np.subtract(palette.MOST_DIRT, palette.LEAST_DIRT)
        return np.where(self.dirt[..., None] > 0, shades.astype(np.uint8), _COLOURS[self.kinds])

    def pixels_at(self, points_m: Table) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The row and column under each point, or the nearest on the rim."""
        places = np.floor((points_m - self.origin_m) / self.pixel_m)[:, ::-1]
        rows, columns = places.clip(0, np.subtract(self.kinds.shape, 1)).astype(np.int64).T
        return rows, columns

    def sweep(self, path: Table, swath_m: float) -> Table:
        """When a path (rows of time_s, x_m, y_m) first sweeps each pixel. Infinite where it never does."""
        radius = 0 if self.by_cells else swath_m / 2 / self.pixel_m
        first_s = first_sweeps((path[:, 1:] - self.origin_m) / self.pixel_m, path[:, 0], radius, self.kinds.shape)
        return np.where(np.isin(self.kinds, (FLOOR, UNKNOWN)), first_s, np.inf)

    def growth(self, swept_s: Table) -> tuple[Table, Table]:
        """The times of a sweep in order, and what is clean before each and after the last.

        That is a share of the dirt, or in an unknown room an area in m2.
        """
        swept = np.isfinite(swept_s)
        order = swept_s[swept].argsort()
        if not self.known:
            return swept_s[swept][order], np.arange(len(order) + 1.0) * self.pixel_m**2
        before = EVEN_DIRT * np.count_nonzero(self.kinds == CLEANED_BEFORE)
        gains = np.append(before, self.dirt[swept][order]) / (before + self.dirt.sum() or 1)
        return swept_s[swept][order], gains.cumsum()
