from itertools import combinations

import pytest
from hypothesis import given

from robot.grid.language import GRID
from robot.policy import Policy
from robot.tree import Branch, flatten, numbered
from sim.drawing import palette
from sim.drawing.axes import ticks
from sim.drawing.canvas import Canvas
from sim.drawing.family import NEW, origins
from sim.drawing.tree_layout import Outline, ladder, top_down
from sim.drawing.trees import TapePicture, TreePicture
from tests.samples import grid_trees
from tests.windows import count_pixels, pixels

A, B = Branch("dirt:1,0", 0.5, "up", "down"), Branch("dirt:0,1", 0.2, "left", "right")


def bushy(levels):
    return Branch("dirt:1,1", levels / 20, bushy(levels - 1), bushy(levels - 1)) if levels else "up"


@given(grid_trees)
def test_the_outline_numbers_nodes_as_the_walk_does(tree):
    assert Outline(tree, GRID).noes == flatten(tree, numbered(GRID.senses)).highs.tolist()


@pytest.mark.parametrize("arrange", [top_down, ladder])
@given(tree=grid_trees)
def test_nodes_never_overlap_and_edges_join_them(arrange, tree):
    outline = Outline(tree, GRID)
    layout = arrange(outline, outline.labels(12, details=4), len)

    def touches(node, point):
        return -1e-6 <= point[0] - node.left <= node.width + 1e-6 and -1e-6 <= point[1] - node.top <= node.height + 1e-6

    for one, other in combinations(layout.nodes, 2):
        apart_x = one.left + one.width <= other.left or other.left + other.width <= one.left
        assert apart_x or one.top + one.height <= other.top or other.top + other.height <= one.top
    for node, parent in zip(layout.nodes[1:], outline.parents[1:], strict=True):
        assert touches(layout.nodes[parent], node.edge[0]) and touches(node, node.edge[-1])
    assert min(node.left for node in layout.nodes) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("levels", [0, 2, 5, 11])
def test_a_lit_leaf_shows_at_any_size_and_leaves_no_trace(levels):
    picture, canvas = TreePicture(Policy(world="grid", tree=bushy(levels))), Canvas((500, 400), True, scale=1)
    lit = []
    for leaf in (-1, levels, -1):
        canvas.clear()
        picture.draw(canvas, canvas.box, leaf)
        lit.append(count_pixels(pixels(canvas), palette.ORANGE))
    assert lit[0] == lit[2] == 0 < lit[1]


def test_a_long_tape_keeps_its_lit_move_in_view():
    canvas = Canvas((320, 200), True, scale=1)
    TapePicture(Policy(world="target", tape=("up", "left") * 200)).draw(canvas, canvas.box, 399)
    assert count_pixels(pixels(canvas), palette.LIT)


@pytest.mark.parametrize(
    ("child", "parents", "expected"),
    [
        (A._replace(threshold=0.9), [A], [NEW, 0, 0]),
        (A._replace(high="stay"), [A], [0, 0, NEW]),
        (Branch("dirt:1,1", 0.1, A, "stay"), [A], [NEW, 0, 0, 0, NEW]),
        (A._replace(low=B), [A, B], [0, 1, 1, 1, 0]),
        (A._replace(low=B._replace(high="stay")), [A, B], [0, 1, 1, NEW, 0]),
    ],
)
def test_nodes_are_traced_to_their_parent(child, parents, expected):
    assert origins(child, parents) == expected


@given(grid_trees, grid_trees, grid_trees)
def test_every_node_gets_an_origin(child, mother, father):
    assert len(origins(child, [mother, father])) == len(Outline(child, GRID).texts)


def test_ticks_are_round_and_enclose_the_range():
    assert ticks(0, 1, 5) == pytest.approx([0, 0.2, 0.4, 0.6, 0.8, 1])
    assert ticks(-3, 63, 4) == [-20, 0, 20, 40, 60, 80]
    assert ticks(0, 0, 4, least_step=1) == [0, 1]
