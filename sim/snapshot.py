"""Readies a function for numba: copies it with all that it can reach, as that is now, and digests it.

So a kernel needs no list of its callees, and a changed function, constant or record can never meet a stale cache.
"""

import dis
import hashlib
import sys
from collections.abc import Mapping
from enum import Enum, EnumType
from numbers import Number
from types import CellType, CodeType, FunctionType, ModuleType, NoneType, UnionType
from typing import Any, Union, get_args, get_origin
from uuid import uuid4

import numpy as np
from numba.extending import register_jitable

from robot.errors import InputError
from robot.inlining import OUT_OF_LINE

# Our own functions keep within their tables, and counting references to those would halve their speed.
_UNCHECKED = {"error_model": "numpy", "_nrt": False}
# Any other fails where plain Python would.
_CHECKED = {"error_model": "python", "_nrt": True, "boundscheck": True}

_PLAIN = (NoneType, Number, str, bytes, slice, frozenset, Enum, ModuleType, np.bool_, np.dtype, np.ufunc)
_LIBRARIES = sys.stdlib_module_names - {"__main__"} | {"numba", "numpy", "scipy"}

# Copies that reach no code of a user's, by their code and digest. Kernels share them, so numba compiles each once.
_shared: dict[tuple[CodeType, bytes], FunctionType] = {}


def _is_ours(function: FunctionType) -> bool:
    return str(function.__module__).startswith(("robot.", "sim."))


def _holds_only_numbers(kind: Any) -> bool:
    if get_origin(kind) in (Union, UnionType) or tuple in getattr(get_origin(kind), "__mro__", ()):
        return all(map(_holds_only_numbers, get_args(kind)))
    if hasattr(kind, "_fields"):
        return all(map(_holds_only_numbers, kind.__annotations__.values()))
    return kind in (None, NoneType, ..., bool, int, float)


def _options(function: FunctionType) -> dict[str, object]:
    """An array that is returned uncounted would be freed twice."""
    is_safe = _is_ours(function) and _holds_only_numbers(function.__annotations__.get("return", Any))
    return (_UNCHECKED if is_safe else _CHECKED) | {
        "forceinline": function not in OUT_OF_LINE,
        "no_cfunc_wrapper": True,
    }


def _outer_names(code: CodeType) -> list[list[str]]:
    """Each global or captured name that it reads, followed by the attributes that it then takes."""
    paths: list[list[str]] = []
    path, high_bits = None, 0
    variables = list(dict.fromkeys((*code.co_varnames, *code.co_cellvars, *code.co_freevars)))
    # `dis.get_instructions` would add a fifth of a second to each command.
    for number, low_bits in zip(code.co_code[::2], code.co_code[1::2], strict=True):
        step, argument, high_bits = dis.opname[number], high_bits | low_bits, 0
        if step == "EXTENDED_ARG":
            high_bits = argument << 8
        elif step in ("LOAD_GLOBAL", "LOAD_DEREF"):
            paths.append(path := [code.co_names[argument >> 1] if step == "LOAD_GLOBAL" else variables[argument]])
        elif path and step == "LOAD_ATTR":
            path.append(code.co_names[argument >> 1])
        elif step != "CACHE":
            path = None
    return paths + [path for inner in code.co_consts if isinstance(inner, CodeType) for path in _outer_names(inner)]


def _is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES


def _refuse_unseeded(*names: str) -> None:
    if any("random" in name.split(".") for name in names):
        raise InputError(
            "a sense or leaf of yours draws from `random` or `numpy.random`, so no run of it could be replayed. "
            "Use `robot.chance`, or `evosweep.uniform(robot)` in a leaf."
        )


def _wording(value: Any) -> str:
    """Text that is the same only for the same value. Where that is not certain, it is never the same."""
    module, name = getattr(value, "__module__", None) or "", getattr(value, "__name__", "")
    if _is_library(module) and getattr(sys.modules.get(module), name, None) is value:
        return f"{module}.{name}"
    is_plain = isinstance(value, _PLAIN) or (isinstance(value, type) and issubclass(value, Exception))
    return repr(value) if is_plain else uuid4().hex


def _records_in(annotated: Any) -> tuple[type, ...]:
    return tuple(kind for kind in getattr(annotated, "__annotations__", {}).values() if hasattr(kind, "_fields"))


class Snapshot:
    """Copies functions together with all that they refer to, as it is now, and digests it."""

    def __init__(self) -> None:
        self.digest = hashlib.sha256()
        self._is_all_ours = True  # of what the digest covers
        self._copies: dict[FunctionType, FunctionType] = {}
        self._callees: dict[FunctionType, tuple[bytes, bool]] = {}  # those two, for each that is finished

    def of_function(self, function: Any, **replaced: object) -> FunctionType:
        code, cells = function.__code__, tuple(CellType() for _ in function.__closure__ or ())
        # Loading from the cache imports this, and a user's module may be gone by then, or never had a name.
        module = function.__module__ if _is_ours(function) else __name__
        copy = FunctionType(code, {"__name__": module}, None, function.__defaults__, cells)
        self._copies[function], copy.__kwdefaults__ = copy, function.__kwdefaults__
        defaults = function.__defaults__, tuple((function.__kwdefaults__ or {}).items())
        self.of((code, repr(_options(function)), defaults, _records_in(function)))
        captured = dict(zip(code.co_freevars, (cell.cell_contents for cell in function.__closure__ or ()), strict=True))
        paths = [*_outer_names(code), *([name] for name in (*replaced, *captured))]
        copy.__globals__.update(self._members(function.__globals__ | replaced | captured, paths))
        for name, cell in zip(captured, cells, strict=True):
            cell.cell_contents = copy.__globals__[name]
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

    def _callee(self, function: FunctionType) -> FunctionType:
        if function not in self._copies:
            callers = self.digest, self._is_all_ours
            self.digest, self._is_all_ours = hashlib.sha256(), _is_ours(function)
            copy, key = self.of_function(function), (function.__code__, self.digest.digest())
            if not (self._is_all_ours and key in _shared):
                register_jitable(**_options(function))(copy)
            if self._is_all_ours:
                self._copies[function] = _shared.setdefault(key, copy)
            self._callees[function] = self.digest.digest(), self._is_all_ours
            self.digest, self._is_all_ours = callers
        digest, is_all_ours = self._callees.get(function) or (b"caller %d" % list(self._copies).index(function), False)
        self.digest.update(digest)
        self._is_all_ours &= is_all_ours
        return self._copies[function]

    def of(self, value: Any) -> Any:
        value = getattr(value, "py_func", value)  # its own cache could be stale
        if isinstance(value, FunctionType) and not _is_library(value.__module__):
            return self._callee(value)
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
        elif isinstance(value, EnumType):
            self.of(tuple((member.name, member.value) for member in list[Any](value)))
        else:
            _refuse_unseeded(type(getattr(value, "__self__", None)).__module__)
            self.digest.update(_wording(value).encode())
        return value
