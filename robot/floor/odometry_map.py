"""The map that the robot draws as it goes: when each cell was last swept, or last found to be wall.

A cell is half a swath across. It holds a mark, which counts the distance travelled: positive where swept, negative
at a wall, 0 where unknown. Drift makes old marks wrong, so readers trust a mark by its age. The map wraps round
after some 250 cells each way, where the two ends of a very large home blur into each other.
"""

import math

from robot.floor.arithmetic import arc_steps, direction
from robot.floor.mind import MAP_CELLS, Mind
from robot.shared import shared

ROW_CELLS = 264  # not a power of two, which would crowd a column into a few lines of the processor's cache
MARKS_PER_M = 10
_FIRST_MARK = 1_000_000  # so that an unknown cell reads as very old
_RECENT_M = 150  # floor swept longer ago than this counts as new again


@shared
def cell_at(x_cells: float, y_cells: float) -> int:
    return (math.floor(y_cells) * ROW_CELLS + math.floor(x_cells)) & (MAP_CELLS - 1)


@shared
def mark_now(mind: Mind) -> int:
    return _FIRST_MARK + int(mind.travelled_m * MARKS_PER_M)


@shared
def _stamp(mind: Mind, x_cells: float, y_cells: float, mark: int) -> None:
    """Mark the four cells nearest to a point: a square one swath across."""
    cell = cell_at(x_cells - 0.5, y_cells - 0.5)
    mind.cells[cell] = mark
    mind.cells[(cell + 1) & (MAP_CELLS - 1)] = mark
    mind.cells[(cell + ROW_CELLS) & (MAP_CELLS - 1)] = mark
    mind.cells[(cell + ROW_CELLS + 1) & (MAP_CELLS - 1)] = mark


@shared
def trace_arc(mind: Mind, distance_m: float, arc_rad: float, wall_on_right: bool) -> float:
    """Move the believed pose along an arc and mark it as swept. Returns the share of it that was new floor."""
    steps = int(abs(distance_m) / mind.cell_m / 1.5) + 1
    step_cells = distance_m / mind.cell_m / steps
    dx, dy, cosine, sine = arc_steps(mind.heading_rad, step_cells, arc_rad / steps)
    x, y = mind.x_m / mind.cell_m, mind.y_m / mind.cell_m
    mark, new_steps = mark_now(mind), 0
    per_cell = 1 / max(abs(step_cells), 0.1)
    for _ in range(steps):
        x, y = x + dx, y + dy
        # Look far enough ahead to be clear of its own last stamp.
        ahead = cell_at(x + dx * per_cell * 1.5, y + dy * per_cell * 1.5)
        new_steps += mind.cells[ahead] < mark - _RECENT_M * MARKS_PER_M
        if wall_on_right and distance_m > 0:
            _stamp(mind, x + dy * per_cell * 2, y - dx * per_cell * 2, -mark)
        _stamp(mind, x, y, mark)
        dx, dy = dx * cosine - dy * sine, dx * sine + dy * cosine
    mind.x_m, mind.y_m = x * mind.cell_m, y * mind.cell_m
    mind.heading_rad += arc_rad
    mind.travelled_m += abs(distance_m)
    return new_steps / steps


@shared
def mark_wall(mind: Mind, bearing_rad: float) -> None:
    """Mark a wall just past the swath, at this bearing from the heading."""
    cosine, sine = direction(mind.heading_rad + bearing_rad)
    x, y = mind.x_m / mind.cell_m + 2 * cosine, mind.y_m / mind.cell_m + 2 * sine
    mind.known_wall = 1.0 if mind.cells[cell_at(x, y)] < 0 else 0.0
    _stamp(mind, x, y, -mark_now(mind))
