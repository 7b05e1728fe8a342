"""What every sense and leaf can read, and what a leaf answers with."""

from dataclasses import dataclass, field
from typing import NamedTuple

from robot.arithmetic import uniform
from robot.estimation.compass import Compass, advance
from robot.estimation.contact_model import likeliest_bearing_rad, side_of
from robot.maps.visits import VisitMap, mark_swept, mark_wall
from robot.motion import RADIANS_PER_CDEG, Outcome
from robot.navigation.state import Job, Place

LONGEST_MOTION_M = 10.0
_OPEN_M = 5.0  # from wall to wall
_HOP_M, _OPEN_HOP_M = 0.5, 1.5  # radii
_HOPS, _SEARCH_CYCLE = 20, 24  # bumps

# A motion's purpose says what can be learnt from it:
ROAMING = 0  # a bump is a wall
AIMING = 1  # a bump means only that its goal is blocked
HOPPING = 2  # it follows a wall, which lies on its right all the way
LEAVING = 3  # it has left that wall for a while, so a bump is another one
RETURNING = 4  # it is heading back to that wall
# Wishes, of which the map makes a motion:
SWEEPING, TRAVELLING, TOUCHING = 5, 6, 7


class Move(NamedTuple):
    """A turn on the spot, and then an arc."""

    turn_rad: float
    distance_m: float
    curve_rad_per_m: float
    purpose: int


@dataclass(slots=True)
class RobotState:
    """The simulator copies it into a numpy record, which compiled code reads by the same names."""

    random_state: int
    radius_m: float
    swath_m: float
    estimate: Compass
    visits: VisitMap = field(default_factory=VisitMap)
    place: Place = field(default_factory=Place)
    job: Job = field(default_factory=Job)
    time_s: float = 0.0
    chance: float = 0.0  # from 0 to 1, drawn for each decision
    # The latest motion.
    purpose: int = ROAMING
    turn_rad: float = 0.0
    arc_rad: float = 0.0
    distance_m: float = 0.0
    duration_s: float = 0.0
    bumped: int = 0
    headway: int = 0
    wall: int = 0
    light_bumpers: int = 0
    # The latest bump, and the way to it from the one before.
    bump_side: int = 0
    run_m: float = 0.0
    hop_rad: float = 0.0  # how far it curved to the right
    # Where it last set off along a wall.
    wall_x_m: float = 0.0
    wall_y_m: float = 0.0


def note_outcome(robot: RobotState, outcome: Outcome) -> None:
    if robot.bumped:
        robot.run_m, robot.hop_rad = 0.0, 0.0
    robot.turn_rad, robot.arc_rad = outcome.turn_cdeg * RADIANS_PER_CDEG, outcome.arc_cdeg * RADIANS_PER_CDEG
    robot.distance_m, robot.duration_s = abs(outcome.distance_mm) / 1000, outcome.duration_ms / 1000
    robot.bumped, robot.wall, robot.light_bumpers = 1 if outcome.end else 0, outcome.wall, outcome.light_bumpers
    robot.headway = outcome.headway
    robot.time_s += robot.duration_s
    robot.run_m += robot.distance_m
    robot.hop_rad -= robot.arc_rad
    way = advance(robot.estimate, outcome, robot.purpose != AIMING and robot.purpose != LEAVING)
    mark_swept(robot.visits, way, robot.estimate.travelled_m, robot.purpose == HOPPING)
    if robot.bumped:
        robot.bump_side = side_of(outcome.end)
        if robot.purpose != AIMING:
            mark_wall(robot.visits, robot.estimate, likeliest_bearing_rad(outcome.end))


def is_following(robot: RobotState) -> bool:
    return robot.purpose != ROAMING and robot.purpose != AIMING


def search(robot: RobotState) -> Move:
    """A move for a robot that is not found: a hop along a wall or, now and then, a bounce that leaves an island.

    On open ground it never bounces, as crossing the floor would only blur its pose.
    """
    is_open = robot.place.crossing_m > _OPEN_M
    if robot.bumped and (is_open or robot.place.search_bumps % _SEARCH_CYCLE < _HOPS):
        radius_m = (_OPEN_HOP_M if is_open else _HOP_M) * (0.5 + uniform(robot))
        turn_rad = (0.5 + 0.8 * uniform(robot)) + (0.3, 1.3, 2.0)[robot.bump_side + 1]
        return Move(turn_rad, min(5 * radius_m, LONGEST_MOTION_M), -1 / radius_m, ROAMING)
    turn_rad = (0.9 + 1.7 * uniform(robot)) * (-1 if robot.bump_side > 0 else 1)
    return Move(turn_rad * robot.bumped, LONGEST_MOTION_M, 0.0, ROAMING)
