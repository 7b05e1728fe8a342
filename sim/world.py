"""The contract of a world. Its language, which makes its controller, is in `robot`."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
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
from sim.trials import Progress, Trials

USUAL_EPISODES = 24  # on each map


Interval = tuple[float, float]


def interval_of_mean(values: Table, least: float = -math.inf, most: float = math.inf) -> Interval | None:
    """With 95% confidence, by Student's t. None for a single value."""
    from scipy.special import stdtrit

    if (count := values.size) < 2:
        return None
    mean, margin = float(values.mean()), float(stdtrit(count - 1, 0.975) * values.std(ddof=1) / count**0.5)
    return max(least, mean - margin), min(most, mean + margin)


def means_by_map(coverages: Table, maps: Sequence[str]) -> dict[str, float]:
    """The episodes have taken turns among the maps."""
    return dict(zip(maps, coverages.reshape(-1, len(maps)).mean(axis=0).tolist(), strict=True)) if maps else {}


class Evaluation(NamedTuple):
    coverage: float  # the mean
    interval: Interval | None  # 95% confidence in that mean; None for a single episode
    episodes: int
    details: dict[str, Any]

    def _repr_html_(self) -> str:
        return as_html("Evaluation", self._asdict() | {"details": None} | self.details)

    @classmethod
    def of(cls, coverages: Table, settings: EpisodeSettings, **details: Any) -> Self:
        if settings.maps:
            details["maps"] = means_by_map(coverages, settings.maps)
        return cls(float(coverages.mean()), interval_of_mean(coverages, 0.0, 1.0), coverages.size, details)


def write_episode(folder: str, number: int, path: ArrayLike, maps: int = 1) -> None:
    name = f"map-{number % maps + 1}-episode-{number // maps:04}" if maps > 1 else f"episode-{number:04}"
    write_path(Path(folder) / f"{name}.csv", path)


class World(ABC):
    """Methods that read settings raise InputError."""

    name: WorldName
    on_a_plan: WorldName  # the world that its policies drive in, where there can be no grid room
    conditions: tuple[str, ...] = ("robot",)  # the parts of a policy's file that shape an episode here

    @abstractmethod
    def scene(self, settings: WorldSettings, policy: Policy, robot: RobotProfile) -> Scene:
        """The policy may be of any world."""

    @abstractmethod
    def task(self, settings: TaskSettings, fitness: Fitness | None) -> Task[Any]: ...

    @abstractmethod
    def evaluate(self, policy: Policy, settings: EpisodeSettings) -> Evaluation: ...

    def compare(
        self, policies: Sequence[Policy], settings: EpisodeSettings, duration_s: float | None, on_progress: Progress
    ) -> Trials:
        """On the episodes of `evaluate`, which may be given another length. The policies share their `conditions`."""
        raise NotImplementedError

    def why_not_compared_in(self, place: WorldName) -> str | None:
        """With a remedy, if `compare` cannot measure its policies there."""
        is_possible = place in (self.name, self.on_a_plan)
        return None if is_possible else f"it cannot be compared in the {place} world. Leave out --world."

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
        return of_grid | NEEDS_TARGET | NEEDS_FLOOR

    def usual_start(self, settings: TaskSettings) -> str | None:
        """The built-in policy that such a training begins with, unless it is told otherwise."""
        return None


NEEDS_FLOOR = always(["navigate"], "it is for the floor world")
NEEDS_TARGET = always(["target"], "--start, --goal and `target` need --world target")
