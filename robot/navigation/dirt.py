"""What a run has learnt of the floor: the chance that each cell is unswept, and the things that the map lacks."""

import math

import numpy as np

from robot.arithmetic import direction
from robot.estimation import kalman
from robot.estimation.kalman import Step, X, Y
from robot.inlining import out_of_line
from robot.navigation.chart import GAP_UNITS, RECALLED_THINGS, Guide, gap_in, in_cells, node_at
from robot.navigation.state import Place
from robot.track import Table

_PIECE_CELLS, _PIECE_RAD = 7.0, 0.45  # a way is marked as chords, each no longer and no more bent
_NEGLIGIBLE = 0.03  # a chance of dirt
_LEAST_BLUR_M, _BLUR_SPREADS = 0.012, 0.9
_MOST_BLUR_RADII = 2.5  # of the swath
_THING_RADII = 0.3  # of the thing that is noted at a bump, in the robot's
_TOLL_M = 0.5
_BEHIND_BEAM_M, _GIVEN_UP_M = 0.55, 0.42  # the middle and the radius of a disc


def forget_sweeps(guide: Guide, since: int) -> None:
    """Those from this motion on."""
    chart = guide.chart
    for node in range(len(guide.node_dirt)):
        guide.node_dirt[node] = 0.0
    for row in range(chart.dirt.shape[0]):
        for column in range(chart.dirt.shape[1]):
            if not since or guide.swept_at[row, column] >= since:
                guide.dirt[row, column], guide.swept_at[row, column] = chart.dirt[row, column], -1
            if guide.dirt[row, column]:
                guide.node_dirt[chart.roads.nearest[row, column]] += np.float64(guide.dirt[row, column])


def _clean(guide: Guide, row: int, column: int, chance: float, motion: int) -> float:
    dirt = np.float64(guide.dirt[row, column])
    kept = dirt * (1 - chance)
    guide.dirt[row, column] = kept if kept > _NEGLIGIBLE else 0.0
    taken = dirt - np.float64(guide.dirt[row, column])
    guide.node_dirt[guide.chart.roads.nearest[row, column]] -= taken
    if chance > 0.3 and guide.swept_at[row, column] < 0:
        guide.swept_at[row, column] = motion
    return float(taken)


def mark_way(guide: Guide, start: Table, step: Step, end: Table, spread_m: float, motion: int) -> float:
    """Sweep along a step, sheared to lead from one mean to the other. Returns the cells' worth that it took."""
    chart, way, taken = guide.chart, kalman.travel(start, step), 0.0
    radius, blur = chart.swath_m / 2 / chart.cell_m, (_LEAST_BLUR_M + _BLUR_SPREADS * spread_m) / chart.cell_m
    blur = min(blur, _MOST_BLUR_RADII * radius, chart.rim - radius - 1)
    pieces = int(max(abs(way.length_m) / chart.cell_m / _PIECE_CELLS, abs(way.bend_rad) / _PIECE_RAD)) + 1
    shear_x_m, shear_y_m = (end[X] - start[X] - way.dx_m) / pieces, (end[Y] - start[Y] - way.dy_m) / pieces
    bend_rad, sign = way.bend_rad / pieces, -1.0 if way.length_m < 0 else 1.0
    chord_m, reach = way.length_m / pieces * (1 - bend_rad * bend_rad / 24), radius + blur
    x_m, y_m = start[X], start[Y]
    for piece in range(pieces):
        from_x, from_y = in_cells(chart, x_m, y_m)
        cosine, sine = direction(way.set_off_rad + bend_rad * (piece + 0.5))
        x_m, y_m = x_m + chord_m * cosine + shear_x_m, y_m + chord_m * sine + shear_y_m
        to_x, to_y = in_cells(chart, x_m, y_m)
        in_x, in_y = direction(way.set_off_rad + bend_rad * piece)
        out_x, out_y = direction(way.set_off_rad + bend_rad * (piece + 1))
        length = math.sqrt((to_x - from_x) * (to_x - from_x) + (to_y - from_y) * (to_y - from_y))
        if length > 0.5:
            cosine, sine = (to_x - from_x) / length, (to_y - from_y) / length
        for row in range(int(min(from_y, to_y) - reach + 0.5), int(max(from_y, to_y) + reach + 0.5)):
            for column in range(int(min(from_x, to_x) - reach + 0.5), int(max(from_x, to_x) + reach + 0.5)):
                if not guide.dirt[np.uint64(row), np.uint64(column)]:
                    continue
                dx, dy = column + 0.5 - to_x, row + 0.5 - to_y
                is_beyond = sign * (dx * out_x + dy * out_y) >= 0
                is_behind = sign * ((column + 0.5 - from_x) * in_x + (row + 0.5 - from_y) * in_y) < 0
                if (is_beyond and piece < pieces - 1) or (is_behind and way.length_m):
                    continue  # each cell belongs to one piece
                apart = math.sqrt(dx * dx + dy * dy) if is_beyond or is_behind else abs(dx * sine - dy * cosine)
                if apart < reach:
                    taken += _clean(guide, row, column, min(1.0, radius / blur, (reach - apart) / (2 * blur)), motion)
    return taken


@out_of_line
def _draw_thing(guide: Guide, number: int) -> float:
    """Returns the cells' worth of dirt that lies under it."""
    chart, thing, taken = guide.chart, guide.things[number % RECALLED_THINGS], 0.0
    (x, y), own = in_cells(chart, thing[0], thing[1]), _THING_RADII * chart.clearance.radius_m / chart.cell_m
    radius = own + chart.clearance.radius_m / chart.cell_m
    reach = min(radius + 3, chart.rim - 1.0)
    for row in range(int(2 * (y - reach)), int(2 * (y + reach)) + 1):
        for column in range(int(2 * (x - reach)), int(2 * (x + reach)) + 1):
            apart = math.sqrt((column / 2 - x) * (column / 2 - x) + (row / 2 - y) * (row / 2 - y))
            gap = math.floor((apart - radius) * GAP_UNITS + 0.5)
            if gap < guide.gaps[row, column]:
                guide.gaps[row, column] = max(gap, -127)
            if row & column & 1 and apart < own + 1:
                taken += _clean(guide, row >> 1, column >> 1, 0.7, int(thing[2]))
    return taken


def note_thing(guide: Guide, place: Place) -> float:
    """At the latest bump. Returns the cells' worth of dirt that lies under it."""
    (cosine, sine), thing = direction(place.contact_rad), guide.things[place.things % RECALLED_THINGS]
    radius_m = guide.chart.clearance.radius_m
    apart_m = (1 + _THING_RADII) * radius_m
    thing[0], thing[1], thing[2] = place.x_m + apart_m * cosine, place.y_m + apart_m * sine, place.steps
    guide.tolls_m[node_at(guide.chart, place.x_m + radius_m / 2 * cosine, place.y_m + radius_m / 2 * sine)] += _TOLL_M
    place.things += 1
    return _draw_thing(guide, place.things - 1)


def give_up_ahead(guide: Guide, place: Place) -> float:
    """Dirt behind a beam would draw it back again and again. Returns the cells' worth that is given up."""
    chart, (cosine, sine), taken = guide.chart, direction(place.heading_rad), 0.0
    x, y = in_cells(chart, place.x_m + _BEHIND_BEAM_M * cosine, place.y_m + _BEHIND_BEAM_M * sine)
    reach = _GIVEN_UP_M / chart.cell_m
    for row in range(max(0, int(y - reach)), min(chart.dirt.shape[0], int(y + reach) + 1)):
        for column in range(max(0, int(x - reach)), min(chart.dirt.shape[1], int(x + reach) + 1)):
            dx, dy = column + 0.5 - x, row + 0.5 - y
            if dx * dx + dy * dy < reach * reach and guide.dirt[row, column]:
                taken += _clean(guide, row, column, 1.0, place.steps)
    return taken


def forget_things(guide: Guide, place: Place, since: int) -> None:
    """Those that it met from this motion on."""
    for row in range(guide.gaps.shape[0]):
        for column in range(guide.gaps.shape[1]):
            guide.gaps[row, column] = guide.chart.gaps[row, column]
    oldest = max(0, place.things - RECALLED_THINGS)
    while place.things > oldest and guide.things[(place.things - 1) % RECALLED_THINGS, 2] >= since:
        place.things -= 1
    for number in range(oldest, place.things):
        _draw_thing(guide, number)


def is_by_thing(guide: Guide, x_m: float, y_m: float) -> bool:
    """Whether the robot would touch a thing that it has noted, or nearly."""
    x, y = in_cells(guide.chart, x_m, y_m)
    return gap_in(guide.gaps, x, y) < min(gap_in(guide.chart.gaps, x, y), 2.5 * GAP_UNITS)
