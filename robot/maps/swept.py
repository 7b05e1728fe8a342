"""What a path sweeps. Only the simulator's compiled coverage restates this, and a test holds it equal."""

import math

import numpy as np
from numpy.typing import NDArray

from robot.policy import Policy
from robot.profile import RobotProfile
from robot.track import Table, Track

PIXELS_PER_SWATH = 5
MAX_REACH_PIXELS = 4000  # from the start: 200 m for the reference robot
MARGIN_PIXELS = 64
LEGS_AT_ONCE = 2000
TESTS_AT_ONCE = 200_000  # of a pixel against a point


def first_sweeps(points: Table, times: Table, radius: float, shape: tuple[int, ...]) -> Table:
    """For each pixel, the least time of a point that lies within `radius` of its centre, or else infinity.

    Points are rows of x and y, in pixels from the table's lower-left corner. With a radius of 0, each sweeps its own.
    """
    reach, (height, width) = math.ceil(radius - 0.5), shape
    offsets, margin = np.arange(-reach, reach + 1), 2 * reach + 1
    first = np.full((height + 2 * margin, width + 2 * margin), np.inf)
    square = (offsets[:, None] * first.shape[1] + offsets).reshape(-1, 1)
    batch = max(1, TESTS_AT_ONCE // len(square))
    for start in range(0, len(points), batch):
        places = points[start : start + batch].clip(-reach - 1, (width + reach, height + reach)).T
        columns, rows = pixels = np.floor(places).astype(int)
        across, up = np.square((places - pixels - 0.5)[:, None] - offsets[:, None])
        inside = (up[:, None] + across).reshape(len(square), -1) < (radius or 1) ** 2
        near = square + (rows + margin) * first.shape[1] + columns + margin
        np.minimum.at(first.ravel(), near.ravel(), np.where(inside, times[start : start + batch], np.inf).ravel())
    return first[margin:-margin, margin:-margin]


class SweptMap:
    """What the robot believes that it swept, which drift flatters. One pixel is centred on the start."""

    def __init__(self, policy: Policy, profile: RobotProfile) -> None:
        by_cells = policy.language.by_cells
        self.pixel_m = policy.cell_m if by_cells else profile.swath_m / PIXELS_PER_SWATH
        self._radius = 0 if by_cells else PIXELS_PER_SWATH / 2
        self._pixels = np.zeros((1, 1), np.bool_)  # [row, column], with rows going up the y axis
        self._first_row = self._first_column = 0
        self.area_m2 = 0.0

    def add(self, track: Track) -> list[float]:
        """Sweep along the legs, and return the area after each."""
        areas_m2: list[float] = []
        for first in range(0, len(track.end), LEGS_AT_ONCE):
            part = track.part(first, first + LEGS_AT_ONCE)
            # Added one by one, so that the last digit is the same however many legs come at once.
            areas_m2 += np.append(self.area_m2, self._sweep(part) * self.pixel_m**2).cumsum()[1:].tolist()
            self.area_m2 = areas_m2[-1]
        return areas_m2

    def _sweep(self, track: Track) -> NDArray[np.int64]:
        """How many pixels each leg is the first to sweep."""
        legs, _, x_m, y_m = track.points(self.pixel_m * 0.9)
        places = (np.array([x_m, y_m]) / self.pixel_m + 0.5).clip(-MAX_REACH_PIXELS, MAX_REACH_PIXELS)
        (left, right), (bottom, top) = (
            (math.floor(axis.min() - self._radius), math.floor(axis.max() + self._radius) + 1) for axis in places
        )
        window = self._window(bottom, top, left, right)
        first_leg = first_sweeps(places.T - (left, bottom), legs.astype(float), self._radius, window.shape)
        new = np.isfinite(first_leg) & ~window
        window |= new
        return np.bincount(first_leg[new].astype(int), minlength=len(track.end))

    def _window(self, bottom: int, top: int, left: int, right: int) -> NDArray[np.bool_]:
        height, width = self._pixels.shape
        row, column = self._first_row, self._first_column
        lacking = row - bottom, top - row - height, column - left, right - column - width
        if max(lacking) > 0:
            below, above, before, after = (pixels + MARGIN_PIXELS if pixels > 0 else 0 for pixels in lacking)
            self._pixels = np.pad(self._pixels, ((below, above), (before, after)))
            row, column = self._first_row, self._first_column = row - below, column - before
        return self._pixels[bottom - row : top - row, left - column : right - column]

    def cropped(self) -> tuple[NDArray[np.bool_], tuple[float, float]]:
        """The swept pixels, and the position of their lower-left corner."""
        rows, columns = np.flatnonzero(self._pixels.any(axis=1)), np.flatnonzero(self._pixels.any(axis=0))
        if not len(rows):
            return self._pixels, (0.0, 0.0)
        x_m = float(self._first_column + columns[0] - 0.5) * self.pixel_m
        y_m = float(self._first_row + rows[0] - 0.5) * self.pixel_m
        return self._pixels[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1], (x_m, y_m)
