"""Zones and keep-out areas as rectangles, which a ROS map's YAML file can hold and a person can edit."""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field

from robot.errors import InputError
from robot.maps.plan import FloorPlan, Mask, Zones, box_around
from robot.maps.zones import rectangle_pixels, span_text, zone_key

MOST_RECTANGLES = 5000  # of one zone


def _as_rectangles(value: Any) -> Any:
    """One needs no list around it, and each may be text, as on the command line."""
    is_one = isinstance(value, str) or (isinstance(value, list) and value and isinstance(value[0], int | float))
    values = [value] if is_one else value
    return (
        [each.split(",") if isinstance(each, str) else each for each in values] if isinstance(values, list) else value
    )


_Metres = Annotated[float, Field(gt=-1e9, lt=1e9)]
Rectangles = Annotated[
    list[tuple[_Metres, _Metres, _Metres, _Metres]], BeforeValidator(_as_rectangles), Field(max_length=MOST_RECTANGLES)
]


def _mask_of(plan: FloorPlan, what: str, rectangles: Rectangles) -> Mask:
    mask = np.zeros_like(plan.free)
    for rectangle in rectangles:
        mask[rectangle_pixels(plan, rectangle)] = True
    if not (mask := mask & plan.free).any():
        raise InputError(f"{plan.name}: {what} holds no floor. Remove it, or move it on to the map, {span_text(plan)}.")
    return np.asarray(mask)


def with_marks(plan: FloorPlan, zones: dict[str, Rectangles], keep_out: Rectangles) -> FloorPlan:
    """Raises InputError."""
    if len(set(map(zone_key, zones))) < len(zones):
        raise InputError(f"{plan.name}: two zones have names that differ only in case or spacing. Rename one.")
    masks = {name: _mask_of(plan, f"the zone {name!r}", rectangles) for name, rectangles in zones.items()}
    try:
        plan = replace(plan, zones=Zones.of(masks) if masks else {})
    except InputError as error:
        raise InputError(f"{plan.name}: {error}") from None
    return replace(plan, keep_out=_mask_of(plan, "keep_out", keep_out) if keep_out else None)


def as_rectangles(plan: FloorPlan, mask: Mask) -> list[list[float]]:
    """A few that hold its floor and no other. They may overlap, and reach into walls."""
    left, rectangles = mask & plan.free, list[list[float]]()
    if not left.any():
        return rectangles
    rows, columns = box = box_around(left)
    left, barred = left[box], (plan.free & ~mask)[box]
    while left.any():
        pixels = np.argwhere(left)
        top, right = (corner := pixels[len(pixels) // 2]) + 1
        (bottom, start), before = corner, None
        while before != (before := (bottom, top, start, right)):
            bottom -= bottom > 0 and not barred[bottom - 1, start:right].any()
            top += top < len(left) and not barred[top, start:right].any()
            start -= start > 0 and not barred[bottom:top, start - 1].any()
            right += right < left.shape[1] and not barred[bottom:top, right].any()
        left[bottom:top, start:right] = False
        corners = np.add([(bottom, start), (top, right)], (rows.start - 0.5, columns.start - 0.5))
        rectangles.append(plan.centres_m(corners).ravel().round(6).tolist())
    return rectangles
