"""How far a round robot is from touching anything, at any place on a floor plan."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robot.track import Table


class Clearance(NamedTuple):
    """Tables over a square lattice of vertices, indexed [row, column]. Their rim is inside a wall."""

    gaps_m: NDArray[np.float32]  # from the body to the nearest obstacle, and negative where the two overlap
    fixed_gaps_m: NDArray[np.float32]  # the same, without the small things that stand free
    radius_m: float
    vertices_per_m: float
    origin_x_m: float
    origin_y_m: float
    contacts: Table  # rows of x_m and y_m, evenly spaced wherever the robot can be at a bump


def nearest_vertex(clearance: Clearance, x_m: float, y_m: float) -> tuple[int, int]:
    height, width = clearance.gaps_m.shape
    row = int((y_m - clearance.origin_y_m) * clearance.vertices_per_m + 0.5)
    column = int((x_m - clearance.origin_x_m) * clearance.vertices_per_m + 0.5)
    return min(max(row, 0), height - 1), min(max(column, 0), width - 1)


def interpolate(table: NDArray[np.generic], x: float, y: float) -> tuple[float, float, float]:
    """The value at a place among the vertices, and its slopes along x and y."""
    column, row = int(x), int(y)
    west, east, south, north = np.uint64(column), np.uint64(column + 1), np.uint64(row), np.uint64(row + 1)
    south_west, south_east = np.float64(table[south, west]), np.float64(table[south, east])
    north_west, north_east = np.float64(table[north, west]), np.float64(table[north, east])
    south_slope, north_slope = south_east - south_west, north_east - north_west
    southern, northern = south_west + south_slope * (x - column), north_west + north_slope * (x - column)
    slope_x = south_slope + (north_slope - south_slope) * (y - row)
    return southern + (northern - southern) * (y - row), slope_x, northern - southern


def gap_at(clearance: Clearance, gaps_m: NDArray[np.float32], x_m: float, y_m: float) -> tuple[float, float, float]:
    """The gap by one of its tables, and the direction away from the obstacle, which is short between two."""
    (height, width), per_m = clearance.gaps_m.shape, clearance.vertices_per_m
    x = min(max((x_m - clearance.origin_x_m) * per_m, 0.0), width - 1.001)
    y = min(max((y_m - clearance.origin_y_m) * per_m, 0.0), height - 1.001)
    gap_m, slope_x, slope_y = interpolate(gaps_m, x, y)
    return gap_m, slope_x * per_m, slope_y * per_m
