"""The path and the swept area of a run, by odometry. Drift makes both look better than the truth."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robot.legs import Leg
from robot.motion import RADIANS_PER_CDEG
from robot.policy import Policy
from robot.profile import RobotProfile

PIXELS_PER_SWATH = 5
MAX_REACH_PIXELS = 4000  # from the start: 200 m for the reference robot
PLACES = 4  # along each side of a pixel
MAX_HOPS = 10_000  # on one leg
MARGIN_PIXELS = 64
LEGS_AT_ONCE = 2000

Table = NDArray[np.float64]


class Track(NamedTuple):
    """Legs as tables, with a row for each."""

    poses: Table  # at its start
    outcomes: NDArray[np.int64]  # turn_cdeg, distance_mm, arc_cdeg, duration_ms, end

    @classmethod
    def of(cls, legs: Sequence[Leg]) -> "Track":
        poses, outcomes = (
            np.array([leg.pose for leg in legs], float),
            np.array([leg.outcome[:5] for leg in legs], np.int64),
        )
        return cls(poses.reshape(-1, 3), outcomes.reshape(-1, 5))

    def points(self, gap_m: float) -> tuple[NDArray[np.int64], Table, Table, Table]:
        """Points at most `gap_m` apart, with both ends of each leg: the leg, the share of it driven, x and y."""
        distances_m = self.outcomes[:, 1] / 1000
        hops = np.minimum(np.abs(distances_m) // gap_m, MAX_HOPS).astype(np.int64) + 1
        legs = np.arange(len(hops)).repeat(hops + 1)
        shares = (np.arange(len(legs)) - ((hops + 1).cumsum() - hops - 1)[legs]) / hops[legs]
        half_arcs_rad = shares * (self.outcomes[:, 2] * (RADIANS_PER_CDEG / 2))[legs] + 1e-12  # never 0, for the ratio
        chords_m = shares * distances_m[legs] * np.sin(half_arcs_rad) / half_arcs_rad
        bearings_rad = (self.poses[:, 2] + self.outcomes[:, 0] * RADIANS_PER_CDEG)[legs] + half_arcs_rad
        x_m, y_m = (
            self.poses[legs, 0] + chords_m * np.cos(bearings_rad),
            self.poses[legs, 1] + chords_m * np.sin(bearings_rad),
        )
        return legs, shares, x_m, y_m


@cache
def _discs(reach: int) -> NDArray[np.int64]:
    """The row and column offsets that a disc covers, for each place of its centre within a pixel."""
    offsets = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, 1, -1)
    centres = (np.mgrid[:PLACES, :PLACES].reshape(2, -1, 1) + 0.5) / PLACES - 0.5
    return np.asarray(offsets * (np.hypot(*(offsets - centres)) <= PIXELS_PER_SWATH / 2))


class SweptMap:
    """Pixels in the odometry frame, one centred on the start. A grid tree sweeps whole cells; others sweep a disc."""

    def __init__(self, policy: Policy, profile: RobotProfile) -> None:
        by_cells = policy.world == "grid"
        self.pixel_m = policy.cell_m if by_cells else profile.swath_m / PIXELS_PER_SWATH
        self._reach = 0 if by_cells else PIXELS_PER_SWATH // 2
        self._discs = _discs(self._reach)
        self._pixels = np.zeros((1, 1), np.bool_)  # [row, column], with rows going up the y axis
        self._first_row = self._first_column = 0
        self.area_m2 = 0.0

    def add(self, track: Track) -> list[float]:
        """Sweep along the legs, and return the area after each."""
        areas_m2: list[float] = []
        for first in range(0, len(track.poses), LEGS_AT_ONCE):
            part = Track(track.poses[first : first + LEGS_AT_ONCE], track.outcomes[first : first + LEGS_AT_ONCE])
            areas_m2 += (self.area_m2 + self._sweep(part).cumsum() * self.pixel_m**2).tolist()
            self.area_m2 = areas_m2[-1]
        return areas_m2

    def _sweep(self, track: Track) -> NDArray[np.int64]:
        """How many pixels each leg is the first to sweep."""
        legs, _, x_m, y_m = track.points(self.pixel_m * 0.9)
        fine = (np.array([y_m, x_m]) / self.pixel_m + 0.5).clip(-MAX_REACH_PIXELS, MAX_REACH_PIXELS) * PLACES
        places, within = np.divmod(np.floor(fine).astype(np.int64), PLACES)
        (bottom, left), (top, right) = places.min(axis=1) - self._reach, places.max(axis=1) + self._reach + 1
        window = self._window(bottom, top, left, right)
        width = window.shape[1]
        pixels = (self._discs[0] * width + self._discs[1])[within[0] * PLACES + within[1]]
        pixels += ((places[0] - bottom) * width + places[1] - left)[:, None]
        first_leg = np.full(window.shape, -1, np.int16)
        np.put(first_leg, pixels[::-1], legs[::-1].astype(np.int16).repeat(pixels.shape[1]))  # the last write wins
        new = (first_leg >= 0) & ~window
        window |= new
        return np.bincount(first_leg[new], minlength=len(track.poses))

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
