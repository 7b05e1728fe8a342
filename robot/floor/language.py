"""What a floor tree can sense and do."""

from typing import Any, NamedTuple

from robot.records import suggest
from robot.tree import Language

LONGEST_MOTION_M = 10.0


class Number(NamedTuple):
    """One of a leaf's numbers. A file may leave it out, and then it has its usual value."""

    least: float
    usual: float
    greatest: float


ACTIONS = {
    "drive": {
        "turn_deg": Number(-180, 0, 180),
        "scatter_deg": Number(0, 0, 180),
        "distance_m": Number(0, LONGEST_MOTION_M, LONGEST_MOTION_M),
        "curve_deg_per_m": Number(-360, 0, 360),
    },
    "follow": {
        "distance_m": Number(0, 4, 30),
        "turn_deg": Number(5, 30, 90),
        "head_on_turn_deg": Number(20, 80, 150),
        "curve_deg_per_m": Number(0, 60, 240),
        "hop_m": Number(0.05, 0.6, 2),
        "corner_deg_per_m": Number(60, 240, 600),
        "x_b": Number(0, 0.2, 1),
    },
    "sweep": {
        "look_m": Number(0.5, 3.5, 6),
        "memory_m": Number(5, 300, 1000),
        "wall_memory_m": Number(5, 150, 1000),
        "turn_cost": Number(0, 1, 5),
        "walls_per_m": Number(0, 0.3, 2),
        "overrun_m": Number(0, 2, 5),
        "x_over": Number(0, 2, 20),
        "x_lane": Number(0, 1, 3),
        "x_side": Number(0.5, 1, 2),
        "x_away": Number(40, 90, 130),
    },
    "seek": {},
}
ACTION_NAMES = tuple(ACTIONS)
DRIVE, FOLLOW, SWEEP, SEEK = range(len(ACTIONS))
MOST_NUMBERS = max(map(len, ACTIONS.values()))

SENSES = {
    "bumped": (0.0, 1.0),
    "bump_side": (-1.0, 1.0),
    "since_bump_m": (0.0, 10.0),
    "following": (0.0, 1.0),
    "stint_m": (0.0, 60.0),
    "winding_deg": (-720.0, 720.0),
    "new_floor": (0.0, 1.0),
    "new_floor_lately": (0.0, 1.0),
    "promise": (0.0, 1.0),
    "unswept_left": (0.0, 1.0),
    "known_wall": (0.0, 1.0),
    "travelled_m": (0.0, 1000.0),
    "random": (0.0, 1.0),
    "wall": (0.0, 1.0),
    "light_bumpers": (0.0, 6.0),
}
SENSE_NAMES = tuple(SENSES)


class Leaf(NamedTuple):
    action: str
    numbers: tuple[float, ...]  # in the order of ACTIONS[action]


def read_leaf(data: Any) -> Leaf:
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
        if type(value) not in (int, float) or not least <= value <= greatest:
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
    is_flag = sense in ("bumped", "following", "wall")
    return f"not {sense}" if is_flag and 0 < threshold <= 1 else f"{sense} < {threshold:g}"


FLOOR = Language(
    senses=SENSES,
    read_leaf=read_leaf,
    write_leaf=lambda leaf: {"do": leaf.action} | _named_numbers(leaf),
    describe_leaf=_describe_leaf,
    describe_test=_describe_test,
)
