"""The default method: tournaments, subtree crossover, and trees that pay for every node."""

from collections.abc import Sequence
from random import Random

import numpy as np

from ga.racing import race
from ga.rates import DefaultRates
from ga.search import Child, best_first
from ga.trees import (
    TreeSearch,
    change_any_node,
    cross,
    fits_policy_file,
    random_test,
    random_tree,
    smaller_trees,
    vary_test,
)
from robot.evolution import Judge, Scores
from robot.tree import Branch, Tree, count_nodes, prune

BRANCHING = 0.75
TRIES_FOR_A_NEW_TREE = 3


def merits(trees: Sequence[Tree], scores: Scores, node_cost: float) -> Scores:
    return np.asarray(scores - node_cost * np.array([count_nodes(tree) for tree in trees]))


class DefaultSearch(TreeSearch[DefaultRates]):
    most_finalists = 50

    def breed(self, random: Random) -> list[Child[Tree]]:
        brood: list[Child[Tree]] = []
        if self.candidates:
            merit = merits(self.candidates, self.scores, self.rates.node_cost)
            elite = best_first(merit)[: max(1, round(self.size * self.rates.elite))]
            brood += [(self.candidates[place], ()) for place in elite]
            children = max(0, self.size - len(brood) - int(self.size * self.rates.newcomers))
            parents = [self.candidates[place] for place in self._select(merit, 2 * children, random)]
            known = {tree for tree, _ in brood}
            for mother, father in zip(parents[::2], parents[1::2], strict=True):
                brood.append(self._child(mother, father, known, random))
                known.add(brood[-1][0])
        while len(brood) < self.size:
            tree = prune(random_tree(self.genes, random, BRANCHING), self.genes.language.ranges)
            if fits_policy_file(tree, self.rates.max_nodes):
                brood.append((tree, ()))
        return brood

    def _child(self, mother: Tree, father: Tree, known: set[Tree], random: Random) -> Child[Tree]:
        for _ in range(TRIES_FOR_A_NEW_TREE):
            crossed = random.random() < self.rates.crossover
            child = cross(mother, father, random) if crossed else mother
            if not crossed or random.random() < self.rates.mutation:
                child = self._mutate(child, random)
            child = prune(child, self.genes.language.ranges)
            if child not in known and fits_policy_file(child, self.rates.max_nodes):
                return child, (mother, father) if crossed else (mother,)
        return mother, ()

    def _selection(self, scores: Scores, count: int, random: Random) -> list[int]:
        ranked = best_first(scores)
        # The best rank among k drawn at random has this distribution, so one draw settles a tournament.
        power = 1 / self.rates.tournament
        return [ranked[int(len(ranked) * (1 - random.random() ** power)) % len(ranked)] for _ in range(count)]

    def _mutant(self, tree: Tree, random: Random) -> Tree:
        return change_any_node(tree, lambda node: self._changed(node, random), random)

    def _changed(self, node: Tree, random: Random) -> Tree:
        genes, draw = self.genes, random.random()
        if draw < 0.4:  # a new test above it: one exception, and all else as before
            low, high = (node, genes.leaf(random)) if draw < 0.2 else (genes.leaf(random), node)
            return random_test(genes, low, high, random)
        if draw < 0.5:
            return random_tree(genes, random, BRANCHING)
        if type(node) is not Branch:
            return genes.other_leaf(node, random)
        return random.choice((node.low, node.high)) if draw < 0.65 else vary_test(genes, node, random)

    def champion(self, judge: Judge[Tree]) -> Tree:
        """The best finalist, stripped of every branch that does not earn its nodes."""

        def best_of(trees: Sequence[Tree]) -> Tree:
            return race(judge, trees, -merits(trees, np.zeros(len(trees)), self.rates.node_cost))

        finalists = [self.start, *self.finalists()[: self.most_finalists]]
        champion = best_of([tree for tree in dict.fromkeys(finalists) if tree])
        while (better := best_of([*smaller_trees(champion), champion])) != champion:
            champion = better
        return champion
