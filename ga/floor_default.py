"""The default method for floor trees, whose scores are noisy and whose leaves are full of numbers.

A few episodes cannot tell a good set of numbers from a lucky one, but luck cancels in a mean. So a child takes its
shape from its parents, and its numbers from near the mean of the same node in all the better trees.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from statistics import fmean
from typing import TypeAlias

from ga.default import DefaultSearch, merits
from ga.floor_genes import nudged, nudged_leaf
from ga.population import best_first
from robot.floor.language import FLOOR, WHOLE_SENSES
from robot.tree import Branch, Tree, prune

BETTER_SHARE = 1 / 3
RESHAPING = 0.35  # the chance that a child is crossed or mutated too
SPREAD = 0.13

# Nodes count as the same if they are of one kind, and on the same side of the same kind of test.
Role: TypeAlias = tuple[object, ...]
Means: TypeAlias = dict[Role, list[float]]


def _kind(node: Tree) -> Role:
    if type(node) is not Branch:
        return (node.action,)
    return (node.sense, node.threshold) if node.sense in WHOLE_SENSES else (node.sense,)


def _numbers_by_role(tree: Tree, place: Role = ()) -> Iterator[tuple[Role, Sequence[float]]]:
    kind = _kind(tree)
    if type(tree) is Branch:
        yield place + kind, (tree.threshold,)
        yield from _numbers_by_role(tree.low, (*kind, "low"))
        yield from _numbers_by_role(tree.high, (*kind, "high"))
    else:
        yield place + kind, tree.numbers


def _blended(tree: Tree, means: Means, spread: float, random: Random, place: Role = ()) -> Tree:
    kind = _kind(tree)
    if type(tree) is not Branch:
        return nudged_leaf(tree.action, means.get(place + kind, tree.numbers), spread, random)
    sense, threshold, low, high = tree
    if sense not in WHOLE_SENSES:
        threshold = nudged(means.get(place + kind, [threshold])[0], *FLOOR.senses[sense], spread, random)
    low = _blended(low, means, spread, random, (*kind, "low"))
    return Branch(sense, threshold, low, _blended(high, means, spread, random, (*kind, "high")))


class BlendingSearch(DefaultSearch):
    def _better_trees(self) -> list[Tree]:
        ranked = best_first(merits(self.trees, self.scores, self.rates.node_cost))
        return [self.trees[place] for place in ranked[: max(1, int(len(ranked) * BETTER_SHARE))]]

    def _mean_numbers(self) -> Means:
        rows = defaultdict(list)
        for tree in self._better_trees():
            for role, numbers in _numbers_by_role(tree):
                rows[role].append(numbers)
        return {role: [fmean(column) for column in zip(*table, strict=True)] for role, table in rows.items()}

    def breed(self, random: Random) -> list[tuple[Tree, tuple[Tree, ...]]]:
        self._means = self._mean_numbers()
        return super().breed(random)

    def _child(self, mother: Tree, father: Tree, known: set[Tree], random: Random) -> tuple[Tree, tuple[Tree, ...]]:
        child = prune(_blended(mother, self._means, SPREAD, random), FLOOR.senses)
        if random.random() >= RESHAPING:
            return child, (mother,)
        child, parents = super()._child(child, father, known, random)
        return child, (mother, *parents[1:])

    def finalists(self) -> Sequence[Tree]:
        """The shapes of the better trees, with the mean numbers."""
        means, random = self._mean_numbers(), Random(0)
        blends = (prune(_blended(tree, means, 0, random), FLOOR.senses) for tree in self._better_trees())
        return list(dict.fromkeys(blends))
