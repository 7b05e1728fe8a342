"""Many trees in one episode of the floor world, compiled: the robot's own decisions, and the body's own physics."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from robot.errors import InputError
from robot.floor.deciding import KIND, ControllerState, begin_guided, first_random_state
from robot.floor.guard import is_trapped
from robot.floor.language import FLOOR, MAPLESS, FloorLanguage
from robot.floor.state import LONGEST_MOTION_M
from robot.motion import LAST_OBSTACLE, Motion, Outcome, Pose
from robot.navigation.chart import Chart, Guide
from robot.navigation.localiser import UNKNOWN
from robot.navigation.state import DONE
from robot.profile import RobotProfile
from robot.track import ROW, Table
from robot.tree import FlatTree, FloorLeaf, Tree, end_to_end, nth_tree, numbered, preorder
from sim.compiling import as_record, kernel
from sim.floor.coverage import Floor, stamp, swept_share
from sim.floor.physics import Disc, Walls, move, time_at, trail_rows
from sim.floor.terrain import Terrain

Records = NDArray[Any]

TOTALS = np.dtype(
    [(name, float) for name in ("coverage", "duration_s", "distance_m")]
    + [(name, np.int64) for name in ("bumps", "motions", "points", "finished")]
)

_DISC = np.dtype([(field.name, np.int64 if field.type is int else float) for field in fields(Disc)])
_disc_values = attrgetter(*(field.name for field in fields(Disc)))


def _unguided(state: ControllerState, guide: Any, start: Pose) -> None:
    pass


# Each language compiles `_run` with its own.
_decide, _begin = MAPLESS.decider.decide, _unguided


class TreeBatch(NamedTuple):
    """Flat trees end to end."""

    nodes: FlatTree
    bounds: NDArray[np.int64]
    rows: Records  # a Row for each node


class Workspace(NamedTuple):
    """Where an episode is driven and for how long, and the space for its traces."""

    walls: Walls
    floor: Floor
    duration_s: float
    swept: NDArray[np.int64]
    trail: Table
    path: Table
    legs: Records
    chart: Chart | None


def disc_record(disc: Disc) -> Records:
    return np.array([_disc_values(disc)], _DISC)


def pack_trees(language: FloorLanguage, trees: Sequence[Tree]) -> TreeBatch:
    """In a row, the numbers of every kind of leaf lie over one another."""
    nodes, names = [node for tree in trees for node in preorder(tree)], list(language.leaves)
    kinds = [np.dtype([(name, float) for name in kind.numbers or ["unused"]]) for kind in language.leaves.values()]
    row = np.dtype({"names": [KIND, *names], "formats": [float, *kinds], "offsets": [0] + [8] * len(names)}, align=True)
    table = np.zeros((len(nodes), row.itemsize // 8))
    for values, node in zip(table, nodes, strict=True):
        if type(node) is FloorLeaf:
            values[: 1 + len(node.numbers)] = names.index(node.action), *node.numbers
    return TreeBatch(*end_to_end(trees, numbered(language.senses)), table.view(row)[:, 0])


def new_workspace(terrain: Terrain, disc: Disc, duration_s: float, record: bool) -> Workspace:
    motions = (int(duration_s / disc.least_motion_s * 1.001) + 2) * record
    points = (2 * motions + trail_rows(disc, duration_s * disc.speed_m_s + LONGEST_MOTION_M)) * record
    traces = np.empty((trail_rows(disc, LONGEST_MOTION_M), 2)), np.empty((points, 3)), np.empty(motions, ROW)
    return Workspace(
        terrain.walls, terrain.floor, float(duration_s), np.zeros_like(terrain.floor.bits), *traces, terrain.chart
    )


def carry_out(state: ControllerState, disc: Disc, space: Workspace, motion: Motion, totals: Any) -> Outcome:
    """Drive, sweep until the time is up, and add to the totals and to any traces."""
    x_m, y_m, trail, path = disc.x_m, disc.y_m, space.trail, space.path
    outcome = move(disc, space.walls, motion, trail)
    points = disc.points
    while points and disc.arrived_s > space.duration_s and time_at(disc, points - 1) > space.duration_s:
        points -= 1
    for point in range(points):
        stamp(space.floor, space.swept, trail[point, 0], trail[point, 1])
    if len(path):
        path[totals.points, 0], path[totals.points, 1], path[totals.points, 2] = disc.set_off_s, x_m, y_m
        for point in range(points):
            row = totals.points + 1 + point
            path[row, 0], path[row, 1], path[row, 2] = time_at(disc, point), trail[point, 0], trail[point, 1]
        totals.points += 1 + points
        leg, estimate = space.legs[totals.motions], state.robot.estimate
        leg.x_m, leg.y_m, leg.heading_rad = estimate.x_m, estimate.y_m, estimate.heading_rad
        leg.turn_cdeg, leg.distance_mm, leg.arc_cdeg = outcome.turn_cdeg, outcome.distance_mm, outcome.arc_cdeg
        leg.duration_ms, leg.end = outcome.duration_ms, outcome.end
        totals.motions += 1
    totals.bumps += outcome.end > 0
    return outcome


def add_up(state: ControllerState, disc: Disc, space: Workspace, totals: Any) -> None:
    totals.coverage, totals.duration_s = swept_share(space.floor, space.swept), disc.clock_ms / 1000
    totals.finished = state.robot.job.ending == DONE
    totals.distance_m = state.robot.estimate.travelled_m


def _run(
    batch: TreeBatch,
    blank: Records,
    random_state: int,
    placed: Records,
    space: Workspace,
    guide: Any,
    start: Pose,
    all_totals: Records,
) -> None:
    """The same episode for each tree."""
    states, discs = np.empty_like(blank), np.empty_like(placed)
    for number in range(len(all_totals)):
        states[0], discs[0] = blank[0], placed[0]
        state, disc, totals, motion = states[0], discs[0], all_totals[number], Motion(0, 0, 0)
        state.robot.random_state = random_state
        tree = nth_tree(batch.nodes, batch.bounds, number)
        for sense in range(len(state.wanted)):
            state.wanted[sense] = 0
        for node in range(len(tree.highs)):
            state.wanted[tree.senses[node]] |= tree.highs[node] > 0
        rows: Any = batch.rows[batch.bounds[number] : batch.bounds[number + 1]]
        _begin(state, guide, start)
        space.swept.fill(0)
        stamp(space.floor, space.swept, disc.x_m, disc.y_m)
        while disc.clock_ms < space.duration_s * 1000 and not (is_trapped(state.guard) or state.robot.job.ending):
            outcome = carry_out(state, disc, space, motion, totals)
            if outcome.end > LAST_OBSTACLE:
                break
            motion = _decide(state, tree, rows, outcome, guide)
        add_up(state, disc, space, totals)


@lru_cache(maxsize=16)
def _prepared(language: FloorLanguage, profile: RobotProfile) -> tuple[Any, Records]:
    blank = as_record(language.decider.new_state(profile, 0))[None]
    begin = begin_guided if language.decider.needs_map else _unguided
    return kernel(_run, _decide=language.decider.decide, _begin=begin, layout=blank.dtype), blank


@contextmanager
def blaming_own(language: FloorLanguage) -> Iterator[None]:
    """Compiled code leaves no traceback, and only users' functions are checked as they run."""
    try:
        yield
    except (ArithmeticError, IndexError) as error:
        own = ", ".join(
            name for name in (*language.senses, *language.leaves) if name not in (*FLOOR.senses, *FLOOR.leaves)
        )
        raise InputError(
            f"{own}: a sense or leaf of yours raised {type(error).__name__} ({error}). "
            "`evosweep.watch` runs a policy as plain Python, which shows the line."
        ) from error


def run_batch(
    language: FloorLanguage,
    batch: TreeBatch,
    profile: RobotProfile,
    disc: Disc,
    seed: int,
    space: Workspace,
    start: Pose = UNKNOWN,
) -> Records:
    """The TOTALS of each tree in one episode: exactly what a FloorController and a FloorBody would do.

    A tree that uses a map is told the `start`.
    """
    guide = None
    if language.decider.needs_map:
        assert space.chart, "the terrain has no chart"
        guide = Guide.over(space.chart)
    (run, blank), totals = _prepared(language, profile), np.zeros(len(batch.bounds) - 1, TOTALS)
    with blaming_own(language):
        run(batch, blank, first_random_state(seed), disc_record(disc), space._replace(chart=None), guide, start, totals)
    return totals
