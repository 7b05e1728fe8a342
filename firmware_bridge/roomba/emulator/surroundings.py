"""A floor plan, as a body and its sensors ask about it. Positions are in the map's own frame."""

import math

import numpy as np
from scipy import ndimage

from robot.maps.plan import FloorPlan, Point

FLOOR, WALL, CLIFF = range(3)
_RIM_PIXELS = 2
_SIGHT_STEP_M = 0.04


class Surroundings:
    def __init__(self, plan: FloorPlan, reach_m: float) -> None:
        """`reach_m` is how far from its centre the robot can feel a cliff."""
        kinds = np.pad(np.select([plan.free, plan.cliff], [FLOOR, CLIFF], WALL), _RIM_PIXELS, constant_values=WALL)
        self._kinds: bytes = kinds.astype(np.uint8).tobytes()
        self._rows, self._columns = map(int, kinds.shape)
        self._pixel_m = plan.pixel_m
        self._west_m, self._south_m = (edge_m - _RIM_PIXELS * plan.pixel_m for edge_m in plan.origin_m)
        self._nearest_walls = ndimage.distance_transform_edt(kinds != WALL, return_distances=False, return_indices=True)
        self._walls_by_pixel: dict[tuple[int, int], list[tuple[float, float]]] = {}
        near_cliff = ndimage.maximum_filter(kinds == CLIFF, 2 * math.ceil(reach_m / plan.pixel_m) + 1)
        self._near_cliff: bytes = near_cliff.tobytes()

    def _pixel(self, x_m: float, y_m: float) -> tuple[int, int]:
        return int((y_m - self._south_m) / self._pixel_m), int((x_m - self._west_m) / self._pixel_m)

    def kind(self, x_m: float, y_m: float) -> int:
        row, column = self._pixel(x_m, y_m)
        inside = 0 <= row < self._rows and 0 <= column < self._columns
        return self._kinds[row * self._columns + column] if inside else WALL

    def is_in_sight(self, from_m: Point, to_m: Point) -> bool:
        steps = int(math.dist(from_m, to_m) / min(_SIGHT_STEP_M, self._pixel_m)) + 1
        (x_m, y_m), dx_m, dy_m = from_m, (to_m[0] - from_m[0]) / steps, (to_m[1] - from_m[1]) / steps
        return all(self.kind(x_m + step * dx_m, y_m + step * dy_m) != WALL for step in range(steps))

    def is_near_cliff(self, x_m: float, y_m: float) -> int:
        row, column = self._pixel(x_m, y_m)
        return self._near_cliff[row * self._columns + column]

    def to_wall(self, x_m: float, y_m: float) -> tuple[float, float, float]:
        """The distance from a point on the floor to the nearest wall, and its parts along x and y."""
        pixel, side_m = self._pixel(x_m, y_m), self._pixel_m
        nearest = (math.inf, 0.0, 0.0)
        for west_m, south_m in self._walls_by_pixel.get(pixel) or self._find_walls(*pixel):
            dx_m, dy_m = west_m - x_m, south_m - y_m
            dx_m = dx_m if dx_m > 0 else dx_m + side_m if dx_m < -side_m else 0.0
            dy_m = dy_m if dy_m > 0 else dy_m + side_m if dy_m < -side_m else 0.0
            if (gap_m := math.hypot(dx_m, dy_m)) < nearest[0]:
                nearest = gap_m, dx_m, dy_m
        return nearest

    def _find_walls(self, row: int, column: int) -> list[tuple[float, float]]:
        """The corners of the wall pixels that are nearest to this pixel and its neighbours."""
        rows, columns = self._nearest_walls[:, row - 1 : row + 2, column - 1 : column + 2].reshape(2, -1).tolist()
        corners = self._walls_by_pixel[row, column] = [
            (self._west_m + wall_column * self._pixel_m, self._south_m + wall_row * self._pixel_m)
            for wall_row, wall_column in sorted(set(zip(rows, columns, strict=True)))
        ]
        return corners
