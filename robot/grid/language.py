"""What a grid tree can sense and do."""

import re
from typing import Any

from robot.grid.cells import EXACTLY_CLEAN, MOVE_NAMES, SENSE_NAMES, read_move
from robot.grid.controller import GridController
from robot.language import Sense, Setup, TreeLanguage
from robot.legs import Limits
from robot.records import number_text
from robot.tree import Leaf, Tree

_PLACES = ("up-left", "above", "up-right", "left", "here", "right", "down-left", "below", "down-right")


def _dirt(name: str, place: str) -> Sense:
    def wording(threshold: float) -> str:
        return f"dirt {place} is 0" if 0 < threshold <= EXACTLY_CLEAN else f"dirt {place} < {number_text(threshold)}"

    # The robot has always just cleaned its own cell.
    return Sense(name=name, least=0.0, greatest=float(place != "here"), wording=wording)


class GridLanguage(TreeLanguage):
    by_cells, leaves = True, MOVE_NAMES
    rule = re.compile(rf"(go|{'|'.join(MOVE_NAMES)})\b")

    def read_rule(self, words: str, moves_before: int) -> str:
        return words.removeprefix("go ")

    def read_leaf(self, data: Any) -> str:
        return read_move(data)

    def write_leaf(self, leaf: Leaf) -> Leaf:
        return leaf

    def describe_leaf(self, leaf: Leaf) -> str:
        return "stay" if leaf == "stay" else f"go {leaf}"

    def leaf_schema(self) -> dict[str, Any]:
        return {"enum": list(MOVE_NAMES)}

    def controller(self, tree: Tree, setup: Setup) -> GridController:
        return GridController(tree, setup)

    def usual_limits(self, genome: Any, steps: int) -> Limits:
        return Limits(steps)


GRID = GridLanguage(map(_dirt, SENSE_NAMES, _PLACES, strict=True))
