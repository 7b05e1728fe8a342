"""A run in a grid room."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from robot.draws import EVALUATING
from robot.grid.cells import FULL_DIRT
from robot.maps.plan import Mask, Point
from robot.motion import Pose
from robot.profile import RobotProfile
from sim.drawing.backdrop import EVEN_DIRT, FLOOR, Backdrop
from sim.grid.body import GridBody
from sim.grid.layouts import RoomSource
from sim.grid.room import Room
from sim.scene import Scene

EXAMPLE_ROOMS = 100


@dataclass(frozen=True, eq=False)
class GridScene(Scene):
    room: Room
    source: RoomSource | None = None
    examples: tuple[Room, ...] = ()  # rooms like it, if its dirt and start are only a guess

    world, can_drift, has_dirt = "grid", False, True
    faults: ClassVar = {
        "slip": "chance that the wheels turn and the robot stays where it is",
        "brush": "chance that a cell is driven over and stays dirty",
    }

    def body(self, profile: RobotProfile, faults: Mapping[str, float] = {}) -> GridBody:
        return GridBody(self.room, profile, self.seed, faults.get("slip", 0.0), faults.get("brush", 0.0))

    def floor_m2(self, profile: RobotProfile) -> float:
        return int(self.room.floor.sum()) * self.room.cell_m**2

    def backdrop(self, profile: RobotProfile) -> Backdrop | None:
        return room_backdrop(self.room, dirt_known=not self.examples) if self._walls_known else None

    def layout(self) -> tuple[Mask, Point]:
        return self.room.floor, self.room.origin_m

    @property
    def _walls_known(self) -> bool:
        return all(np.array_equal(room.floor, self.room.floor) for room in self.examples)

    @property
    def known_start(self) -> Pose | None:
        is_known = self._walls_known and all(room.start == self.room.start for room in self.examples)
        return self.room.start_pose if is_known else None

    def with_unknown_seed(self) -> Self:
        assert self.source
        return replace(self, examples=tuple(self.source.room(0, EVALUATING, number) for number in range(EXAMPLE_ROOMS)))

    def to_data(self) -> dict[str, Any]:
        return {"room": self.room.to_data()} | super().to_data()


def room_backdrop(room: Room, dirt_known: bool) -> Backdrop:
    floor = room.floor[::-1]
    dirt = np.where(floor, room.cells[::-1] / FULL_DIRT if dirt_known else EVEN_DIRT, 0.0)
    return Backdrop((floor * FLOOR).astype(np.uint8), dirt, room.cell_m, room.origin_m, by_cells=True)
