"""Compiles the simulator's kernels with numba, and keeps its disk cache honest.

Every function that a kernel can reach is compiled with it, so the simulator and the robot run one source. Compiled and
plain code differ on `hypot`, powers, float32 and small-integer overflow, so those functions keep to 64-bit integers,
basic float64 arithmetic and tables.

numba stamps a cache entry with the kernel's own file only, and files it under the kernel's name. So that name gets a
digest of all the code, constants and records that the kernel can reach.
"""

import builtins
import dis
import pickle
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache, wraps
from pathlib import Path
from types import FunctionType, SimpleNamespace
from typing import Any, cast

import numpy as np
from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numpy.typing import NDArray

from robot.errors import InputError
from sim.linking import only_the_kernel
from sim.snapshot import Snapshot

MOST_CACHED = 30  # versions of one kernel; each edit of a user's sense makes another

_compiled: dict[str, Any] = {}


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """numba would first import all that it knows how to compile, which takes longer than most commands' own work."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def _forget(dispatcher: Any, name: str) -> None:
    for file in Path(dispatcher.stats.cache_path).glob(f"*.{name}-*.nb[ic]"):
        file.unlink(missing_ok=True)


def _explained(error: Exception, users_functions: list[FunctionType]) -> InputError:
    """numba nests its message once for each call on the way to the cause. Of a missing field it gives only the name."""
    if not users_functions:
        raise error
    lines = [line.strip() for line in re.sub(r"\x1b\[\d+m", "", str(error)).splitlines()]
    files = {function.__code__.co_filename for function in users_functions}
    place = ", ".join(dict.fromkeys(function.__qualname__ for function in users_functions))
    cause = "a sense must return a number, and a leaf `evosweep.move(...)`"
    for number, line in enumerate(lines):
        if (at := re.fullmatch(r'File "(.*)", (line \d+):', line)) and any(Path(at[1]).name in file for file in files):
            start = max(before for before in range(number) if not before or "Failed in" in lines[before]) + 1
            place, cause = f"{at[1]}, {at[2]}", next(filter(None, lines[start:]))[:200].rstrip(".:")
            break
    for function in users_functions:
        for step in dis.get_instructions(function):
            is_undefined = step.opname == "LOAD_GLOBAL" and step.argval not in {*function.__globals__, *dir(builtins)}
            if step.positions and (is_undefined or (isinstance(error, KeyError) and error.args == (step.argval,))):
                place = f"{function.__code__.co_filename}, line {step.positions.lineno}"
                cause = f"there is no `{step.argval}` there"
    return InputError(
        f"{place}: this cannot be compiled: {cause}. "
        "Keep to numbers, numpy arrays, `math` and the fields in docs/extending.md."
    )


def kernel[Function: Callable[..., Any]](function: Function, **replaced: object) -> Function:
    """Compile an entry point when it is first called, cached on disk and free of the interpreter lock.

    `replaced` stand in for globals of its module.
    """

    @cache
    def compiled() -> Any:
        snapshot = Snapshot()
        copy = snapshot.of_function(function, **replaced)
        name = copy.__qualname__ = f"{function.__name__}_{snapshot.digest.hexdigest()[:16]}"
        try:
            dispatcher = njit(cache=True, nogil=True, error_model="numpy")(copy)
        except RuntimeError:  # neither the package's folder nor the user's cache folder can be written
            return _compiled.setdefault(name, njit(nogil=True, error_model="numpy")(copy))
        dispatcher._cache = _QuickCache(copy)
        dispatcher._compiler.compile = only_the_kernel()(dispatcher._compiler.compile)
        indexes = list(Path(dispatcher.stats.cache_path).glob(f"*.{function.__name__}_{'?' * 16}-*.nbi"))
        if len(indexes) > MOST_CACHED:
            with suppress(OSError):  # another process may be doing the same
                _forget(
                    dispatcher, min(indexes, key=lambda file: file.stat().st_mtime).name.split(".")[1].split("-")[0]
                )
        return _compiled.setdefault(name, dispatcher)

    @wraps(function)
    def call(*arguments: Any) -> Any:
        try:
            return compiled()(*arguments)
        except EOFError, pickle.UnpicklingError:  # a power cut can leave a cache file empty, cut or full of zeros
            _forget(compiled(), compiled().__qualname__)
            return compiled()(*arguments)
        except Exception as error:
            if compiled().signatures:  # it failed as it ran
                raise
            (snapshot := Snapshot()).of_function(function, **replaced)
            raise _explained(error, snapshot.users_functions()) from error

    return cast(Function, call)


def as_record(state: Any) -> NDArray[Any]:
    """A dataclass, namespace or dict as an array with no axes, whose fields have the same names, nested alike."""
    if is_dataclass(state):
        state = {field.name: getattr(state, field.name) for field in fields(state)}
    elif isinstance(state, SimpleNamespace):
        state = vars(state) or {"unused": 0}
    if not isinstance(state, dict):
        return np.asarray(state)
    values = {name: as_record(value) for name, value in state.items()}
    record = np.zeros((), np.dtype([(name, value.dtype, value.shape) for name, value in values.items()], align=True))
    for name, value in values.items():
        record[name] = value
    return record
