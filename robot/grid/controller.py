"""Runs a grid tree on a chassis: a move is a turn to that heading and a drive of one cell."""

import numpy as np

from robot.controller import Finish
from robot.grid import memory
from robot.grid.language import FULL_DIRT, LOOKS, MOVES, OWN_CELL, SENSE_NAMES
from robot.grid.room import MAX_SIDE_CELLS
from robot.motion import End, Motion, Outcome, Pose, shortest_turn_cdeg
from robot.policy import Policy
from robot.tree import flatten, preorder, walk

HEADINGS_CDEG = {"right": 0, "up": 9_000, "left": 18_000, "down": 27_000}


class GridController:
    def __init__(self, policy: Policy, blind: bool) -> None:
        self.steps = 0
        self.mid_step = False
        self.leaf = -1
        self.pose = Pose()
        self._blind = blind
        self._cell_mm = round(policy.cell_m * 1000)
        self._nodes = preorder(policy.tree)
        self._tree = flatten(policy.tree, SENSE_NAMES)
        self._values = np.zeros(len(LOOKS))
        self._heading_cdeg = 0
        self._memory = memory.new_memory(MAX_SIDE_CELLS + 2)
        memory.start(self._memory)

    def senses(self) -> dict[str, float]:
        return dict(zip(SENSE_NAMES, self._values.tolist(), strict=True))

    def step(self, outcome: Outcome) -> Motion | Finish:
        self.pose = self.pose.after(outcome)
        self._heading_cdeg += outcome.turn_cdeg + outcome.arc_cdeg
        bumped = self.mid_step or outcome.end != End.DONE
        self.mid_step = self.steps > 0 and bumped and not self.mid_step and outcome.distance_mm > 0
        if self.mid_step:
            return Motion(distance_mm=-outcome.distance_mm)
        if self.steps and not memory.record_move(self._memory, *MOVES[self._nodes[self.leaf]], bumped, self._blind):
            return Finish("tree_loops", cut_short=False)
        if self._blind:
            self._values[:] = [memory.unmet(self._memory, dx, dy) for dx, dy in LOOKS]
        else:
            self._values[:] = [min(level, FULL_DIRT) / FULL_DIRT for level in outcome.dirt]
        self._values[OWN_CELL] = 0.0
        self.leaf = walk(self._tree, self._values)
        self.steps += 1
        move = self._nodes[self.leaf]
        if move == "stay":
            return Motion()
        return Motion(shortest_turn_cdeg(HEADINGS_CDEG[move] - self._heading_cdeg), self._cell_mm)
