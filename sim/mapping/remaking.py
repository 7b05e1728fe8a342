"""Keeps what an owner wrote into a map when it is made again."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from robot.errors import InputError, note
from robot.maps.plan import FloorPlan
from sim.maps.marks import with_marks
from sim.maps.ros import read_ros_map, read_spec

SAME_PLACE_SHARE = 0.85  # of each map's floor, that the other has there


def _lies_on(plan: FloorPlan, other: FloorPlan) -> bool:
    return bool(other.look_up(other.free, plan.centres_m(np.argwhere(plan.free))).mean() >= SAME_PLACE_SHARE)


def with_marks_of(plan: FloorPlan, earlier: Path) -> FloorPlan:
    """Its keep-out areas, and its zones if any was named. Raises InputError rather than lose a keep-out area."""
    spec = read_spec(earlier)[0]
    zones = spec.zones if spec.zones and not all(re.fullmatch(r"room\d+", name) for name in spec.zones) else {}
    if not (zones or spec.keep_out):
        return plan
    if not (_lies_on(plan, old := read_ros_map(earlier, None)) and _lies_on(old, plan)):
        raise InputError(
            f"{earlier}: it has zones or keep-out areas of yours, and the new map does not lie as it does. "
            "Save the new one under another name, and mark it afresh."
        )
    marked = with_marks(replace(plan, name=str(earlier)), zones, spec.keep_out or [])
    note("The new map has the zones and keep-out areas that you gave %s. Check them in its picture.", earlier)
    return replace(plan, zones=marked.zones or plan.zones, keep_out=marked.keep_out)
