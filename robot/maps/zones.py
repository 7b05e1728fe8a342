"""A part of a floor plan, as a user gives it: by its name, or as a rectangle."""

import difflib
import math
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from robot.errors import InputError
from robot.maps.plan import FloorPlan, Mask

MOST_NAMES_LISTED = 20
_RECTANGLE = "X0,Y0,X1,Y1 in metres, as in 0,0,2.5,3"
_SEPARATORS = re.compile(r"[\s,;()\[\]{}]+")
_ROUNDING = 1e-3  # of a pixel: a side that lies on a pixel's edge does not reach into the next


def zone_mask(plan: FloorPlan, zone: str) -> Mask:
    """The pixels of a named zone, or all that the rectangle `X0,Y0,X1,Y1` touches. Raises InputError."""
    if (name := find_zone(plan, zone)) is not None:
        return plan.zones[name]
    words = [word for word in _SEPARATORS.split(zone.replace("\N{MINUS SIGN}", "-")) if word]
    numbers = [number for number in map(_number, words) if number is not None]
    if len(numbers) < 2 and not (numbers and "," in zone):
        raise _unknown(plan, zone)
    if len(words) != 4 or len(numbers) != 4 or not sum(map(abs, numbers)) < 1e12:
        raise InputError(
            f"{plan.name}: the zone {zone[:60]!r} is not four numbers. Give {_RECTANGLE}, with points for decimals."
        )
    mask = np.zeros_like(plan.free)
    mask[rectangle_pixels(plan, numbers)] = True
    if not (mask & plan.free).any():
        raise InputError(f"{plan.name}: the zone {zone[:60]!r} holds no floor. Give one on the map, {span_text(plan)}.")
    return mask


def rectangle_pixels(plan: FloorPlan, corners_m: Sequence[float]) -> tuple[slice, slice]:
    """All that X0, Y0, X1, Y1 touches."""
    return _touched(plan, corners_m[1::2], 1), _touched(plan, corners_m[::2], 0)


def find_zone(plan: FloorPlan, zone: str) -> str | None:
    """The plan's own spelling of a zone's name."""
    if zone in plan.zones:
        return zone
    return next((name for name in plan.zones if zone_key(name) == zone_key(zone)), None)


def zone_key(name: str) -> str:
    """What all the spellings of a name share."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name).casefold())


def span_text(plan: FloorPlan) -> str:
    corners_m = plan.centres_m(np.array([(0, 0), plan.free.shape]) - 0.5).round(3)
    (left_m, bottom_m), (right_m, top_m) = corners_m.tolist()
    return f"where x runs from {left_m:z.10g} to {right_m:z.10g} m, and y from {bottom_m:z.10g} up to {top_m:z.10g} m"


def _number(word: str) -> float | None:
    try:
        return float(word)
    except ValueError:
        return None


def _touched(plan: FloorPlan, ends_m: Sequence[float], axis: int) -> slice:
    low, high = ((end_m - plan.origin_m[axis]) / plan.pixel_m for end_m in sorted(ends_m))
    first = math.floor(low + _ROUNDING)
    return slice(max(first, 0), max(math.ceil(high - _ROUNDING), first + 1, 0))


def _unknown(plan: FloorPlan, zone: str) -> InputError:
    cause = f"{plan.name}: no zone is named {zone[:60]!r}"
    if not plan.zones:
        return InputError(f"{cause}, since this map names none. Give a rectangle: {_RECTANGLE}.")
    names = {zone_key(name): name for name in plan.zones}
    if close := difflib.get_close_matches(zone_key(zone[:200]), names, 1):
        cause += f". Did you mean {names[close[0]]!r}?"
    else:
        cause += "."
    listed = ", ".join(list(plan.zones)[:MOST_NAMES_LISTED]) + ", ..." * (len(plan.zones) > MOST_NAMES_LISTED)
    return InputError(f"{cause} Give one of its zones ({listed}), or a rectangle: {_RECTANGLE}.")
