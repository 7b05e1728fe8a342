"""The leaves and thresholds of grid trees."""

from random import Random

from ga.trees import Genes
from robot.grid.cells import EXACTLY_CLEAN, MOVE_NAMES, SENSE_NAMES
from robot.grid.language import GRID
from robot.tree import Leaf


class GridGenes(Genes):
    """Any cell, any move and a uniform threshold, as in the classic method."""

    language = GRID
    senses = SENSE_NAMES
    leaves = MOVE_NAMES

    def leaf(self, random: Random) -> Leaf:
        return random.choice(self.leaves)

    def other_leaf(self, leaf: Leaf, random: Random) -> Leaf:
        return random.choice([move for move in self.leaves if move != leaf] or self.leaves)

    def threshold(self, sense: str, random: Random) -> float:
        return random.randrange(1, 1000) / 1000


class UsefulGridGenes(GridGenes):
    """Leaves out what can never help, and mostly asks whether a cell is clean. Blind, no other question differs."""

    senses = tuple(name for name, (least, greatest) in GRID.ranges.items() if least < greatest)
    leaves = tuple(move for move in MOVE_NAMES if move != "stay")

    def __init__(self, blind: bool) -> None:
        self._blind = blind

    def threshold(self, sense: str, random: Random) -> float:
        return EXACTLY_CLEAN if self._blind or random.random() < 0.85 else super().threshold(sense, random)
