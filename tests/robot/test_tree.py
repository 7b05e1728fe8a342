import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from robot.grid.cells import OWN_CELL, SENSE_NAMES
from robot.grid.language import GRID
from robot.tree import Branch, count_nodes, flatten, numbered, preorder, prune, walk
from tests.samples import SPIRAL, grid_trees, thresholds

readings = st.lists(thresholds.filter(lambda value: 0 <= value <= 1), min_size=9, max_size=9)


def decide(tree, values):
    while isinstance(tree, Branch):
        tree = tree.low if values[SENSE_NAMES.index(tree.sense)] < tree.threshold else tree.high
    return tree


@given(grid_trees, readings)
def test_flat_pruned_and_saved_trees_all_decide_alike(tree, values):
    values[OWN_CELL] = 0.0
    move = decide(tree, values)
    assert preorder(tree)[walk(flatten(tree, numbered(SENSE_NAMES)), np.array(values))] == move
    assert decide(prune(tree, GRID.ranges), values) == move
    assert GRID.read(GRID.write(tree)) == tree


def test_pruning_removes_settled_tests_and_equal_sides():
    settled = Branch("dirt:1,0", 0.5, Branch("dirt:1,0", 0.5, "up", "down"), Branch("dirt:0,1", 0.3, "left", "left"))
    assert prune(settled, GRID.ranges) == Branch("dirt:1,0", 0.5, "up", "left")
    assert prune(Branch("dirt:0,0", 0.1, "up", "down"), GRID.ranges) == "up"
    assert count_nodes(settled) == 7


def test_rules_read_as_if_and_else():
    assert SPIRAL.rules().splitlines()[:4] == [
        "if dirt above is 0:",
        "    if dirt right is 0:",
        "        if dirt below is 0:",
        "            go left",
    ]
