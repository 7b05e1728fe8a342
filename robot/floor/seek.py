"""The seek leaf: head for the nearest unswept cell of the odometry map, counting the cost of turns.

It moves on a lattice of points one swath apart. An eighth of a turn counts the same as driving to the next point, so
a breadth-first search over (point, heading) finds the cheapest route.
"""

import math

from robot.floor.arithmetic import QUARTER_TURN, bearing, uniform, wrap
from robot.floor.mind import MAP_CELLS, ROAMING, SEARCH_LIMIT, SEARCH_STATES, Mind, Move
from robot.floor.odometry_map import ROW_CELLS, mark_now
from robot.shared import shared

_WINDOW = 64  # points each way, with the robot in the middle
_MIDDLE = _WINDOW // 2
_EAST, _NORTH = (1, 1, 0, -1, -1, -1, 0, 1), (0, 1, 1, 1, 0, -1, -1, -1)
_AT_START = 9  # in Mind.reached, where 1 to 8 give the heading on which the route sets out


@shared
def _cell_of(column: int, row: int) -> int:
    return (2 * row * ROW_CELLS + 2 * column) & (MAP_CELLS - 1)


@shared
def _search(mind: Mind, column: int, row: int, facing: int) -> int:
    """The heading, in eighths of a turn, on which the cheapest route sets out; -1 if no unswept point is in reach."""
    start = (_MIDDLE * _WINDOW + _MIDDLE) * 8 + facing
    mind.queue[0], mind.reached[start] = start, _AT_START
    taken, queued, found = 0, 1, -1
    while taken < queued < SEARCH_LIMIT:
        state = mind.queue[taken]
        taken += 1
        heading, origin = state & 7, mind.reached[state]
        ahead = (state + 8 * (_NORTH[heading] * _WINDOW + _EAST[heading])) & (SEARCH_STATES - 1)
        point = ahead >> 3
        mark = mind.cells[_cell_of(column + point % _WINDOW - _MIDDLE, row + point // _WINDOW - _MIDDLE)]
        sets_out = heading + 1 if origin == _AT_START else origin
        if abs(mark) <= mind.forgotten_mark:
            found = sets_out - 1
            break
        if mark > 0 and not mind.reached[ahead]:
            mind.queue[queued], mind.reached[ahead] = ahead, sets_out
            queued += 1
        for turn in (1, 7):
            turned = state - heading + ((heading + turn) & 7)
            if not mind.reached[turned]:
                mind.queue[queued], mind.reached[turned] = turned, origin
                queued += 1
    for place in range(queued):
        mind.reached[mind.queue[place]] = 0
    return found


@shared
def seek(mind: Mind) -> Move:
    mind.stage = ROAMING
    swath_m = 2 * mind.cell_m
    x, y = (mind.x_m - mind.cell_m / 2) / swath_m, (mind.y_m - mind.cell_m / 2) / swath_m
    column, row = math.floor(x + 0.5), math.floor(y + 0.5)
    heading = _search(mind, column, row, math.floor(2 * mind.heading_rad / QUARTER_TURN + 0.5) & 7)
    if heading < 0:  # it believes that it is done, so it starts afresh
        mind.forgotten_mark = mark_now(mind)
        heading = int(8 * uniform(mind))
    column, row = column + _EAST[heading], row + _NORTH[heading]
    mind.goal_cell = _cell_of(column, row)
    dx, dy = column - x, row - y
    return wrap(bearing(dx, dy) - mind.heading_rad), math.sqrt(dx * dx + dy * dy) * swath_m, 0.0
