from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from ga.grid_genes import GridGenes
from robot.grid.cells import FULL_DIRT, MOVES, SENSE_NAMES
from robot.grid.language import GRID
from robot.grid.room import RoomKind
from robot.legs import Limits
from robot.profile import RobotProfile
from robot.tree import Branch, count_nodes, prune
from sim.body import drive
from sim.grid.body import GridBody
from sim.grid.episode import Rules, simulate
from sim.grid.layouts import RoomSource
from sim.grid.room import WALL
from sim.grid.simulator import GridSimulator, draw_rooms
from tests.samples import SPIRAL, grid_trees

kinds = st.builds(
    RoomKind,
    width=st.integers(1, 24),
    height=st.integers(1, 24),
    dirt=st.sampled_from(["uniform", "clumped", "full"]),
    furniture=st.integers(0, 12),
    walls=st.integers(0, 3),
)


def by_the_rules(tree, room, steps):
    """The sighted world as the docs state it, with no guard and no shortcut."""
    dirt = {(x, y): level / FULL_DIRT for (y, x), level in np.ndenumerate(room.cells) if level != WALL}
    total, (x, y) = sum(dirt.values()), room.start
    dirt[x, y] = 0
    for _ in range(steps):
        node = tree
        while isinstance(node, Branch):
            dx, dy = map(int, node.sense[5:].split(","))
            node = node.low if dirt.get((x + dx, y + dy), 0) < node.threshold else node.high
        dx, dy = MOVES[node]
        if (x + dx, y + dy) in dirt:
            x, y = x + dx, y + dy
            dirt[x, y] = 0
    return 1 - sum(dirt.values()) / total if total else 1.0


@given(st.lists(grid_trees, min_size=1, max_size=3), kinds, st.integers(1, 300), st.booleans(), st.integers(0, 99))
def test_compiled_batches_equal_the_plain_simulation(trees, kind, steps, blind, seed):
    source, trees = RoomSource(kind, 0.25), [*trees, SPIRAL.tree]
    table = GridSimulator(source, Rules(steps, blind), seed).coverage(trees, 5, 35, 2)
    for episode in (0, 34):
        room = source.room(seed, 5, episode)
        assert table[:, episode].tolist() == [simulate(tree, room, steps, blind).coverage for tree in trees]
        if not blind:
            assert table[:, episode] == pytest.approx([by_the_rules(tree, room, steps) for tree in trees])


@pytest.mark.parametrize("leaves", [63, 64, 65, 200])
def test_large_trees_are_scored_exactly(leaves):
    random, genes, tree = Random(leaves), GridGenes(), "up"
    for number in range(1, leaves):
        sense = SENSE_NAMES[(0, 1, 2, 3, 5, 6, 7, 8)[number % 8]]
        tree = Branch(sense, 0.2 + 0.79 * number / leaves, tree, random.choice(genes.leaves[1:4]))
    assert count_nodes(prune(tree, GRID.ranges)) == 2 * leaves - 1
    source = RoomSource(RoomKind(), 0.25)
    shares = GridSimulator(source, Rules(400, False), 0).coverage([tree], 0, 4, 1)[0]
    assert shares == pytest.approx([by_the_rules(tree, source.room(0, 0, episode), 400) for episode in range(4)])


@given(kinds, st.integers(0, 99))
def test_all_floor_can_be_reached_from_the_middle(kind, seed):
    rooms = draw_rooms(RoomSource(kind, 0.25), seed, 0, 0, 20)
    for cells, start in zip(rooms.cells, rooms.starts, strict=True):
        assert ndimage.label(cells != WALL)[1] == 1
        assert divmod(start, kind.width + 2) == (kind.height // 2 + 1, kind.width // 2 + 1)
        assert cells.flat[start] != WALL


def test_kinds_of_room_differ_as_named():
    def inside(**kind):
        return draw_rooms(RoomSource(RoomKind(**kind), 0.25), 0, 0, 0, 50).cells[:, 1:-1, 1:-1]

    assert (inside(dirt="full") == FULL_DIRT).all()
    assert (inside().min(), inside().max()) == (1, FULL_DIRT)
    assert inside().mean() == pytest.approx(127.5, abs=2)
    assert 0.3 < (inside(dirt="clumped") == 0).mean() < 0.8
    assert (inside(furniture=4) == WALL).sum(axis=(1, 2)).min() >= 4
    assert (inside(walls=1) == WALL).sum(axis=(1, 2)).tolist() == [18] * 50


def test_the_guard_ends_a_sighted_loop_and_frees_a_blind_one():
    room = RoomSource(RoomKind(), 0.25).room(0, 0, 0)
    for tree in ("up", "stay"):
        assert len(simulate(tree, room, 1000, blind=False).cells) < 20
        assert simulate(tree, room, 2000, blind=True).coverage == 1
    assert len(simulate(SPIRAL.tree, room, 2000, blind=False).cells) < 450
    assert len(simulate(SPIRAL.tree, room, 2000, blind=True).cells) == 2001
    cupboard = RoomSource(RoomKind(width=1, height=2), 0.25).room(0, 0, 0)
    assert len(simulate(SPIRAL.tree, cupboard, 2000, blind=True).cells) < 300


@pytest.mark.parametrize("blind", [False, True])
def test_bumps_and_distance_are_those_of_a_body(blind):
    source, robot = RoomSource(RoomKind(furniture=5), 0.25), RobotProfile(senses=("bumpers", "dirt_grid"))
    episodes = GridSimulator(source, Rules(200, blind), 1).episodes([SPIRAL.tree], 0, 3, 1)
    assert episodes.bumps.any() or not blind
    for number in range(3):
        legs = drive(SPIRAL.controller(robot, 0, blind), GridBody(source.room(1, 0, number), robot), Limits(200)).legs
        assert episodes.bumps[0, number] == sum(leg.bumped for leg in legs)
        assert episodes.distance_m[0, number] == sum(leg.outcome.distance_mm for leg in legs) / 1000
        # A body also drives up to each obstacle and back.
        assert 0.8 < episodes.duration_s[0, number] / legs[-1].time_s <= 1
