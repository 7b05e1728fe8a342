"""What a grid robot remembers: its map of the cells that it has met, and the guard that watches for loops.

A tree that comes back to a cell with nothing learnt since will repeat itself for ever. With a dirt sensor that ends
the run. A blind robot that loops, or has met all four cells around it, is led to the nearest cell that it has not met.
If there is none it forgets its map, which drift has spoilt by then. Its run ends only if that frees it no further
than a few cells, time after time.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Loops in a row before the run ends, since a real obstacle may move away.
PATIENCE = 4
BLIND_PATIENCE = 24
FEW_CELLS = 4
MAX_SEARCH_CELLS = 4096
WAYS = ((1, 0), (0, -1), (-1, 0), (0, 1))  # by quarter turns to the left

X, Y, CLOCK, FORGOT_AT, LEARNT_AT, NEW_CELLS, LOOPS, ROUTE_LEFT, WAY, SIDE_BITS = range(10)
PLACE, PARENT, WAY_IN, ROUTE = range(4)


class GridMemory(NamedTuple):
    met_at: NDArray[np.int64]  # the clock when each cell was last stood on, or minus that if bumped; the edges wrap
    searched_at: NDArray[np.int64]
    search: NDArray[np.int64]  # the guard's queue, and its route from the last way to the first
    state: NDArray[np.int64]


def new_memory(side_cells: int) -> GridMemory:
    """Enough for a room of this width and height, walls included. Call `start` before each run."""
    side_bits = (side_cells - 1).bit_length()
    met_at, searched_at = np.zeros((2, 1 << 2 * side_bits), np.int64)
    state = np.zeros(SIDE_BITS + 1, np.int64)
    state[SIDE_BITS] = side_bits
    return GridMemory(met_at, searched_at, np.zeros((MAX_SEARCH_CELLS, 4), np.int64), state)


def _place(memory: GridMemory, dx: int, dy: int) -> int:
    state = memory.state
    return int((state[Y] + dy << state[SIDE_BITS]) + state[X] + dx & len(memory.met_at) - 1)


def _forget(memory: GridMemory) -> None:
    state = memory.state
    state[CLOCK] += 1
    state[FORGOT_AT] = state[LEARNT_AT] = memory.met_at[_place(memory, 0, 0)] = state[CLOCK]
    state[NEW_CELLS] = 0


def start(memory: GridMemory) -> None:
    state = memory.state
    state[X] = state[Y] = state[LOOPS] = state[ROUTE_LEFT] = state[WAY] = 0
    _forget(memory)


def unmet(memory: GridMemory, dx: int, dy: int) -> bool:
    """Whether a neighbouring cell has been neither visited nor bumped. A blind tree reads this as its dirt."""
    return bool(abs(memory.met_at[_place(memory, dx, dy)]) < memory.state[FORGOT_AT])


def is_penned_in(memory: GridMemory) -> bool:
    """Whether it has just forgotten its map again, having got nowhere since the last time."""
    return bool(memory.state[LOOPS] > 1 and memory.state[FORGOT_AT] == memory.state[CLOCK])


def guard_move(memory: GridMemory) -> tuple[int, int]:
    """The move that the guard makes in place of the tree's, or (0, 0) if it leaves this step to the tree."""
    left = memory.state[ROUTE_LEFT]
    return WAYS[memory.search[left - 1, ROUTE]] if left else (0, 0)


def _find_route(memory: GridMemory) -> bool:
    """Breadth first over visited cells, trying straight on before a turn."""
    state, search = memory.state, memory.search
    search[0, PLACE], search[0, WAY_IN] = _place(memory, 0, 0), state[WAY]
    memory.searched_at[search[0, PLACE]] = state[CLOCK]
    head, tail = 0, 1
    while head < tail <= MAX_SEARCH_CELLS - 4:
        for turn in (0, 1, 3, 2):
            way = search[head, WAY_IN] + turn & 3
            dx, dy = WAYS[way]
            place = search[head, PLACE] + (dy << state[SIDE_BITS]) + dx & len(memory.met_at) - 1
            if memory.searched_at[place] == state[CLOCK] or memory.met_at[place] <= -state[FORGOT_AT]:
                continue
            memory.searched_at[place] = state[CLOCK]
            search[tail, PLACE], search[tail, PARENT], search[tail, WAY_IN] = place, head, way
            if memory.met_at[place] < state[FORGOT_AT]:
                while tail:
                    search[state[ROUTE_LEFT], ROUTE] = search[tail, WAY_IN]
                    state[ROUTE_LEFT] += 1
                    tail = search[tail, PARENT]
                return True
            tail += 1
        head += 1
    return False


def record_move(memory: GridMemory, dx: int, dy: int, bumped: bool, blind: bool) -> bool:
    """Remember a step, and say whether the run goes on."""
    state = memory.state
    state[CLOCK] += 1
    learnt, was_led = unmet(memory, dx, dy), state[ROUTE_LEFT] > 0
    if dx or dy:
        state[WAY] = 1 - dx if dx else 2 + dy
    if bumped and (dx or dy):
        memory.met_at[_place(memory, dx, dy)] = -state[CLOCK]
    else:
        state[X] += dx
        state[Y] += dy
    state[ROUTE_LEFT] = state[ROUTE_LEFT] - 1 if was_led and not bumped else 0
    here = _place(memory, 0, 0)
    is_lost = not learnt and memory.met_at[here] >= state[LEARNT_AT]
    memory.met_at[here] = state[CLOCK]
    if blind and not (unmet(memory, 1, 0) | unmet(memory, -1, 0) | unmet(memory, 0, 1) | unmet(memory, 0, -1)):
        is_lost = True
    if learnt:
        state[LEARNT_AT] = state[CLOCK]
        state[NEW_CELLS] += not bumped
        if not blind or state[NEW_CELLS] > FEW_CELLS:
            state[LOOPS] = 0
    if not state[ROUTE_LEFT] and is_lost and not (blind and _find_route(memory)):
        state[LOOPS] += 1
        if blind:
            _forget(memory)
    return bool(state[LOOPS] < (BLIND_PATIENCE if blind else PATIENCE))
