"""Tapes. The robot starts facing right, and drives each run of equal moves as one motion."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from robot.controller import Controller, Finish
from robot.estimation.odometry import Odometry
from robot.grid.cells import HEADINGS_CDEG, MOVES, read_move
from robot.grid.language import GRID
from robot.language import Language, Setup
from robot.motion import End, Motion, Outcome, shortest_turn_cdeg
from robot.tree import Tape

LONGEST_MOTION_M = 5.0
MAX_TAPE_MOVES = 100_000


def runs_of(tape: Sequence[str]) -> list[tuple[str, int]]:
    """Each run of equal moves, as the move and its count."""
    return [(move, len(list(run))) for move, run in groupby(tape)]


class TapeController(Controller):
    """A step is one motion. A tape cannot steer round an obstacle, so meeting one ends the run."""

    def __init__(self, tape: Tape, setup: Setup) -> None:
        self._cell_mm = setup.cell_m * 1000
        self._stretches = _stretches(tape, max(1, int(LONGEST_MOTION_M / setup.cell_m)))
        self._odometry = Odometry(setup.profile.drift)
        self._move = "stay"
        # For each move, how far the tape has asked to go that way, and how far the chassis says it went.
        self._asked_moves = dict.fromkeys(MOVES, 0)
        self._driven_mm = dict.fromkeys(MOVES, 0)

    def step(self, outcome: Outcome) -> Motion | Finish:
        self.pose = self._odometry.update(outcome).pose
        self._driven_mm[self._move] += outcome.distance_mm
        if self.steps and outcome.end != End.DONE:
            return Finish("bump" if outcome.end <= End.BUMP_BOTH else End(outcome.end).name.lower(), cut_short=True)
        if (stretch := next(self._stretches, None)) is None:
            return Finish("tape_ended", cut_short=False)
        self.leaf, self._move, count = stretch
        self.steps += 1
        if self._move == "stay":
            return Motion()
        self._asked_moves[self._move] += count
        # Turns and distances make up for earlier overshoot, so that it does not add up along the tape.
        distance_mm = round(self._asked_moves[self._move] * self._cell_mm) - self._driven_mm[self._move]
        distance_mm = min(max(0, distance_mm), round(2 * count * self._cell_mm))
        return Motion(shortest_turn_cdeg(HEADINGS_CDEG[MOVES[self._move]] - self._odometry.heading_cdeg), distance_mm)


def _stretches(tape: Sequence[str], most_moves: int) -> Iterator[tuple[int, str, int]]:
    """The place on the tape, the move and the count of each motion."""
    place = 0
    for move, count in runs_of(tape):
        for done in range(0, count, most_moves):
            yield place + done, move, min(most_moves, count - done)
        place += count


class TapeLanguage(Language[Tape]):
    key, unit = "tape", "move"
    rule = re.compile(rf"({'|'.join(MOVES)}) \d")

    def read(self, data: Any) -> Tape:
        return tuple(map(read_move, data))

    def write(self, tape: Tape) -> list[str]:
        return list(tape)

    def schema(self, reference: str) -> dict[str, Any]:
        return {"type": "array", "items": {"enum": list(MOVES)}, "minItems": 1}

    def size(self, tape: Tape) -> int:
        return len(tape)

    def labels(self, tape: Tape) -> list[str]:
        return list(map(GRID.describe_leaf, tape))

    def rules(self, tape: Tape) -> str:
        return textwrap.fill(", ".join(f"{move}_{count}" for move, count in runs_of(tape)), 100).replace("_", " ")

    def read_rule(self, words: str, moves_before: int) -> list[str]:
        moves: list[str] = []
        for run in filter(None, map(str.strip, re.split("[,;]", words))):
            if not (counted := re.fullmatch(r"(\w+) (\d{1,9})", run)):
                raise ValueError(f"{run!r:.60} is no run of moves. Write a move and its count, as in `up 3`")
            if moves_before + len(moves) + int(counted[2]) > MAX_TAPE_MOVES:
                raise ValueError(f"past the limit of {MAX_TAPE_MOVES:,} moves. Use a shorter tape")
            moves += [read_move(counted[1])] * int(counted[2])
        return moves

    def controller(self, tape: Tape, setup: Setup) -> TapeController:
        return TapeController(tape, setup)
