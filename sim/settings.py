"""The settings that a world reads, and how it says which of them it has no use for."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from robot.draws import MAX_SEED
from robot.floor.language import MAP_PARTS
from robot.grid.room import RoomKind
from robot.policy import MAX_STEPS, Policy, WorldName
from robot.profile import RobotProfile
from robot.records import Record, plain_name
from sim.target.settings import TargetSettings

MAX_POPULATION = 100_000
MAX_EPISODES = 1_000_000
ROOM = tuple(RoomKind.model_fields)

# For each setting that would have no effect, why not. A setting in a group is `group.name`.
Unused = dict[str, str]


def always(names: Iterable[str], why: str) -> Unused:
    return dict.fromkeys(names, why)


def when(condition: object, names: Iterable[str], why: str) -> Unused:
    return always(names, why) if condition else {}


def one_or_many(value: Any) -> Any:
    return (value,) if isinstance(value, str | os.PathLike) else value or ()


def _names(value: Any) -> Any:
    """From a list, or from texts with commas. The comma in `dirt:0,-1` parts nothing."""
    texts = [value] if isinstance(value, str) else value
    if not (isinstance(texts, list | tuple) and all(isinstance(text, str) for text in texts)):
        return value
    names = (name for text in texts for name in re.split(r"[,;](?![-\d])", text.lower().replace(" ", "")))
    return tuple(dict.fromkeys(filter(None, names)))


Names = Annotated[tuple[str, ...], Field(min_length=1), BeforeValidator(_names, json_schema_input_type=str | list[str])]
PathText = Annotated[str, BeforeValidator(lambda value: os.fspath(value) if isinstance(value, os.PathLike) else value)]
Minutes = Annotated[float, Field(gt=0, le=1_000_000)]
Steps = Annotated[int, Field(ge=1, le=MAX_STEPS)]


class WorldSettings(RoomKind):
    """Where the robot drives. The room's kind is for the grid world, and is by default the policy's own."""

    map: Annotated[tuple[PathText, ...], BeforeValidator(one_or_many, json_schema_input_type=str | list[str])] = Field(
        (), description="Map files, in place of generated rooms or homes"
    )
    seed: int = Field(0, ge=0, le=MAX_SEED)
    drift: float = Field(1.0, ge=0, le=100, description="Multiplies the robot's drift in the floor world")
    robot: RobotProfile | None = Field(None, description="A robot profile: a file, a built-in name, or its settings")
    blind: bool = Field(False, description="A grid tree reads its own map of visited cells, not a dirt sensor")

    @property
    def maps(self) -> tuple[str, ...]:
        return self.map

    @property
    def map_files(self) -> list[Path]:
        """Every file that the maps are read from."""
        if not self.maps:
            return []
        from sim.maps.reading import map_files

        return [file for name in self.maps for file in map_files(name)]

    def robot_over(self, usual: RobotProfile) -> RobotProfile:
        return self.robot.over(usual) if self.robot else usual

    def room(self, usual: RoomKind) -> RoomKind:
        given = self.model_fields_set & set(RoomKind.model_fields)
        return usual.model_copy(update={name: getattr(self, name) for name in given})


class EpisodeSettings(WorldSettings):
    episodes: int | None = Field(None, ge=1, le=MAX_EPISODES, description="On each map, or in all without maps")
    steps: Steps | None = None
    paths: PathText | None = Field(None, description="A folder for one path file for each episode")
    threads: int | None = Field(None, ge=1, le=1024)


class Start(Record):
    """The policy that a training begins with. A checkpoint holds it whole, so its file may change."""

    name: str
    policy: Policy


class TaskSettings(WorldSettings):
    world: WorldName = "grid"
    algorithm: Literal["default", "classic"] = "default"
    population: int | None = Field(None, ge=2, le=MAX_POPULATION)
    rooms: int | None = Field(None, ge=1, le=MAX_EPISODES, description="Episodes for each tree in each generation")
    generations: int | None = Field(None, ge=1, le=10_000_000)
    minutes: Minutes | None = Field(None, description="Stop after this much training")
    steps: Steps | None = Field(None, description="Of a grid episode; by default, one for each cell")
    cell_m: float = Field(0.25, ge=0.02, le=5, description="The side of a grid cell")
    senses: Names | None = Field(None, description="The only ones that trees may test")
    leaves: Names | None = Field(None, description="The only ones that trees may have")
    navigate: bool = Field(False, description="Floor trees may use a map of the home")
    from_: Start | Literal["nothing"] | None = Field(None, description="A policy to begin with, or `nothing`")
    random_search: bool = Field(False, description="A control: breed nothing, and draw all but the best few anew")
    target: TargetSettings = TargetSettings()
    threads: int | None = Field(None, ge=1, le=1024, description="By default, one for each core")
    out: PathText | None = Field(None, description="The policy file to write")

    @model_validator(mode="before")
    @classmethod
    def _navigate_on_a_floor(cls, data: Any) -> Any:
        named = {plain_name(key): value for key, value in data.items()} if isinstance(data, dict) else {}
        return data | {"world": "floor"} if "world" not in named and named.get("navigate") is True else data

    @property
    def start(self) -> Start | None:
        return self.from_ if isinstance(self.from_, Start) else None

    @property
    def navigates(self) -> bool:
        """Naming a sense, leaf or start that needs a map asks for it too."""
        if self.start and self.start.policy.needs_map:
            return True
        return self.navigate or not MAP_PARTS.isdisjoint((*(self.senses or ()), *(self.leaves or ())))
