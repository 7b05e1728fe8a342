"""Splits a floor into rooms where it narrows: a watershed of the distance to the walls."""

import numpy as np
from scipy import ndimage
from scipy.cluster.hierarchy import DisjointSet

from robot.maps.plan import MAX_ZONES, FloorPlan, Zones
from robot.track import Integers, Table

LARGEST_FURNITURE_M2 = 4.0  # that stands free. The gaps around it are no doorways
WIDEST_CRACK_M = 0.4  # in a wall, whose pieces are then no furniture
WIDEST_DOOR_M, DOOR_SHARE = 1.3, 0.8  # of the width of the narrower room
SMALLEST_ROOM_M2 = 2.0


def _basins(widths_m: Table) -> Integers:
    """For each pixel, the flat index of the peak that it climbs to."""
    heights = ndimage.gaussian_filter(widths_m, 1) * (widths_m > 0)
    heights += np.arange(heights.size).reshape(heights.shape) * (1e-6 / heights.size)  # so that none are level
    heights, width = heights.ravel(), heights.shape[1]
    peaks, own = np.arange(heights.size), np.flatnonzero(widths_m)
    steps = np.array([0, 1, -1, width, -width, width + 1, width - 1, 1 - width, -1 - width])
    slopes = (heights[own[:, None] + steps] - heights[own, None]) / np.repeat([1, 2**0.5], (5, 4))
    peaks[own] += steps[slopes.argmax(axis=1)]
    while not np.array_equal(further := peaks[peaks], peaks):
        peaks = further
    return peaks.reshape(widths_m.shape)


def _passes(basins: Integers, widths_m: Table) -> list[tuple[int, int, float]]:
    """Each pair of basins that meet, and the width there. The widest come first."""
    widest: dict[tuple[int, int], float] = {}
    for here, there in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        width_m = np.minimum(widths_m[here], widths_m[there])
        meet = (basins[here] != basins[there]) & (width_m > 0)
        for one, other, gap_m in zip(
            *(each[meet].tolist() for each in (basins[here], basins[there], width_m)), strict=True
        ):
            widest[one, other] = max(gap_m, widest.get((one, other), 0))
    return sorted(((*pair, gap_m) for pair, gap_m in widest.items()), key=lambda row: -row[2])


def split_into_rooms(plan: FloorPlan) -> Zones:
    """`room1` is the largest. The plan must have a rim of wall."""
    things, _ = ndimage.label(ndimage.distance_transform_edt(plan.free) * plan.pixel_m <= WIDEST_CRACK_M / 2)
    is_furniture = np.bincount(things.ravel(), ~plan.free.ravel()) * plan.pixel_m**2 < LARGEST_FURNITURE_M2
    is_furniture[things[0, 0]] = False
    widths_m = 2 * plan.pixel_m * ndimage.distance_transform_edt(plan.free | is_furniture[things])
    peaks, basins = np.unique(np.where(widths_m > 0, _basins(widths_m), 0), return_inverse=True)
    areas_m2 = np.bincount(basins[plan.free], minlength=len(peaks)) * plan.pixel_m**2
    rooms, room_widths_m, passes = DisjointSet(range(len(peaks))), widths_m.ravel()[peaks], _passes(basins, widths_m)
    for by_width in (True, False):
        for one, other, gap_m in passes:
            pair = [rooms[one], rooms[other]]
            is_open = gap_m > min(WIDEST_DOOR_M, DOOR_SHARE * room_widths_m[pair].min())
            if (is_open if by_width else areas_m2[pair].min() < SMALLEST_ROOM_M2) and rooms.merge(one, other):
                areas_m2[rooms[one]], room_widths_m[rooms[one]] = areas_m2[pair].sum(), room_widths_m[pair].max()
    roots = np.array([rooms[basin] for basin in range(len(peaks))])
    largest = sorted(set(roots[1:].tolist()), key=lambda root: -areas_m2[root])[:MAX_ZONES]
    largest = [root for root in largest if areas_m2[root] >= SMALLEST_ROOM_M2] or largest[:1]
    numbers = np.zeros(len(peaks), np.uint8)
    numbers[largest] = np.arange(1, len(largest) + 1)
    return Zones(
        numbers[roots[basins]] * plan.free, {f"room{number}": [number] for number in range(1, len(largest) + 1)}
    )
