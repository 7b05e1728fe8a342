"""The path and the swept area of a run, by odometry. Drift makes both look better than the truth."""

import math

import numpy as np
from numpy.typing import NDArray

from robot.motion import RADIANS_PER_CDEG, Outcome, Pose
from robot.policy import Policy
from robot.profile import RobotProfile

PIXELS_PER_SWATH = 5
MAX_REACH_PIXELS = 4000  # from the start: 200 m for the reference robot
MAX_POINTS = 20_000
MARGIN_PIXELS = 64


def leg_points(pose: Pose, outcome: Outcome, gap_m: float) -> NDArray[np.float64]:
    """x and y along a motion that began at `pose`, both ends included, at most `gap_m` apart."""
    distance_m = outcome.distance_mm / 1000
    hops = min(MAX_POINTS, max(1, math.ceil(abs(distance_m) / gap_m)))
    shares = np.arange(hops + 1) / hops
    half_arcs_rad = shares * (outcome.arc_cdeg * RADIANS_PER_CDEG / 2)
    chords_m = shares * distance_m * (np.sinc(half_arcs_rad / math.pi) if outcome.arc_cdeg else 1.0)
    bearings_rad = pose.heading_rad + outcome.turn_cdeg * RADIANS_PER_CDEG + half_arcs_rad
    return np.column_stack([pose.x_m + chords_m * np.cos(bearings_rad), pose.y_m + chords_m * np.sin(bearings_rad)])


class SweptMap:
    """Pixels in the odometry frame, one centred on the start. A grid tree sweeps whole cells; others sweep a disc."""

    def __init__(self, policy: Policy, profile: RobotProfile) -> None:
        by_cells = policy.world == "grid"
        self.pixel_m = policy.cell_m if by_cells else profile.swath_m / PIXELS_PER_SWATH
        self._radius_pixels = 0.75 if by_cells else PIXELS_PER_SWATH / 2
        reach = 0 if by_cells else math.ceil(self._radius_pixels)
        self._offsets = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, 1, -1)
        self._pixels = np.zeros((1, 1), np.bool_)  # [row, column], with rows going up the y axis
        self._first_row = self._first_column = 0
        self._count = 0

    @property
    def area_m2(self) -> float:
        return self._count * self.pixel_m**2

    def add(self, pose: Pose, outcome: Outcome) -> None:
        points = np.clip(
            leg_points(pose, outcome, self.pixel_m / 2.5) / self.pixel_m, -MAX_REACH_PIXELS, MAX_REACH_PIXELS
        )
        xs, ys = points[:, :1], points[:, 1:]
        columns, rows = np.rint(xs).astype(int) + self._offsets[0], np.rint(ys).astype(int) + self._offsets[1]
        near = (columns - xs) ** 2 + (rows - ys) ** 2 <= self._radius_pixels**2
        columns, rows = columns[near], rows[near]
        bottom, top, left, right = rows.min(), rows.max() + 1, columns.min(), columns.max() + 1
        window = self._window(bottom, top, left, right)
        before = np.count_nonzero(window)
        window[rows - bottom, columns - left] = True
        self._count += int(np.count_nonzero(window) - before)

    def _window(self, bottom: int, top: int, left: int, right: int) -> NDArray[np.bool_]:
        height, width = self._pixels.shape
        lacking = (
            self._first_row - bottom,
            top - self._first_row - height,
            self._first_column - left,
            right - self._first_column - width,
        )
        if max(lacking) > 0:
            below, above, before, after = (pixels + MARGIN_PIXELS if pixels > 0 else 0 for pixels in lacking)
            self._pixels = np.pad(self._pixels, ((below, above), (before, after)))
            self._first_row -= below
            self._first_column -= before
        return self._pixels[
            bottom - self._first_row : top - self._first_row, left - self._first_column : right - self._first_column
        ]

    def cropped(self) -> tuple[NDArray[np.bool_], tuple[float, float]]:
        """The swept pixels, and the position of their lower-left corner."""
        rows, columns = np.flatnonzero(self._pixels.any(axis=1)), np.flatnonzero(self._pixels.any(axis=0))
        if not len(rows):
            return self._pixels, (0.0, 0.0)
        corner_m = (
            (self._first_column + columns[0] - 0.5) * self.pixel_m,
            (self._first_row + rows[0] - 0.5) * self.pixel_m,
        )
        return self._pixels[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1], (
            float(corner_m[0]),
            float(corner_m[1]),
        )
