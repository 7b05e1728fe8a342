"""Settings, with the same names as flags, as keys of a YAML file and as arguments in Python."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from evosweep.worlds.target_settings import TargetSettings
from ga.rates import ClassicRates, DefaultRates
from robot.draws import MAX_SEED
from robot.files import StrPath, read_yaml
from robot.grid.room import RoomKind
from robot.policy import MAX_STEPS, World
from robot.profile import RobotProfile, read_profile
from robot.records import plain_name

MAX_POPULATION = 100_000
MAX_EPISODES = 1_000_000
MAX_EPISODES_IN_A_GENERATION = 20_000_000


def _path_text(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _one_or_many(value: Any) -> Any:
    return (value,) if isinstance(value, str | os.PathLike) else value or ()


def _profile(value: Any) -> Any:
    return read_profile(value) if isinstance(value, str | os.PathLike) else value


def _faults(value: Any) -> Any:
    """From a mapping, or from texts such as `corrupt=0.01`. A name alone has the rate 1."""
    pairs = value.items() if isinstance(value, dict) else ((*text.split("=", 1), 1)[:2] for text in _one_or_many(value))
    return {plain_name(name).replace("_", "-"): rate for name, rate in pairs}


PathText = Annotated[str, BeforeValidator(_path_text)]
Seed = Annotated[int, Field(ge=0, le=MAX_SEED)]
Minutes = Annotated[float, Field(gt=0, le=1_000_000)]
Steps = Annotated[int, Field(ge=1, le=MAX_STEPS)]


class WorldSettings(RoomKind):
    """Where the robot drives. The room's kind is for the grid world, and is by default the policy's own."""

    map: Annotated[tuple[PathText, ...], BeforeValidator(_one_or_many, json_schema_input_type=str | list[str])] = Field(
        (), description="Map files, in place of generated rooms or homes"
    )
    seed: Seed = 0
    drift: float = Field(1.0, ge=0, le=100, description="Multiplies the robot's drift in the floor world")
    robot: Annotated[RobotProfile | None, BeforeValidator(_profile)] = Field(
        None, description="A robot profile: a file, a built-in name, or its settings"
    )
    blind: bool = Field(False, description="A grid tree reads its own map of visited cells, not a dirt sensor")

    @classmethod
    def from_arguments(cls, arguments: dict[str, Any]) -> Self:
        """From a Python call, where None means unset. Raises InputError."""
        return cls.parse(merged({}, arguments), "settings")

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


class EvaluateSettings(WorldSettings):
    episodes: int | None = Field(None, ge=1, le=MAX_EPISODES, description="On each map, or in all without maps")
    steps: Steps | None = None
    paths: PathText | None = Field(None, description="A folder for one path file for each episode")
    threads: int | None = Field(None, ge=1, le=1024)


class SceneSettings(WorldSettings):
    """One room or home."""

    world: World | None = None

    @model_validator(mode="after")
    def _check_one_map(self) -> Self:
        if len(self.maps) > 1:
            raise ValueError("a robot drives on one map at a time. Give only one")
        return self


class EmulateSettings(SceneSettings):
    chassis: Literal["native", "roomba"] = "native"
    fault: Annotated[dict[str, Annotated[float, Field(ge=0)]], BeforeValidator(_faults)] = Field(default_factory=dict)
    truth: PathText | None = Field(None, description="A path file to write the true path to")


class RunSettings(EmulateSettings):
    port: str | None = None
    baud: int = Field(115_200, ge=300, le=4_000_000)
    emulated: bool = False
    steps: Steps | None = None
    minutes: Minutes | None = None
    log: PathText | None = None
    dock: bool = False

    @model_validator(mode="after")
    def _check_chassis(self) -> Self:
        if self.emulated == bool(self.port):
            raise ValueError("give either --port (`evosweep ports` lists them) or --emulated")
        only_emulated = {"world", "drift", "fault", "truth", *RoomKind.model_fields}
        for name in sorted(self.model_fields_set & only_emulated) if self.port else ():
            raise ValueError(f"--{name} describes an emulator. Give it to `emulate` or `validate`, or use --emulated")
        return self


class TrainSettings(WorldSettings):
    """An unset number takes the default of the world and algorithm."""

    world: World = "grid"
    algorithm: Literal["default", "classic"] = "default"
    population: int | None = Field(None, ge=2, le=MAX_POPULATION)
    rooms: int | None = Field(None, ge=1, le=MAX_EPISODES, description="Episodes for each tree in each generation")
    generations: int | None = Field(None, ge=1, le=10_000_000)
    minutes: Minutes | None = Field(None, description="Stop after this much training")
    steps: Steps | None = Field(None, description="Of a grid episode; by default, one for each cell")
    cell_m: float = Field(0.25, ge=0.02, le=5, description="The side of a grid cell")
    classic: ClassicRates = ClassicRates()
    default: DefaultRates = DefaultRates()
    target: TargetSettings = TargetSettings()
    threads: int | None = Field(None, ge=1, le=1024, description="By default, one for each core")
    scheduler: str | None = Field(None, description="The address of a Dask scheduler")
    out: PathText | None = Field(None, description="The policy file to write")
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
        unused = {"classic", "default"} - {self.algorithm} | ({"drift"} if self.world != "floor" else set())
        changed = self.model_dump(mode="json", exclude_defaults=True, exclude=unused | HOW_IT_RUNS)
        return {"world": self.world, "algorithm": self.algorithm, "seed": self.seed} | changed


HOW_IT_RUNS = {"generations", "minutes", "threads", "scheduler", "out", "history", "checkpoint", "resume"}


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
    folder, data = Path(path).parent, {}
    for key, value in read_yaml(path).items():
        name = str(key).strip().lower()
        if name == "robot" and isinstance(value, str) and (folder / value).is_file():
            value = folder / value
        elif name in ("out", "history", "checkpoint") and isinstance(value, str):
            value = folder / Path(value).expanduser()
        elif name == "map" and isinstance(value, str | list):
            value = [folder / Path(str(file)).expanduser() for file in _one_or_many(value)]
        data[key] = value
    return TrainSettings.parse(data, path).model_dump(exclude_unset=True)
