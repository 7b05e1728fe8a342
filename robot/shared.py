"""Marks the plain functions that the simulator compiles, so that it and the robot run one source.

Compiled and plain code differ on `hypot`, powers, float32 and small-integer overflow. Marked functions keep to
64-bit integers, basic float64 arithmetic and tables, and they make no arrays of their own.
"""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

SHARED_FUNCTIONS: list[Callable[..., Any]] = []


def shared(function: Function) -> Function:
    SHARED_FUNCTIONS.append(function)
    return function
