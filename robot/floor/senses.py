"""The built-in senses. A seeded training depends on their order, so a new one goes last."""

import math
from dataclasses import dataclass

from robot.arithmetic import DEGREE, wrap
from robot.floor.declarations import sense
from robot.floor.state import AIMING, LEAVING, RobotState, is_following


@sense(0, 1, whole=True)
def bumped(robot: RobotState) -> float:
    """1 if the last motion ended at an obstacle."""
    return robot.bumped


def _side_wording(threshold: float) -> str:
    return f"the last bump was {'on the right' if threshold <= 0 else 'not on the left'}" * (-1 < threshold <= 1)


@sense(-1, 1, whole=True, wording=_side_wording)
def bump_side(robot: RobotState) -> float:
    """The last bump was on the right (-1), head on (0), or on the left (1)."""
    return robot.bump_side


@sense(0, 5)
def run_m(robot: RobotState) -> float:
    """Distance driven since the last bump. At a bump, it is the distance from the one before."""
    return robot.run_m


@sense(0, 1, whole=True)
def following(robot: RobotState) -> float:
    """1 if it is following a wall: the last motion was a hop, or part of a lane."""
    return is_following(robot)


def _wound_rad(robot: RobotState, angle_rad: float) -> float:
    """A winding begins at a wall, and a bump on that wall forgets any winding the other way."""
    if not is_following(robot):
        return 0.0
    return max(angle_rad, 0.0) if robot.bumped and robot.purpose != LEAVING else angle_rad


@sense(0, 720)
@dataclass(slots=True)
class CircledDeg:
    """Right turns less left turns while it follows a wall. Over 360, it has gone round an island such as a sofa."""

    angle_rad: float = 0.0

    def update(self, robot: RobotState) -> None:
        self.angle_rad = _wound_rad(robot, self.angle_rad - (robot.turn_rad + robot.arc_rad))

    def read(self, robot: RobotState) -> float:
        return self.angle_rad * (1 / DEGREE)


@sense(0, 1440)
class LoopedDeg(CircledDeg):
    """Left turns less right turns while it follows a wall. A lap of a room or of the home adds 360."""

    def update(self, robot: RobotState) -> None:
        self.angle_rad = _wound_rad(robot, self.angle_rad + (robot.turn_rad + robot.arc_rad))


@sense(0, 180)
@dataclass(slots=True)
class LingeredS:
    """How long it has stayed within 1.5 m of one place."""

    x_m: float = 0.0
    y_m: float = 0.0
    time_s: float = 0.0

    def update(self, robot: RobotState) -> None:
        self.time_s += robot.duration_s
        dx_m, dy_m = robot.estimate.x_m - self.x_m, robot.estimate.y_m - self.y_m
        if dx_m * dx_m + dy_m * dy_m > 1.5 * 1.5:
            self.x_m, self.y_m, self.time_s = robot.estimate.x_m, robot.estimate.y_m, 0.0

    def read(self, robot: RobotState) -> float:
        return self.time_s


@sense(0, 1)
@dataclass(slots=True)
class NewFloor:
    """The share of its last 6 m or so that was new floor. Floor counts as new again after 150 m of driving."""

    mean: float = 1.0

    def update(self, robot: RobotState) -> None:
        self.mean += (robot.visits.new_share - self.mean) * robot.distance_m / (robot.distance_m + 6.0)

    def read(self, robot: RobotState) -> float:
        return self.mean


@sense(0, 1, whole=True)
def known_wall(robot: RobotState) -> float:
    """1 if the last bump was where its odometry map already had a wall."""
    return robot.visits.known_wall


@sense(0, 1)
@dataclass(slots=True)
class KnownWallsLately:
    """The mean of `known_wall` over the last 8 bumps or so."""

    mean: float = 0.0

    def update(self, robot: RobotState) -> None:
        if robot.bumped and robot.purpose != AIMING:
            self.mean += (robot.visits.known_wall - self.mean) / 8

    def read(self, robot: RobotState) -> float:
        return self.mean


@sense(0, 1000)
def travelled_m(robot: RobotState) -> float:
    """Distance driven since the start."""
    return robot.estimate.travelled_m


@sense(0, 1)
def random(robot: RobotState) -> float:
    """A random number, drawn afresh for each decision from the run's seed."""
    return robot.chance


@sense(0, 1, whole=True, sensor="wall")
def wall(robot: RobotState) -> float:
    """1 if the wall sensor on its right sees a wall. The robot's profile must list that sensor."""
    return robot.wall != 0


@sense(0, 6, whole=True, sensor="light_bumpers")
def light_bumpers(robot: RobotState) -> float:
    """How many light bumpers, which sense nearby obstacles, see something. The robot's profile must list them."""
    lit = 0
    for bit in range(6):
        lit += robot.light_bumpers >> bit & 1
    return lit


@sense(0, 1, whole=True, needs_map=True)
def found(robot: RobotState) -> float:
    """1 if it knows where it is on the map."""
    return robot.place.found


@sense(0, 0.3, needs_map=True)
def spread_m(robot: RobotState) -> float:
    """How unsure it is of its position, as a standard deviation."""
    return robot.place.spread_m


@sense(0, 14, needs_map=True)
def doubt(robot: RobotState) -> float:
    """How badly the latest motions fit the map. At 14 it is lost."""
    return robot.place.doubt


@sense(0, 1, whole=True, needs_map=True)
def surprised(robot: RobotState) -> float:
    """1 if the last bump was with something that the map lacks."""
    return robot.place.surprised


@sense(0, 1.5, needs_map=True)
def stroke_worth(robot: RobotState) -> float:
    """The score of the best stroke from here. Sweeping new floor at full speed scores 1, and bonuses add to that."""
    return robot.job.worth


@sense(0, 1, needs_map=True)
def floor_left(robot: RobotState) -> float:
    """The share of the floor that it believes is still unswept."""
    return robot.job.left


@sense(0, 1, whole=True, needs_map=True)
def travelling(robot: RobotState) -> float:
    """1 if it is on its way to a goal that `travel` chose."""
    return robot.job.goal >= 0


_STRIDE_M, _MOST_BEND_RAD = 1.5, 290 * DEGREE  # a loop within one stride is no lap
_MOST_DRIFT_RAD = 1.5 * math.tau  # a compass takes a curved wall for drift
_LEAST_LAP_SHARE = 0.35  # of all that it has driven. A shorter lap is one of a pocket, and counts in part


@sense(0, 10, drawn=False)
@dataclass(slots=True)
class Laps:
    """How many times it has followed the walls all the way round. Small loops, as in a pocket, count for little."""

    laps: float = 0.0
    wound_rad: float = 0.0  # by odometry
    drift_rad: float = 0.0  # of that, by the compass
    heading_rad: float = 0.0
    # Where its latest stride ended, and how far it has wound since.
    x_m: float = 0.0
    y_m: float = 0.0
    travelled_m: float = 0.0
    bend_rad: float = 0.0

    def update(self, robot: RobotState) -> None:
        estimate, turned_rad = robot.estimate, robot.turn_rad + robot.arc_rad
        self.drift_rad += wrap(self.heading_rad + turned_rad - estimate.heading_rad)
        self.bend_rad, self.heading_rad = self.bend_rad + turned_rad, estimate.heading_rad
        if abs(self.bend_rad) > _MOST_BEND_RAD:
            self.bend_rad = wrap(self.bend_rad)
        dx_m, dy_m = estimate.x_m - self.x_m, estimate.y_m - self.y_m
        if dx_m * dx_m + dy_m * dy_m > _STRIDE_M * _STRIDE_M:
            self.wound_rad = self.wound_rad + self.bend_rad if is_following(robot) else max(self.wound_rad, 0.0)
            ahead = (self.wound_rad - min(self.drift_rad, _MOST_DRIFT_RAD)) / math.tau - self.laps
            self.laps += min(max(ahead, 0.0), (1 - self.travelled_m / estimate.travelled_m) / _LEAST_LAP_SHARE)
            self.wound_rad -= math.tau * (ahead > 1.5)
            self.x_m, self.y_m, self.travelled_m, self.bend_rad = estimate.x_m, estimate.y_m, estimate.travelled_m, 0.0

    def read(self, robot: RobotState) -> float:
        return self.laps
