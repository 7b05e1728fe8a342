"""What every search over a population of trees has in common."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, TypeAlias

import numpy as np

from ga.search import Scores
from ga.trees import Genes
from robot.errors import InputError
from robot.tree import Language, Tree
from robot.tree_text import tree_from_data, tree_to_data

# Given the scores and how many parents are needed, returns their places in the population.
Selection: TypeAlias = Callable[[Scores, int, Random], Sequence[int]]
Mutation: TypeAlias = Callable[[Tree, Random], Tree]


def best_first(scores: Scores) -> list[int]:
    """Places by falling score. Of equals, the earlier comes first."""
    return list(np.argsort(-scores, kind="stable").tolist())


def checked_mutation(mutation: Mutation, language: Language) -> Mutation:
    """A user's mutation, which may write a child as a policy file would."""

    def mutate(tree: Tree, random: Random) -> Tree:
        child = mutation(tree, random)
        try:
            return tree_from_data(child, language)
        except ValueError as error:
            raise InputError(f"mutation: it gave a child that is no tree: {str(error).rstrip('.')}.") from None

    return mutate


class TreePopulation:
    def __init__(self, genes: Genes, size: int) -> None:
        self.genes = genes
        self.size = size
        self.trees: list[Tree] = []
        self.scores: Scores = np.zeros(0)
        self._parents: list[tuple[Tree, ...]] = []

    def breed(self, random: Random) -> list[tuple[Tree, tuple[Tree, ...]]]:
        """Each tree of the next generation, with its parents. At first, `trees` is empty."""
        raise NotImplementedError

    def ask(self, random: Random) -> Sequence[Tree]:
        self.trees, self._parents = map(list, zip(*self.breed(random), strict=True))
        return self.trees

    def tell(self, scores: Scores) -> None:
        self.scores = scores

    def parents(self, place: int) -> Sequence[Tree]:
        return self._parents[place]

    def finalists(self) -> Sequence[Tree]:
        return list(dict.fromkeys(self.trees[place] for place in best_first(self.scores)))

    def save(self) -> dict[str, Any]:
        return {
            "trees": [tree_to_data(tree, self.genes.language) for tree in self.trees],
            "scores": self.scores.tolist(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        scored = list(zip(state["trees"], state["scores"], strict=True))
        self.trees = [tree_from_data(tree, self.genes.language) for tree, _ in scored]
        self.scores = np.array([float(score) for _, score in scored])
        self._parents = [()] * len(scored)
