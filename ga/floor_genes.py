"""The leaves and thresholds of floor trees."""

from collections.abc import Collection
from random import Random

from robot.floor.language import ACTIONS, FLOOR, Leaf, Number
from robot.tree import Tree

_NEEDS_A_SENSOR = ("wall", "light_bumpers")
_ACTIONS = ("drive", "follow", "follow", "sweep", "sweep")


def _varied(value: float, number: Number, random: Random) -> float:
    value += random.gauss(0, (number.greatest - number.least) / 10)
    return float(f"{min(max(value, number.least), number.greatest):.3g}")


class FloorGenes:
    language = FLOOR

    def __init__(self, sensors: Collection[str]) -> None:
        self.senses = tuple(name for name in FLOOR.senses if name in sensors or name not in _NEEDS_A_SENSOR)

    def leaf(self, random: Random) -> Tree:
        action = random.choice(_ACTIONS)
        return Leaf(action, tuple(_varied(number.usual, number, random) for number in ACTIONS[action].values()))

    def other_leaf(self, leaf: Tree, random: Random) -> Tree:
        pairs = zip(leaf.numbers, ACTIONS[leaf.action].values(), strict=True)
        numbers = [_varied(value, number, random) if random.random() < 0.4 else value for value, number in pairs]
        return Leaf(leaf.action, tuple(numbers))

    def threshold(self, sense: str, random: Random) -> float:
        return float(f"{random.uniform(*FLOOR.senses[sense]):.3g}")
