"""One tree in one room, step by step: the rules of the grid world."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robot.grid.cells import FULL_DIRT, LOOKS, MOVES, SENSE_NAMES
from robot.grid.memory import WAY, GridMemory, guard_move, new_memory, record_move, start, unmet
from robot.tree import FlatTree, Tree, descend, flatten, numbered
from sim.grid.room import WALL, Room


class Rules(NamedTuple):
    steps: int
    blind: bool
    turn_steps: float = 0.0  # how many of the steps each quarter turn uses up


class Counts[Count](NamedTuple):
    """Of one episode, or tables of them."""

    collected: Count
    moves: Count
    bumps: Count
    quarter_turns: Count


# In a flat tree, a leaf's place among the senses holds the number of the cell that it moves to.
CELL_NUMBERS = numbered(SENSE_NAMES) | {move: LOOKS.index(step) for move, step in MOVES.items()}


TRAIL_COLUMNS = 1 + len(Counts._fields)


def new_trail(steps: int) -> NDArray[np.int64]:
    """A row for the start and for each step: the robot's cell, which is 0 if it is not played, and the Counts."""
    return np.zeros((steps + 1, TRAIL_COLUMNS), np.int64)


def _note(trail: NDArray[np.int64], row: int, here: int, counts: Counts[int]) -> None:
    at = row * TRAIL_COLUMNS
    trail[at], trail[at + 1], trail[at + 2] = here, counts.collected, counts.moves
    trail[at + 3], trail[at + 4] = counts.bumps, counts.quarter_turns


def play(
    tree: FlatTree,
    cells: NDArray[np.uint8],
    width: int,
    here: int,
    rules: Rules,
    memory: GridMemory,
    trail: NDArray[np.int64],
) -> Counts[int]:
    """Clean a flattened room in place. `trail` is empty, or a flattened `new_trail`."""
    steps, blind, turn_steps = rules
    start(memory)
    collected = int(cells[here])
    cells[here] = 0
    moves = bumps = quarter_turns = 0
    if len(trail):
        _note(trail, 0, here, Counts(collected, 0, 0, 0))
    for step in range(steps):
        if step + quarter_turns * turn_steps >= steps:
            break
        way = memory.state[WAY]
        dx, dy = guard_move(memory)
        if not (dx or dy):
            node = 0
            while tree.highs[node]:
                dx, dy = LOOKS[tree.senses[node]]
                if blind:
                    node = descend(tree, node, 1.0 if unmet(memory, dx, dy) else 0.0)
                else:
                    level = int(cells[here + dy * width + dx])
                    node = descend(tree, node, 0.0 if level == WALL else level / FULL_DIRT)
            dx, dy = LOOKS[tree.senses[node]]
        level = int(cells[here + dy * width + dx])
        bumps += level == WALL
        if level != WALL:
            moves += abs(dx + dy)
            here += dy * width + dx
            collected += level
            cells[here] = 0
        goes_on = record_move(memory, dx, dy, level == WALL, blind)
        quarter_turns += (0, 1, 2, 1)[memory.state[WAY] - way & 3]
        if len(trail):
            _note(trail, step + 1, here, Counts(collected, moves, bumps, quarter_turns))
        if not goes_on:
            break
    return Counts(collected, moves, bumps, quarter_turns)


class Episode(NamedTuple):
    cells: list[tuple[int, int]]  # x and y, at the start and after each step
    coverage: float  # the share of the dirt collected


def dirt_share(collected: int, room: Room) -> float:
    total = int(room.cells[room.floor].sum())
    return collected / total if total else 1.0


def simulate(tree: Tree, room: Room, steps: int, blind: bool) -> Episode:
    """The plain simulation, which needs no compiler."""
    width = room.cells.shape[1]
    here = room.start[1] * width + room.start[0]
    trail, rules, memory = new_trail(steps), Rules(steps, blind), new_memory(max(room.cells.shape))
    collected, *_ = play(flatten(tree, CELL_NUMBERS), room.cells.flatten(), width, here, rules, memory, trail.ravel())
    return Episode(
        [(cell % width, cell // width) for cell in trail[:, 0].tolist() if cell], dirt_share(collected, room)
    )
