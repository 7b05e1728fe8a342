"""Finds where a robot went along the same walls twice, from the shape of its trail of bumps alone.

It is a local alignment of the trail with itself (Smith and Waterman). Each cell holds a Kalman filter of how the later
pass lies on the earlier one, so that drift does not spoil a long match.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robot.arithmetic import DEGREE, bearing, bell, direction, logarithm
from robot.track import Integers, Table
from sim.compiling import kernel
from sim.mapping.graph import Points

LEAST_EVIDENCE = 10.0  # the log of a likelihood ratio
LEAST_LOOP = 12  # bumps
_BEHIND, _AHEAD = 1, 9  # chords, among which the next bump is looked for
_LONGEST_CHORD_M = 1.0
_SAG_PER_M2 = 0.25  # of a wall from a chord
_FIRST_M, _FIRST_RAD = 0.15, 14 * DEGREE
_HIT, _HIT_TOLL, _WIDEST_M = 0.25, 0.25, 0.3  # the least evidence of a bump on a chord, less for each variance
_MISS, _MOST_DROP = -1.2, 9.0  # that of a bump off every chord, and the loss that ends a match
_NEWS_M, _STRAIGHT_M = 0.7, 0.05  # how far a bump with no match may lie: at a corner, and along a straight wall

_CELL = np.dtype(
    [(name, float) for name in ("evidence", "peak", "x_m", "y_m", "angle_rad")]
    + [(name, float) for name in ("xx", "xy", "yy", "xa", "ya", "aa")]
    + [("parent", np.int64)]
)


class Revisit(NamedTuple):
    """Places in a trail that are the same."""

    evidence: float
    later: Integers
    earlier: Integers
    angles_rad: Table  # that turn the later pass to lie along the earlier


def _advance(cell: np.recarray, dx_m: float, dy_m: float, rad2: float) -> None:
    cosine, sine = direction(cell.angle_rad)
    dx_m, dy_m = dx_m * cosine - dy_m * sine, dx_m * sine + dy_m * cosine
    cell.x_m, cell.y_m, cell.aa = cell.x_m + dx_m, cell.y_m + dy_m, cell.aa + rad2
    scatter_m2 = 0.01 * 0.01 + 0.03 * 0.03 * (dx_m * dx_m + dy_m * dy_m)
    cell.xx += dy_m * (dy_m * cell.aa - 2 * cell.xa) + scatter_m2
    cell.yy += dx_m * (dx_m * cell.aa + 2 * cell.ya) + scatter_m2
    cell.xy += dx_m * cell.xa - dy_m * cell.ya - dx_m * dy_m * cell.aa
    cell.xa, cell.ya = cell.xa - dy_m * cell.aa, cell.ya + dx_m * cell.aa


def _gap(cell: np.recarray, trail: Table, chord: int, wall_m: float) -> tuple[float, float, float, float]:
    """From a chord: how far, in which direction, and the variance of that."""
    dx_m, dy_m = trail[chord + 1, 0] - trail[chord, 0], trail[chord + 1, 1] - trail[chord, 1]
    x_m, y_m, length_m2 = cell.x_m - trail[chord, 0], cell.y_m - trail[chord, 1], dx_m * dx_m + dy_m * dy_m
    share = min(max((x_m * dx_m + y_m * dy_m) / length_m2, 0.0), 1.0)
    x_m, y_m = x_m - share * dx_m + 1e-6 * dy_m, y_m - share * dy_m - 1e-6 * dx_m
    gap_m, sag_m = math.sqrt(x_m * x_m + y_m * y_m) + 1e-12, _SAG_PER_M2 * length_m2 * 4 * share * (1 - share)
    x, y = x_m / gap_m, y_m / gap_m
    return gap_m, x, y, x * x * cell.xx + 2 * x * y * cell.xy + y * y * cell.yy + wall_m * wall_m + sag_m * sag_m


def _close(cell: np.recarray, gap_m: float, x: float, y: float, variance: float) -> None:
    by_x, by_y, by_angle = cell.xx * x + cell.xy * y, cell.xy * x + cell.yy * y, cell.xa * x + cell.ya * y
    cell.x_m, cell.y_m = cell.x_m - by_x * gap_m / variance, cell.y_m - by_y * gap_m / variance
    cell.angle_rad -= by_angle * gap_m / variance
    cell.xx, cell.xy = cell.xx - by_x * by_x / variance, cell.xy - by_x * by_y / variance
    cell.xa, cell.ya = cell.xa - by_x * by_angle / variance, cell.ya - by_y * by_angle / variance
    cell.yy, cell.aa = cell.yy - by_y * by_y / variance, cell.aa - by_angle * by_angle / variance


def _likeliest_chord(
    cell: np.recarray, trail: Table, ways: Table, later: int, near: int, wall_m: float
) -> tuple[int, float]:
    """And the density of the bump there."""
    best, most = near, 0.0
    cosine, sine = direction(cell.angle_rad)
    x, y = ways[later, 0] * cosine - ways[later, 1] * sine, ways[later, 0] * sine + ways[later, 1] * cosine
    for chord in range(max(near - _BEHIND, 0), min(near + _AHEAD, later - LEAST_LOOP)):
        if (
            ways[chord, 2]
            and x * ways[chord, 0] + y * ways[chord, 1] + x * ways[chord + 1, 0] + y * ways[chord + 1, 1] > 0
        ):
            gap_m, _, _, variance = _gap(cell, trail, chord, wall_m)
            density = bell(gap_m * gap_m / variance) / math.sqrt(math.tau * variance)
            if density > most:
                best, most = chord, density
    return best, most


@kernel
def _align(
    trail: Table,
    ways: Table,
    chances: Table,
    variances_rad2: Table,
    wall_m: float,
    rows: np.recarray,
    evidence: NDArray[np.float32],
    angles_rad: NDArray[np.float32],
    parents: NDArray[np.int16],
    is_peak: NDArray[np.bool_],
) -> None:
    """`ways` has the direction of the trail at each bump, and whether a chord leads on from it."""
    for later in range(LEAST_LOOP, len(trail)):
        before, now = rows[later % 2], rows[1 - later % 2]
        for chord in range(later - LEAST_LOOP):
            cell, (x, y, _), (other_x, other_y, _) = now[chord], ways[later], ways[chord]
            cell.evidence, cell.peak, cell.parent = 0.0, 0.0, -1
            cell.x_m, cell.y_m = trail[chord, 0], trail[chord, 1]
            cell.angle_rad = bearing(x * other_x + y * other_y, x * other_y - y * other_x)
            cell.xx, cell.yy, cell.aa = _FIRST_M * _FIRST_M, _FIRST_M * _FIRST_M, _FIRST_RAD * _FIRST_RAD
            cell.xy, cell.xa, cell.ya = 0.0, 0.0, 0.0
        dx_m, dy_m = trail[later, 0] - trail[later - 1, 0], trail[later, 1] - trail[later - 1, 1]
        for near in range(later - 1 - LEAST_LOOP):
            cell = before[near]
            _advance(cell, dx_m, dy_m, variances_rad2[later])
            chord, density = _likeliest_chord(cell, trail, ways, later, near, wall_m)
            gain = logarithm(density / chances[later] + 1e-9)
            gap_m, x, y, variance = _gap(cell, trail, chord, wall_m)
            if density and variance < _WIDEST_M * _WIDEST_M:  # or a young match would die before it had learnt its pose
                gain = max(gain, _HIT - _HIT_TOLL * gap_m * gap_m / variance)
            if gain > _MISS:
                _close(cell, gap_m, x, y, variance)
            else:
                chord, gain = near, _MISS
            cell.evidence, cell.parent = cell.evidence + gain, near
            cell.peak = max(cell.peak, cell.evidence)
            if cell.evidence > max(now[chord].evidence, cell.peak - _MOST_DROP):
                now[chord] = cell
        for chord in range(later - LEAST_LOOP):
            cell = now[chord]
            evidence[later, chord], angles_rad[later, chord] = cell.evidence, cell.angle_rad
            parents[later, chord], is_peak[later, chord] = cell.parent, cell.evidence >= cell.peak


def _chances(trail: Points) -> Table:
    """The density of each bump across the wall, if nothing were known but the bumps before it."""
    chords = np.diff(trail, prepend=trail[0] - 1)
    before = np.roll(chords, 1)
    off_m, is_onward = (chords * (abs(before) / before)).imag, (chords / before).real > 0
    straight = is_onward * np.exp(-np.square(off_m / _STRAIGHT_M) / 2) / (_STRAIGHT_M * math.sqrt(math.tau))
    share = np.mean(is_onward & (abs(off_m) < 1.5 * _STRAIGHT_M)).clip(0.3, 0.95)
    return np.asarray(share * straight + (1 - share) / (_NEWS_M * abs(chords).clip(0.15, 1)))


def find_revisits(trail: Points, variances_rad2: Table, wall_m: float) -> list[Revisit]:
    """The best first. The trail is by odometry, and the variances are what its heading gains before each bump."""
    count, tangents = len(trail), np.gradient(trail) + 1e-9
    tangents /= abs(tangents)
    ways: Table = np.column_stack([tangents.real, tangents.imag, abs(np.diff(trail, append=np.inf)) < _LONGEST_CHORD_M])
    evidence, angles_rad = np.zeros((2, count, count), np.float32)
    parents, is_peak = np.full((count, count), -1, np.int16), np.zeros((count, count), bool)
    points_m, rows = np.column_stack([trail.real, trail.imag]), np.zeros((2, count), _CELL).view(np.recarray)
    _align(points_m, ways, _chances(trail), 2 * variances_rad2, wall_m, rows, evidence, angles_rad, parents, is_peak)
    ends, revisits = np.argwhere(is_peak & (evidence > LEAST_EVIDENCE)), []
    taken = np.zeros((count, count), bool)
    for later, chord in ends[np.argsort(-evidence[*ends.T], kind="stable")].tolist():
        cells, total = [], float(evidence[later, chord])
        while chord >= 0 and not taken[later, chord]:
            cells.append((later, chord))
            later, chord = later - 1, int(parents[later, chord])
        total -= float(evidence[later, chord]) if chord >= 0 else 0.0
        if total > LEAST_EVIDENCE:
            laters, chords = np.array(cells[::-1]).T
            taken[laters, chords] = True
            is_hit = np.diff(evidence[laters, chords], prepend=np.inf) > 0
            revisits.append(
                Revisit(total, laters[is_hit], chords[is_hit], angles_rad[laters, chords][is_hit].astype(float))
            )
    return sorted(revisits, key=lambda revisit: -revisit.evidence)
