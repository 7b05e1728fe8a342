"""Readies a function for numba: copies it with all that it can reach, as that is now, and digests it.

So a kernel needs no list of its callees, and a changed function, constant or record can never meet a stale cache.
"""

import dis
import hashlib
import sys
from collections.abc import Mapping
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.extending import register_jitable

from robot.errors import InputError

# Our own functions keep within their tables, and counting references to those would halve their speed.
_UNCHECKED = {"forceinline": True, "error_model": "numpy", "_nrt": False}
# Any other fails where plain Python would.
_CHECKED = {"forceinline": True, "error_model": "python", "_nrt": True, "boundscheck": True}


_LIBRARIES = sys.stdlib_module_names - {"__main__"} | {"numba", "numpy", "scipy"}


def _is_ours(function: FunctionType) -> bool:
    return str(function.__module__).startswith(("robot.", "sim."))


def _options(function: FunctionType) -> dict[str, object]:
    result = function.__annotations__.get("return")
    returns_array = "ndarray" in str(getattr(result, "__annotations__", result))  # which must be counted
    return _UNCHECKED if _is_ours(function) and not returns_array else _CHECKED


def _globals_used(code: CodeType) -> list[list[str]]:
    """Each as its name, and the attributes that are then taken of it."""
    paths: list[list[str]] = []
    in_path = False
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_GLOBAL":
            paths.append([step.argval])
        elif in_path and step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            paths[-1].append(step.argval)
        in_path = step.opname == "LOAD_GLOBAL" or (
            in_path and step.opname in ("LOAD_ATTR", "LOAD_METHOD", "EXTENDED_ARG")
        )
    return paths + [path for inner in code.co_consts if isinstance(inner, CodeType) for path in _globals_used(inner)]


def _is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES


def _refuse_unseeded(*names: str) -> None:
    if any("random" in name.split(".") for name in names):
        raise InputError(
            "a sense or leaf of yours draws from `random` or `numpy.random`, so no run of it could be replayed. "
            "Use `robot.chance`, or `evosweep.uniform(robot)` in a leaf."
        )


def _records_in(annotated: Any) -> tuple[type, ...]:
    return tuple(kind for kind in getattr(annotated, "__annotations__", {}).values() if hasattr(kind, "_fields"))


class Snapshot:
    """Copies functions together with all that they refer to, as it is now, and digests it."""

    def __init__(self) -> None:
        self.digest = hashlib.sha256()
        self._copies: dict[FunctionType, FunctionType] = {}

    def of_function(self, function: Any, **replaced: object) -> FunctionType:
        code, known = function.__code__, function.__globals__ | replaced
        self.of((code, _options(function), function.__defaults__, _records_in(function)))
        cells = tuple(CellType(self.of(cell.cell_contents)) for cell in function.__closure__ or ())
        copy = FunctionType(code, {"__name__": function.__module__}, None, function.__defaults__, cells)
        self._copies[function] = copy
        copy.__globals__.update(self._members(known, [*_globals_used(code), *([name] for name in replaced)]))
        return copy

    def users_functions(self) -> list[FunctionType]:
        return [function for function in self._copies if not _is_ours(function)]

    def _members(self, known: Mapping[str, Any], paths: list[list[str]]) -> dict[str, Any]:
        members = {}
        for name in dict.fromkeys(name for name, *_ in paths if name in known):
            value, inner = known[name], [rest for first, *rest in paths if first == name and rest]
            if not isinstance(value, ModuleType):
                members[name] = self.of(value)
            elif _is_library(value.__name__):
                _refuse_unseeded(value.__name__, *(attribute for attribute, *_ in inner))
                members[name] = self.of(value)
            else:  # a module of the user's, whose functions and constants are copied like any other
                attributes = {key: getattr(value, key) for key, *_ in inner if hasattr(value, key)}
                members[name] = ModuleType(value.__name__)
                vars(members[name]).update(self._members(attributes, inner))
        return members

    def of(self, value: Any) -> Any:
        value = getattr(value, "py_func", value)  # its own cache could be stale
        if isinstance(value, FunctionType) and not _is_library(value.__module__):
            if value not in self._copies:
                register_jitable(**_options(value))(self.of_function(value))
            self.digest.update(b"function %d" % list(self._copies).index(value))
            return self._copies[value]
        if isinstance(value, np.ndarray):
            self.of((value.dtype, value.shape, value.tobytes()))
            return value.copy()
        if isinstance(value, CodeType):
            self.digest.update(value.co_code)
            self.of((value.co_names, value.co_consts))
        elif isinstance(value, tuple):
            self.digest.update(repr((len(value), getattr(value, "_fields", ()))).encode())
            for item in value:
                self.of(item)
        elif hasattr(value, "_fields"):
            self.of((value._fields, _records_in(value)))
        else:
            _refuse_unseeded(type(getattr(value, "__self__", None)).__module__)
            is_library = callable(value) and _is_library(getattr(value, "__module__", None))
            self.digest.update(
                f"{value.__module__}.{value.__name__}".encode()
                if is_library and hasattr(value, "__name__")
                else repr(value).encode()
            )
        return value
