"""Scores many trees in many rooms, compiled and threaded."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from robot.draws import episode_key
from robot.grid.language import GRID
from robot.grid.memory import GridMemory, new_memory
from robot.profile import RobotProfile
from robot.track import Table
from robot.tree import FlatTree, Tree, end_to_end, nth_tree, prune
from sim.compiling import kernel
from sim.grid.episode import CELL_NUMBERS, Counts, Rules, play
from sim.grid.layouts import RoomSource, draw_room
from sim.grid.lockstep import LANE_WORDS, LANES, MAX_LEAVES, TABLE_WORDS, fill_tables, play_rooms
from sim.grid.room import WALL
from sim.task import Episodes
from sim.threads import run_as_made, run_jobs, usable_cores

BATCH_BYTES = 4_000_000  # rooms are made this much at a time, so that any number of them fits in memory
STEPS_PER_JOB = 12_000_000  # some 10 ms: long beside the cost of handing it out, and short beside a generation
SLOWNESS = 8  # of a step that is not played in lockstep
CELLS_PER_JOB = 200_000
LEAST_STEPS_TO_SHARE = 300_000


class Rooms(NamedTuple):
    cells: NDArray[np.uint8]  # [room, y, x]
    starts: NDArray[np.int64]  # as indexes into a flattened room
    dirt: NDArray[np.int64]


@kernel
def _draw_rooms(bare: Any, drawing: Any, seed: int, generation: int, first: int, rooms: Rooms) -> None:
    for number in range(len(rooms.starts)):
        cells = rooms.cells[number]
        flat, bare_flat = cells.reshape(cells.size), bare[(first + number) % len(bare)].reshape(cells.size)
        for cell in range(cells.size):
            flat[cell] = bare_flat[cell]
        rooms.starts[number] = draw_room(cells, episode_key(seed, generation, first + number), *drawing)
        dirt = 0
        for cell in range(cells.size):
            dirt += 0 if flat[cell] == WALL else flat[cell]
        rooms.dirt[number] = dirt


@kernel
def _play_lockstep(nodes: FlatTree, bounds: Any, chosen: Any, rooms: Rooms, steps: int, collected: Any) -> None:
    count, height, width = rooms.cells.shape
    tables, lanes = np.empty(TABLE_WORDS, np.uint64), np.empty(LANE_WORDS, np.uint64)
    cells = np.empty(min(LANES, count) * height * width, np.uint8)
    flat_rooms = rooms.cells.reshape(count, height * width)
    for number, row in chosen:
        looks = fill_tables(nth_tree(nodes, bounds, number), width, tables)
        play_rooms(tables, flat_rooms, rooms.starts, looks, steps, cells, lanes, collected[row])


@kernel
def _play_singly(
    nodes: FlatTree, bounds: Any, chosen: Any, rooms: Rooms, rules: Rules, memory: GridMemory, tables: Counts[Any]
) -> None:
    count, height, width = rooms.cells.shape
    no_trail = np.empty(0, np.int64)
    cells, flat_rooms = np.empty(height * width, np.uint8), rooms.cells.reshape(count, height * width)
    for number, row in chosen:
        tree = nth_tree(nodes, bounds, number)
        for room in range(count):
            for cell in range(len(cells)):
                cells[cell] = flat_rooms[room, cell]
            counts = play(tree, cells, width, rooms.starts[room], rules, memory, no_trail)
            tables.collected[row, room], tables.moves[row, room] = counts.collected, counts.moves
            tables.bumps[row, room], tables.quarter_turns[row, room] = counts.bumps, counts.quarter_turns


@lru_cache(maxsize=8192)
def _live_tree(tree: Tree) -> Tree:
    return prune(tree, GRID.ranges)


def draw_rooms(
    source: RoomSource, seed: int, generation: int, first: int, count: int, threads: int | None = 1
) -> Rooms:
    cells = np.empty((count, *source.bare_cells.shape[1:]), np.uint8)
    rooms = Rooms(cells, np.empty(count, np.int64), np.empty(count, np.int64))
    jobs = min(count, max(1, cells.size // CELLS_PER_JOB))

    def job(number: int) -> None:
        start, stop = count * number // jobs, count * (number + 1) // jobs
        part = Rooms(cells[start:stop], rooms.starts[start:stop], rooms.dirt[start:stop])
        _draw_rooms(source.bare_cells, source.drawing, seed, generation, first + start, part)

    run_jobs(job, jobs, threads)
    return rooms


def clean(trees: Sequence[Tree], rooms: Rooms, rules: Rules, threads: int | None, count_all: bool) -> Counts[Any]:
    """A row for each tree, with the dirt as a share of each room's. Without `count_all`, the other tables are empty.

    Trees that differ only in dead branches are played once.
    """
    tables = Counts(*np.empty((len(Counts._fields), len(trees), len(rooms.starts)), np.int64))
    collected = tables.collected
    steps_each = len(rooms.starts) * rules.steps
    threads = (threads or usable_cores()) if len(trees) * steps_each > LEAST_STEPS_TO_SHARE else 1
    rows, first_rows = list[int](), dict[Tree, int]()

    def play_chosen(nodes: FlatTree, bounds: Any, quick: Any, slow: Any) -> None:
        if len(quick):
            _play_lockstep(nodes, bounds, quick, rooms, rules.steps, collected)
        if len(slow):
            _play_singly(nodes, bounds, slow, rooms, rules, new_memory(max(rooms.cells.shape[1:])), tables)

    def jobs() -> Iterator[Callable[[], None]]:
        """The second half may still have to be bred, which happens while the first is played."""
        for half, part in enumerate((slice(len(trees) // 2), slice(len(trees) // 2, None))):
            known = len(first_rows)
            rows.extend(
                first_rows.setdefault(tree, row) for row, tree in enumerate(map(_live_tree, trees[part]), len(rows))
            )
            new = dict(islice(first_rows.items(), known, None))
            nodes, bounds = end_to_end(new, CELL_NUMBERS)
            chosen = np.column_stack([np.arange(len(new)), np.fromiter(new.values(), np.int64)])
            is_slow = np.diff(bounds) >= (0 if count_all or rules.blind or rules.turn_steps else 2 * MAX_LEAVES)
            quick, slow = chosen[~is_slow], chosen[is_slow]
            count = max(
                threads + 2 if half else threads - 1,
                (len(quick) + SLOWNESS * len(slow)) * steps_each // STEPS_PER_JOB,
                1,
            )
            for first in range(min(count, len(new))):
                yield partial(play_chosen, nodes, bounds, quick[first::count].copy(), slow[first::count].copy())

    run_as_made(jobs(), threads)
    spotless = rooms.dirt == 0
    shares = (collected[rows] + spotless) / (rooms.dirt + spotless)
    return Counts(shares, *(table[rows if count_all else []] for table in tables[1:]))


class GridSimulator(NamedTuple):
    source: RoomSource
    rules: Rules
    seed: int
    robot: RobotProfile = RobotProfile()

    def _counts(
        self, trees: Sequence[Tree], generation: int, count: int, threads: int | None, count_all: bool
    ) -> Counts[Any]:
        size = max(1, BATCH_BYTES // self.source.bare_cells[0].size)
        batches = (
            draw_rooms(self.source, self.seed, generation, first, min(size, count - first), threads)
            for first in range(0, count, size)
        )
        parts = [clean(trees, rooms, self.rules, threads, count_all) for rooms in batches]
        return Counts(*map(np.hstack, zip(*parts, strict=True)))

    def coverage(self, trees: Sequence[Tree], generation: int, episodes: int, threads: int | None) -> Table:
        return np.asarray(self._counts(trees, generation, episodes, threads, False).collected)

    def episodes(self, trees: Sequence[Tree], generation: int, episodes: int, threads: int | None) -> Episodes:
        counts, robot = self._counts(trees, generation, episodes, threads, True), self.robot
        distance_m, turning_s = counts.moves * self.source.cell_m, counts.quarter_turns * 90 / robot.turn_deg_s
        duration_s = distance_m / robot.speed_m_s + turning_s + counts.bumps * robot.bump_s
        return Episodes(counts.collected, counts.bumps.astype(float), distance_m, duration_s)
