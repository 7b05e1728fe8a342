"""Where a round robot can go on a floor plan, and how much of it a path sweeps."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

from robot.errors import InputError
from sim.maps.plan import FloorPlan, Mask


class Reach:
    """Masks are shaped like `plan.free`. A cliff stops the robot's rim as a wall does.

    Raises InputError if the robot fits nowhere.
    """

    def __init__(self, plan: FloorPlan, radius_m: float, swath_m: float) -> None:
        self.plan = plan
        self.radius_m = radius_m
        self.swath_m = swath_m
        to_obstacle_centre = ndimage.distance_transform_edt(np.pad(plan.free, 1))[1:-1, 1:-1]
        # From each pixel's centre to the side of the nearest obstacle pixel.
        self.clearance_m: NDArray[np.float64] = (to_obstacle_centre - 0.5) * plan.pixel_m
        # Where the robot's centre can be, in the largest connected region.
        self.fits = largest_region(self.clearance_m >= radius_m)
        if not self.fits.any():
            raise InputError(
                f"{plan.name}: a robot {2 * radius_m:g} m wide fits nowhere on this map. "
                "Check the map's scale and the robot's radius."
            )

    @cached_property
    def floor(self) -> Mask:
        """All that it can sweep."""
        from_fits_m = ndimage.distance_transform_edt(~self.fits) * self.plan.pixel_m
        return np.asarray(self.plan.free & (from_fits_m <= self.swath_m / 2))

    @cached_property
    def floor_m2(self) -> float:
        return int(self.floor.sum()) * self.plan.pixel_m**2

    def ideal_s(self, speed_m_s: float) -> float:
        """How long the floor would take with no overlap and no turns."""
        return self.floor_m2 / (self.swath_m * speed_m_s)

    def swept(self, points_xy: ArrayLike) -> Mask:
        """The floor within half a swath of any of these N x 2 points."""
        from scipy.spatial import KDTree

        points = KDTree(np.reshape(points_xy, (-1, 2)), balanced_tree=False)
        gaps_m, _ = points.query(self.plan.centres_m(np.argwhere(self.floor)), distance_upper_bound=self.swath_m)
        swept = np.zeros_like(self.floor)
        swept[self.floor] = gaps_m < self.swath_m / 2
        return swept

    def coverage(self, path: ArrayLike, until_s: float = math.inf) -> float:
        """The share of the floor that a path (N x 3: time_s, x_m, y_m) sweeps in its first `until_s` seconds."""
        rows = np.reshape(path, (-1, 3))
        in_time = rows[:, 0] - rows[:1, 0] <= until_s
        return float(self.swept(rows[in_time, 1:]).sum() / self.floor.sum())


def largest_region(mask: Mask) -> Mask:
    """The largest part of `mask` whose pixels join side to side."""
    labels, count = ndimage.label(mask)
    return np.asarray(labels == np.bincount(labels[mask]).argmax()) if count else mask
