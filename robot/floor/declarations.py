"""The decorators that declare a sense or a leaf. Dispatch, genes, schemas and the docs' tables follow from them.

Either takes a function, or a dataclass whose fields are its state for one run and whose methods are these:

    sense    read(robot), and optionally update(robot), which follows every motion
    leaf     begin(robot, numbers), and optionally go_on(robot, numbers), which gives None once it is done
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, NamedTuple

from robot.floor.state import Move
from robot.language import Sense
from robot.records import name_of


class Number(NamedTuple):
    """One of a leaf's numbers. A file may leave it out, and then it has its usual value."""

    least: float
    usual: float
    greatest: float
    meaning: str = ""
    explore: bool = False  # a new leaf draws it from all of its range above 0, and not from near the usual value
    step: float = 1.0  # how far training nudges it, against others. Less where a small change costs much coverage


class Numbers(SimpleNamespace):
    """A leaf's numbers in one tree, by name."""


def _undeclared(*arguments: object) -> Any:
    raise AssertionError("a policy file only describes this, so it can be shown and not run")


@dataclass(frozen=True, kw_only=True)
class FloorSense(Sense):
    state: Callable[[], object] | None = None
    read: Callable[..., float] = _undeclared
    update: Callable[..., None] | None = None
    needs_map: bool = False


@dataclass(frozen=True, kw_only=True)
class LeafKind:
    name: str
    numbers: Mapping[str, Number]
    wording: str = ""  # in place of its name
    order: int = 100  # among the leaves, and then by name. A seeded training depends on it
    drawn: bool = True  # by a training that is not told which leaves to use
    state: Callable[[], object] | None = None
    begin: Callable[..., Move] = _undeclared
    go_on: Callable[..., Move | None] | None = None
    needs_map: bool = False


SENSES: dict[str, FloorSense] = {}
LEAVES: dict[str, LeafKind] = {}


def _parts(source: Any, first: str, second: str) -> dict[str, Any]:
    """The name, state and two functions of a declaration."""
    name = name_of(source)
    if isinstance(source, type):
        return {"name": name, "state": source, first: getattr(source, first), second: getattr(source, second, None)}
    return {"name": name, "state": None, first: source, second: None}


def sense[Declared: Callable[..., Any]](
    least: float, greatest: float, **details: Any
) -> Callable[[Declared], Declared]:
    """Readings are cut to this range. The docstring is its meaning, and `details` are other fields of a Sense."""

    def declare(source: Declared) -> Declared:
        meaning, parts = " ".join((inspect.getdoc(source) or "").split()), _parts(source, "read", "update")
        declared = FloorSense(least=float(least), greatest=float(greatest), meaning=meaning, **parts, **details)
        SENSES[declared.name] = declared
        return source

    return declare


def leaf[Declared: Callable[..., Any]](numbers: Mapping[str, Number], **details: Any) -> Callable[[Declared], Declared]:
    """`details` are other fields of a LeafKind."""

    def declare(source: Declared) -> Declared:
        declared = LeafKind(numbers=numbers, **_parts(source, "begin", "go_on"), **details)
        LEAVES[declared.name] = declared
        return source

    return declare
