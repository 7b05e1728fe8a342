"""From an outcome to the next motion: the one source that the simulator compiles and the robot runs.

Compiled code cannot loop over functions, so each declaration adds a link to a chain of calls, which is then inlined.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot.arithmetic import uniform, wrap
from robot.draws import draw_bits
from robot.errors import InputError
from robot.estimation.compass import Compass
from robot.floor.aground import longest_move_m
from robot.floor.declarations import FloorSense, LeafKind
from robot.floor.guard import Guard, break_free, needs_freeing
from robot.floor.state import SWEEPING, Move, RobotState, note_outcome
from robot.motion import RADIANS_PER_CDEG, Motion, Outcome, Pose
from robot.navigation.chart import Guide
from robot.navigation.guiding import appraise, begin_run, observe, steer
from robot.navigation.localiser import place_at
from robot.profile import RobotProfile
from robot.tree import FlatTree, walk

# Of a node that is a leaf: under KIND the place of its kind among the leaves, and under that kind's name its Numbers.
Row = dict[str, Any]
KIND = "leaf kind"
Link = Callable[["ControllerState", Row], Move | None]


@dataclass(slots=True)
class ControllerState:
    """All that a floor controller remembers. Its size is fixed, however long the run or large the home."""

    robot: RobotState
    guard: Guard
    states: dict[str, Any]  # of each sense and leaf that has any, by its name
    values: NDArray[np.float64]  # of the senses, at the latest step
    wanted: list[int]  # the senses to read; the simulator leaves out those that the tree never tests
    steps: int = 0
    node: int = -1  # of the step under way, or -1 for the guard's


def first_random_state(seed: int) -> int:
    return draw_bits(seed, 0)


def _last_link(state: ControllerState, row: Row) -> Move | None:
    return None


def _updating(rest: Link, name: str, update: Callable[..., None]) -> Link:
    def link(state: ControllerState, row: Row) -> None:
        rest(state, row)
        update(state.states[name], state.robot)

    return link


def _reading(rest: Link, place: int, sense: FloorSense) -> Link:
    name, read, has_state, least, greatest = sense.name, sense.read, bool(sense.state), sense.least, sense.greatest

    def link(state: ControllerState, row: Row) -> None:
        rest(state, row)
        if state.wanted[place]:
            value = 1.0 * (read(state.states[name], state.robot) if has_state else read(state.robot))
            state.values[place] = greatest if value > greatest else value if value > least else least

    return link


def _moving(rest: Link, place: int, kind: LeafKind, move: Callable[..., Move | None]) -> Link:
    name, has_state = kind.name, bool(kind.state)

    def link(state: ControllerState, row: Row) -> Move | None:
        if row[KIND] != place:
            return rest(state, row)
        return move(state.states[name], state.robot, row[name]) if has_state else move(state.robot, row[name])

    return link


def start_motion(state: ControllerState, move: Move) -> Motion:
    state.robot.purpose = move.purpose
    distance_m = min(move.distance_m, longest_move_m(state.guard.probe, state.robot))
    return Motion(
        math.floor(wrap(move.turn_rad) * (1 / RADIANS_PER_CDEG) + 0.5),
        math.floor(distance_m * 1000 + 0.5),
        math.floor(move.curve_rad_per_m * (1 / RADIANS_PER_CDEG) + 0.5),
    )


def begin_guided(state: ControllerState, guide: Guide, start: Pose) -> None:
    begin_run(guide, state.robot.place)
    place_at(guide, state.robot.place, start)


class Decider:
    """The decisions of trees with these senses and leaves."""

    def __init__(self, senses: Sequence[FloorSense], leaves: Sequence[LeafKind]) -> None:
        self.senses, self.leaves = senses, leaves
        update, read, begin, go_on = list[Link]([_last_link] * 4)
        for place, sense in enumerate(senses):
            read = _reading(read, place, sense)
            update = _updating(update, sense.name, sense.update) if sense.update else update
        for place, kind in enumerate(leaves):
            begin = _moving(begin, place, kind, kind.begin)
            go_on = _moving(go_on, place, kind, kind.go_on) if kind.go_on else go_on

        def react(state: ControllerState, row: Row, outcome: Outcome) -> Move | None:
            """The next move of the step under way or of the guard, or None if there is a choice to make."""
            note_outcome(state.robot, outcome)
            update(state, row)
            overruled = needs_freeing(state.guard, state.robot)
            move = go_on(state, row) if state.node >= 0 else None
            if move is not None and not overruled:
                return move
            state.steps, state.node, state.robot.chance = state.steps + 1, -1, uniform(state.robot)
            read(state, row)
            return break_free(state.guard, state.robot) if overruled else None

        def choose(state: ControllerState, tree: FlatTree, rows: Sequence[Row], outcome: Outcome) -> Move:
            move = react(state, rows[state.node], outcome)
            if move is None:
                state.node = walk(tree, state.values)
                move = begin(state, rows[state.node])
            if move is None:
                raise InputError("a leaf of yours began with no move. Make it return `evosweep.move(...)`.")
            return move

        def decide(state: ControllerState, tree: FlatTree, rows: Sequence[Row], outcome: Outcome, guide: Any) -> Motion:
            return start_motion(state, choose(state, tree, rows, outcome))

        def navigate(
            state: ControllerState, tree: FlatTree, rows: Sequence[Row], outcome: Outcome, guide: Guide
        ) -> Motion:
            observe(state.robot, guide, outcome)
            if state.robot.place.found and not state.robot.job.recalled:
                appraise(state.robot, guide, SWEEPING)
            move = choose(state, tree, rows, outcome)
            return start_motion(state, steer(state.robot, guide, move, state.node < 0))

        parts: list[FloorSense | LeafKind] = [*senses, *leaves]
        self.needs_map = any(part.needs_map for part in parts)
        self.react = react
        self.decide: Callable[..., Motion] = navigate if self.needs_map else decide

    def new_state(self, profile: RobotProfile, seed: int) -> ControllerState:
        """Raises InputError for a robot that cannot feel walls."""
        if "bumpers" not in profile.senses:
            raise InputError(f"robot {profile.name!r}: a floor policy steers by bumps. Add bumpers to its senses.")
        robot = RobotState(first_random_state(seed), profile.radius_m, profile.swath_m, Compass(profile.swath_m / 2))
        parts: list[FloorSense | LeafKind] = [*self.senses, *self.leaves]
        states = {part.name: part.state() for part in parts if part.state}
        return ControllerState(robot, Guard.of(profile), states, np.zeros(len(self.senses)), [1] * len(self.senses))
