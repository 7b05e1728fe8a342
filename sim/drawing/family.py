"""Draws a child beside its parents, with each node coloured by where it came from."""

from collections.abc import Sequence

from robot.policy import Policy
from robot.tree import Branch, Tree, count_nodes, preorder
from sim.drawing import palette
from sim.drawing.canvas import GAP, Box, Canvas
from sim.drawing.palette import Colour
from sim.drawing.trees import TreePicture
from sim.drawing.widgets import draw_card

PARENT_COLOURS = palette.BLUE, palette.GREEN
NEW = -1


def _own_part(node: Tree) -> object:
    return (node.sense, node.threshold) if type(node) is Branch else node


def origins(child: Tree, parents: Sequence[Tree]) -> list[int]:
    """For each node in preorder, the number of the parent that it seems to come from, or NEW.

    The child is read against its first parent. Where they part, a node is looked for in the second, and a whole
    subtree in the first.
    """
    subtrees = [preorder(parent) for parent in parents]

    def trace(node: Tree, model: Tree, source: int) -> list[int]:
        sides = (node.low, node.high) if type(node) is Branch else ()
        if _own_part(node) != _own_part(model):
            for number, others in enumerate(subtrees):
                if node in others and (number or sides):
                    return [number] * count_nodes(node)
            donors = (other for others in subtrees[1:] for other in others if _own_part(other) == _own_part(node))
            if (donor := next(donors, None)) is not None:
                return trace(node, donor, 1)
        own = source if _own_part(node) == _own_part(model) else NEW
        was_put_above = own == NEW and model in sides
        models = (model.low, model.high) if type(model) is Branch and not was_put_above else (model, model)
        return [own, *(origin for pair in zip(sides, models, strict=False) for origin in trace(*pair, source))]

    return trace(child, parents[0], 0)


class FamilyPicture:
    """Each member comes with its score."""

    def __init__(self, child: tuple[Policy, float], parents: Sequence[tuple[Policy, float]]) -> None:
        sources = origins(child[0].genome, [policy.genome for policy, _ in parents])
        names = ["Parent"] if len(parents) == 1 else ["First parent", "Second parent"]
        self._legend: list[tuple[str, Colour]] = [
            *((name.lower(), colour) for name, colour in zip(names, PARENT_COLOURS, strict=False)),
            ("mutated", palette.ORANGE),
        ]
        self._parents = [
            (f"{name}: score {score:.3f}", TreePicture(policy, dict.fromkeys(range(policy.nodes), colour)))
            for name, (policy, score), colour in zip(names, parents, PARENT_COLOURS, strict=False)
        ]
        tints = {
            node: palette.ORANGE if source == NEW else PARENT_COLOURS[source] for node, source in enumerate(sources)
        }
        self._child = f"Child: score {child[1]:.3f}", TreePicture(child[0], tints)

    def draw(self, canvas: Canvas, box: Box) -> None:
        width = (box.width - GAP * len(self._parents)) / (len(self._parents) + 1)
        for member in [self._parents[0], self._child, *self._parents[1:]]:
            (title, picture), (place, box) = member, box.columns(width)
            picture.draw(canvas, draw_card(canvas, place, title, self._legend if member is self._child else ()))
