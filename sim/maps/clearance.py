"""Measures a floor plan for the estimator."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from robot.estimation.map_filter import CONTACT_SPACING_M
from robot.maps.clearance import Clearance
from robot.maps.plan import FloorPlan, Mask, box_around
from robot.track import Table
from sim.maps.distances import distances_to
from sim.maps.reach import Reach

VERTEX_SPACING_M = 0.025
MARGIN_M = 1.5  # around the robot's reach, which moved furniture can widen
LARGEST_MOVABLE_M2 = 0.6


def vertex_distances(obstacles: Mask, vertices_per_pixel: int, most: float = math.inf) -> Table:
    """From each vertex to the nearest obstacle square or edge of the plan, whose nearest point is always a vertex."""
    fine = np.pad(obstacles.repeat(vertices_per_pixel, 0).repeat(vertices_per_pixel, 1), 1, constant_values=True)
    touching = fine[1:, 1:] | fine[1:, :-1] | fine[:-1, 1:] | fine[:-1, :-1]
    return distances_to(touching, most)


def movable_things(plan: FloorPlan) -> Mask:
    """The small obstacles that stand free."""
    things, _ = ndimage.label(np.pad(~plan.free, 1, constant_values=True), np.ones((3, 3)))
    is_small = np.bincount(things.ravel()) * plan.pixel_m**2 < LARGEST_MOVABLE_M2
    is_small[[0, things[0, 0]]] = False
    return np.asarray(is_small[things[1:-1, 1:-1]] & ~plan.cliff)


def measure_clearance(reach: Reach) -> Clearance:
    plan, margin = reach.plan, math.ceil(MARGIN_M / reach.plan.pixel_m)
    rows, columns = box = tuple(
        slice(max(0, side.start - margin), side.stop + margin) for side in box_around(reach.fits)
    )
    split = min(math.ceil(plan.pixel_m / VERTEX_SPACING_M - 0.3) or 1, 8)
    stride = max(1, int(VERTEX_SPACING_M / plan.pixel_m))
    obstacles, movable = ~plan.free[box], movable_things(plan)[box]

    def gaps_to(things: Mask) -> NDArray[np.float32]:
        apart_m = vertex_distances(things, split)[::stride, ::stride] * (plan.pixel_m / split)
        apart_m[-1] = apart_m[:, -1] = 0
        return (apart_m - reach.radius_m).astype(np.float32)

    gaps_m = gaps_to(obstacles)
    fixed_gaps_m = gaps_to(obstacles & ~movable) if movable.any() else gaps_m
    spacing_m, origin_m = plan.pixel_m * stride / split, plan.centres_m((rows.start - 0.5, columns.start - 0.5))
    places_m = np.argwhere(np.abs(gaps_m) <= 0.6 * spacing_m)[:, ::-1] * spacing_m + origin_m
    within_reach = ndimage.maximum_filter(reach.fits, 2 * math.ceil(spacing_m / plan.pixel_m) + 1)
    places_m = places_m[plan.look_up(within_reach, places_m)]
    _, cells = np.unique(np.floor(places_m / CONTACT_SPACING_M) @ (1, 1j), return_inverse=True)
    # Of those in each cell, the one in the middle.
    order, counts = np.argsort(cells, kind="stable"), np.bincount(cells)
    contacts = places_m[order[counts.cumsum() - (counts + 1) // 2]]
    return Clearance(
        gaps_m, fixed_gaps_m, reach.radius_m, 1 / spacing_m, float(origin_m[0]), float(origin_m[1]), contacts
    )
