"""The default method for floor trees, whose scores are noisy and whose leaves are full of numbers.

A few episodes cannot tell a good set of numbers from a lucky one, but luck cancels in a mean. So a child takes its
shape from its parents, and its numbers from near the mean of the same node in all the better trees.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from statistics import fmean

from ga.default import DefaultSearch, merits
from ga.floor_genes import FloorGenes, nudged
from ga.search import Child, best_first
from robot.tree import Branch, FloorLeaf, Tree, prune

BETTER_SHARE = 1 / 3
RESHAPING = 0.35  # the chance that a child is crossed or mutated too
SPREAD, THRESHOLD_STEP = 0.13, 0.5

# Nodes count as the same if they are of one kind, and on the same side of the same kind of test.
type Role = tuple[object, ...]
type Means = dict[Role, list[float]]


class BlendingSearch(DefaultSearch):
    genes: FloorGenes
    most_finalists = 8

    def _kind(self, node: Tree) -> Role:
        if type(node) is Branch:
            return (node.sense, node.threshold) if self.genes.language.senses[node.sense].whole else (node.sense,)
        assert type(node) is FloorLeaf
        return (node.action,)

    def _numbers_by_role(self, tree: Tree, place: Role = ()) -> Iterator[tuple[Role, Sequence[float]]]:
        kind = self._kind(tree)
        if type(tree) is FloorLeaf:
            yield place + kind, tree.numbers
        elif type(tree) is Branch:
            yield place + kind, (tree.threshold,)
            yield from self._numbers_by_role(tree.low, (*kind, "low"))
            yield from self._numbers_by_role(tree.high, (*kind, "high"))

    def _blended(self, tree: Tree, means: Means, spread: float, random: Random, place: Role = ()) -> Tree:
        kind, language = self._kind(tree), self.genes.language
        if type(tree) is FloorLeaf:
            return self.genes.nudged_leaf(tree.action, means.get(place + kind, tree.numbers), spread, random)
        assert type(tree) is Branch
        sense, threshold, low, high = tree
        if not language.senses[sense].whole:
            threshold = nudged(
                means.get(place + kind, [threshold])[0], *language.ranges[sense], spread * THRESHOLD_STEP, random
            )
        low = self._blended(low, means, spread, random, (*kind, "low"))
        return Branch(sense, threshold, low, self._blended(high, means, spread, random, (*kind, "high")))

    def _better_trees(self) -> list[Tree]:
        ranked = best_first(merits(self.candidates, self.scores, self.rates.node_cost))
        return [self.candidates[place] for place in ranked[: max(1, int(len(ranked) * BETTER_SHARE))]]

    def _mean_numbers(self) -> Means:
        rows = defaultdict(list)
        for tree in self._better_trees():
            for role, numbers in self._numbers_by_role(tree):
                rows[role].append(numbers)
        return {role: [fmean(column) for column in zip(*table, strict=True)] for role, table in rows.items()}

    def breed(self, random: Random) -> list[Child[Tree]]:
        self._means = self._mean_numbers()
        return super().breed(random)

    def _child(self, mother: Tree, father: Tree, known: set[Tree], random: Random) -> Child[Tree]:
        child = prune(self._blended(mother, self._means, SPREAD, random), self.genes.language.ranges)
        if random.random() >= RESHAPING:
            return child, (mother,)
        child, parents = super()._child(child, father, known, random)
        return child, (mother, *parents[1:])

    def finalists(self) -> Sequence[Tree]:
        """The shapes of the better trees, with the mean numbers."""
        means, random = self._mean_numbers(), Random(0)
        blends = (
            prune(self._blended(tree, means, 0, random), self.genes.language.ranges) for tree in self._better_trees()
        )
        return list(dict.fromkeys(blends))
