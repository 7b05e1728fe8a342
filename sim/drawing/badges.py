"""Places the labels of missed patches, unmapped things and where the robot was lost, so that none hides another."""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from robot.clock import clock_text
from robot.track import Table
from sim.drawing import palette
from sim.drawing.palette import Colour
from sim.drawing.recording import Recording
from sim.maps.findings import MOST_SPANS_NAMED, thing_name

LEAST_LOST_S = 10.0


class Badge(NamedTuple):
    """In the picture's units."""

    text: str
    colour: Colour
    from_s: float  # when it first shows
    anchor: Table  # what it names
    centre: Table
    width: float
    radius: float  # of the thing, or 0 for a patch


def place_badges(
    recording: Recording, at: Callable[[Table], Table], corners: Table, width_of: Callable[[str], float], height: float
) -> list[Badge]:
    """`at` turns metres into the picture's units, and `corners` are its least and greatest x and y."""
    per_m = float(np.ptp(at(np.eye(2))[:, 0]))
    wanted = []
    for number, thing in enumerate(recording.things):
        radius = max(0.65 * height, thing.width_m / 2 * per_m)
        wanted.append((thing_name(number), palette.RED, thing.first_s, (thing.x_m, thing.y_m), radius))
    losses_s = [from_s for from_s, to_s in recording.unplaced if from_s and to_s - from_s >= LEAST_LOST_S]
    for from_s in losses_s[:MOST_SPANS_NAMED]:
        x_m, y_m = recording.path[max(0, int(np.searchsorted(recording.path[:, 0], from_s - 1e-3)) - 1), 1:]
        wanted.append((f"lost at {clock_text(from_s)}", palette.INK, from_s, (x_m, y_m), 0.0))
    for number, patch in enumerate(recording.patches or (), 1):
        text = f"{number}: {patch.area_m2:.1f} m²"
        wanted.append((text, palette.MISSED_LABEL, recording.duration_s, (patch.x_m, patch.y_m), 0.0))
    badges: list[Badge] = []
    for text, colour, from_s, place_m, radius in wanted:
        anchor, size = at(np.array(place_m)), np.array([max(width_of(text), height), height])
        shifts = ((0, side * lines * 0.6 * height) for lines, side in itertools.product(range(8), (-1, 1)))
        centres = [(anchor + shift).clip(corners[0] + size / 2, corners[1] - size / 2) for shift in shifts]
        clear = (
            centre
            for centre in centres
            if all(
                (abs(centre - other.centre) > (size + np.array([other.width, height])) / 2).any() for other in badges
            )
        )
        badges.append(Badge(text, colour, from_s, anchor, next(clear, centres[0]), size[0], radius))
    return badges
