"""Where a run takes place: a grid room or a floor plan, and what fixes its chance events."""

from typing import Any, NamedTuple

import numpy as np

from robot.motion import Pose
from robot.profile import RobotProfile
from sim.body import Body
from sim.grid.body import GridBody
from sim.grid.room import Room
from sim.maps.plan import FloorPlan


class Scene(NamedTuple):
    place: Room | FloorPlan
    seed: int = 0
    drift: float = 1.0  # only a floor plan has any
    start: Pose | None = None  # on a floor plan; None draws it from the seed

    def body(self, profile: RobotProfile, slip: float = 0.0, dead_bumper: int = 0, brush: float = 0.0) -> Body:
        if isinstance(self.place, Room):
            return GridBody(self.place, profile, self.seed, slip, brush)
        from sim.floor.body import FloorBody

        return FloorBody(self.place, profile, self.drift, self.seed, self.start, slip, dead_bumper)

    def floor_m2(self, profile: RobotProfile) -> float:
        if isinstance(self.place, Room):
            return int(self.place.floor.sum()) * self.place.cell_m**2
        from sim.maps.reach import Reach

        return Reach(self.place, profile.radius_m, profile.swath_m).floor_m2

    def has_walls_of(self, other: "Scene") -> bool:
        ours, theirs = (place.floor if isinstance(place, Room) else place.free for place in (self.place, other.place))
        return np.array_equal(ours, theirs) and self.place.origin_m == other.place.origin_m

    def to_data(self) -> dict[str, Any]:
        kind = "room" if isinstance(self.place, Room) else "plan"
        return {kind: self.place.to_data(), "seed": self.seed, "drift": self.drift, "start": self.start}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Scene":
        place = Room.from_data(data["room"]) if "room" in data else FloorPlan.from_data(data["plan"])
        return cls(place, int(data["seed"]), float(data["drift"]), data["start"] and Pose(*data["start"]))
