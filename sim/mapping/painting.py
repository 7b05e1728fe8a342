"""Turns the votes of fitted runs into a floor plan."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.cluster.hierarchy import DisjointSet

from robot.maps.plan import USUAL_PIXEL_M, FloorPlan, Mask
from robot.track import Table
from sim.mapping.graph import Graph
from sim.mapping.votes import CELL_M, FINER, Votes

_MARGIN_M = 0.8
_LEAST_VOTE = 0.1
_SPILL_M = 0.1  # of floor beyond a pass
_THING_M, _SOLID_SHARE = 0.25, 0.5  # a thing is this deep, unless so much of the way round it was touched
_LEAST_DEPTH_M, _GROWTH_M = 0.06, 0.02
_TOUCHED_M = 0.1
_CLIFF_M = 0.35
_PASSAGE_SHARE, _LEAST_PART_M2, _SPARE_M, _MOST_SHUT_CELLS = 0.25, 0.15, 0.015, 3


class Painting(NamedTuple):
    plan: FloorPlan
    outline_share: float  # of the way round the floor, that was touched
    conflict_share: float  # of the walls, that have floor closer behind them than the robot's width allows


def _distances_m(mask: Mask) -> Table:
    return np.asarray(ndimage.distance_transform_edt(~mask) * CELL_M)


def _in_pixels(cells: Mask) -> Mask:
    return np.asarray(cells.reshape(len(cells) // FINER, FINER, -1, FINER).mean(axis=(1, 3)) >= 0.5)


def _room_for_centre(votes: Votes) -> Mask:
    """What has no votes is as the nearest place that has, unless it is outdoors or far into the open."""
    known = votes.clear + votes.solid > _LEAST_VOTE
    room = known & (votes.clear > votes.solid)
    apart, nearest = ndimage.distance_transform_edt(~known, return_indices=True)
    by_room, apart_m = room[*nearest], apart * CELL_M
    room |= by_room & (apart_m < _SPILL_M)
    holes, count = ndimage.label(~(room | votes.driven))  # a lap fences the floor in, even where it was outvoted
    rim = (holes > 0) & ndimage.binary_dilation(room)
    is_open = np.bincount(holes[rim], ~by_room[rim] - _SOLID_SHARE, count + 1) < 0
    is_open[[0, holes[0, 0]]] = False
    parts, _ = ndimage.label(room := room | (is_open[holes] & (by_room | (apart_m > _THING_M))))
    return np.isin(parts, np.unique(parts[room & votes.driven]))  # the inside of a thing is no floor


def _obstacles(room: Mask, radius_m: float) -> Mask:
    """All that is a radius from where the centre can be, and the ridge of whatever seems thinner than nothing."""
    depths_m = _distances_m(room)
    is_ridge = depths_m >= ndimage.maximum_filter(depths_m, 2 * FINER + 1) - CELL_M
    return np.asarray((depths_m > radius_m + _GROWTH_M) | ((depths_m > _LEAST_DEPTH_M) & is_ridge))


def _passages(free: Mask, votes: Votes, radius_m: float) -> Mask:
    """Where the robot drove from one part to another, the map must let it, though the walls seem too close."""
    reach, passable = (radius_m + _SPARE_M) / USUAL_PIXEL_M + 0.5, votes.clear > _PASSAGE_SHARE * votes.solid
    parts, count = ndimage.label(ndimage.distance_transform_edt(free) >= reach)
    parts[(np.bincount(parts.ravel()) * USUAL_PIXEL_M**2 < _LEAST_PART_M2)[parts]] = 0
    crossings = []
    for cells in votes.paths:
        pixels, shut = np.column_stack(cells) // FINER, (~passable[cells]).cumsum()
        inside = np.flatnonzero(parts[*pixels.T])
        labels = parts[*pixels[inside].T]
        for place in np.flatnonzero(np.diff(labels)).tolist():
            first, last = inside[place : place + 2]
            if shut[last] - shut[first] <= _MOST_SHUT_CELLS:
                crossings.append((pixels[first : last + 1], labels[place], labels[place + 1]))
    joined, opened = DisjointSet(range(count + 1)), np.zeros_like(free)
    for pixels, one, other in sorted(crossings, key=lambda crossing: len(crossing[0])):
        if joined.merge(one, other):
            opened[*pixels.T] = True
    return np.asarray(ndimage.distance_transform_edt(~opened) <= reach + 0.5) if opened.any() else opened


def paint(name: str, runs: Sequence[Graph], radius_m: float) -> Painting:
    """The runs are in the order of time. Raises InputError if they span too much."""
    votes = Votes(name, runs, radius_m + _MARGIN_M)
    room, from_bump_m, from_path_m = _room_for_centre(votes), _distances_m(votes.bumped), _distances_m(votes.driven)
    free = ~_in_pixels(_obstacles(room, radius_m))
    free |= _passages(free, votes, radius_m)
    cliff = np.zeros_like(free)
    if votes.at_cliff.any():
        cliff = ~free & _in_pixels(_distances_m(votes.at_cliff) <= from_bump_m.clip(max=radius_m + _CLIFF_M))
    sure = np.where(
        free, _in_pixels(from_path_m < radius_m + CELL_M), _in_pixels(from_bump_m < radius_m + 1.5 * _TOUCHED_M)
    )
    plan = FloorPlan(name, free, cliff, USUAL_PIXEL_M, votes.origin_m, guessed=~sure)
    whole = ndimage.binary_fill_holes(room)
    by_wall = ndimage.maximum_filter(votes.solid, 2 * round(_TOUCHED_M / CELL_M) + 1) > _LEAST_VOTE
    behind = np.concatenate([points + 1.3 * radius_m * into for points, into in votes.touches])
    outline = whole & ~ndimage.binary_erosion(whole)
    return Painting(plan, float(by_wall[outline].mean()), float(room[votes.cells(behind)].mean()))
