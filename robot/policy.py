"""The policy file: a tree or tape, all that a run needs, and how it was made. Nothing in it is executed."""

import json
import os
import re
import zlib
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol, Self

from pydantic import Field, GetPydanticSchema, ValidationInfo, field_serializer, field_validator, model_validator

from robot.controller import Controller
from robot.display import as_html
from robot.errors import InputError, note
from robot.file_kinds import RULES_OPENING, Kind, kind_of
from robot.files import StrPath, parse_json, read_bytes
from robot.floor.controller import Observation
from robot.floor.language import FLOOR
from robot.floor.state import Move
from robot.grid.language import GRID
from robot.grid.room import RoomKind
from robot.language import CONTROLLER, Language, Own, Setup
from robot.legs import Limits
from robot.outputs import save
from robot.profile import RobotProfile, Sensor
from robot.records import Record
from robot.rules import policy_data, settings_lines
from robot.tape import MAX_TAPE_MOVES, TapeLanguage
from robot.tree import FloorLeaf, Tape, Tree

FORMAT = "evosweep-policy"
VERSION = 1
MAX_POLICY_BYTES = 4_000_000
MAX_STEPS = 10_000_000
MOST_NOTES = 3
BUILT_IN_FOLDER = Path(__file__).with_name("policies")

WorldName = Literal["grid", "floor", "target"]
LANGUAGES: dict[WorldName, Language[Any]] = {"grid": GRID, "floor": FLOOR, "target": TapeLanguage()}

_READ_BY_ITS_LANGUAGE = GetPydanticSchema(lambda _, schema_of: schema_of(Any))


class Policy(Record):
    world: WorldName
    own: Own = Field(Own(), description="The user's own senses and leaves that the tree uses")
    tree: Annotated[Tree | None, _READ_BY_ITS_LANGUAGE] = Field(
        None, description="A leaf, or [sense, threshold, low, high]"
    )
    tape: Tape | None = Field(None, max_length=MAX_TAPE_MOVES, description="A target policy's moves")
    blind: bool = Field(False, description="The grid tree reads the map of visited cells, even with a dirt sensor")
    cell_m: float = Field(0.25, ge=0.001, le=5, description="How far one move of a grid tree or tape goes")
    steps: int = Field(400, ge=1, le=MAX_STEPS, description="The length of a grid run")
    room: RoomKind = Field(RoomKind(), description="The rooms that a grid tree was trained in")
    course: dict[str, Any] | None = Field(None, description="Where a tape starts and should end")
    robot: RobotProfile = RobotProfile()
    made: dict[str, Any] = Field({}, description="The seed, settings and score of its training")

    _controller: object = None  # a user's own, that it stands for

    @field_validator("tree", "tape")
    @classmethod
    def _read_genome(cls, data: Any, info: ValidationInfo) -> Any:
        language = LANGUAGES.get(info.data.get("world", ""))
        if not language or language.key != info.field_name or data is None:
            return data
        language = language.knowing(own) if (own := info.data.get("own")) else language
        try:
            return language.read(data)
        except ValueError:
            return language.with_declared().read(data)

    @field_serializer("tree")
    def _write_tree(self, tree: Any) -> Any:
        return None if tree is None else self.language.write(tree)

    @model_validator(mode="after")
    def _check_genome(self) -> Self:
        needed, (unwanted,) = self.language.key, {"tree", "tape"} - {self.language.key}
        if not self.genome or getattr(self, unwanted):
            raise ValueError(f"a {self.world} policy has a {needed} and no {unwanted}. Mend it, or train it again")
        try:
            own = self.language.own_in(self.genome)
        except KeyError:  # it names something that is declared, and not yet described
            own = self.language.with_declared().own_in(self.genome)
        self.__dict__["own"] = own.model_copy(update={"controller": self.own.controller})
        return self

    @property
    def language(self) -> Language[Any]:
        language = LANGUAGES[self.world]
        return language.knowing(self.own, self._controller) if self.own else language

    @property
    def genome(self) -> Any:
        """Its tree or its tape, as its language takes it."""
        return getattr(self, self.language.key)

    @property
    def needs_map(self) -> bool:
        return self.language.needs_map(self.genome)

    @property
    def nodes(self) -> int:
        """The nodes of the tree, or the moves on the tape."""
        return self.language.size(self.genome)

    @property
    def size_text(self) -> str:
        return f"{self.nodes:,} {self.language.unit}{'s' * (self.nodes != 1)}"

    @property
    def title(self) -> str:
        return f"{'blind ' * self.blind}{self.world} policy, {self.size_text}"

    def __repr__(self) -> str:
        return f"<{self.title}>"

    def __str__(self) -> str:
        """Its rules, and any settings of its own. This text reads back as a policy that does the same."""
        title = f"# {self.title}"
        if isinstance(score := self.made.get("score"), float):
            checked = "checksum" in self.made
            title += f", scored {score:.4f}" if checked else f", trained to {score:.4f} (before any edit by hand)"
        elif self.made.get("edited"):
            title += ", edited since its training. `evosweep evaluate` gives its score"
        settings = self.model_dump(mode="json", exclude_defaults=True, exclude={"made", "tree", "tape"})
        return "\n".join([title, self.rules(), *(["", *settings_lines(settings)] if len(settings) > 1 else [])])

    def _repr_html_(self) -> str:
        return as_html(self.title, self.made, self.rules())

    def runs_blind(self, sensors: Collection[Sensor], asked: bool = False) -> bool:
        """Whether its tree reads the map of visited cells in place of dirt."""
        return self.language.by_cells and (self.blind or asked or "dirt_grid" not in sensors)

    def controller(self, profile: RobotProfile, seed: int = 0, blind: bool = False) -> Controller:
        """For one run. Raises InputError."""
        return self.language.controller(self.genome, Setup(profile, self.cell_m, blind, seed))

    def why_not_runnable(self) -> str | None:
        """With a remedy, if this program lacks something of its user's own that it needs."""
        return self.language.why_not_runnable(self.genome)

    def limits(self, steps: int | None, minutes: float | None) -> Limits:
        """Of a run on a chassis: those given, or else its language's."""
        if steps or minutes:
            return Limits(steps, minutes and minutes * 60)
        return self.language.usual_limits(self.genome, self.steps)

    @property
    def checksum(self) -> str:
        """Of all that a score depends on. Training saves it, so that an edit shows."""
        data = self.model_dump(mode="json", exclude_defaults=True, exclude={"made"})
        return f"{zlib.crc32(json.dumps(data, sort_keys=True).encode()):08x}"

    def rules(self) -> str:
        return self.language.rules(self.genome)

    def to_data(self) -> dict[str, Any]:
        return {"format": FORMAT, "version": VERSION} | self.model_dump(mode="json", exclude_defaults=True)

    @classmethod
    def from_data(cls, data: Any, source: object) -> Self:
        """Raises InputError, whose message starts with `source`."""
        fields = {str(key).lower(): value for key, value in data.items()} if isinstance(data, dict) else {}
        if str(fields.pop("format", "")).lower() != FORMAT:
            raise InputError(f'{source}: not a policy: it lacks "format": "{FORMAT}". Make one with `evosweep train`.')
        version = fields.pop("version", None)
        if type(version) in (int, float) and version > VERSION:
            raise InputError(f"{source}: policy version {version} is newer than this program's. Upgrade evosweep.")
        if version != VERSION:
            raise InputError(f'{source}: the version is {version!r:.60}. Write "version": {VERSION}.')
        policy = cls.parse(fields, source)
        if "checksum" not in policy.made or policy.made["checksum"] == policy.checksum:
            return policy
        # Its score was another policy's.
        made = {name: value for name, value in policy.made.items() if name not in ("score", "checksum")}
        return policy.model_copy(update={"made": made | {"edited": True}})

    @classmethod
    def from_rules(cls, text: str, source: object = "the rules") -> Self:
        """From what `str` gives, edited or not. Raises InputError, whose message starts with `source`."""
        return cls.parse(policy_data(text, LANGUAGES, source), source)

    def save_rules(self, path: StrPath) -> None:
        """As text to edit, which loads like any policy file. Raises StorageError."""
        save(path, Kind.POLICY, f"{self}\n")

    def save(self, path: StrPath) -> None:
        """An earlier policy of that name is kept under another. Raises StorageError."""
        save(path, Kind.POLICY, json.dumps(self.to_data(), separators=(",", ":"), allow_nan=False) + "\n")


class Decides(Protocol):
    def decide(self, observation: Observation) -> Move: ...


# Or the name of a built-in policy, or a user's own controller.
type PolicySource = Policy | StrPath | Decides | Callable[[Observation], Move]


def load_policy(source: PolicySource) -> Policy:
    """Read a policy file, or a built-in policy by its name, and note tests that decide nothing.

    A user's own controller gives a policy that stands for it. Raises InputError.
    """
    policy = read_policy(source)
    if "checksum" not in policy.made:  # evolution may leave such tests, and has scored them
        for remark in policy.language.settled_tests(policy.genome)[:MOST_NOTES]:
            note("%s: %s", "the policy" if source is policy else source, remark)
    return policy


def _standing_for(controller: Any) -> Policy:
    if isinstance(controller, type) or not callable(getattr(controller, "decide", controller)):
        raise InputError(
            f"{controller!r:.60}: not a policy. Give a file, a Policy, a function, or an object with a `decide` method."
        )
    name = getattr(controller, "__name__", type(controller).__name__)[:100]
    policy = Policy(world="floor", own=Own(controller=name), tree=FloorLeaf(CONTROLLER, ()))
    policy._controller = controller
    return policy


def read_policy(source: PolicySource) -> Policy:
    if not isinstance(source, str | os.PathLike):
        return source if isinstance(source, Policy) else _standing_for(source)
    path = Path(source)
    if not path.is_file():
        built_in = {file.stem: file for file in sorted(BUILT_IN_FOLDER.glob("*.json"))}
        if str(source).lower() not in built_in:
            raise InputError(
                f"{source}: no such policy file. Check the name, make one with `evosweep train`, "
                f"or name a built-in: {', '.join(built_in)}."
            )
        path = built_in[str(source).lower()]
    content = read_bytes(path, MAX_POLICY_BYTES)
    text = content.decode(json.detect_encoding(content), "replace")  # PowerShell's `>` writes UTF-16
    is_json = re.match(r"\s*[{[]", text) or (path.suffix.lower() == ".json" and not RULES_OPENING.match(text))
    if is_json:
        return Policy.from_data(parse_json(content, path), source)
    if (kind := kind_of(path)) not in (Kind.POLICY, Kind.OTHER):
        raise InputError(f"{source}: this is {kind.value}, not a policy. Check the order of the arguments.")
    return Policy.from_rules(text, source)
