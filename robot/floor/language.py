"""What a floor tree can sense and do."""

import pkgutil
import re
from collections.abc import Collection, Iterable
from functools import cache, cached_property
from importlib import import_module
from typing import Any, NamedTuple, Self

import robot.floor.leaves
import robot.floor.senses
from robot.controller import Controller
from robot.errors import InputError
from robot.floor.controller import GuardedController, TreeController
from robot.floor.deciding import Decider
from robot.floor.declarations import LEAVES, SENSES, FloorSense, LeafKind, Number
from robot.floor.guard import REVISION
from robot.language import CONTROLLER, Own, OwnSense, Setup, TreeLanguage
from robot.legs import Limits
from robot.plugins import load_plugin, plugin_names
from robot.records import is_number, number_in, number_text, suggest
from robot.tree import Branch, FloorLeaf, Leaf, Tree, preorder

RUN_MINUTES, STOPPING_RUN_MINUTES = 30, 120  # the second, for a tree that can end by itself
PLUGINS = "evosweep.declarations"
NO_MAP = (
    "this policy finds its way by a map of the home. Give --map. To make one, use `evosweep run surveyor` and then "
    "`evosweep map`, or see docs/maps.md for other kinds. `champion` needs none."
)


def names_in(tree: Tree) -> tuple[set[str], set[str]]:
    """Of the senses that it tests, and of its leaves."""
    nodes = preorder(tree)
    senses = {node.sense for node in nodes if type(node) is Branch}
    return senses, {node.action for node in nodes if type(node) is FloorLeaf}


class Program(NamedTuple):
    """A tree and today's declarations of all that it uses, or else a user's own controller."""

    language: FloorLanguage
    tree: Tree
    own_controller: object = None


class FloorLanguage(TreeLanguage):
    guard_revision = REVISION
    leaves: dict[str, LeafKind]

    def __init__(self, senses: Iterable[FloorSense], leaves: Iterable[LeafKind], controller: object = None) -> None:
        self._senses, self._controller = list(senses), controller
        super().__init__(self._senses)
        self.leaves = {kind.name: kind for kind in sorted(leaves, key=lambda kind: (kind.order, kind.name))}

    def __reduce__(self) -> tuple[Any, ...]:
        """Without its deciders, which are closures."""
        return type(self), (self._senses, list(self.leaves.values()), self._controller)

    @cached_property
    def decider(self) -> Decider:
        return Decider(self._senses, list(self.leaves.values()))

    @cached_property
    def watcher(self) -> Decider:
        """The senses and the guard, for something that decides in place of a tree."""
        return Decider(self._senses, [])

    def read_leaf(self, data: Any) -> FloorLeaf:
        if isinstance(data, FloorLeaf):
            data = self.write_leaf(data) if data.action in self.leaves else {"do": data.action}
        if not isinstance(data, dict):
            raise ValueError(
                f'a floor leaf is {data!r:.60}. Write an object, such as {{"do": "drive", "turn_deg": 90}}'
            )
        fields = {str(key).strip().lower(): value for key, value in data.items()}
        name = str(fields.pop("do", "drive")).strip().lower()
        if name not in self.leaves:
            raise ValueError(f"unknown leaf {name!r:.60}. {suggest(name, list(self.leaves))}")
        numbers = self.leaves[name].numbers
        for key, value in fields.items():
            if key not in numbers:
                raise ValueError(f"a {name} leaf has no {key!r:.60}. {suggest(key, ['do', *numbers])}")
            least, most = numbers[key].least, numbers[key].greatest
            if not is_number(value) or not least <= value <= most:
                raise ValueError(f"{key} of a {name} leaf is {value!r:.60}. Write a number from {least:g} to {most:g}")
        return FloorLeaf(name, tuple(float(fields.get(key, number.usual)) for key, number in numbers.items()))

    def write_leaf(self, leaf: Leaf) -> dict[str, Any]:
        assert type(leaf) is FloorLeaf
        return {"do": leaf.action} | dict(zip(self.leaves[leaf.action].numbers, leaf.numbers, strict=False))

    def describe_leaf(self, leaf: Leaf) -> str:
        fields = self.write_leaf(leaf)
        kind = self.leaves[fields.pop("do")]
        numbers = ", ".join(f"{key} {number_text(value)}" for key, value in fields.items())
        return (kind.wording or kind.name) + f" ({numbers})" * bool(numbers)

    def read_rule(self, words: str, moves_before: int) -> dict[str, Any]:
        name, bracket, inside = map(str.strip, words.partition("("))
        if bracket and not inside.endswith(")"):
            raise ValueError("a leaf's numbers end with `)`. Add it, or remove what follows it")
        names = {kind.wording.lower(): kind.name for kind in self.leaves.values() if kind.wording}
        fields: dict[str, Any] = {"do": names.get(name, name)}
        for part in filter(None, map(str.strip, re.split("[,;]", inside[:-1]))):
            if not (pair := re.fullmatch(r"([a-z]\w*)(?: ?[=:] ?| )(.+)", part)) or pair[1] in fields:
                raise ValueError(f"{part!r:.60} is out of place. Name each number once, as in (turn_deg 37.5, ...)")
            fields[pair[1]] = number_in(pair[2])
        return fields

    def leaf_schema(self) -> dict[str, Any]:
        def schema(kind: LeafKind) -> dict[str, Any]:
            numbers = {
                key: {"type": "number", "minimum": least, "default": usual, "maximum": greatest, "description": meaning}
                for key, (least, usual, greatest, meaning, *_) in kind.numbers.items()
            }
            properties = {"do": {"const": kind.name}, **numbers}
            return {"type": "object", "properties": properties, "additionalProperties": False}

        return {"anyOf": list(map(schema, self.leaves.values()))}

    def knowing(self, own: Own, controller: object = None) -> Self:
        """A description comes before a declaration, so that a file opens however its user's code has changed."""
        senses = [FloorSense(name=name, **dict(sense)) for name, sense in own.senses.items() if name not in self.senses]
        leaves = [
            LeafKind(name=name, numbers={key: Number(*ends) for key, ends in numbers.items()})
            for name, numbers in own.leaves.items()
            if name not in self.leaves
        ]
        if own.controller:
            leaves.append(LeafKind(name=CONTROLLER, numbers={}, wording=f"own controller {own.controller}"))
        return type(self)([*self._senses, *senses], [*self.leaves.values(), *leaves], controller)

    def with_declared(self, names: Collection[str] | None = None) -> Self:
        """Or only with those of these names."""
        if names is None or not set(names) <= {*SENSES, *LEAVES}:
            _load_plugins()
        parts: dict[str, FloorSense | LeafKind] = {**SENSES, **LEAVES}
        wanted = {name for name, part in parts.items() if not part.needs_map} if names is None else set(names)
        senses = [SENSES[name] for name in sorted(wanted & SENSES.keys() - self.senses.keys())]
        leaves = [LEAVES[name] for name in wanted & LEAVES.keys() - self.leaves.keys()]
        return type(self)([*self._senses, *senses], [*self.leaves.values(), *leaves]) if senses or leaves else self

    def own_in(self, tree: Tree) -> Own:
        tested, done = names_in(tree)
        senses, leaves = sorted(tested - FLOOR.senses.keys()), sorted(done - {*FLOOR.leaves, CONTROLLER})
        return Own(
            senses={
                name: OwnSense(least=(of := self.senses[name]).least, greatest=of.greatest, whole=of.whole)
                for name in senses
            },
            leaves={
                name: {key: (of.least, of.usual, of.greatest) for key, of in self.leaves[name].numbers.items()}
                for name in leaves
            },
        )

    def needs_map(self, tree: Tree) -> bool:
        senses, leaves = names_in(tree)
        return not MAP_PARTS.isdisjoint(senses | leaves)

    def program(self, tree: Tree) -> Program:
        """Raises InputError unless all that it uses is declared, and takes the tree's numbers."""
        if self._controller is not None:
            return Program(MAPLESS.with_declared(), tree, self._controller)
        if CONTROLLER in self.leaves:
            name = self.leaves[CONTROLLER].wording
            raise InputError(f"the policy stands for your {name}. In Python, give that object as the policy.")
        own = self.own_in(tree)
        built_in = FLOOR if self.needs_map(tree) else MAPLESS
        language = built_in.with_declared([*own.senses, *own.leaves])
        if missing := sorted(own.senses.keys() - language.senses.keys() | own.leaves.keys() - language.leaves.keys()):
            raise InputError(
                f"the policy uses your own {', '.join(missing)}, which nothing has declared. "
                "Import the file that does, or install it as a plug-in: see docs/extending.md."
            )
        try:
            return Program(language, tree if language is built_in else language.read(self.write(tree)))
        except ValueError as error:
            raise InputError(f"the policy was made with another declaration: {str(error).rstrip('.')}.") from None

    def why_not_runnable(self, tree: Tree) -> str | None:
        try:
            self.program(tree)
        except InputError as error:
            return str(error)
        return None

    def controller(self, tree: Tree, setup: Setup) -> Controller:
        language, tree, own = self.program(tree)
        if language.decider.needs_map:
            raise InputError(NO_MAP)
        if own is None:
            return TreeController(language.decider, tree, setup)
        return GuardedController(language.watcher, own, setup)

    def usual_limits(self, genome: Tree, steps: int) -> Limits:
        stops = any(type(node) is FloorLeaf and node.action in ("stop", "explore") for node in preorder(genome))
        return Limits(seconds=(STOPPING_RUN_MINUTES if stops else RUN_MINUTES) * 60.0)


@cache
def _load_plugins() -> None:
    for name in plugin_names(PLUGINS):
        load_plugin(PLUGINS, name)


for _module in pkgutil.iter_modules(robot.floor.leaves.__path__, "robot.floor.leaves."):
    import_module(_module.name)

FLOOR = FloorLanguage(SENSES.values(), LEAVES.values())
# A tree that uses none of these is run without them, and so without the compiler.
MAP_PARTS = frozenset(name for parts in (SENSES, LEAVES) for name, part in parts.items() if part.needs_map)
MAPLESS = FloorLanguage(
    (sense for sense in SENSES.values() if not sense.needs_map),
    (kind for kind in LEAVES.values() if not kind.needs_map),
)
