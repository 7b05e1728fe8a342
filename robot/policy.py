"""The policy file: a tree or tape, all that a run needs, and how it was made. Nothing in it is executed."""

import json
import zlib
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationInfo, field_serializer, field_validator, model_validator

from robot.errors import InputError
from robot.file_kinds import Kind
from robot.files import StrPath, read_json
from robot.grid.language import GRID, read_move
from robot.grid.room import RoomKind
from robot.notes import note
from robot.outputs import save
from robot.profile import RobotProfile
from robot.records import Record
from robot.tree import Language, Tree, count_nodes
from robot.tree_text import settled_tests, tree_from_data, tree_to_data, tree_to_rules

FORMAT = "evosweep-policy"
VERSION = 1
MAX_POLICY_BYTES = 4_000_000
MAX_STEPS = 10_000_000
MAX_TAPE_MOVES = 100_000
MOST_NOTES = 3
BUILT_IN_FOLDER = Path(__file__).with_name("policies")

World = Literal["grid", "floor", "target"]


def language_of(world: str) -> Language:
    if world == "floor":
        from robot.floor.language import FLOOR

        return FLOOR
    return GRID


class Policy(Record):
    world: World
    tree: Tree = Field(None, description="A leaf, or [sense, threshold, low, high]")
    tape: tuple[str, ...] | None = Field(None, max_length=MAX_TAPE_MOVES, description="A target policy's moves")
    blind: bool = Field(False, description="The grid tree reads the map of visited cells, even with a dirt sensor")
    cell_m: float = Field(0.25, ge=0.001, le=5, description="How far one move of a grid tree or tape goes")
    steps: int = Field(400, ge=1, le=MAX_STEPS, description="The length of a grid run")
    room: RoomKind = Field(RoomKind(), description="The rooms that a grid tree was trained in")
    course: dict[str, Any] | None = Field(None, description="Where a tape starts and should end")
    robot: RobotProfile = RobotProfile()
    made: dict[str, Any] = Field({}, description="The seed, settings and score of its training")

    @field_validator("tree")
    @classmethod
    def _read_tree(cls, tree: Any, info: ValidationInfo) -> Tree:
        if tree is None or "world" not in info.data:
            return None
        return tree_from_data(tree, language_of(info.data["world"]))

    @field_serializer("tree")
    def _write_tree(self, tree: Tree) -> Any:
        return None if tree is None else tree_to_data(tree, self.language)

    @field_validator("tape")
    @classmethod
    def _read_tape(cls, tape: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return tape and tuple(map(read_move, tape))

    @model_validator(mode="after")
    def _check_genes(self) -> Self:
        needed, unwanted = ("tape", "tree") if self.world == "target" else ("tree", "tape")
        if not getattr(self, needed) or getattr(self, unwanted):
            raise ValueError(f"a {self.world} policy has a {needed} and no {unwanted}. Mend it, or train it again")
        return self

    @property
    def language(self) -> Language:
        return language_of(self.world)

    @property
    def nodes(self) -> int:
        """The nodes of the tree, or the moves on the tape."""
        return len(self.tape) if self.tape else count_nodes(self.tree)

    @property
    def checksum(self) -> str:
        """Of all that a score depends on. Training saves it, so that an edit shows."""
        data = self.model_dump(mode="json", exclude_defaults=True, exclude={"made"})
        return f"{zlib.crc32(json.dumps(data, sort_keys=True).encode()):08x}"

    def rules(self) -> str:
        if self.tape:
            from robot.tape import describe_tape

            return describe_tape(self.tape)
        return "\n".join(tree_to_rules(self.tree, self.language))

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

    def save(self, path: StrPath) -> None:
        """An earlier policy of that name is kept under another. Raises StorageError."""
        save(path, Kind.POLICY, json.dumps(self.to_data(), separators=(",", ":"), allow_nan=False) + "\n")


def load_policy(source: Policy | StrPath) -> Policy:
    """Read a policy file, or a built-in policy by its name, and note tests that decide nothing. Raises InputError."""
    policy = source if isinstance(source, Policy) else _read_policy(source)
    if "checksum" not in policy.made:  # evolution may leave such tests, and has scored them
        for fault in settled_tests(policy.tree, policy.language)[:MOST_NOTES]:
            note("%s: %s", "the policy" if source is policy else source, fault)
    return policy


def _read_policy(source: StrPath) -> Policy:
    path = Path(source)
    if not path.is_file():
        built_in = {file.stem: file for file in sorted(BUILT_IN_FOLDER.glob("*.json"))}
        if str(source).lower() not in built_in:
            raise InputError(
                f"{source}: no such policy file. Check the name, make one with `evosweep train`, "
                f"or name a built-in: {', '.join(built_in)}."
            )
        path = built_in[str(source).lower()]
    return Policy.from_data(read_json(path, MAX_POLICY_BYTES), source)
