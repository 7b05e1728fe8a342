"""What a grid robot remembers: its map of visited cells, and the guard that watches for loops.

A tree that comes back to a cell with nothing learnt since will repeat itself for ever. With a dirt sensor that ends
the run. A blind robot forgets its map and goes on, unless that frees it no further than a few cells each time.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robot.shared import shared

PATIENCE = 4  # loops in a row before the run ends, since a real obstacle may move away
FEW_CELLS = 4

X, Y, CLOCK, FORGOT_AT, LEARNT_AT, NEW_CELLS, LOOPS, SIDE_BITS = range(8)


class GridMemory(NamedTuple):
    met_at: NDArray[np.int64]  # the clock when each cell was last stood on or bumped; the edges wrap round
    state: NDArray[np.int64]


def new_memory(side_cells: int) -> GridMemory:
    """Enough for a room of this width and height, walls included. Call `start` before each run."""
    side_bits = (side_cells - 1).bit_length()
    memory = GridMemory(np.zeros(1 << 2 * side_bits, np.int64), np.zeros(8, np.int64))
    memory.state[SIDE_BITS] = side_bits
    return memory


@shared
def _place(memory: GridMemory, dx: int, dy: int) -> int:
    state = memory.state
    mask = (1 << state[SIDE_BITS]) - 1
    return int((state[Y] + dy & mask) << state[SIDE_BITS] | state[X] + dx & mask)


@shared
def _forget(memory: GridMemory) -> None:
    state = memory.state
    state[CLOCK] += 1
    state[FORGOT_AT] = state[LEARNT_AT] = memory.met_at[_place(memory, 0, 0)] = state[CLOCK]
    state[NEW_CELLS] = 0


@shared
def start(memory: GridMemory) -> None:
    memory.state[X] = memory.state[Y] = memory.state[LOOPS] = 0
    _forget(memory)


@shared
def unmet(memory: GridMemory, dx: int, dy: int) -> bool:
    """Whether a neighbouring cell has been neither visited nor bumped. A blind tree reads this as its dirt."""
    return bool(memory.met_at[_place(memory, dx, dy)] < memory.state[FORGOT_AT])


@shared
def record_move(memory: GridMemory, dx: int, dy: int, bumped: bool, blind: bool) -> bool:
    """Remember a step, and say whether the run goes on."""
    state = memory.state
    state[CLOCK] += 1
    learnt = unmet(memory, dx, dy)
    if bumped:
        memory.met_at[_place(memory, dx, dy)] = state[CLOCK]
    else:
        state[X] += dx
        state[Y] += dy
    here = _place(memory, 0, 0)
    looping = not learnt and memory.met_at[here] >= state[LEARNT_AT]
    memory.met_at[here] = state[CLOCK]
    if learnt:
        state[LEARNT_AT] = state[CLOCK]
        state[NEW_CELLS] += not bumped
        if not blind or state[NEW_CELLS] > FEW_CELLS:
            state[LOOPS] = 0
    elif looping:
        state[LOOPS] += 1
        if blind:
            _forget(memory)
    return bool(state[LOOPS] < PATIENCE)
