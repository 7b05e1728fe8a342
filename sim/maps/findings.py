"""What a run tells an owner about the home. Places are in the map's frame."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from robot.clock import clock_text

MOST_SPANS_NAMED = 4


class Patch(NamedTuple):
    """Floor that was missed, and the middle of its widest part."""

    area_m2: float
    x_m: float
    y_m: float


class Thing(NamedTuple):
    """Something that was met and that the map lacks, and the middle of the places where it was touched."""

    x_m: float
    y_m: float
    width_m: float
    bumps: int
    first_s: float


class Span(NamedTuple):
    """Of the robot's time."""

    from_s: float
    to_s: float


def thing_name(number: int) -> str:
    return chr(ord("A") + number)


def place_text(x_m: float, y_m: float) -> str:
    return f"({x_m:z.1f}, {y_m:z.1f})"


def spans_text(spans: Sequence[Span]) -> str:
    named = [f"from {clock_text(from_s)} to {clock_text(to_s)}" for from_s, to_s in spans[:MOST_SPANS_NAMED]]
    return ", ".join(named) + f" and {len(spans) - len(named)} more times" * (len(spans) > len(named))


def findings(patches: Sequence[Patch], things: Sequence[Thing]) -> Iterator[str]:
    for number, patch in enumerate(patches, 1):
        yield f"Missed {number}: {patch.area_m2:.1f} m2 around {place_text(patch.x_m, patch.y_m)}"
    for number, thing in enumerate(things):
        place = place_text(thing.x_m, thing.y_m)
        yield f"Not on the map {thing_name(number)}: something at {place}, met {thing.bumps} times"
