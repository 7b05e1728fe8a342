"""Decision trees: their shape, their flat form, and the one walk that every world and robot uses."""

import math
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, final

import numpy as np
from numpy.typing import NDArray

MAX_NODES = 10_001
MAX_DEPTH = 100


@final
class Branch(NamedTuple):
    """A test: take `low` when the sense is below the threshold, else `high`."""

    sense: str
    threshold: float
    low: Tree
    high: Tree


@final
class FloorLeaf(NamedTuple):
    action: str  # the name that it was declared by
    numbers: tuple[float, ...]  # in the order of that declaration


type Leaf = str | FloorLeaf  # a grid leaf is the name of a move
type Tree = Branch | Leaf
type Tape = tuple[str, ...]


class FlatTree(NamedTuple):
    """A tree's nodes in preorder, so that the low side of a test is the next node."""

    senses: NDArray[np.int64]
    thresholds: NDArray[np.float64]
    highs: NDArray[np.int64]  # where the high side starts, or 0 at a leaf


def preorder(tree: Tree) -> list[Tree]:
    """Every subtree. A node's number is its place in this list."""
    nodes, pending = [], [tree]
    while pending:
        node = pending.pop()
        nodes.append(node)
        if type(node) is Branch:
            pending += node.high, node.low
    return nodes


@lru_cache(maxsize=1 << 15)  # a child shares nearly all of its subtrees with its parents
def count_nodes(tree: Tree) -> int:
    return 1 + count_nodes(tree[2]) + count_nodes(tree[3]) if type(tree) is Branch else 1


def depth(tree: Tree) -> int:
    return 1 + max(depth(tree.low), depth(tree.high)) if type(tree) is Branch else 1


def end_to_end(trees: Iterable[Tree], numbers: Mapping[Any, int]) -> tuple[FlatTree, NDArray[np.int64]]:
    """The nodes of all the trees, and the bounds of each among them. `numbers` has each sense's, and any leaf's."""
    senses, thresholds, highs, bounds = list[int](), list[float](), list[int](), [0]
    for tree in trees:
        pending, first = [tree], bounds[-1]
        while pending:
            node = pending.pop()
            while type(node) is Branch:
                sense, threshold, node, high = node
                highs.append(len(highs) - first + 1 + count_nodes(node))
                senses.append(numbers[sense])
                thresholds.append(threshold)
                pending.append(high)
            highs.append(0)
            senses.append(numbers.get(node, 0))
            thresholds.append(0.0)
        bounds.append(len(highs))
    nodes = FlatTree(np.array(senses, np.int64), np.array(thresholds, np.float64), np.array(highs, np.int64))
    return nodes, np.array(bounds, np.int64)


def numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(names)}


def flatten(tree: Tree, numbers: Mapping[Any, int]) -> FlatTree:
    return end_to_end([tree], numbers)[0]


def nth_tree(trees: FlatTree, bounds: NDArray[np.int64], number: int) -> FlatTree:
    """One of the trees that were put `end_to_end`."""
    nodes = slice(bounds[number], bounds[number + 1])
    return FlatTree(trees.senses[nodes], trees.thresholds[nodes], trees.highs[nodes])


def descend(tree: FlatTree, node: int, value: float) -> int:
    """The node that follows a test whose sense reads `value`."""
    return node + 1 if value < tree.thresholds[node] else int(tree.highs[node])


def walk(tree: FlatTree, values: NDArray[np.float64]) -> int:
    """The number of the leaf that these sense values lead to."""
    node = 0
    while tree.highs[node]:
        node = descend(tree, node, values[tree.senses[node]])
    return node


def prune(tree: Tree, ranges: Mapping[str, tuple[float, float]]) -> Tree:
    """The same decisions, less the tests that are settled by those above them or that have equal sides."""
    return _pruned(tree, dict(ranges)) if type(tree) is Branch else tree


def _pruned(test: Branch, ranges: dict[str, tuple[float, float]]) -> Tree:
    """It narrows `ranges` on the way down, and puts them back."""
    sense, threshold, low, high = test
    least, greatest = whole = ranges[sense]
    if not least < threshold <= greatest:
        side = high if threshold <= least else low
        return _pruned(side, ranges) if type(side) is Branch else side
    if type(low) is Branch:
        ranges[sense] = least, math.nextafter(threshold, -math.inf)
        low = _pruned(low, ranges)
    if type(high) is Branch:
        ranges[sense] = threshold, greatest
        high = _pruned(high, ranges)
    ranges[sense] = whole
    if low == high:
        return low
    return test if low is test[2] and high is test[3] else Branch(sense, threshold, low, high)
