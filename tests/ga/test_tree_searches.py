from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given

from ga.classic import ClassicSearch
from ga.default import DefaultSearch
from ga.grid_genes import GridGenes, UsefulGridGenes
from ga.rates import ClassicRates, DefaultRates
from ga.trees import change_node, random_tree
from robot.evolution import Judge
from robot.grid.language import GRID
from robot.tree import Branch, count_nodes, preorder, prune
from tests.samples import SPIRAL, grid_trees


def test_a_random_tree_branches_by_half_to_the_power_of_its_depth():
    random = Random(0)
    roots = [tree for _ in range(8000) if isinstance(tree := random_tree(GridGenes(), random), Branch)]
    assert len(roots) / 8000 == pytest.approx(0.5, abs=0.02)
    assert np.mean([isinstance(root.low, Branch) for root in roots]) == pytest.approx(0.25, abs=0.02)


@given(grid_trees)
def test_a_node_is_changed_by_its_preorder_number(tree):
    for number, node in enumerate(preorder(tree)):
        changed = change_node(tree, number, lambda _: "marker")
        assert preorder(changed)[number] == "marker"
        assert count_nodes(changed) == count_nodes(tree) - count_nodes(node) + 1


def test_classic_keeps_45_mutates_45_and_adds_10():
    search = ClassicSearch(GridGenes(), 100, ClassicRates())
    first = list(search.ask(Random(0)))
    search.tell(np.arange(100.0))
    second = list(search.ask(Random(1)))
    assert second[:45] == first[:54:-1]
    assert [search.population.parents[place] for place in range(100)] == [()] * 45 + [
        (tree,) for tree in second[:45]
    ] + [()] * 10
    assert all(child != parent for parent, child in zip(second[:45], second[45:90], strict=True))


def test_classic_mutation_has_the_stated_rates():
    parent = Branch("dirt:1,0", 0.5005, "up", "down")
    search = ClassicSearch(GridGenes(), 40_000, ClassicRates(survivors=0.5))
    search.restore({"trees": [list(parent)] * 20_000, "scores": [0] * 20_000})

    def kind(child):
        if not isinstance(child, Branch):
            return "cut"
        if count_nodes(child) > 3:
            return "grown"
        if child[2:] == ("down", "up"):
            return "swapped"
        return "sense" if child.sense != parent.sense else "threshold" if child[1] != parent[1] else "move"

    shares = {name: count / 20_000 for name, count in Counter(map(kind, search.ask(Random(0))[20_000:])).items()}
    varied = 0.97 / 9
    expected = {"cut": 0.01, "grown": 0.2 / 3, "move": 0.6, "swapped": varied, "sense": varied, "threshold": varied}
    assert shares == pytest.approx(expected, abs=0.01)


def test_default_trees_stay_small_and_free_of_dead_branches():
    search = DefaultSearch(UsefulGridGenes(blind=False), 60, DefaultRates(max_nodes=15))
    for generation in range(25):
        trees = search.ask(Random(generation))
        search.tell(np.array([count_nodes(tree) for tree in trees], float))  # rewards bloat
    assert max(map(count_nodes, trees)) == 15
    assert all(prune(tree, GRID.ranges) == tree for tree in trees)
    assert any(len(search.population.parents[place]) == 2 for place in range(60))


def test_the_champion_loses_branches_that_earn_nothing():
    def score(trees):
        return np.array([float(SPIRAL.tree in preorder(tree)) for tree in trees])

    bloated = Branch("dirt:1,1", 0.9, Branch("dirt:-1,1", 0.9, SPIRAL.tree, "up"), "left")
    search = DefaultSearch(GridGenes(), 2, DefaultRates(node_cost=0))
    search.candidates, search.scores = ["up", bloated], np.zeros(2)
    assert search.champion(Judge(lambda trees, _: score(trees))) == SPIRAL.tree
