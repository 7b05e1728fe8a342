"""What a floor tree can sense and do."""

import pkgutil
from collections.abc import Iterable
from functools import cached_property
from importlib import import_module
from typing import Any

import robot.floor.leaves
import robot.floor.senses
from robot.floor.controller import FloorController
from robot.floor.deciding import Decider
from robot.floor.declarations import LEAVES, SENSES, FloorSense, LeafKind
from robot.language import Setup, TreeLanguage
from robot.legs import Limits
from robot.records import is_number, suggest
from robot.tree import FloorLeaf, Leaf, Tree

RUN_MINUTES = 30


class FloorLanguage(TreeLanguage):
    def __init__(self, senses: Iterable[FloorSense], leaves: Iterable[LeafKind]) -> None:
        self._senses = list(senses)
        super().__init__(self._senses)
        self.leaves = {kind.name: kind for kind in sorted(leaves, key=lambda kind: (kind.order, kind.name))}

    @cached_property
    def decider(self) -> Decider:
        return Decider(self._senses, list(self.leaves.values()))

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
        numbers = ", ".join(f"{key} {value:g}" for key, value in fields.items())
        return (kind.wording or kind.name) + f" ({numbers})" * bool(numbers)

    def leaf_schema(self) -> dict[str, Any]:
        def schema(kind: LeafKind) -> dict[str, Any]:
            numbers = {
                key: {"type": "number", "minimum": least, "default": usual, "maximum": greatest, "description": meaning}
                for key, (least, usual, greatest, meaning, _) in kind.numbers.items()
            }
            properties = {"do": {"const": kind.name}, **numbers}
            return {"type": "object", "properties": properties, "additionalProperties": False}

        return {"anyOf": list(map(schema, self.leaves.values()))}

    def controller(self, tree: Tree, setup: Setup) -> FloorController:
        return FloorController(self.decider, tree, setup)

    def usual_limits(self, steps: int) -> Limits:
        return Limits(seconds=RUN_MINUTES * 60.0)


for _module in pkgutil.iter_modules(robot.floor.leaves.__path__, "robot.floor.leaves."):
    import_module(_module.name)

FLOOR = FloorLanguage(SENSES.values(), LEAVES.values())
