"""What a chart holds, and round numbers for its axes."""

import math
from typing import NamedTuple

from numpy.typing import ArrayLike

from robot.track import Table
from sim.drawing.palette import Colour


class Series(NamedTuple):
    label: str
    colour: Colour
    xs: ArrayLike
    ys: ArrayLike


class Band(NamedTuple):
    label: str
    times_s: Table
    low: Table
    high: Table


class Curves(NamedTuple):
    span_s: float
    what: str  # the y axis
    own: list[Series]  # against seconds
    simulated: list[Series]
    band: Band | None = None  # None if nothing could be predicted
    is_share: bool = False  # or else the curves are in m2


def round_step(least: float) -> float:
    """The first of ... 0.5, 1, 2, 5, 10 ... that is at least this."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least * (1 - 1e-9))


def ticks(low: float, high: float, most: int, least_step: float = 1e-3) -> list[float]:
    """Round numbers that enclose the range, in about `most` steps or fewer."""
    step = round_step(max((high - low) / most, least_step))
    first = math.floor(low / step + 1e-9)
    return [number * step for number in range(first, max(first + 1, math.ceil(high / step - 1e-9)) + 1)]


def time_unit(duration_s: float) -> tuple[str, int]:
    """The unit for an axis this long, and its seconds."""
    return ("minutes", 60) if duration_s > 120 else ("seconds", 1)
