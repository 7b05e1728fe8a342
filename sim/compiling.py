"""Compiles the simulator's kernels with numba, and keeps its disk cache honest.

Every function that a kernel can reach is compiled with it, so the simulator and the robot run one source. Compiled and
plain code differ on `hypot`, powers, float32 and small-integer overflow, so those functions keep to 64-bit integers,
basic float64 arithmetic and tables.

numba stamps a cache entry with the kernel's own file only, and files it under the kernel's name. So that name gets a
digest of all the code, constants and records that the kernel can reach.
"""

import dis
import hashlib
import pickle
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache, wraps
from pathlib import Path
from types import CellType, CodeType, FunctionType
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.extending import register_jitable
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])

# Our own functions keep within their tables, and counting references to those would halve their speed.
_UNCHECKED = {"forceinline": True, "error_model": "numpy", "_nrt": False}
# Any other fails where plain Python would.
_CHECKED = {"forceinline": True, "error_model": "python", "_nrt": True, "boundscheck": True}


def _options(function: FunctionType) -> dict[str, object]:
    result = function.__annotations__.get("return")
    returns_array = "ndarray" in str(getattr(result, "__annotations__", result))  # which must be counted
    return _UNCHECKED if function.__module__.startswith(("robot.", "sim.")) and not returns_array else _CHECKED


def _global_names(code: CodeType) -> list[str]:
    own = [step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"]
    return own + [name for inner in code.co_consts if isinstance(inner, CodeType) for name in _global_names(inner)]


def _records_in(annotated: Any) -> tuple[type, ...]:
    return tuple(kind for kind in getattr(annotated, "__annotations__", {}).values() if hasattr(kind, "_fields"))


class _Snapshot:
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
        names = dict.fromkeys([*_global_names(code), *replaced])
        copy.__globals__.update({name: self.of(known[name]) for name in names if name in known})
        return copy

    def of(self, value: Any) -> Any:
        if isinstance(value, FunctionType):
            if value not in self._copies:
                register_jitable(**_options(value))(self.of_function(value))
            self.digest.update(b"function %d" % list(self._copies).index(value))
            return self._copies[value]
        if isinstance(value, CodeType):
            self.digest.update(value.co_code)
            self.of((value.co_names, value.co_consts))
        elif isinstance(value, tuple):
            self.digest.update(b"tuple %d" % len(value))
            for item in value:
                self.of(item)
        elif hasattr(value, "_fields"):
            self.of((value._fields, _records_in(value)))
        else:
            self.digest.update(repr(value).encode())
        return value


_compiled: dict[str, Any] = {}


def kernel(function: Function, **replaced: object) -> Function:
    """Compile an entry point when it is first called, cached on disk and free of the interpreter lock.

    `replaced` stand in for globals of its module.
    """

    @cache
    def compiled() -> Any:
        snapshot = _Snapshot()
        copy = snapshot.of_function(function, **replaced)
        name = copy.__qualname__ = f"{function.__name__}_{snapshot.digest.hexdigest()[:16]}"
        try:
            return _compiled.setdefault(name, njit(cache=True, nogil=True, error_model="numpy")(copy))
        except RuntimeError:  # neither the package's folder nor the user's cache folder can be written
            return _compiled.setdefault(name, njit(nogil=True, error_model="numpy")(copy))

    @wraps(function)
    def call(*arguments: Any) -> Any:
        try:
            return compiled()(*arguments)
        except (EOFError, pickle.UnpicklingError):  # a power cut can leave a cache file empty, cut or full of zeros
            for file in Path(compiled().stats.cache_path).glob(f"*.{compiled().__qualname__}-*.nb[ic]"):
                file.unlink(missing_ok=True)
            return compiled()(*arguments)

    return cast(Function, call)


def as_record(state: Any) -> NDArray[Any]:
    """A dataclass or a dict as an array with no axes, whose fields have the same names, nested alike."""
    if is_dataclass(state):
        state = {field.name: getattr(state, field.name) for field in fields(state)}
    if not isinstance(state, dict):
        return np.asarray(state)
    values = {name: as_record(value) for name, value in state.items()}
    record = np.zeros((), np.dtype([(name, value.dtype, value.shape) for name, value in values.items()], align=True))
    for name, value in values.items():
        record[name] = value
    return record
