"""The fast path for a sighted tree: many rooms in lockstep, with no branch in the step.

Each leaf is a bit. A table for each neighbour says which leaves its dirt level leaves possible, and the lowest bit
that they all leave is the leaf that the walk would reach. A wall's entry rules nothing out, just like a clean cell's.
The rooms' steps do not wait on each other, so the processor overlaps them.
Tests hold this equal to `episode.play`.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy import uint64 as unsigned  # unsigned indexes spare numba its check for negative ones
from numpy.typing import NDArray

from robot.grid.cells import FULL_DIRT, LOOKS
from robot.tree import FlatTree
from sim.grid.room import WALL

MAX_LEAVES = 64
LANES = 50
# A room ends once a stride collects nothing and returns to its cell. That catches loops of 1, 2, 4 and 8 steps.
STRIDE = 8
# The tables: one for each neighbour that the tree looks at, the offsets of those neighbours, and each leaf's move.
LOOKS_AT, MOVES_AT = 8 * 256, 8 * 256 + 8
TABLE_WORDS = MOVES_AT + MAX_LEAVES
# A lane's state is one word: its cell in the low half, and the dirt collected in the high half.
STATE, ROOM, EARLIER_STATE = (row * LANES for row in range(3))
LANE_WORDS = 3 * LANES
HALF, LOW_HALF = unsigned(32), unsigned(0xFFFFFFFF)


def fill_tables(tree: FlatTree, width: int, tables: NDArray[np.uint64]) -> int:
    """For a tree with no dead branches. Returns how many neighbours it looks at."""
    for word in range(MOVES_AT):
        tables[word] = ~unsigned(0) if word < LOOKS_AT else unsigned(0)
    leaves = looks = 0
    for node in range(len(tree.highs)):
        dx, dy = LOOKS[tree.senses[node]]
        offset = unsigned(dy * width + dx)
        if not tree.highs[node]:
            tables[MOVES_AT + leaves] = offset
            leaves += 1
            continue
        look = 0
        while look < looks and tables[LOOKS_AT + look] != offset:
            look += 1
        tables[LOOKS_AT + look] = offset
        looks = max(looks, look + 1)
        low_side = ((unsigned(1) << unsigned((tree.highs[node] - node) // 2)) - unsigned(1)) << unsigned(leaves)
        first_high = max(0, int(tree.thresholds[node] * FULL_DIRT) - 1)
        while first_high / FULL_DIRT < tree.thresholds[node]:
            first_high += 1
        for level in range(first_high, WALL):
            tables[unsigned(look * 256 + level)] &= ~low_side
    return looks


def _left(tables: Any, look: int, level: int) -> int:
    """The leaves that this level of one neighbour leaves possible."""
    leaves: int = tables[unsigned(look * 256) + unsigned(level)]
    return leaves


def _step(tables: Any, looks: int, cells: Any, lanes: Any, busy: int) -> None:
    """A cell is cleared a step late, since a load may wait for every store before it whose address is not yet known."""
    first, second, third, fourth, fifth = tables[LOOKS_AT : LOOKS_AT + 5]  # as many as there are registers for
    for lane in range(busy):
        state = lanes[unsigned(STATE + lane)]
        here = state & LOW_HALF
        cells[here] = 0
        possible = _left(tables, 0, cells[here + first]) & _left(tables, 1, cells[here + second])
        possible &= _left(tables, 2, cells[here + third])
        if looks > 3:
            possible &= _left(tables, 3, cells[here + fourth])
        if looks > 4:
            possible &= _left(tables, 4, cells[here + fifth])
        for look in range(5, looks):
            possible &= _left(tables, look, cells[here + tables[unsigned(LOOKS_AT + look)]])
        move = tables[unsigned(MOVES_AT) + trailing_zeros(possible)]
        level = unsigned(cells[here + move])
        lanes[unsigned(STATE + lane)] = state if level == WALL else state + move + (level << HALF)


def _stride(tables: Any, looks: int, cells: Any, lanes: Any, busy: int, steps: int) -> None:
    """Each call gets a copy of the step whose looks are unrolled. A spare look rules nothing out."""
    for _ in range(steps):
        if looks <= 3:
            _step(tables, 3, cells, lanes, busy)
        elif looks == 4:
            _step(tables, 4, cells, lanes, busy)
        elif looks == 5:
            _step(tables, 5, cells, lanes, busy)
        elif looks == 6:
            _step(tables, 6, cells, lanes, busy)
        else:
            _step(tables, 8, cells, lanes, busy)


def play_rooms(tables: Any, rooms: Any, starts: Any, looks: int, steps: int, cells: Any, lanes: Any, out: Any) -> None:
    """Put the dirt collected in each room in `out`. `cells` has space for LANES rooms."""
    room_count, size = rooms.shape
    turns = (room_count + LANES - 1) // LANES
    for turn in range(turns):
        first = room_count * turn // turns
        busy = room_count * (turn + 1) // turns - first
        for lane in range(busy):
            room, base = rooms[first + lane], unsigned(lane * size)
            for cell in range(size):
                cells[base + unsigned(cell)] = room[unsigned(cell)]
            here = base + unsigned(starts[first + lane])
            lanes[ROOM + lane] = first + lane
            lanes[STATE + lane] = lanes[EARLIER_STATE + lane] = here + (unsigned(cells[here]) << HALF)
        for done in range(0, steps, STRIDE):
            _stride(tables, looks, cells, lanes, busy, min(STRIDE, steps - done))
            kept = 0
            for lane in range(busy):
                state, number = lanes[STATE + lane], lanes[ROOM + lane]
                goes_on = state != lanes[EARLIER_STATE + lane]
                out[number] = state >> HALF
                lanes[ROOM + kept] = number
                lanes[STATE + kept] = lanes[EARLIER_STATE + kept] = state
                kept += goes_on
            busy = kept
            if not busy:
                break
