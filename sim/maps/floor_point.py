"""`@floor=X,Y` after a map's name: a place in the part of the map that the robot is in."""

import math
import re
from pathlib import Path

import numpy as np
from scipy import ndimage

from robot.errors import InputError
from robot.files import StrPath
from robot.maps.plan import FloorPlan, Mask, Point, box_around


def split_floor_point(path: StrPath) -> tuple[StrPath, Point | None]:
    """The name without it, and the point if there is one. Raises InputError."""
    match = re.fullmatch(r"(.+)@floor=(.*)", str(path), re.IGNORECASE)
    if not match or Path(path).exists():
        return path, None
    try:
        x_m, y_m = map(float, match[2].split(","))
    except ValueError:
        x_m = y_m = math.nan
    if not math.isfinite(x_m + y_m):
        raise InputError(f"{path}: {match[2]!r} is no place. After @floor=, give x and y in metres, as in 3.5,2.")
    return match[1], (x_m, y_m)


def check_floor_point(plan: FloorPlan, floor: Mask, point_m: Point) -> None:
    if not plan.look_up(floor, point_m):
        (left_m, bottom_m), (right_m, top_m) = plan.centres_m(np.array([(0, 0), floor.shape]) - 0.5)
        raise InputError(
            f"{plan.name}: the floor point {point_m[0]:g},{point_m[1]:g} is on a wall or off the map. Give one on "
            f"open floor, in metres, with x from {left_m:g} to {right_m:g}, and y from {bottom_m:g} up to {top_m:g}."
        )


def choosing(plan: FloorPlan, part: Mask) -> str:
    """What to add to the map's name to choose this part: the place in it that is farthest from its edge."""
    rows, columns = box_around(part)
    depths = ndimage.distance_transform_cdt(np.pad(part[rows, columns], 1))
    row, column = np.unravel_index(depths.argmax(), depths.shape)
    x_m, y_m = plan.centres_m((rows.start + row - 1, columns.start + column - 1)).tolist()
    return f"@floor={x_m:.2f},{y_m:.2f}"


def which_part(plan: FloorPlan, cause: str, outer: Mask, inner: Mask) -> InputError:
    """The error that asks which of two parts is the floor. `inner` is empty if it shows no floor."""

    def choice(part: Mask, which: str) -> str:
        return f"{choosing(plan, part)} for the {part.sum() * plan.pixel_m**2:.0f} m2 {which}"

    remedy = "Draw the outer walls dark and unbroken around a white floor, or add to the map's name"
    if inner.any():
        remedy = f"Add to the map's name {choice(inner, 'inside')}, or"
    return InputError(f"{plan.name}: cannot tell which part is floor: {cause}. {remedy} {choice(outer, 'around it')}.")
