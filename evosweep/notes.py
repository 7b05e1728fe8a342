"""Remarks for the user that are not results. They go to the `evosweep` logger, and so to standard error."""

import logging
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sim.maps.plan import FloorPlan

note = logging.getLogger("evosweep").warning


def read_map_aloud(file: str) -> "FloorPlan":
    from sim.maps.reading import read_map

    plan = read_map(file)
    for remark in plan.notes:
        note("%s", remark)
    return plan
