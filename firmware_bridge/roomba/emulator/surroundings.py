"""A floor plan, as a body and its sensors ask about it. Positions are in the map's own frame."""

import math
from functools import lru_cache

import numpy as np
from scipy import ndimage

from robot.maps.plan import FloorPlan, Point

FLOOR, WALL, CLIFF = range(3)
_RIM_PIXELS = 2
_SIGHT_STEP_M = 0.04


class Surroundings:
    def __init__(self, plan: FloorPlan, reach_m: float, sight_m: float) -> None:
        """From its centre, the robot can feel a cliff as far as `reach_m`, and asks about nothing beyond `sight_m`."""
        kinds = np.pad(np.select([plan.free, plan.cliff], [FLOOR, CLIFF], WALL), _RIM_PIXELS, constant_values=WALL)
        # A place off the plan needs no test: it lies in this margin, which a negative index also wraps round to.
        margin = 0, math.ceil(sight_m / plan.pixel_m)
        self._kinds: list[bytes] = [bytes(row) for row in np.pad(kinds.astype(np.uint8), margin, constant_values=WALL)]
        self._pixel_m = plan.pixel_m
        self._west_m, self._south_m = (edge_m - _RIM_PIXELS * plan.pixel_m for edge_m in plan.origin_m)
        nearest = ndimage.distance_transform_edt(kinds != WALL, return_distances=False, return_indices=True)
        self._columns = int(kinds.shape[1])
        self._nearest_walls = (nearest[0] * self._columns + nearest[1]).ravel().data  # pixels, numbered row by row
        self._walls_by_pixel: dict[tuple[int, int], list[tuple[float, float]]] = {}
        self.has_cliffs = bool((kinds == CLIFF).any())
        near_cliff = ndimage.maximum_filter(kinds == CLIFF, 2 * math.ceil(reach_m / plan.pixel_m) + 1)
        self._near_cliff: list[bytes] = [row.tobytes() for row in near_cliff]
        self.to_wall = lru_cache(1)(self._to_wall)  # several sensors ask about one place

    def _pixel(self, x_m: float, y_m: float) -> tuple[int, int]:
        return int((y_m - self._south_m) / self._pixel_m), int((x_m - self._west_m) / self._pixel_m)

    def kind(self, x_m: float, y_m: float) -> int:
        row, column = self._pixel(x_m, y_m)
        return self._kinds[row][column]

    def walls_seen(
        self, x_m: float, y_m: float, heading_rad: float, bearings_rad: list[float], ranges_m: list[float]
    ) -> dict[int, float]:
        """For each ray that meets a wall at one of these ranges, by its number, the first such range."""
        kinds, pixel_m, seen = self._kinds, self._pixel_m, {}
        x, y = (x_m - self._west_m) / pixel_m, (y_m - self._south_m) / pixel_m
        for ray, bearing_rad in enumerate(bearings_rad):
            dx, dy = math.cos(heading_rad + bearing_rad) / pixel_m, math.sin(heading_rad + bearing_rad) / pixel_m
            for range_m in ranges_m:
                if kinds[int(y + range_m * dy)][int(x + range_m * dx)] == WALL:
                    seen[ray] = range_m
                    break
        return seen

    def is_in_sight(self, from_m: Point, to_m: Point) -> bool:
        steps = int(math.dist(from_m, to_m) / min(_SIGHT_STEP_M, self._pixel_m)) + 1
        (x_m, y_m), dx_m, dy_m = from_m, (to_m[0] - from_m[0]) / steps, (to_m[1] - from_m[1]) / steps
        return all(self.kind(x_m + step * dx_m, y_m + step * dy_m) != WALL for step in range(steps))

    def is_near_cliff(self, x_m: float, y_m: float) -> int:
        row, column = self._pixel(x_m, y_m)
        return self._near_cliff[row][column]

    def _to_wall(self, x_m: float, y_m: float) -> tuple[float, float, float]:
        """The distance from a point on the floor to the nearest wall, and its parts along x and y."""
        pixel, side_m = self._pixel(x_m, y_m), self._pixel_m
        nearest = (math.inf, 0.0, 0.0)
        for west_m, south_m in self._walls_by_pixel.get(pixel) or self._find_walls(*pixel):
            dx_m, dy_m = west_m - x_m, south_m - y_m
            dx_m = dx_m if dx_m > 0.0 else dx_m + side_m if dx_m < -side_m else 0.0
            dy_m = dy_m if dy_m > 0.0 else dy_m + side_m if dy_m < -side_m else 0.0
            if (gap_m := math.hypot(dx_m, dy_m)) < nearest[0]:
                nearest = gap_m, dx_m, dy_m
        return nearest

    def _find_walls(self, row: int, column: int) -> list[tuple[float, float]]:
        """The corners of the wall pixels that are nearest to this pixel and its neighbours."""
        nearest, width = self._nearest_walls, self._columns
        first = (row - 1) * width + column - 1
        walls = {wall for start in (first, first + width, first + 2 * width) for wall in nearest[start : start + 3]}
        corners = self._walls_by_pixel[row, column] = [
            (self._west_m + wall % width * self._pixel_m, self._south_m + wall // width * self._pixel_m)
            for wall in sorted(walls)
        ]
        return corners
