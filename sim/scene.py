"""Where a run takes place, and what fixes its chance events."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from robot.maps.plan import Mask, Point
from robot.motion import Pose
from robot.navigation.mission import Mission
from robot.policy import WorldName
from robot.profile import RobotProfile
from sim.body import Body
from sim.drawing.backdrop import Backdrop

if TYPE_CHECKING:
    from sim.maps.reach import Reach


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene(ABC):
    seed: int = 0
    drift: float = 1.0
    start: Pose | None = None  # None leaves it to the room, or to the seed

    world: ClassVar[WorldName]
    faults: ClassVar[Mapping[str, str]]  # that its body can have, and what the rate of each means
    timed_faults: ClassVar[tuple[str, ...]] = ()  # of those, the ones whose rate is in seconds
    can_drift: ClassVar[bool]
    has_dirt: ClassVar[bool]

    @abstractmethod
    def body(self, profile: RobotProfile, faults: Mapping[str, float] = {}) -> Body: ...

    @abstractmethod
    def floor_m2(self, profile: RobotProfile) -> float: ...

    @abstractmethod
    def backdrop(self, profile: RobotProfile) -> Backdrop | None:
        """None if its walls are only a guess."""

    @abstractmethod
    def layout(self) -> tuple[Mask, Point]:
        """What is not wall, and its origin."""

    def reach(self, profile: RobotProfile) -> Reach | None:
        """Of a floor plan. It needs scipy."""
        return None

    def mission(self) -> Mission | None:
        """For a policy that uses a map: all of this floor plan, from an unknown start."""
        return None

    @property
    def known_start(self) -> Pose | None:
        return self.start

    def with_unknown_seed(self) -> Self:
        return self

    def has_walls_of(self, other: Scene) -> bool:
        (ours, our_origin), (theirs, their_origin) = self.layout(), other.layout()
        return np.array_equal(ours, theirs) and our_origin == their_origin

    def equip(self, profile: RobotProfile, blind: bool) -> RobotProfile:
        """A simulated robot has a 3x3 dirt sensor just where there is dirt to sense."""
        sensors = tuple(sensor for sensor in profile.senses if sensor != "dirt_grid")
        return profile.model_copy(update={"senses": sensors + ("dirt_grid",) * (self.has_dirt and not blind)})

    def to_data(self) -> dict[str, Any]:
        return {"seed": self.seed, "drift": self.drift, "start": self.start}
