"""From an outcome to the next motion: the one source that the simulator compiles and the robot runs."""

import math

import numpy as np
from numpy.typing import NDArray

from robot.floor.arithmetic import DEGREE, QUARTER_TURN, uniform, wrap
from robot.floor.guard import break_free, needs_freeing, watch_headway
from robot.floor.language import ACTION_NAMES, DRIVE, FOLLOW, MOST_NUMBERS, SEEK, SWEEP, Leaf
from robot.floor.manoeuvres import APPROACHING, drive, follow, is_following
from robot.floor.mind import Mind
from robot.floor.odometry_map import mark_now, mark_wall, trace_arc, unswept_share
from robot.floor.seek import seek
from robot.floor.sweep import sweep
from robot.motion import LEFT_BUMPER, RADIANS_PER_CDEG, RIGHT_BUMPER, Motion, Outcome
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
def _take_in(mind: Mind, outcome: Outcome) -> None:
    """Bring the pose, the map and the running senses up to date."""
    turn_rad, arc_rad = outcome.turn_cdeg * RADIANS_PER_CDEG, outcome.arc_cdeg * RADIANS_PER_CDEG
    distance_m = outcome.distance_mm / 1000
    mind.hop_rad = -arc_rad if mind.bumped else mind.hop_rad - arc_rad
    mind.bumped = 1 if outcome.end else 0
    mind.heading_rad = wrap(mind.heading_rad + turn_rad)
    new_share = trace_arc(mind, distance_m, arc_rad, mind.action == FOLLOW and mind.stage > APPROACHING)
    distance_m = abs(distance_m)
    mind.new_floor += (new_share - mind.new_floor) * distance_m / (distance_m + 2)
    mind.new_floor_lately += (new_share - mind.new_floor_lately) * distance_m / (distance_m + 12)
    mind.stint_m += distance_m
    mind.winding_rad += turn_rad + arc_rad
    mind.since_bump_m = 0.0 if mind.bumped else mind.since_bump_m + distance_m
    if mind.bumped:
        # A cliff or a virtual wall has no side, so it counts as head on.
        mind.bump_side = (outcome.end == LEFT_BUMPER) - (outcome.end == RIGHT_BUMPER)
        if mind.action == SEEK:
            mind.cells[mind.goal_cell] = -mark_now(mind) - 1
        else:
            mark_wall(mind, mind.bump_side * 40 * DEGREE)


@shared
def _sense(mind: Mind, outcome: Outcome) -> None:
    """Fill in the senses, in the order and within the ranges of SENSES."""
    lit = 0
    for bit in range(6):
        lit += outcome.light_bumpers >> bit & 1
    values = (
        float(mind.bumped),
        float(mind.bump_side),
        min(mind.since_bump_m, 10.0),
        1.0 if mind.action == FOLLOW else 0.0,
        min(mind.stint_m, 60.0),
        max(-720.0, min(mind.winding_rad / DEGREE, 720.0)),
        mind.new_floor,
        mind.new_floor_lately,
        mind.promise,
        unswept_share(mind, QUARTER_TURN),
        mind.known_wall,
        min(mind.travelled_m, 1000.0),
        uniform(mind),
        1.0 if outcome.wall else 0.0,
        float(lit),
    )
    for number in range(len(values)):
        mind.senses[number] = values[number]


@shared
def _begin_step(mind: Mind, leaves: NDArray[np.float64], leaf: int) -> None:
    action = int(leaves[leaf, 0])
    if (action == FOLLOW) != (mind.action == FOLLOW):
        mind.stint_m, mind.winding_rad = 0.0, 0.0
    mind.steps += 1
    mind.leaf, mind.action, mind.stage, mind.step_began_m = leaf, action, 0, mind.travelled_m
    for number in range(MOST_NUMBERS):
        mind.numbers[number] = float(leaves[leaf, 1 + number])


@shared
def decide(mind: Mind, tree: FlatTree, leaves: NDArray[np.float64], outcome: Outcome) -> Motion:
    _take_in(mind, outcome)
    watch_headway(mind, outcome)
    if needs_freeing(mind):
        _sense(mind, outcome)
        mind.steps += 1
        mind.leaf, mind.action, mind.stage = -1, -1, 0
        turn_rad, distance_m, curve_rad_per_m = break_free(mind)
    else:
        if not (is_following(mind) if mind.action == FOLLOW else mind.stage > 0):
            _sense(mind, outcome)
            _begin_step(mind, leaves, walk(tree, mind.senses))
        if mind.action == DRIVE:
            turn_rad, distance_m, curve_rad_per_m = drive(mind)
        elif mind.action == FOLLOW:
            turn_rad, distance_m, curve_rad_per_m = follow(mind)
        elif mind.action == SWEEP:
            turn_rad, distance_m, curve_rad_per_m = sweep(mind)
        else:
            turn_rad, distance_m, curve_rad_per_m = seek(mind)
    return Motion(
        math.floor(wrap(turn_rad) * (1 / RADIANS_PER_CDEG) + 0.5),
        math.floor(distance_m * 1000 + 0.5),
        math.floor(curve_rad_per_m * (1 / RADIANS_PER_CDEG) + 0.5),
    )
