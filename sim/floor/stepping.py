"""An episode of the floor world, a decision at a time, for something in Python that decides in place of a tree."""

from functools import lru_cache
from typing import Any

import numpy as np

from robot.floor.controller import Observation
from robot.floor.deciding import first_random_state, start_motion
from robot.floor.guard import is_trapped
from robot.floor.language import MAPLESS, FloorLanguage
from robot.floor.state import ROAMING, Move
from robot.motion import LAST_OBSTACLE, Pose
from robot.profile import RobotProfile
from sim.compiling import as_record, kernel
from sim.floor.batch import TOTALS, Records, Workspace, add_up, blaming_own, carry_out, disc_record
from sim.floor.coverage import stamp
from sim.floor.physics import Disc

UNDER_WAY, TIME_IS_UP, CUT_SHORT = range(3)

_react = MAPLESS.watcher.react  # each language compiles `_step` with its own


def _step(states: Records, discs: Records, space: Workspace, all_totals: Records, first: Move) -> int:
    """Make a move, and then any of the guard's."""
    state, disc, totals = states[0], discs[0], all_totals[0]
    motion, status = start_motion(state, first), UNDER_WAY
    if not disc.clock_ms:
        stamp(space.floor, space.swept, disc.x_m, disc.y_m)
    while status == UNDER_WAY:
        outcome = carry_out(state, disc, space, motion, totals)
        move = _react(state, totals, outcome) if outcome.end <= LAST_OBSTACLE else None
        if outcome.end > LAST_OBSTACLE or is_trapped(state.guard):
            status = CUT_SHORT
        elif disc.clock_ms >= space.duration_s * 1000:
            status = TIME_IS_UP
        elif move is None:
            break
        else:
            motion = start_motion(state, move)
    add_up(state, disc, space, totals)
    return status


@lru_cache(maxsize=16)
def _prepared(language: FloorLanguage, profile: RobotProfile) -> tuple[Any, Records]:
    blank = as_record(language.watcher.new_state(profile, 0))[None]
    return kernel(_step, _react=language.watcher.react, layout=blank.dtype), blank


class Stepper:
    """It makes exactly the motions that a GuardedController and a FloorBody would."""

    def __init__(self, language: FloorLanguage, profile: RobotProfile, disc: Disc, seed: int, space: Workspace) -> None:
        self._language, self.space = language, space
        self._kernel, blank = _prepared(language, profile)
        self._states, self._discs, self._totals = blank.copy(), disc_record(disc), np.zeros(1, TOTALS)
        self._states["robot"]["random_state"] = first_random_state(seed)
        # These are views, which the kernel keeps up to date.
        self.totals, self.disc, self.values = self._totals[0], self._discs[0], self._states["values"][0]
        self._robot = self._states["robot"][0]
        self.step(Move(0.0, 0.0, 0.0, ROAMING))  # every run begins by standing still

    def step(self, move: Move) -> None:
        with blaming_own(self._language):
            self.status: int = self._kernel(self._states, self._discs, self.space, self._totals, move)

    def observation(self) -> Observation:
        senses, estimate = dict(zip(self._language.senses, self.values.tolist(), strict=True)), self._robot["estimate"]
        return Observation(
            senses, Pose(*(float(estimate[name]) for name in Pose._fields)), float(self._robot["time_s"])
        )
