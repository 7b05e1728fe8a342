"""The leaves and thresholds of floor trees."""

from collections.abc import Collection
from random import Random

from robot.floor.language import ACTIONS, FLOOR, WHOLE_SENSES, Leaf
from robot.tree import Tree

_NEEDS_A_SENSOR = ("wall", "light_bumpers")
# Not seek: it takes longer to simulate than all the others, and scores less.
_ACTIONS = ("drive", "follow", "comb")
_NEW_LEAF_SPREAD = 0.3


def nudged(value: float, least: float, greatest: float, spread: float, random: Random) -> float:
    """A number near `value`, short enough to read. Large values take larger steps."""
    scale = min(abs(value) + 0.12 * (greatest - least), 0.6 * (greatest - least))
    return float(f"{min(max(random.normalvariate(value, spread * scale), least), greatest):.3g}")


def nudged_leaf(action: str, numbers: Collection[float], spread: float, random: Random) -> Leaf:
    pairs = zip(numbers, ACTIONS[action].values(), strict=True)
    return Leaf(action, tuple(nudged(value, least, greatest, spread, random) for value, (least, _, greatest) in pairs))


class FloorGenes:
    language = FLOOR

    def __init__(self, sensors: Collection[str]) -> None:
        self.senses = tuple(name for name in FLOOR.senses if name in sensors or name not in _NEEDS_A_SENSOR)

    def leaf(self, random: Random) -> Tree:
        """Any turn, and other numbers near their usual values."""
        action = random.choice(_ACTIONS)
        turn, *others = ACTIONS[action].values()
        numbers = [random.uniform(max(turn.least, 0), turn.greatest), *(number.usual for number in others)]
        return nudged_leaf(action, numbers, _NEW_LEAF_SPREAD, random)

    def other_leaf(self, leaf: Tree, random: Random) -> Tree:
        if random.random() < 0.3:
            return self.leaf(random)
        return nudged_leaf(leaf.action, leaf.numbers, _NEW_LEAF_SPREAD, random)

    def threshold(self, sense: str, random: Random) -> float:
        least, greatest = FLOOR.senses[sense]
        if sense in WHOLE_SENSES:
            return random.randrange(int(least), int(greatest)) + 0.5
        return float(f"{random.uniform(least, greatest):.3g}")
