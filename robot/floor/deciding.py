"""From an outcome to the next motion: the one source that the simulator compiles and the robot runs."""

import math

import numpy as np
from numpy.typing import NDArray

from robot.floor.arithmetic import DEGREE, uniform, wrap
from robot.floor.following import follow, go_on_with_lane, is_in_lane
from robot.floor.guard import break_free, needs_freeing, watch_headway
from robot.floor.language import ACTION_NAMES, DRIVE, LONGEST_MOTION_M, MOST_NUMBERS, SEEK, Leaf
from robot.floor.mind import ROAMING, Mind, Move
from robot.floor.seek import seek
from robot.floor.senses import sense, take_in
from robot.motion import RADIANS_PER_CDEG, Motion, Outcome
from robot.shared import shared
from robot.tree import FlatTree, Tree, preorder, walk


def leaf_table(tree: Tree) -> NDArray[np.float64]:
    """A row for each node. A leaf's holds the number of its action, and then its own numbers."""
    nodes = preorder(tree)
    table = np.zeros((len(nodes), 1 + MOST_NUMBERS))
    for row, node in zip(table, nodes, strict=True):
        if type(node) is Leaf:
            row[: 1 + len(node.numbers)] = ACTION_NAMES.index(node.action), *node.numbers
    return table


@shared
def _begin_step(mind: Mind, leaves: NDArray[np.float64], leaf: int) -> None:
    mind.leaf, mind.action = leaf, int(leaves[leaf, 0])
    for number in range(MOST_NUMBERS):
        mind.numbers[number] = float(leaves[leaf, 1 + number])


@shared
def _drive(mind: Mind) -> Move:
    """Positive turns and curves lead away from the latest bump, or to the left after one head on."""
    turn_deg, scatter_deg = mind.numbers[0], mind.numbers[1]
    distance_m, curve_deg_per_m = mind.numbers[2], mind.numbers[3]
    mind.stage = ROAMING
    away = -DEGREE if mind.bump_side > 0 else DEGREE
    return away * (turn_deg + scatter_deg * (2 * uniform(mind) - 1)), distance_m, away * curve_deg_per_m


@shared
def decide(mind: Mind, tree: FlatTree, leaves: NDArray[np.float64], outcome: Outcome) -> Motion:
    take_in(mind, outcome)
    watch_headway(mind, outcome)
    overruled = needs_freeing(mind)
    goes_on = is_in_lane(mind) and not overruled
    if not goes_on:
        mind.steps += 1
        sense(mind, outcome)
        if overruled:
            mind.leaf, mind.action = -1, -1
        else:
            _begin_step(mind, leaves, walk(tree, mind.senses))
    if overruled:
        turn_rad, distance_m, curve_rad_per_m = break_free(mind)
    elif goes_on:
        turn_rad, distance_m, curve_rad_per_m = go_on_with_lane(mind)
    elif mind.action == DRIVE:
        turn_rad, distance_m, curve_rad_per_m = _drive(mind)
    elif mind.action == SEEK:
        turn_rad, distance_m, curve_rad_per_m = seek(mind)
    else:
        turn_rad, distance_m, curve_rad_per_m = follow(mind)
    return Motion(
        math.floor(wrap(turn_rad) * (1 / RADIANS_PER_CDEG) + 0.5),
        math.floor(min(distance_m, LONGEST_MOTION_M) * 1000 + 0.5),
        math.floor(curve_rad_per_m * (1 / RADIANS_PER_CDEG) + 0.5),
    )
