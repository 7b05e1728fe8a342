"""Where a round robot can go on a floor plan, and how much of it a path sweeps."""

import math
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from robot.errors import InputError
from robot.maps.plan import FloorPlan, Mask
from robot.maps.swept import first_sweeps
from robot.track import Table
from sim.maps.distances import distances_to
from sim.maps.floor_point import choosing
from sim.maps.sweep import Sweep

SMALLEST_REGION_M2 = 0.25
MOST_SAMPLES_PER_SWATH = 25  # on a plan twice as fine or more, coverage is of every few pixels
# Less than this is shut off in most homes, behind furniture or in a cupboard.
LEAST_NOTED_M2, LEAST_NOTED_SHARE = 1.5, 0.15


class Reach:
    """Masks are shaped like `plan.free`. A cliff stops the robot's rim as a wall does.

    Raises InputError if the robot fits nowhere.
    """

    def __init__(self, plan: FloorPlan, radius_m: float, swath_m: float) -> None:
        self.plan = plan
        self.radius_m = radius_m
        self.swath_m = swath_m
        self.fits = _own_region(plan, has_room(plan, radius_m))  # where the robot's centre can be
        if not self.fits.any():
            raise InputError(
                f"{plan.name}: a robot {2 * radius_m:g} m wide fits nowhere on this map. "
                "Check the map's scale and the robot's radius."
            )

    @cached_property
    def clearance_m(self) -> Table:
        return _clearance_m(self.plan)

    @cached_property
    def floor(self) -> Mask:
        """All that it can sweep."""
        from_fits_m = distances_to(self.fits, self.swath_m / 2 / self.plan.pixel_m + 0.5) * self.plan.pixel_m
        return np.asarray(self.plan.free & (from_fits_m <= self.swath_m / 2))

    @cached_property
    def floor_m2(self) -> float:
        return int(self.floor.sum()) * self.plan.pixel_m**2

    def ideal_s(self, speed_m_s: float) -> float:
        """How long the floor would take with no overlap and no turns."""
        return self.floor_m2 / (self.swath_m * speed_m_s)

    def sweep(self, path: ArrayLike) -> Sweep:
        """Of a path, whose rows are time_s, x_m and y_m."""
        rows = np.reshape(path, (-1, 3))
        stride = max(1, int(self.swath_m / self.plan.pixel_m / MOST_SAMPLES_PER_SWATH))
        floor, points = self.floor[::stride, ::stride], (rows[:, 1:] - self.plan.origin_m) / self.plan.pixel_m
        radius = self.swath_m / 2 / self.plan.pixel_m / stride
        first_s = first_sweeps((points - 0.5) / stride + 0.5, rows[:, 0], radius, floor.shape)
        corner_m = self.plan.centres_m((-stride / 2, -stride / 2))
        return Sweep(floor, np.where(floor, first_s, np.inf), stride * self.plan.pixel_m, tuple(corner_m.tolist()))

    def coverage(self, path: ArrayLike, until_s: float = math.inf) -> float:
        """The share of the floor that a path sweeps in its first `until_s` seconds."""
        rows = np.reshape(path, (-1, 3))
        return self.sweep(rows - rows[:1] * (1, 0, 0)).coverage(until_s)


reach_of = lru_cache(maxsize=4)(Reach)  # a generated home is measured as it is drawn, and again for its use


def _clearance_m(plan: FloorPlan, most_m: float = math.inf) -> Table:
    """From each pixel's centre to the side of the nearest obstacle pixel."""
    to_obstacle_centre = distances_to(~np.pad(plan.free, 1), most_m / plan.pixel_m + 0.5)[1:-1, 1:-1]
    return np.asarray((to_obstacle_centre - 0.5) * plan.pixel_m)


@lru_cache(maxsize=2)  # a plan is measured as it is loaded, and again for its use
def has_room(plan: FloorPlan, radius_m: float) -> Mask:
    """The pixels on whose centre a disc of this size touches nothing."""
    return _clearance_m(plan, radius_m) >= radius_m


def _own_region(plan: FloorPlan, fits: Mask) -> Mask:
    """The connected region that is nearest the plan's floor point, or else the largest."""
    if plan.floor_point_m is None or not fits.any():
        return largest_region(fits)
    labels, _ = ndimage.label(fits)
    sizes = np.bincount(labels[fits])
    # A dock stands against a wall, where a scrap of floor behind or beside it can be nearer than the room.
    pixels = np.argwhere((sizes >= min(SMALLEST_REGION_M2 / plan.pixel_m**2, int(sizes.max())))[labels])
    nearest = np.square(plan.centres_m(pixels) - plan.floor_point_m).sum(axis=1).argmin()
    return np.asarray(labels == labels[tuple(pixels[nearest])])


def cut_off_note(plan: FloorPlan, radius_m: float) -> str | None:
    """What to say if much of the plan has room for the robot, and no way there."""
    fits = has_room(plan, radius_m)
    own = _own_region(plan, fits)
    if not (others := fits & ~own).any():
        return None
    width = 2 * int(radius_m / plan.pixel_m) + 1
    reached, beyond = (ndimage.maximum_filter(centres, width) & plan.free for centres in (own, others))
    reached_m2, beyond_m2 = (int(mask.sum()) * plan.pixel_m**2 for mask in (reached, beyond & ~reached))
    if beyond_m2 < max(LEAST_NOTED_M2, LEAST_NOTED_SHARE * (reached_m2 + beyond_m2)):
        return None
    return (
        f"Much of {plan.name} is out of reach: the robot can get to about {reached_m2:.0f} m2, but not to another "
        f"{beyond_m2:.0f} m2. Rub out any door swings and lettering, and check the scale. To clean the largest "
        f"other part instead, add {choosing(plan, largest_region(others))} to the map's name."
    )


def largest_region(mask: Mask) -> Mask:
    """The largest part of `mask` whose pixels join side to side."""
    labels, count = ndimage.label(mask)
    return np.asarray(labels == np.bincount(labels[mask]).argmax()) if count else mask
