"""The cells around a grid robot, and the moves to them. x is to the right and y is down."""

from typing import Any

from robot.records import suggest

# Dirt is a byte. Only a clean cell is level 0, and FULL_DIRT or more reads as 1.
FULL_DIRT = 254
# A threshold that only a clean cell is below, however finely dirt is measured.
EXACTLY_CLEAN = 1e-9

MOVES = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0), "stay": (0, 0)}
MOVE_NAMES = tuple(MOVES)
MOVE_STEPS = tuple(MOVES.values())
HEADINGS_CDEG = {(1, 0): 0, (0, -1): 9_000, (-1, 0): 18_000, (0, 1): 27_000}
LOOKS = tuple((dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1))
SENSE_NAMES = tuple(f"dirt:{dx},{dy}" for dx, dy in LOOKS)
OWN_CELL = LOOKS.index((0, 0))


def read_move(data: Any) -> str:
    name = str(data).strip().lower()
    if name not in MOVES:
        raise ValueError(f"unknown move {data!r:.60}. {suggest(name, list(MOVES))}")
    return name
