"""How true coverage grows along a path."""

import numpy as np
from numpy.typing import NDArray

from robot.track import Table
from sim.compiling import kernel
from sim.floor.coverage import STRIP, Floor, stamp_line, stamp_place
from sim.floor.terrain import Terrain
from sim.trials import Growth


def _take(unswept: NDArray[np.int64], strip: int, row: int, bits: int) -> int:
    """Sweep these samples, and count those that are new."""
    new, count = unswept[np.uint64(strip), np.uint64(row)] & bits, 0
    unswept[np.uint64(strip), np.uint64(row)] ^= new
    while new:
        new &= new - 1
        count += 1
    return count


@kernel
def _count(floor: Floor, unswept: NDArray[np.int64], path: Table, x_m: float, y_m: float, coverages: Table) -> None:
    count = 0
    for point in range(len(path)):
        x, y = stamp_place(floor, path[point, 1] - x_m, path[point, 2] - y_m)
        for line in range(floor.stamps.shape[2]):
            strip, row, bits = stamp_line(floor, x, y, line)
            count += _take(unswept, strip, row, bits)
            if bits >> STRIP:
                count += _take(unswept, strip + 1, row, bits >> STRIP)
        coverages[point] = count / floor.samples


def growth_along(path: Table, terrain: Terrain) -> Growth:
    """The path's rows are time_s, and x_m and y_m in the map's frame."""
    coverages, (x_m, y_m) = np.empty(len(path)), terrain.origin_m
    _count(terrain.floor, terrain.floor.bits.copy(), path, float(x_m), float(y_m), coverages)
    return Growth(path[:, 0].copy(), coverages)
