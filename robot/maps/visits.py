"""The map that the robot draws as it goes: when each cell was last swept, or last found to be wall.

A cell is half a swath across. It holds a mark, which counts the distance travelled: positive where swept, negative
at a wall, 0 where unknown. Drift makes old marks wrong, so readers trust a mark by its age. The map wraps round
after some 250 cells each way, where the two ends of a very large home blur into each other.
"""

import math
from array import array
from dataclasses import dataclass, field

from robot.arithmetic import direction
from robot.estimation.compass import Chords, Compass

MAP_CELLS = 1 << 16
ROW_CELLS = 264  # not a power of two, which would crowd a column into a few lines of the processor's cache
MARKS_PER_M = 10
_FIRST_MARK = 1_000_000  # so that an unknown cell reads as very old
_RECENT_M = 150  # floor swept longer ago than this counts as new again


@dataclass(slots=True)
class VisitMap:
    cells: array[int] = field(default_factory=lambda: array("i", [0]) * MAP_CELLS)
    now: int = _FIRST_MARK
    new_share: float = 0.0  # of the latest motion, that was over new floor
    unknown_share: float = 0.0  # the same, but for where it had lately found a wall
    known_wall: int = 0  # the latest wall that was marked was there already


def cell_at(x_cells: float, y_cells: float) -> int:
    return (math.floor(y_cells) * ROW_CELLS + math.floor(x_cells)) & (MAP_CELLS - 1)


def _stamp(visits: VisitMap, x_cells: float, y_cells: float, mark: int) -> None:
    """Mark the four cells nearest to a point: a square one swath across."""
    cell = cell_at(x_cells - 0.5, y_cells - 0.5)
    visits.cells[cell] = mark
    visits.cells[(cell + 1) & (MAP_CELLS - 1)] = mark
    visits.cells[(cell + ROW_CELLS) & (MAP_CELLS - 1)] = mark
    visits.cells[(cell + ROW_CELLS + 1) & (MAP_CELLS - 1)] = mark


def mark_swept(visits: VisitMap, way: Chords, travelled_m: float, wall_on_right: bool) -> None:
    x, y, dx, dy, mark, new, unknown = way.x, way.y, way.dx, way.dy, visits.now, 0, 0
    per_cell = 1 / max(abs(way.step), 0.1)
    for _ in range(way.chords):
        x, y = x + dx, y + dy
        # Look far enough ahead to be clear of its own last stamp.
        ahead = visits.cells[cell_at(x + dx * per_cell * 1.5, y + dy * per_cell * 1.5)]
        new += ahead < mark - _RECENT_M * MARKS_PER_M
        unknown += abs(ahead) < mark - _RECENT_M * MARKS_PER_M
        if wall_on_right and way.step > 0:
            _stamp(visits, x + dy * per_cell * 2, y - dx * per_cell * 2, -mark)
        _stamp(visits, x, y, mark)
        dx, dy = dx * way.cosine - dy * way.sine, dx * way.sine + dy * way.cosine
    visits.now, visits.new_share = _FIRST_MARK + int(travelled_m * MARKS_PER_M), new / way.chords
    visits.unknown_share = unknown / way.chords


def mark_wall(visits: VisitMap, estimate: Compass, bearing_rad: float) -> None:
    """Mark a wall just past the swath, at this bearing from the heading."""
    cosine, sine = direction(estimate.heading_rad + bearing_rad)
    x, y = estimate.x_m / estimate.cell_m + 2 * cosine, estimate.y_m / estimate.cell_m + 2 * sine
    visits.known_wall = 1 if visits.cells[cell_at(x, y)] < 0 else 0
    _stamp(visits, x, y, -visits.now)
