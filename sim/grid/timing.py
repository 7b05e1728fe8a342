"""Grid episodes step by step against the robot's clock, for `compare`."""

from bisect import bisect_left
from collections.abc import Iterator
from operator import not_

import numpy as np

from robot.draws import EVALUATING
from robot.grid.memory import new_memory
from robot.policy import Policy
from robot.profile import RobotProfile
from robot.tree import flatten
from sim.compiling import kernel
from sim.grid.episode import CELL_NUMBERS, Rules, new_trail, play
from sim.grid.layouts import RoomSource
from sim.grid.simulator import BATCH_BYTES, draw_rooms
from sim.trials import CUT_SHORT, DONE, TIME_UP, Growth, Trial

_play = kernel(play)


class Clock:
    """What a move, a bump and a quarter turn take, as in the durations that a fitness is given."""

    def __init__(self, robot: RobotProfile, cell_m: float) -> None:
        self.move_s, self.bump_s, self.turn_s = cell_m / robot.speed_m_s, robot.bump_s, 90 / robot.turn_deg_s

    def longest_s(self, steps: int) -> float:
        return steps * (max(self.move_s, self.bump_s) + 2 * self.turn_s)

    def enough_steps(self, duration_s: float) -> int:
        """A tree that neither moves nor turns for two steps is in a loop."""
        return int(2 * duration_s / min(self.move_s, self.turn_s)) + 2


def timed_trials(
    policy: Policy, source: RoomSource, rules: Rules, seed: int, count: int, clock: Clock, span_s: float
) -> Iterator[Trial]:
    """One for each of `evaluate`'s rooms. It ends with its steps, or at `span_s`."""
    tree, shape = flatten(policy.genome, CELL_NUMBERS), source.bare_cells.shape[1:]
    memory, trail = new_memory(max(shape)), new_trail(rules.steps)
    size, costs_s = (
        max(1, BATCH_BYTES // source.bare_cells[0].size),
        np.array([clock.move_s, clock.bump_s, clock.turn_s]),
    )
    for first in range(0, count, size):
        for cells, start, dirt in zip(
            *draw_rooms(source, seed, EVALUATING, first, min(size, count - first)), strict=True
        ):
            _play(tree, cells.ravel(), shape[1], start, rules, memory, trail.ravel())
            played = trail[: bisect_left(trail[:, 0], True, key=not_)]
            played[:, 0] = 0  # for the next room
            times_s = played[:, 2:] @ costs_s
            kept = int(times_s.searchsorted(span_s + 1e-9, "right"))
            coverages = played[:kept, 1] / dirt if dirt else np.ones(kept)
            is_early = kept == len(played) < len(trail)
            ending = TIME_UP if not is_early else DONE if coverages[-1] == 1 else CUT_SHORT
            duration_s = min(times_s[-1], span_s)
            yield Trial(coverages[-1], duration_s, played[kept - 1, 3], ending, Growth(times_s[:kept], coverages))
