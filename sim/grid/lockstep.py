"""The fast path for a sighted tree: many rooms in lockstep, with no branch in the step.

Each leaf is a bit. A table for each neighbour says which leaves its dirt level leaves possible, and the lowest bit
that all eight leave is the leaf that the walk would reach. The rooms' steps do not wait on each other, so the
processor overlaps them. Tests hold this equal to `episode.play`.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy import uint64 as unsigned  # unsigned indexes spare numba its check for negative ones
from numpy.typing import NDArray

from robot.grid.language import FULL_DIRT, LOOKS
from robot.shared import shared
from robot.tree import FlatTree
from sim.grid.room import WALL

MAX_LEAVES = 64
LANES = 32
# A room ends once a stride collects nothing and returns to its cell. This length catches loops of 1, 2, 4 and 8 steps.
STRIDE = 16
TABLE_WORDS = 9 * 256 + MAX_LEAVES
MOVES_AT = 9 * 256
HERE, COLLECTED, ROOM, WAS_HERE, HAD_COLLECTED = (row * LANES for row in range(5))
LANE_WORDS = 5 * LANES


@shared
def fill_tables(tree: FlatTree, width: int, tables: NDArray[np.uint64]) -> None:
    for word in range(MOVES_AT):
        tables[word] = ~unsigned(0)
    leaves = 0
    for node in range(len(tree.highs)):
        look = tree.senses[node]
        if not tree.highs[node]:
            dx, dy = LOOKS[look]
            tables[MOVES_AT + leaves] = unsigned(dy * width + dx)
            leaves += 1
            continue
        low_side = ((unsigned(1) << unsigned((tree.highs[node] - node) // 2)) - unsigned(1)) << unsigned(leaves)
        first_high = max(0, int(tree.thresholds[node] * FULL_DIRT) - 1)
        while first_high / FULL_DIRT < tree.thresholds[node]:
            first_high += 1
        for level in range(first_high, WALL):
            tables[unsigned(look * 256 + level)] &= ~low_side
        tables[look * 256 + WALL] = tables[look * 256]


@shared
def _step(tables: Any, cells: Any, width: Any, lanes: Any, busy: int) -> None:
    one, two = unsigned(1), unsigned(2)
    for lane in range(busy):
        here = lanes[unsigned(HERE + lane)]
        above, below = here - width - one, here + width - one
        possible = (
            tables[cells[above]]
            & tables[unsigned(256) + cells[above + one]]
            & tables[unsigned(2 * 256) + cells[above + two]]
            & tables[unsigned(3 * 256) + cells[here - one]]
            & tables[unsigned(5 * 256) + cells[here + one]]
            & tables[unsigned(6 * 256) + cells[below]]
            & tables[unsigned(7 * 256) + cells[below + one]]
            & tables[unsigned(8 * 256) + cells[below + two]]
        )
        there = here + tables[unsigned(MOVES_AT) + trailing_zeros(possible)]
        level = unsigned(cells[there])
        if_floor = unsigned((np.int64(level) - WALL) >> 63)
        lanes[unsigned(HERE + lane)] = here + ((there - here) & if_floor)
        lanes[unsigned(COLLECTED + lane)] += level & if_floor
    for lane in range(busy):
        cells[lanes[unsigned(HERE + lane)]] = 0


@shared
def play_rooms(tables: Any, rooms: Any, starts: Any, width: int, steps: int, cells: Any, lanes: Any, out: Any) -> None:
    """Put the dirt collected in each room in `out`. `cells` has space for LANES rooms."""
    room_count, size = rooms.shape
    for first in range(0, room_count, LANES):
        busy = min(LANES, room_count - first)
        for lane in range(busy):
            room, base = rooms[first + lane], unsigned(lane * size)
            for cell in range(size):
                cells[base + unsigned(cell)] = room[unsigned(cell)]
            here = base + unsigned(starts[first + lane])
            lanes[ROOM + lane] = first + lane
            lanes[HERE + lane] = lanes[WAS_HERE + lane] = here
            lanes[COLLECTED + lane] = lanes[HAD_COLLECTED + lane] = cells[here]
            cells[here] = 0
        for done in range(0, steps, STRIDE):
            for _ in range(min(STRIDE, steps - done)):
                _step(tables, cells, unsigned(width), lanes, busy)
            kept = 0
            for lane in range(busy):
                here, collected, number = lanes[HERE + lane], lanes[COLLECTED + lane], lanes[ROOM + lane]
                goes_on = (here != lanes[WAS_HERE + lane]) | (collected != lanes[HAD_COLLECTED + lane])
                out[number] = collected
                lanes[ROOM + kept] = number
                lanes[HERE + kept] = lanes[WAS_HERE + kept] = here
                lanes[COLLECTED + kept] = lanes[HAD_COLLECTED + kept] = collected
                kept += goes_on
            busy = kept
            if not busy:
                break
