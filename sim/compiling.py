"""Compiles the simulator's kernels with numba, and keeps its disk cache honest."""

import hashlib
import pickle
import sys
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, cast

from numba import njit
from numba.extending import register_jitable

from robot.shared import SHARED_FUNCTIONS, Function

_registered: set[Callable[..., Any]] = set()


def kernel(function: Function) -> Function:
    """Compile an entry point, cached on disk and free of the interpreter lock.

    It may call any function marked `@shared`, in `robot` or `sim`, whose module its own module imports.
    """
    for callee in SHARED_FUNCTIONS:
        if callee not in _registered:
            # Shared functions make no arrays, and counting references to those passed in would halve their speed.
            register_jitable(error_model="numpy", forceinline=True, _nrt=False)(callee)
            _registered.add(callee)
    # numba stamps a cache entry with the kernel's own file only, and files it under the kernel's name.
    # A digest in that name makes a changed callee or constant in another file miss the cache too.
    function.__qualname__ += "_" + _source_digest(function.__module__)
    try:
        compiled = njit(cache=True, nogil=True, error_model="numpy")(function)
    except RuntimeError:  # neither the package's folder nor the user's cache folder can be written
        return cast(Function, njit(nogil=True, error_model="numpy")(function))

    @wraps(function)
    def call(*arguments: Any) -> Any:
        try:
            return compiled(*arguments)
        except (EOFError, pickle.UnpicklingError):  # a power cut can leave a cache file empty, cut or full of zeros
            for file in Path(compiled.stats.cache_path).glob(f"*.{function.__qualname__}-*.nb[ic]"):
                file.unlink(missing_ok=True)
            return compiled(*arguments)

    return cast(Function, call)


@cache
def _source_digest(module_name: str) -> str:
    """A digest of the module's source, and of every module of ours that it draws names from."""
    names = [module_name]
    digest = hashlib.sha256()
    for name in names:
        source = Path(sys.modules[name].__file__ or "").read_text(encoding="utf-8")
        digest.update(source.encode())
        for words in map(str.split, source.splitlines()):
            if words[:1] == ["from"] and words[2:3] == ["import"] and words[1].split(".")[0] in ("robot", "sim"):
                imported = [words[1], *(f"{words[1]}.{word.strip(',')}" for word in words[3:])]
                names += [other for other in imported if other in sys.modules and other not in names]
    return digest.hexdigest()[:12]
