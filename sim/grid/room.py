"""One room of the grid world."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from robot.maps.plan import Mask, pack_pixels, unpack_pixels
from robot.motion import Pose

WALL = 255  # in place of a dirt level


@dataclass(frozen=True, eq=False)
class Room:
    """Dirt levels indexed [y, x], with y down, inside a ring of WALL cells. All other cells can be reached."""

    cells: NDArray[np.uint8]
    start: tuple[int, int]  # x, y
    cell_m: float
    origin_m: tuple[float, float] = (0.0, 0.0)  # the lower-left corner of `cells`, in the map's own frame

    @property
    def floor(self) -> Mask:
        return np.asarray(self.cells != WALL)

    @property
    def start_pose(self) -> Pose:
        """In the map's own frame, where y is up. The robot starts facing right."""
        x, y = self.start
        return Pose(
            self.origin_m[0] + (x + 0.5) * self.cell_m, self.origin_m[1] + (len(self.cells) - y - 0.5) * self.cell_m
        )

    def cell_at(self, x_m: float, y_m: float) -> tuple[int, int]:
        """The cell that holds a point of the map's frame. It may lie outside the room."""
        rows_up = math.floor((y_m - self.origin_m[1]) / self.cell_m)
        return math.floor((x_m - self.origin_m[0]) / self.cell_m), len(self.cells) - 1 - rows_up

    def is_floor(self, x: int, y: int) -> bool:
        return 0 <= y < self.cells.shape[0] and 0 <= x < self.cells.shape[1] and bool(self.cells[y, x] != WALL)

    def to_data(self) -> dict[str, Any]:
        return {"cells": pack_pixels(self.cells), "start": self.start, "cell_m": self.cell_m, "origin_m": self.origin_m}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        (x, y), (x_m, y_m) = data["start"], data["origin_m"]
        return cls(unpack_pixels(data["cells"]), (int(x), int(y)), float(data["cell_m"]), (float(x_m), float(y_m)))
