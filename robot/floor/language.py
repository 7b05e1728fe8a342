"""What a floor tree can sense and do."""

from typing import Any, NamedTuple

from robot.records import is_number, suggest
from robot.tree import Language

LONGEST_MOTION_M = 10.0


class Number(NamedTuple):
    """One of a leaf's numbers. A file may leave it out, and then it has its usual value."""

    least: float
    usual: float
    greatest: float


_HOP = {
    "turn_deg": Number(5, 40, 170),
    "turn_per_hop": Number(0, 0.25, 1),
    "curve_deg_per_m": Number(40, 200, 900),
}
_LANE = {
    "look_m": Number(0.5, 4, 8),
    "memory_m": Number(10, 500, 1000),
    "least_new_share": Number(0, 0.5, 1),
    "least_gain_m": Number(0, 0.2, 3),
    "overrun_m": Number(0, 0.2, 1),
    "leave_turn_deg": Number(0, 45, 90),
    "leave_radius_m": Number(0.03, 0.2, 0.6),
    "u_turn_deg": Number(150, 180, 210),
    "u_turn_radius_m": Number(0.03, 0.125, 0.6),
    "far_turn_deg": Number(45, 120, 180),
    "far_radius_m": Number(0.03, 0.4, 1),
}
ACTIONS: dict[str, dict[str, Number]] = {
    "drive": {
        "turn_deg": Number(-180, 0, 180),
        "scatter_deg": Number(0, 0, 180),
        "distance_m": Number(0, LONGEST_MOTION_M, LONGEST_MOTION_M),
        "curve_deg_per_m": Number(-360, 0, 360),
    },
    "follow": _HOP,
    "comb": _HOP | _LANE,
    "seek": {},
}
ACTION_NAMES = tuple(ACTIONS)
DRIVE, FOLLOW, COMB, SEEK = range(len(ACTIONS))
MOST_NUMBERS = max(map(len, ACTIONS.values()))

SENSES = {
    "bumped": (0.0, 1.0),
    "bump_side": (-1.0, 1.0),
    "run_m": (0.0, 5.0),
    "following": (0.0, 1.0),
    "circled_deg": (0.0, 720.0),
    "looped_deg": (0.0, 1440.0),
    "lingered_s": (0.0, 180.0),
    "new_floor": (0.0, 1.0),
    "known_wall": (0.0, 1.0),
    "known_walls_lately": (0.0, 1.0),
    "travelled_m": (0.0, 1000.0),
    "random": (0.0, 1.0),
    "wall": (0.0, 1.0),
    "light_bumpers": (0.0, 6.0),
}
SENSE_NAMES = tuple(SENSES)
FLAGS = ("bumped", "following", "known_wall", "wall")
WHOLE_SENSES = (*FLAGS, "bump_side", "light_bumpers")


class Leaf(NamedTuple):
    action: str
    numbers: tuple[float, ...]  # in the order of ACTIONS[action]


def read_leaf(data: Any) -> Leaf:
    if isinstance(data, Leaf):
        data = {"do": data.action} | dict(zip(ACTIONS.get(data.action, ()), data.numbers, strict=False))
    if not isinstance(data, dict):
        raise ValueError(f'a floor leaf is {data!r:.60}. Write an object, such as {{"do": "drive", "turn_deg": 90}}')
    fields = {str(key).strip().lower(): value for key, value in data.items()}
    action = str(fields.pop("do", "drive")).strip().lower()
    if action not in ACTIONS:
        raise ValueError(f"unknown action {action!r:.60}. {suggest(action, list(ACTIONS))}")
    numbers = ACTIONS[action]
    for key, value in fields.items():
        if key not in numbers:
            raise ValueError(f"a {action} leaf has no {key!r:.60}. {suggest(key, ['do', *numbers])}")
        least, _, greatest = numbers[key]
        if not is_number(value) or not least <= value <= greatest:
            raise ValueError(
                f"{key} of a {action} leaf is {value!r:.60}. Write a number from {least:g} to {greatest:g}"
            )
    return Leaf(action, tuple(float(fields.get(key, number.usual)) for key, number in numbers.items()))


def _named_numbers(leaf: Leaf) -> dict[str, float]:
    return dict(zip(ACTIONS[leaf.action], leaf.numbers, strict=True))


def _describe_leaf(leaf: Leaf) -> str:
    numbers = ", ".join(f"{key} {value:g}" for key, value in _named_numbers(leaf).items())
    return f"{leaf.action} ({numbers})" if numbers else "seek the nearest unswept cell"


def _describe_test(sense: str, threshold: float) -> str:
    if sense == "bump_side" and -1 < threshold <= 1:
        return "the last bump was on the right" if threshold <= 0 else "the last bump was not on the left"
    return f"not {sense}" if sense in FLAGS and 0 < threshold <= 1 else f"{sense} < {threshold:g}"


FLOOR = Language(
    senses=SENSES,
    read_leaf=read_leaf,
    write_leaf=lambda leaf: {"do": leaf.action} | _named_numbers(leaf),
    describe_leaf=_describe_leaf,
    describe_test=_describe_test,
)
