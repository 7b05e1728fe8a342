"""The leaves and thresholds of floor trees, as their declarations allow."""

from collections.abc import Collection, Iterable
from random import Random

from ga.trees import Genes
from robot.floor.declarations import Number
from robot.floor.language import MAPLESS, FloorLanguage
from robot.tree import FloorLeaf, Leaf

_NEW_LEAF_SPREAD = 0.3
_USEFUL_WITH_A_MAP = {"bumped", "drive"}


def nudged(value: float, least: float, greatest: float, spread: float, random: Random) -> float:
    """A number near `value`, short enough to read. Large values take larger steps."""
    scale = min(abs(value) + 0.12 * (greatest - least), 0.6 * (greatest - least))
    return min(max(float(f"{random.normalvariate(value, spread * scale):.3g}"), float(least)), float(greatest))


def _first_guess(number: Number, random: Random) -> float:
    return random.uniform(max(number.least, 0), number.greatest) if number.explore else number.usual


class FloorGenes(Genes):
    language: FloorLanguage

    def __init__(self, language: FloorLanguage, sensors: Collection[str]) -> None:
        self.language = language
        self.senses = tuple(
            name for name, sense in language.senses.items() if sense.drawn and sense.sensor in (None, *sensors)
        )
        self.leaves = tuple(name for name, kind in language.leaves.items() if kind.drawn)
        if language.decider.needs_map:
            needless = {*MAPLESS.senses, *MAPLESS.leaves} - _USEFUL_WITH_A_MAP
            self.senses = tuple(name for name in self.senses if name not in needless)
            self.leaves = tuple(name for name in self.leaves if name not in needless)

    def leaf(self, random: Random) -> Leaf:
        kind = self.language.leaves[random.choice(self.leaves)]
        numbers = [_first_guess(number, random) for number in kind.numbers.values()]
        return self.nudged_leaf(kind.name, numbers, _NEW_LEAF_SPREAD, random)

    def other_leaf(self, leaf: Leaf, random: Random) -> Leaf:
        assert type(leaf) is FloorLeaf
        if random.random() < 0.3:
            return self.leaf(random)
        return self.nudged_leaf(leaf.action, leaf.numbers, _NEW_LEAF_SPREAD, random)

    def nudged_leaf(self, name: str, values: Iterable[float], spread: float, random: Random) -> FloorLeaf:
        pairs = zip(values, self.language.leaves[name].numbers.values(), strict=True)
        return FloorLeaf(
            name, tuple(nudged(value, of.least, of.greatest, spread * of.step, random) for value, of in pairs)
        )

    def threshold(self, sense: str, random: Random) -> float:
        least, greatest = self.language.ranges[sense]
        if self.language.senses[sense].whole:
            return random.randrange(int(least), int(greatest)) + 0.5
        return float(f"{random.uniform(least, greatest):.3g}")
