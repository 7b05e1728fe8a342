"""The contract of a world. Its language, which makes its controller, is in `robot`."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, NamedTuple, Self

from numpy.typing import ArrayLike

from robot.display import as_html
from robot.legs import Limits
from robot.policy import Policy, WorldName
from robot.profile import RobotProfile
from robot.track import Table
from sim.maps.paths import write_path
from sim.scene import Scene
from sim.settings import ROOM, EpisodeSettings, TaskSettings, Unused, WorldSettings, always
from sim.task import Fitness, Task

USUAL_EPISODES = 24  # on each map


class Evaluation(NamedTuple):
    coverage: float  # the mean
    interval: tuple[float, float] | None  # 95% confidence in that mean; None for a single episode
    episodes: int
    details: dict[str, Any]

    def _repr_html_(self) -> str:
        return as_html("Evaluation", self._asdict() | {"details": None} | self.details)

    @classmethod
    def of(cls, coverages: Table, settings: EpisodeSettings, **details: Any) -> Self:
        """The episodes have taken turns among the maps."""
        from scipy.special import stdtrit

        mean, count, maps = float(coverages.mean()), coverages.size, settings.maps
        if maps:
            details["maps"] = dict(zip(maps, coverages.reshape(-1, len(maps)).mean(axis=0).tolist(), strict=True))
        if count < 2:
            return cls(mean, None, count, details)
        margin = float(stdtrit(count - 1, 0.975) * coverages.std(ddof=1) / count**0.5)
        return cls(mean, (max(0.0, mean - margin), min(1.0, mean + margin)), count, details)


def write_episode(folder: str, number: int, path: ArrayLike, maps: int = 1) -> None:
    name = f"map-{number % maps + 1}-episode-{number // maps:04}" if maps > 1 else f"episode-{number:04}"
    write_path(Path(folder) / f"{name}.csv", path)


class World(ABC):
    """Methods that read settings raise InputError."""

    name: WorldName
    on_a_plan: WorldName  # the world that its policies drive in, where there can be no grid room

    @abstractmethod
    def scene(self, settings: WorldSettings, policy: Policy, robot: RobotProfile) -> Scene:
        """The policy may be of any world."""

    @abstractmethod
    def task(self, settings: TaskSettings, fitness: Fitness | None) -> Task[Any]: ...

    @abstractmethod
    def evaluate(self, policy: Policy, settings: EpisodeSettings) -> Evaluation: ...

    def episode_limits(self, policy: Policy, scene: Scene, robot: RobotProfile) -> Limits:
        """How long one of its policies has in the simulator."""
        return policy.limits(None, None)

    def unused(self, settings: WorldSettings) -> Unused:
        return always(ROOM, f"it describes a grid room, and this is the {self.name} world")

    def unused_in_evaluation(self, settings: EpisodeSettings) -> tuple[Unused, Unused]:
        """Those to refuse, and those to mention."""
        return {}, {}

    def unused_in_training(self, settings: TaskSettings) -> Unused:
        of_grid = always(("steps", "cell_m"), f"it is for the grid world, and this is the {self.name} world")
        return of_grid | NEEDS_TARGET


NEEDS_TARGET = always(["target"], "--start, --goal and `target` need --world target")
