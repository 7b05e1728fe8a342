"""Whole episodes of the floor world, compiled: the robot's own decisions, and the body's own physics."""

import dataclasses
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from robot.floor.deciding import decide, leaf_table
from robot.floor.guard import is_trapped
from robot.floor.language import LONGEST_MOTION_M, SENSE_NAMES
from robot.floor.mind import Mind, mind_dice, new_mind
from robot.motion import LAST_OBSTACLE, Motion
from robot.profile import RobotProfile
from robot.shared import shared
from robot.tree import FlatTree, Tree, end_to_end, flatten
from sim.compiling import kernel
from sim.floor.body import place_disc
from sim.floor.coverage import Floor, stamp, swept_share
from sim.floor.physics import Disc, Walls, move, time_at, trail_rows
from sim.floor.terrain import Terrain
from sim.threads import run_jobs

Table = NDArray[np.float64]
_NO_PATH = np.zeros((0, 3))
_NO_LEGS = np.zeros((0, 8))


class Episode(NamedTuple):
    coverage: float  # the share of the floor truly swept
    duration_s: float  # less than was asked for if the guard or a fall ended it
    distance_m: float  # by odometry
    bumps: int  # cliffs too
    path: Table  # N x 3: time_s, and the true x_m and y_m in the map's frame. Empty unless asked for
    outcomes: NDArray[np.int64]  # N x 5: the first five fields of each Outcome. Empty unless asked for
    poses: Table  # N x 3: the Pose that the robot believed at the start of each motion. Empty unless asked for


class Forest(NamedTuple):
    """Flat trees end to end."""

    nodes: FlatTree
    leaves: Table
    bounds: NDArray[np.int64]


def plant(trees: Sequence[Tree]) -> Forest:
    nodes, bounds = end_to_end([flatten(tree, SENSE_NAMES) for tree in trees])
    return Forest(nodes, np.concatenate([leaf_table(tree) for tree in trees]), bounds)


def _as_record(state: Mind | Disc) -> NDArray[np.void]:
    """An array of one record, with the same fields."""
    values = {field.name: np.asarray(getattr(state, field.name)) for field in dataclasses.fields(state)}
    layout = np.dtype([(name, value.dtype, value.shape) for name, value in values.items()], align=True)
    return np.array([tuple(values.values())], layout)


@cache
def _blank_mind(profile: RobotProfile) -> NDArray[np.void]:
    return _as_record(new_mind(profile, 0))


@shared
def _episode(
    mind: Mind,
    disc: Disc,
    tree: FlatTree,
    leaves: Table,
    walls: Walls,
    floor: Floor,
    duration_s: float,
    swept: NDArray[np.int64],
    trail: Table,
    path: Table,
    legs: Table,
) -> tuple[int, int, int]:
    """Returns the number of bumps, of points in `path` and of motions."""
    bumps, rows, motions = 0, 0, 0
    motion = Motion(0, 0, 0)
    stamp(floor, swept, disc.x_m, disc.y_m)
    while disc.clock_ms < duration_s * 1000 and not is_trapped(mind):
        x_m, y_m = disc.x_m, disc.y_m
        outcome = move(disc, walls, motion, trail)
        points = disc.points
        while points and disc.arrived_s > duration_s and time_at(disc, points - 1) > duration_s:
            points -= 1
        for point in range(points):
            stamp(floor, swept, trail[point, 0], trail[point, 1])
        if len(path):
            path[rows, 0], path[rows, 1], path[rows, 2] = disc.set_off_s, x_m, y_m
            for point in range(points):
                row = rows + 1 + point
                path[row, 0], path[row, 1], path[row, 2] = time_at(disc, point), trail[point, 0], trail[point, 1]
            rows += 1 + points
            for field, value in enumerate(outcome[:5]):
                legs[motions, field] = value
            legs[motions, 5], legs[motions, 6], legs[motions, 7] = mind.x_m, mind.y_m, mind.heading_rad
        motions += 1
        bumps += outcome.end > 0
        if outcome.end > LAST_OBSTACLE:
            break
        motion = decide(mind, tree, leaves, outcome)
    return bumps, rows, motions


@kernel
def _run(
    forest: Forest,
    blank_mind: Any,
    dice: int,
    placed_disc: Any,
    walls: Walls,
    floor: Floor,
    duration_s: float,
    trail: Table,
    path: Table,
    legs: Table,
    figures: Table,
) -> None:
    """The same episode for each tree."""
    minds, discs, swept = np.empty_like(blank_mind), np.empty_like(placed_disc), np.empty_like(floor.bits)
    for number in range(len(figures)):
        minds[0], discs[0] = blank_mind[0], placed_disc[0]
        mind, disc = minds[0], discs[0]
        mind.dice = dice
        swept.fill(0)
        nodes = slice(forest.bounds[number], forest.bounds[number + 1])
        tree = FlatTree(forest.nodes.senses[nodes], forest.nodes.thresholds[nodes], forest.nodes.highs[nodes])
        leaves = forest.leaves[forest.bounds[number] : forest.bounds[number + 1]]
        bumps, rows, motions = _episode(mind, disc, tree, leaves, walls, floor, duration_s, swept, trail, path, legs)
        figures[number, 0], figures[number, 1] = swept_share(floor, swept), disc.clock_ms / 1000
        figures[number, 2], figures[number, 3] = mind.travelled_m, bumps
        figures[number, 4], figures[number, 5] = rows, motions


def _figures(
    forest: Forest,
    terrain: Terrain,
    profile: RobotProfile,
    disc: Disc,
    seed: int,
    duration_s: float,
    path: Table = _NO_PATH,
    legs: Table = _NO_LEGS,
) -> Table:
    figures, trail = np.zeros((len(forest.bounds) - 1, 6)), np.empty((trail_rows(disc, LONGEST_MOTION_M), 2))
    states = _blank_mind(profile), mind_dice(seed), _as_record(disc)
    _run(forest, *states, terrain.walls, terrain.floor, float(duration_s), trail, path, legs, figures)
    return figures


def coverages(forest: Forest, terrain: Terrain, profile: RobotProfile, drift: float, seed: int) -> Table:
    """Each tree's coverage in the same episode."""
    disc = place_disc(terrain, profile, drift, seed)
    return _figures(forest, terrain, profile, disc, seed, terrain.duration_s)[:, 0]


def run_episodes(
    tree: Tree,
    terrain: Terrain,
    profile: RobotProfile,
    drift: float,
    seeds: Sequence[int],
    *,
    duration_s: float | None = None,
    wheel_slip: float = 0.0,
    dead_bumper: int = 0,
    record: bool = False,
    threads: int | None = None,
) -> list[Episode]:
    """An episode for each seed: exactly what a FloorController and a FloorBody with that seed would do.

    It lasts three ideal times unless `duration_s` is given. `record` keeps the paths, outcomes and poses.
    """
    forest, episodes = plant([tree]), {}
    seconds = terrain.duration_s if duration_s is None else duration_s

    def run(number: int) -> None:
        disc = place_disc(terrain, profile, drift, seeds[number], wheel_slip, dead_bumper)
        path, legs = _NO_PATH, _NO_LEGS
        if record:
            most_motions = int(seconds / profile.least_motion_s * 1.001) + 2
            path = np.empty((2 * most_motions + trail_rows(disc, seconds * profile.speed_m_s + LONGEST_MOTION_M), 3))
            legs = np.empty((most_motions, 8))
        figures = _figures(forest, terrain, profile, disc, seeds[number], seconds, path, legs)[0].tolist()
        bumps, rows, motions = map(int, figures[3:])
        path = path[:rows] + np.array([0, *terrain.origin_m])
        outcomes, poses = legs[:motions, :5].astype(np.int64), legs[:motions, 5:].copy()
        episodes[number] = Episode(figures[0], figures[1], figures[2], bumps, path, outcomes, poses)

    run_jobs(run, len(seeds), threads)
    return [episodes[number] for number in range(len(seeds))]
