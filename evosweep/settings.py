"""Settings, with the same names as flags, as keys of a YAML file and as arguments in Python."""

import math
import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, InstanceOf, field_validator, model_validator

from firmware_bridge.chassis import ChassisKind
from firmware_bridge.kinds import find_kind, find_profile
from ga.rates import ClassicRates, DefaultRates
from robot.files import StrPath, read_yaml
from robot.motion import Pose
from robot.policy import WorldName
from robot.records import Record, is_number, pair, plain_name
from sim.settings import (
    ROOM,
    EpisodeSettings,
    Minutes,
    Names,
    PathText,
    Steps,
    TaskSettings,
    WorldSettings,
    one_or_many,
)
from sim.worlds import world_named

MAX_EPISODES_IN_A_GENERATION = 20_000_000
MOST_ZONES = 200
MOST_COMPARED_MINUTES = 1440


def _faults(value: Any) -> Any:
    """From a mapping, or from texts such as `corrupt=0.01`. A name alone has the rate 1."""
    pairs = value.items() if isinstance(value, dict) else ((*text.split("=", 1), 1)[:2] for text in one_or_many(value))
    return {plain_name(name).replace("_", "-"): rate for name, rate in pairs}


def _start(value: Any) -> Any:
    """From x, y and degrees, as text or as numbers."""
    if isinstance(value, Pose) or str(value).strip().lower() == "dock":
        return value if isinstance(value, Pose) else "dock"
    try:
        x_m, y_m, degrees = map(float, re.split(r"[\s,;]+", value.strip("()[] ")) if isinstance(value, str) else value)
        if math.isfinite(x_m + y_m + degrees):
            return Pose(x_m, y_m, math.radians(degrees % 360))
    except TypeError, ValueError:
        pass
    raise ValueError(f"{value!r:.60} is not a pose. Give X,Y,DEGREES in the map's frame, as in 1.5,2,90, or `dock`")


def _zones(value: Any) -> Any:
    """Each is a name, a file or a rectangle, which may be four numbers."""
    zones = one_or_many(value)
    if not isinstance(zones, list | tuple):
        return zones
    zones = [zones] if zones and all(map(is_number, zones)) else zones
    return [",".join(map(str, zone)) if isinstance(zone, list | tuple) else str(zone) for zone in zones]


Zones = Annotated[tuple[str, ...], Field(max_length=MOST_ZONES), BeforeValidator(_zones)]
Size = Annotated[
    tuple[Annotated[int, Field(ge=320, le=3840)], Annotated[int, Field(ge=200, le=2160)]],
    pair("x,\N{MULTIPLICATION SIGN}", "a size. Give a width and a height, as in 960x600"),
]


class Settings(WorldSettings):
    """As users give them."""

    @field_validator("robot", mode="before")
    @classmethod
    def _read_profile(cls, value: Any) -> Any:
        return find_profile(value) if isinstance(value, str | os.PathLike) else value

    @classmethod
    def from_arguments(cls, arguments: dict[str, Any]) -> Self:
        """From a Python call, where None means unset. Raises InputError."""
        return cls.parse(merged({}, arguments), "settings")


class EvaluateSettings(Settings, EpisodeSettings):
    pass


class CompareSettings(Settings, EpisodeSettings):
    world: WorldName | None = None
    minutes: float | None = Field(None, gt=0, le=MOST_COMPARED_MINUTES, description="Of each episode or run")
    csv: PathText | None = Field(None, description="A table with a row for each episode or run")
    save: PathText | None = Field(None, description="A .png, .svg or .pdf file to draw to")


class EnvironmentSettings(Settings):
    minutes: Minutes | None = None
    senses: Names | None = None
    render_mode: Literal["rgb_array"] | None = None


class SceneSettings(Settings):
    """One room or home."""

    world: WorldName | None = None

    @model_validator(mode="after")
    def _check_one_map(self) -> Self:
        if len(self.maps) > 1:
            raise ValueError("a robot drives on one map at a time. Give only one")
        return self


class PlayerSettings(SceneSettings):
    save: PathText | None = Field(None, description="A .png or .gif file to write, in place of a window")
    size: Size | None = Field(None, description="Of the window or picture, in pixels")
    frames: int = Field(80, ge=2, le=600, description="Of a GIF, which shows ten a second")


class WatchSettings(PlayerSettings):
    steps: Steps | None = None
    minutes: Minutes | None = None


class ReplaySettings(PlayerSettings):
    truth: PathText | None = Field(None, description="A path file with the true path")


class EmulateSettings(SceneSettings):
    chassis: Annotated[InstanceOf[ChassisKind], BeforeValidator(find_kind)] = Field(
        default_factory=lambda: find_kind("native")
    )
    fault: Annotated[dict[str, Annotated[float, Field(ge=0)]], BeforeValidator(_faults)] = Field(default_factory=dict)
    truth: PathText | None = Field(None, description="A path file to write the true path to")


class RunSettings(EmulateSettings):
    port: str | None = None
    baud: int | None = Field(None, ge=300, le=4_000_000)
    emulated: bool = False
    steps: Steps | None = None
    minutes: Minutes | None = None
    log: PathText | None = None
    dock: bool = False
    true_map: PathText | None = Field(None, description="The emulator's home, where it differs from the robot's map")
    start: Annotated[Pose | Literal["dock"], BeforeValidator(_start)] | None = None
    only: Zones = ()
    avoid: Zones = ()
    resume: PathText | None = Field(None, description="A log, of whose job this run does the rest")

    @model_validator(mode="after")
    def _check_chassis(self) -> Self:
        if self.port and not self.chassis.needs_port:
            raise ValueError(f"the chassis {self.chassis.name} uses no port. Leave out --port")
        if self.chassis.needs_port and self.emulated == bool(self.port):
            raise ValueError("give either --port (`evosweep ports` lists them) or --emulated")
        only_emulated = {"world", "drift", "fault", "truth", "true_map", *ROOM}
        for name in sorted(self.model_fields_set & only_emulated) if not self.emulated else ():
            flag = "--" + name.replace("_", "-")
            raise ValueError(f"{flag} describes an emulator. Give it to `emulate` or `validate`, or use --emulated")
        return self


class TrainSettings(Settings, TaskSettings):
    """An unset number takes the default of the world and algorithm."""

    classic: ClassicRates = ClassicRates()
    default: DefaultRates = DefaultRates()
    scheduler: str | None = Field(None, description="The address of a Dask scheduler")
    history: PathText | None = Field(None, description="A CSV file for the scores of each generation")
    checkpoint: PathText | None = Field(None, description="A folder; by default, beside the policy file")
    resume: bool = False

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if (self.population or 100) * (self.rooms or 1) > MAX_EPISODES_IN_A_GENERATION:
            raise ValueError(
                f"population times rooms is past the limit of {MAX_EPISODES_IN_A_GENERATION:,}. Lower one of them"
            )
        return self

    def recipe(self) -> dict[str, Any]:
        """What shapes the result, apart from the number of generations. Defaults are left out."""
        world, unused = world_named(self.world), {"classic", "default"} - {self.algorithm}
        if "drift" in world.unused(self) | world.unused_in_training(self):
            unused.add("drift")
        changed = self.model_dump(mode="json", exclude_defaults=True, exclude=unused | HOW_IT_RUNS)
        return {"world": self.world, "algorithm": self.algorithm, "seed": self.seed} | changed


class SweepSettings(Record):
    """Those of a sweep, beside those of its trainings."""

    seeds: int = Field(5, ge=1, description="How many, from `seed` on")
    control: bool = Field(True, description="Also run random search")
    csv: PathText | None = None
    save: PathText | None = None
    out: PathText | None = Field(None, description="A folder for the policies")


HOW_IT_RUNS = {"generations", "minutes", "threads", "scheduler", "out", "history", "checkpoint", "resume"}


def in_brief(recipe: dict[str, Any]) -> dict[str, Any]:
    """With its maps and its start by name alone, and under the names that users give."""
    brief = {name.rstrip("_"): value for name, value in recipe.items()}
    if isinstance(brief.get("from"), dict):
        brief["from"] = brief["from"]["name"]
    return brief | ({"map": [Path(file).name for file in brief["map"]]} if "map" in brief else {})


def nested(name: str, value: Any) -> dict[str, Any]:
    """`classic.mutation` is in the group `classic`."""
    for part in reversed(name.split(".")):
        value = {plain_name(part): value}
    return dict(value)


def flattened(settings: dict[str, Any]) -> dict[str, Any]:
    """The other way round."""
    flat: dict[str, Any] = {}
    for name, value in settings.items():
        if isinstance(value, dict):
            flat |= {f"{name}.{key}": item for key, item in flattened(value).items()}
        else:
            flat[name] = value
    return flat


def merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """`base` with the changes that are not None, group by group."""
    result = dict(base)
    for name, value in changes.items():
        if isinstance(value, dict) and isinstance(result.get(name, {}), dict):
            result[name] = merged(result.get(name, {}), value)
        elif value is not None:
            result[name] = value
    return result


def read_settings(path: StrPath) -> dict[str, Any]:
    """The settings that a file gives, checked. Files that it names lie relative to its own folder."""
    folder, data, start = Path(path).parent, {}, {}
    for key, value in read_yaml(path).items():
        name = plain_name(key)
        if name in ("robot", "from_") and isinstance(value, str) and (folder / value).is_file():
            value = folder / value
        elif name in ("out", "history", "checkpoint") and isinstance(value, str):
            value = folder / Path(value).expanduser()
        elif name == "map" and isinstance(value, str | list):
            value = [folder / Path(str(file)).expanduser() for file in one_or_many(value)]
        if name == "from_":
            start = {
                name: value if isinstance(value, Path) else str(value)
            }  # it is read once it is clear that no flag overrides it
        else:
            data[key] = value
    return TrainSettings.parse(data, path).model_dump(exclude_unset=True) | start
