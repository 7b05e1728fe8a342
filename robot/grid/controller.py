"""Runs a grid tree on a chassis: a move is a turn to that heading and a drive of one cell."""

import numpy as np

from robot.controller import Controller, Finish
from robot.estimation.odometry import Odometry
from robot.grid import memory
from robot.grid.cells import FULL_DIRT, HEADINGS_CDEG, LOOKS, MOVES, OWN_CELL, SENSE_NAMES
from robot.grid.room import MAX_SIDE_CELLS
from robot.language import Setup
from robot.motion import End, Motion, Outcome, shortest_turn_cdeg
from robot.tree import Tree, flatten, numbered, preorder, walk

STAY = MOVES["stay"]
# Among real furniture the way out of a pocket may lie along neither axis, so a robot that is penned in turns its grid.
SKEW_CDEG = 3_400


class GridController(Controller):
    def __init__(self, tree: Tree, setup: Setup) -> None:
        self._blind = setup.blind
        self._cell_mm = round(setup.cell_m * 1000)
        self._nodes = preorder(tree)
        self._tree = flatten(tree, numbered(SENSE_NAMES))
        self._values = np.zeros(len(LOOKS))
        self._odometry, self._skew_cdeg = Odometry(setup.profile.drift), 0
        self._move = STAY
        self._memory = memory.new_memory(MAX_SIDE_CELLS + 2)
        memory.start(self._memory)

    def senses(self) -> dict[str, float]:
        return dict(zip(SENSE_NAMES, self._values.tolist(), strict=True))

    def step(self, outcome: Outcome) -> Motion | Finish:
        self.pose = self._odometry.update(outcome).pose
        bumped = self.mid_step or outcome.end != End.DONE
        self.mid_step = self.steps > 0 and bumped and not self.mid_step and outcome.distance_mm > 0
        if self.mid_step:
            return Motion(distance_mm=-outcome.distance_mm)
        if self.steps and not memory.record_move(self._memory, *self._move, bumped, self._blind):
            return Finish("stuck", cut_short=True) if self._blind else Finish("tree_loops", cut_short=False)
        if self._blind:
            self._skew_cdeg += SKEW_CDEG * memory.is_penned_in(self._memory)
            self._values[:] = [memory.unmet(self._memory, dx, dy) for dx, dy in LOOKS]
        else:
            self._values[:] = [min(level, FULL_DIRT) / FULL_DIRT for level in outcome.dirt]
        self._values[OWN_CELL] = 0.0
        self.steps += 1
        self.leaf, self._move = -1, memory.guard_move(self._memory)
        if self._move == STAY:
            self.leaf = walk(self._tree, self._values)
            self._move = MOVES[str(self._nodes[self.leaf])]
        if self._move == STAY:
            return Motion()
        turn_cdeg = HEADINGS_CDEG[self._move] - self._odometry.heading_cdeg - self._skew_cdeg
        return Motion(shortest_turn_cdeg(turn_cdeg), self._cell_mm)
