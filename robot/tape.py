"""Runs a tape on a chassis. The robot starts facing right, and drives each run of equal moves as one motion."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby

from robot.controller import Finish
from robot.grid.language import HEADINGS_CDEG, MOVES
from robot.motion import End, Motion, Outcome, Pose, shortest_turn_cdeg
from robot.policy import Policy

LONGEST_MOTION_M = 5.0


def runs_of(tape: Sequence[str]) -> list[tuple[str, int]]:
    """Each run of equal moves, as the move and its count."""
    return [(move, len(list(run))) for move, run in groupby(tape)]


def describe_tape(tape: Sequence[str]) -> str:
    runs = ", ".join(f"{move}_{count}" for move, count in runs_of(tape))
    return textwrap.fill(runs, 100).replace("_", " ")


class TapeController:
    """A step is one motion. A tape cannot steer round an obstacle, so meeting one ends the run."""

    def __init__(self, policy: Policy) -> None:
        self.steps = 0
        self.mid_step = False
        self.leaf = -1
        self.pose = Pose()
        self._cell_mm = policy.cell_m * 1000
        self._legs = _legs(policy.tape or (), max(1, int(LONGEST_MOTION_M / policy.cell_m)))
        self._heading_cdeg = 0
        self._move = "stay"
        # For each move, how far the tape has asked to go that way, and how far the chassis says it went.
        self._asked_moves = dict.fromkeys(MOVES, 0)
        self._driven_mm = dict.fromkeys(MOVES, 0)

    def senses(self) -> dict[str, float]:
        return {}

    def step(self, outcome: Outcome) -> Motion | Finish:
        self.pose = self.pose.after(outcome)
        self._heading_cdeg += outcome.turn_cdeg + outcome.arc_cdeg
        self._driven_mm[self._move] += outcome.distance_mm
        if self.steps and outcome.end != End.DONE:
            return Finish("bump" if outcome.end <= End.BUMP_BOTH else End(outcome.end).name.lower(), cut_short=True)
        if (leg := next(self._legs, None)) is None:
            return Finish("tape_ended", cut_short=False)
        self.leaf, self._move, count = leg
        self.steps += 1
        if self._move == "stay":
            return Motion()
        self._asked_moves[self._move] += count
        # Turns and distances make up for earlier overshoot, so that it does not add up along the tape.
        distance_mm = round(self._asked_moves[self._move] * self._cell_mm) - self._driven_mm[self._move]
        distance_mm = min(max(0, distance_mm), round(2 * count * self._cell_mm))
        return Motion(shortest_turn_cdeg(HEADINGS_CDEG[MOVES[self._move]] - self._heading_cdeg), distance_mm)


def _legs(tape: Sequence[str], most_moves: int) -> Iterator[tuple[int, str, int]]:
    """The place on the tape, the move and the count of each motion."""
    place = 0
    for move, count in runs_of(tape):
        for done in range(0, count, most_moves):
            yield place + done, move, min(most_moves, count - done)
        place += count
