"""The comb leaf follows a wall, and adds a lane wherever the map shows enough new floor.

A lane goes out from the wall and back beside itself. It always tries to get back to the wall that it left, so that
the tour of the home keeps its place. Its stages, and what comes next:

    stage      without a bump    after a bump
    LEAVE      GO_OUT            TURN, or RETURN if it has hardly left
    GO_OUT     TURN              the same
    TURN       RETURN            RETURN
    RETURN     a hop             the end, or once, if that is far from the wall, a detour that counts as TURN
"""

import math
from dataclasses import dataclass

from robot.arithmetic import DEGREE, QUARTER_TURN, bearing, direction, wrap
from robot.estimation.compass import off_axis_rad
from robot.floor.declarations import Number, Numbers, leaf
from robot.floor.leaves.follow import HOP_NUMBERS, follow, hop
from robot.floor.state import HOPPING, LEAVING, RETURNING, Move, RobotState
from robot.maps.visits import MARKS_PER_M, cell_at

LANE_NUMBERS = {
    "look_m": Number(
        0.5, 4, 8, "How far out it looks for unswept floor. It looks no further than a wall that it has met", step=0.6
    ),
    "memory_m": Number(
        10, 500, 1000, "Over this much driving, swept floor slowly comes to count as new again, and walls are forgotten"
    ),
    "least_new_share": Number(
        0, 0.5, 1, "Floor that is newer than this adds to a lane's gain, and other floor takes from it", step=0.7
    ),
    "least_gain_m": Number(0, 0.2, 3, "It drives a lane only if the gain is more than this", step=0.7),
    "overrun_m": Number(0, 0.2, 1, "It drives this much further than the length with the best gain"),
    "leave_turn_deg": Number(0, 45, 90, "To leave the wall, it first turns on the spot to this angle from it"),
    "leave_radius_m": Number(0.03, 0.2, 0.6, "It then curves on this radius until it heads straight out"),
    "u_turn_deg": Number(
        150, 180, 210, "How far it turns at the far end. At 180 the way back is parallel to the way out", step=0.2
    ),
    "u_turn_radius_m": Number(
        0.03, 0.125, 0.6, "The radius of that turn. The way back lies twice this from the way out", step=0.7
    ),
    "far_turn_deg": Number(
        45, 120, 180, "If the way out ends at a bump, it makes this much of the turn on the spot", step=0.5
    ),
    "far_radius_m": Number(0.03, 0.4, 1, "It then makes the rest of the turn on this radius"),
}
_NO_LANE, _LEAVE, _GO_OUT, _TURN, _RETURN = range(5)
_USUAL_SWATH_M = 0.25  # the radii at the far end set how close the lanes lie, so they scale with the swath
_SQUARED_UP_RAD = 30 * DEGREE  # a lane this near to the home's axis takes its direction


@leaf(HOP_NUMBERS | LANE_NUMBERS, order=3)
@dataclass(slots=True)
class Comb:
    stage: int = _NO_LANE
    wall_rad: float = 0.0
    out_rad: float = 0.0
    back_rad: float = 0.0
    length_m: float = 0.0
    out_x_m: float = 0.0  # a point on the way out
    out_y_m: float = 0.0
    detoured: int = 0

    def begin(self, robot: RobotState, numbers: Numbers) -> Move:
        dx_m, dy_m = robot.estimate.x_m - robot.wall_x_m, robot.estimate.y_m - robot.wall_y_m
        self.stage, along_wall = _NO_LANE, follow(robot, numbers)
        # A hop that got somewhere shows which way the wall runs.
        if robot.bumped and robot.purpose == HOPPING and robot.run_m > robot.radius_m / 3:
            self.wall_rad = bearing(dx_m, dy_m)
            if _plan_lane(self, robot, numbers):
                return _leave_wall(self, robot, numbers)
        return along_wall

    def go_on(self, robot: RobotState, numbers: Numbers) -> Move | None:
        if self.stage == _LEAVE:
            self.stage, self.out_x_m, self.out_y_m = _GO_OUT, robot.estimate.x_m, robot.estimate.y_m
            if not robot.bumped:
                return Move(0.0, self.length_m, 0.0, LEAVING)
        if self.stage == _GO_OUT:
            u_turn_rad = numbers.u_turn_deg * DEGREE
            self.stage, self.back_rad = _TURN, self.out_rad - u_turn_rad
            radius_m = numbers.far_radius_m if robot.bumped else numbers.u_turn_radius_m
            radius_m *= robot.swath_m / _USUAL_SWATH_M
            if not robot.bumped or robot.run_m > 2 * robot.radius_m:
                turn_rad = min(numbers.far_turn_deg * DEGREE, u_turn_rad) if robot.bumped else 0.0
                return Move(-turn_rad, (u_turn_rad - turn_rad) * radius_m, -1 / radius_m, LEAVING)
        if self.stage == _TURN:
            self.stage = _RETURN
            closing = max(-direction(self.back_rad - self.wall_rad)[1], 0.3)
            distance_m = max(_from_wall_m(self, robot) / closing + 1.5 * robot.radius_m, 0.0)
            return Move(self.back_rad - robot.estimate.heading_rad, distance_m, 0.0, RETURNING)
        if self.stage == _RETURN and not robot.bumped:  # the wall has ended, or has a doorway
            self.stage = _NO_LANE
            return hop(numbers, 0.0)
        if self.stage == _RETURN and not self.detoured and _from_wall_m(self, robot) > 4 * robot.radius_m:
            return _detour(self, robot)
        return None


def _plan_lane(lane: Comb, robot: RobotState, numbers: Numbers) -> bool:
    """Choose the length of lane that gains most, and say whether that is enough."""
    estimate, swath_m = robot.estimate, robot.swath_m
    askew_rad = off_axis_rad(estimate, lane.wall_rad)
    lane.out_rad = lane.wall_rad + QUARTER_TURN - (askew_rad if abs(askew_rad) < _SQUARED_UP_RAD else 0.0)
    cosine, sine = direction(lane.out_rad)
    x, y, fading = estimate.x_m / estimate.cell_m, estimate.y_m / estimate.cell_m, 1 / (numbers.memory_m * MARKS_PER_M)
    gain, best_gain, best_swaths = 0.0, 0.0, 0
    for swaths in range(1, int(numbers.look_m / swath_m) + 1):
        mark = robot.visits.cells[cell_at(x + 2 * swaths * cosine, y + 2 * swaths * sine)]
        newness = min((robot.visits.now - abs(mark)) * fading, 1.0)
        if mark < 0 and newness < 1:
            break
        gain += newness - numbers.least_new_share
        if gain > best_gain:
            best_gain, best_swaths = gain, swaths
    lane.length_m = best_swaths * swath_m + numbers.overrun_m
    return bool(best_gain * swath_m > numbers.least_gain_m)


def _leave_wall(lane: Comb, robot: RobotState, numbers: Numbers) -> Move:
    """Turn on the spot only enough to clear the wall. The rest of the turn is an arc, which sweeps as it goes."""
    whole_rad = wrap(lane.out_rad - robot.estimate.heading_rad - QUARTER_TURN) + QUARTER_TURN
    along_rad = max(wrap(lane.wall_rad - robot.estimate.heading_rad), 0.0)
    turn_rad = min(whole_rad, along_rad + numbers.leave_turn_deg * DEGREE)
    arc_m = (whole_rad - turn_rad) * numbers.leave_radius_m
    lane.stage, lane.length_m, lane.detoured = _LEAVE, max(lane.length_m - arc_m, 0.0), 0
    return Move(turn_rad, arc_m, 1 / numbers.leave_radius_m, LEAVING)


def _from_wall_m(lane: Comb, robot: RobotState) -> float:
    cosine, sine = direction(lane.wall_rad)
    return cosine * (robot.estimate.y_m - robot.wall_y_m) - sine * (robot.estimate.x_m - robot.wall_x_m)


def _detour(lane: Comb, robot: RobotState) -> Move:
    """Something blocks the way back, so cross to the way out, which was clear."""
    lane.stage, lane.back_rad, lane.detoured = _TURN, lane.out_rad - math.pi, 1
    estimate, (cosine, sine) = robot.estimate, direction(lane.out_rad)
    across_m = sine * (estimate.x_m - lane.out_x_m) - cosine * (estimate.y_m - lane.out_y_m)
    turn_rad = lane.out_rad + QUARTER_TURN - estimate.heading_rad
    return Move(turn_rad, min(max(across_m, robot.swath_m / 2), 2.0), 0.0, LEAVING)
