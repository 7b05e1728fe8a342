"""How every command loads a map: it says what was assumed, and what the robot cannot get to."""

from dataclasses import replace
from typing import TYPE_CHECKING

from robot.notes import note
from robot.profile import RobotProfile

if TYPE_CHECKING:
    from sim.maps.plan import FloorPlan


def load_map(file: str, robot: RobotProfile) -> "FloorPlan":
    """Raises InputError."""
    from sim.maps.reach import cut_off_note
    from sim.maps.reading import read_map

    plan = read_map(file)
    if remark := cut_off_note(plan, robot.radius_m):
        plan = replace(plan, notes=(*plan.notes, remark))
    for remark in plan.notes:
        note("%s", remark)
    return plan
