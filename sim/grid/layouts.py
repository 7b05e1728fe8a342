"""Draws a room's walls, furniture and dirt. Plain functions, which batches of rooms compile."""

import numpy as np
from numpy.typing import NDArray

from robot.draws import draw_below, draw_bits, episode_key
from robot.grid.cells import FULL_DIRT
from robot.grid.room import RoomKind
from sim.grid.room import WALL, Room

DIRT_KINDS = ("uniform", "clumped", "full")
UNIFORM, CLUMPED, FULL = range(3)
CELLS_PER_CLUMP = 80
DOORWAY_CELLS = 2

Cells = NDArray[np.uint8]


def _add_wall(cells: Cells, key: int, start_x: int, start_y: int) -> None:
    """A wall down one column between the walls above and below, with a doorway. Pass `cells.T` for a row."""
    height, width = cells.shape
    for attempt in range(20):
        x, y = 1 + draw_below(key, 3 * attempt, width - 2), 1 + draw_below(key, 3 * attempt + 1, height - 2)
        top = bottom = y
        while cells[top - 1, x] != WALL:
            top -= 1
        while cells[bottom + 1, x] != WALL:
            bottom += 1
        # It must meet solid wall at both ends, not a doorway, and have room on both sides.
        fits = bottom - top >= DOORWAY_CELLS and 2 < x < width - 3 and not (x == start_x and top <= start_y <= bottom)
        for row in range(top - 1, bottom + 2):
            for column in range(x - 2, x + 3):
                fits = fits and (cells[row, column] == WALL) == (row < top or row > bottom)
        if fits:
            doorway = top + draw_below(key, 3 * attempt + 2, bottom - top + 2 - DOORWAY_CELLS)
            for row in range(top, bottom + 1):
                if not doorway <= row < doorway + DOORWAY_CELLS:
                    cells[row, x] = WALL
            return


def _add_furniture(cells: Cells, key: int, start_x: int, start_y: int) -> None:
    """A box of up to 3x4 cells that leaves all the floor connected."""
    height, width = cells.shape
    for attempt in range(0, 80, 4):
        left, top = 1 + draw_below(key, attempt, width - 2), 1 + draw_below(key, attempt + 1, height - 2)
        across, down = 1 + draw_below(key, attempt + 2, 4), 1 + draw_below(key, attempt + 3, 4)
        right, bottom = min(left + across, width - 1), min(top + min(down, 7 - across), height - 1)
        # Going round the box, the floor must be one unbroken stretch, or the box could cut the room in two.
        x, y, changes = left - 1, top - 1, 0
        for dx, dy in ((1, 0), (0, 1), (-1, 0), (0, -1)):
            for _ in range(right - left + 1 if dx else bottom - top + 1):
                changes += int((cells[y, x] == WALL) != (cells[y + dy, x + dx] == WALL))
                x, y = x + dx, y + dy
        if changes <= 2 and not (left <= start_x < right and top <= start_y < bottom):
            for y in range(top, bottom):
                for x in range(left, right):
                    cells[y, x] = WALL
            return


def furnish(cells: Cells, key: int, walls: int, furniture: int, start_x: int, start_y: int) -> None:
    for wall in range(walls):
        if draw_below(key, -1, 2) == wall % 2:
            _add_wall(cells, draw_bits(key, wall), start_x, start_y)
        else:
            _add_wall(cells.T, draw_bits(key, wall), start_y, start_x)
    for piece in range(furniture):
        _add_furniture(cells, draw_bits(key, walls + piece), start_x, start_y)


def soil(cells: Cells, key: int, dirt_kind: int) -> None:
    """Spread dirt on every cell that is not a wall."""
    height, width = cells.shape
    flat = cells.reshape(cells.size)
    if dirt_kind == UNIFORM:
        for cell in range(cells.size):
            flat[cell] = WALL if flat[cell] == WALL else 1 + draw_below(key, cell, FULL_DIRT)
        return
    for cell in range(cells.size):
        flat[cell] = WALL if flat[cell] == WALL else FULL_DIRT if dirt_kind == FULL else 0
    for clump in range(1 + cells.size // CELLS_PER_CLUMP if dirt_kind == CLUMPED else 0):
        middle_x, middle_y = 1 + draw_below(key, 3 * clump, width - 2), 1 + draw_below(key, 3 * clump + 1, height - 2)
        radius = 2 + draw_below(key, 3 * clump + 2, 4)
        for y in range(max(0, middle_y - radius), min(height, middle_y + radius + 1)):
            for x in range(max(0, middle_x - radius), min(width, middle_x + radius + 1)):
                depth = radius * radius - (x - middle_x) * (x - middle_x) - (y - middle_y) * (y - middle_y)
                cells[y, x] = max(int(cells[y, x]), FULL_DIRT * depth // (radius * radius))


def draw_room(cells: Cells, key: int, dirt_kind: int, walls: int, furniture: int, start: int) -> int:
    """Fill in a bare room, and return its start: `start` as an index into the cells, or any floor cell if it is -1."""
    width = cells.shape[1]
    attempt = 2
    while start < 0 or cells[start // width, start % width] == WALL:
        start = draw_below(key, attempt, cells.size)
        attempt += 1
    furnish(cells, draw_bits(key, 0), walls, furniture, start % width, start // width)
    soil(cells, draw_bits(key, 1), dirt_kind)
    return start


class RoomSource:
    """Makes rooms of one kind. With maps it takes their walls in turn, and starts the robot anywhere."""

    def __init__(self, kind: RoomKind, cell_m: float, maps: tuple[Room, ...] = ()) -> None:
        self.kind, self.cell_m = kind, cell_m
        self.maps = maps
        empty = np.pad(np.zeros((kind.height, kind.width), np.uint8), 1, constant_values=WALL)
        self._bare = maps or (Room(empty, (kind.width // 2 + 1, kind.height // 2 + 1), cell_m, (-cell_m, -cell_m)),)
        height, width = np.max([room.cells.shape for room in self._bare], axis=0)
        self.bare_cells = np.full((len(self._bare), height, width), WALL, np.uint8)
        for cells, room in zip(self.bare_cells, self._bare, strict=True):
            cells[: room.cells.shape[0], : room.cells.shape[1]] = room.cells
        start = -1 if maps else int(self._bare[0].start[1] * width + self._bare[0].start[0])
        self.drawing = (DIRT_KINDS.index(kind.dirt), kind.walls, kind.furniture, start)

    @property
    def floor_cells(self) -> int:
        """Of the largest room, before it is furnished."""
        return int((self.bare_cells != WALL).sum(axis=(1, 2)).max())

    def room(self, seed: int, generation: int, episode: int) -> Room:
        bare, cells = self._bare[episode % len(self._bare)], self.bare_cells[episode % len(self._bare)].copy()
        y, x = divmod(draw_room(cells, episode_key(seed, generation, episode), *self.drawing), cells.shape[1])
        return Room(cells[: bare.cells.shape[0], : bare.cells.shape[1]].copy(), (x, y), bare.cell_m, bare.origin_m)
