"""A run on a floor plan. Until it is driven or measured, it needs no scipy."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from robot.maps.plan import FloorPlan, Mask, Point
from robot.motion import LEFT_BUMPER, RIGHT_BUMPER
from robot.navigation.mission import Mission
from robot.profile import RobotProfile
from sim.body import Body
from sim.drawing.backdrop import Backdrop
from sim.scene import Scene

if TYPE_CHECKING:
    from sim.maps.reach import Reach


@dataclass(frozen=True, eq=False)
class FloorScene(Scene):
    plan: FloorPlan

    world, can_drift, has_dirt = "floor", True, False
    timed_faults = ("beach",)
    faults: ClassVar = {
        "slip": "share of its grip that one wheel has lost",
        "beach": "the seconds of work after which it runs aground, and its wheels spin freely",
        "dead-left-bumper": "the left bumper never reports",
        "dead-right-bumper": "the right bumper never reports",
    }

    def body(self, profile: RobotProfile, faults: Mapping[str, float] = {}) -> Body:
        from sim.floor.body import FloorBody

        dead = LEFT_BUMPER * bool(faults.get("dead-left-bumper")) | RIGHT_BUMPER * bool(faults.get("dead-right-bumper"))
        slip, beach_s = faults.get("slip", 0.0), faults.get("beach") or math.inf
        return FloorBody(self.plan, profile, self.drift, self.seed, self.start, slip, dead, beach_s)

    def reach(self, profile: RobotProfile) -> Reach:
        from sim.maps.reach import Reach

        return Reach(self.plan, profile.radius_m, profile.swath_m)

    def mission(self) -> Mission:
        return Mission(plan=self.plan.unmarked().to_data())

    def floor_m2(self, profile: RobotProfile) -> float:
        return self.reach(profile).floor_m2

    def backdrop(self, profile: RobotProfile) -> Backdrop:
        return Backdrop.of_plan(self.plan, profile)

    def layout(self) -> tuple[Mask, Point]:
        return self.plan.free, self.plan.origin_m

    def to_data(self) -> dict[str, Any]:
        return {"plan": self.plan.to_data()} | super().to_data()
