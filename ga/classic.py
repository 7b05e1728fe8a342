"""The classic method: the best survive, each gives one mutated copy, and the rest are new."""

import math
from collections.abc import Iterable
from functools import partial
from itertools import chain
from random import Random

from ga.rates import ClassicRates
from ga.search import Child, best_first
from ga.trees import (
    TreeSearch,
    change_node,
    fits_policy_file,
    random_test,
    random_tree,
    vary_test,
)
from robot.evolution import Scores
from robot.tree import Branch, Tree, count_nodes

MOST_TRIES = 1000  # with one leaf to choose from, a tree may have no way to differ


class ClassicSearch(TreeSearch[ClassicRates]):
    def breed(self, random: Random) -> Iterable[Child[Tree]]:
        count = min(len(self.candidates), self.size // 2, max(1, round(self.size * self.rates.survivors)))
        kept = [self.candidates[place] for place in self._select(self.scores, count, random)] if count else []
        return chain(
            ((tree, ()) for tree in kept),
            ((self._mutate(tree, random), (tree,)) for tree in kept),
            ((random_tree(self.genes, random, self.rates.branching), ()) for _ in range(self.size - 2 * count)),
        )

    def _selection(self, scores: Scores, count: int, random: Random) -> list[int]:
        return best_first(scores)[:count]

    def _mutant(self, tree: Tree, random: Random) -> Tree:
        """Mutate each node at the mutation rate, again and again until the tree differs.

        Most such passes would change nothing, so this skips straight to the nodes that mutate. Drawn modulo the
        size, the first of them is distributed just as in the first pass that has any.
        """
        nodes = count_nodes(tree)
        for _ in range(MOST_TRIES):
            numbers = [self._nodes_skipped(random) % nodes]
            while (number := numbers[-1] + 1 + self._nodes_skipped(random)) < nodes:
                numbers.append(number)
            child, change = tree, partial(self._changed, random)
            for number in reversed(numbers):  # a change renumbers only later nodes
                child = change_node(child, number, change)
            if child != tree:
                return child if fits_policy_file(child) else tree
        return tree

    def _nodes_skipped(self, random: Random) -> int:
        rate = self.rates.mutation
        return int(math.log(1 - random.random()) / math.log1p(-rate)) if rate < 1 else 0

    def _changed(self, random: Random, node: Tree) -> Tree:
        genes, rates = self.genes, self.rates
        if type(node) is Branch:
            return genes.leaf(random) if random.random() < rates.cut else vary_test(genes, node, random)
        if random.random() >= rates.grow:
            return genes.other_leaf(node, random)
        low, high = random_tree(genes, random, rates.branching), random_tree(genes, random, rates.branching)
        return random_test(genes, low, high, random)
