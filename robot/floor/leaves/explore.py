"""The explore leaf looks for islands, which a tour of the walls never meets."""

from dataclasses import dataclass

from robot.arithmetic import DEGREE, uniform
from robot.floor.declarations import Number, Numbers, leaf
from robot.floor.leaves.follow import HOP_NUMBERS, follow
from robot.floor.leaves.stop import stop
from robot.floor.state import LONGEST_MOTION_M, ROAMING, Move, RobotState

NUMBERS = {
    "hops": Number(
        0, 5, 50, "How many hops it makes along whatever it meets. It makes more if that curves like an island"
    ),
    "crossings_per_m": Number(
        0, 0.1, 2, "It ends the run after this many crossings for each metre that it drove before the first one"
    ),
}
_LEAST_TURN_DEG, _MOST_TURN_DEG = 75, 175
_ISLAND_RAD, _ROUND_RAD = 50 * DEGREE, 380 * DEGREE


@leaf(HOP_NUMBERS | NUMBERS, drawn=False)
@dataclass(slots=True)
class Explore:
    toured_m: float = 0.0
    crossings: int = 0
    hops: int = 0
    circled_rad: float = 0.0

    def begin(self, robot: RobotState, numbers: Numbers) -> Move:
        self.toured_m = self.toured_m if self.crossings else robot.estimate.travelled_m
        if self.crossings > numbers.crossings_per_m * self.toured_m:
            return stop(robot, numbers)
        self.crossings, self.hops, self.circled_rad = self.crossings + 1, 0, 0.0
        turn_deg = _LEAST_TURN_DEG + (_MOST_TURN_DEG - _LEAST_TURN_DEG) * uniform(robot)
        return Move(turn_deg * DEGREE, LONGEST_MOTION_M, 0.0, ROAMING)

    def go_on(self, robot: RobotState, numbers: Numbers) -> Move | None:
        self.hops += 1
        self.circled_rad -= (robot.turn_rad + robot.arc_rad) * (self.hops > 2)
        is_island = _ISLAND_RAD < self.circled_rad < _ROUND_RAD
        goes_on = robot.bumped and self.circled_rad < _ROUND_RAD and (self.hops <= numbers.hops or is_island)
        return follow(robot, numbers) if goes_on else None
