"""Passes and bumps vote on where the robot's centre can be.

There, even a thin wall is as thick as the robot is wide, so small errors cannot wear it through.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from robot.maps.plan import USUAL_PIXEL_M, check_size
from robot.motion import End
from robot.track import Integers
from sim.mapping.chords import Chords, facings
from sim.mapping.graph import Graph, Points

FINER = 2  # cells to a pixel
CELL_M = USUAL_PIXEL_M / FINER

_BLUR_M, _DEPTHS_M, _TOUCH_M = 0.03, (0.035, 0.085, 0.135), 0.05
_FRONT_VOTE = 0.5  # of a pass, or of what lies behind a bump
_STRAIGHT_RAD = 0.35
_PASS_VOTE, _NO_VOTE, _SURE_TIMES = 0.5, 0.01, 4  # of a run that drove clear through a thing


class Touches(NamedTuple):
    """Points a cell apart on the walls that a run met."""

    points: Points
    into: Points  # the direction of the wall


def _touches(run: Graph) -> Touches:
    chords, places, into = Chords.of(run), run.places, 0.3 * facings(run)
    ways = chords.ways(run)
    for nodes in chords:
        np.add.at(into, nodes, -1j * ways / abs(ways))
    into /= abs(into)
    # Round a corner, the wall is nowhere near the chord.
    is_straight = np.all([abs(np.angle(into[nodes] * 1j / ways)) < _STRAIGHT_RAD for nodes in chords], axis=0)
    starts, ways = chords.starts[is_straight], ways[is_straight]
    counts = np.ceil(abs(ways) / CELL_M).astype(int)
    owners = np.arange(len(ways)).repeat(counts)
    shares = (np.arange(len(owners)) - (counts.cumsum() - counts)[owners] + 0.5) / counts[owners]
    bumps, sideways_m = np.flatnonzero(run.met), np.arange(-_TOUCH_M, _TOUCH_M + 1e-6, CELL_M)
    beside = (places[bumps, None] + 1j * into[bumps, None] * sideways_m).ravel()
    bumps = bumps.repeat(len(sideways_m))
    return Touches(
        np.concatenate([places[starts[owners]] + shares * ways[owners], beside]),
        np.concatenate([(-1j * ways / abs(ways))[owners], into[bumps]]),
    )


class Votes:
    """Of runs in the order of time. One pass is about one vote. Raises InputError if they span too much."""

    def __init__(self, name: str, runs: Sequence[Graph], margin_m: float) -> None:
        paths = [run.path(CELL_M) for run in runs]
        corners_m = [
            (axis.min() - margin_m, axis.max() + margin_m) for axis in np.concatenate(paths)[:, None].view(float).T
        ]
        (left, right), (bottom, top) = np.round(np.divide(corners_m, USUAL_PIXEL_M)).astype(int).tolist()
        self.origin_m, self.shape = (
            (left * USUAL_PIXEL_M, bottom * USUAL_PIXEL_M),
            (FINER * (top - bottom), FINER * (right - left)),
        )
        check_size(name, *self.shape[::-1])
        self.paths = [self.cells(path) for path in paths]
        self.clear, self.solid = np.zeros((2, *self.shape))
        self.touches = list(map(_touches, runs))
        self.driven, self.bumped, self.at_cliff = np.zeros((3, *self.shape), bool)
        for run, path, touches in zip(runs, paths, self.touches, strict=True):
            self._count(path, touches)
            self.driven[self.cells(path)] = self.bumped[self.cells(run.places[run.met])] = True
            self.at_cliff[self.cells(run.places[run.ends == End.CLIFF])] = True

    def cells(self, points: Points) -> tuple[Integers, Integers]:
        """Their rows and columns."""
        cells, (height, width) = (points - complex(*self.origin_m)) / CELL_M, self.shape
        return cells.imag.astype(int).clip(0, height - 1), cells.real.astype(int).clip(0, width - 1)

    def _count(self, path: Points, touches: Touches) -> None:
        clear, solid = np.zeros((2, *self.shape))
        np.add.at(clear, self.cells(path), 1)
        for depth_m in _DEPTHS_M:
            np.add.at(solid, self.cells(touches.points + depth_m * touches.into), 1)
            np.add.at(clear, self.cells(touches.points - depth_m * touches.into), _FRONT_VOTE)
        blur = _BLUR_M / CELL_M
        clear, solid = (ndimage.gaussian_filter(each, blur) * blur * math.sqrt(math.tau) for each in (clear, solid))
        # Where a run drove clear through a thing, the thing has gone.
        is_gone = (clear > _PASS_VOTE) & (solid < _NO_VOTE) & (self.solid > _SURE_TIMES * self.clear)
        self.clear, self.solid = self.clear + clear, self.solid * ~is_gone + solid
