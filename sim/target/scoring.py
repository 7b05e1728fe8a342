"""The two ways to score a tape. Each also finds its useful part: the moves up to its best moment."""

import math
from collections.abc import Sequence

import numpy as np

from robot.track import Integers, Table
from sim.target.course import Course, Trial
from sim.target.ground import ROUNDING_M

MOVES_AT_ONCE = 250_000  # bounds the memory that a large crowd takes

# The costs of a route, in moves.
TURN_COST = 1.0
TIGHT_COST = 0.6  # of a move with no margin left; it falls to 0 at the full margin
SCRAPE_COST = 2.0  # of a move on which the chassis might touch something
UNFINISHED_COST = 10.0  # of each move still to go; above any cost of making it, so that progress always pays


class TapeScorer:
    """A Scorer from 0 to 1. Nothing here is random, so the generation makes no difference."""

    def __init__(self, course: Course) -> None:
        self.course = course

    def judge(self, trial: Trial) -> tuple[Table, Integers]:
        """Each robot's score, and the length of its tape's useful part."""
        raise NotImplementedError

    def __call__(self, tapes: Sequence[bytes], generation: int = 0) -> Table:
        batch = max(1, MOVES_AT_ONCE // len(tapes[0]))
        trials = (self.course.play(tapes[first : first + batch]) for first in range(0, len(tapes), batch))
        return np.concatenate([self.judge(trial)[0] for trial in trials])

    def useful_part(self, tape: bytes) -> bytes:
        return tape[: self.judge(self.course.play([tape]))[1][0]]


class Closeness(TapeScorer):
    """0 for a robot that crashed; else its size over the least straight distance to the goal, which is 1 on arrival."""

    def judge(self, trial: Trial) -> tuple[Table, Integers]:
        distances_m = self.course.straight_m[trial.places]
        closeness = self.course.size_m / np.maximum(distances_m.min(axis=1), self.course.size_m)
        return np.where(trial.crashed, 0.0, closeness), distances_m.argmin(axis=1)


class RouteCost(TapeScorer):
    """The shortest route's length over the cost of the robot's route, halved if it has not arrived.

    What is left to go is measured by walking, so that no wall traps the search.
    """

    def __init__(self, course: Course, chassis_radius_m: float, margin_m: float) -> None:
        super().__init__(course)
        ground = course.ground
        # Clearance is to a pixel's side, and its corner can be this much nearer.
        needed_m = chassis_radius_m + (math.sqrt(0.5) - 0.5) * ground.plan.pixel_m
        spare_m = ground.clearance_m(ground.points_m, needed_m + margin_m) - needed_m
        tightness = 1 - spare_m / margin_m if margin_m else 0.0
        self._move_costs = 1 + np.where(spare_m < -ROUNDING_M, SCRAPE_COST, TIGHT_COST * tightness)

    def judge(self, trial: Trial) -> tuple[Table, Integers]:
        costs = self._move_costs[trial.places]
        costs[:, 0] = 0.0
        costs[:, 2:] += TURN_COST * (trial.moves[:, 1:] != trial.moves[:, :-1])
        totals = costs.cumsum(axis=1) + UNFINISHED_COST * self.course.moves_left[trial.places]
        useful = np.where(trial.arrived, trial.moves_made, totals.argmin(axis=1))
        best = totals[np.arange(len(totals)), useful]
        return self.course.shortest_moves / best * np.where(trial.arrived, 1.0, 0.5), useful
