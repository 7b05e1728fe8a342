"""What the robot makes of each outcome: its pose, its map and the senses that a tree tests."""

from robot.floor.arithmetic import DEGREE, uniform, wrap
from robot.floor.compass import take_bearing
from robot.floor.language import SEEK
from robot.floor.mind import HOPPING, LEAVING, ROAMING, TURNING, Mind
from robot.floor.odometry_map import mark_now, mark_wall, trace_arc
from robot.motion import LEFT_BUMPER, RADIANS_PER_CDEG, RIGHT_BUMPER, Outcome
from robot.shared import shared

_HAUNT_M = 1.5
_NEW_FLOOR_SPAN_M = 6.0
_KNOWN_WALLS_SPAN = 8  # bumps
_SIDE_BUMP_RAD = 40 * DEGREE  # where a contact on one bumper most likely was


@shared
def take_in(mind: Mind, outcome: Outcome) -> None:
    turn_rad, arc_rad = outcome.turn_cdeg * RADIANS_PER_CDEG, outcome.arc_cdeg * RADIANS_PER_CDEG
    distance_m = outcome.distance_mm / 1000
    mind.heading_rad = wrap(mind.heading_rad + turn_rad)
    new_share = trace_arc(mind, distance_m, arc_rad + mind.veer_rad_per_m * distance_m, mind.stage == HOPPING)
    distance_m = abs(distance_m)
    mind.new_floor += (new_share - mind.new_floor) * distance_m / (distance_m + _NEW_FLOOR_SPAN_M)
    if mind.bumped:
        mind.run_m, mind.hop_rad = 0.0, 0.0
    mind.run_m += distance_m
    mind.hop_rad -= arc_rad
    mind.circled_rad -= turn_rad + arc_rad
    mind.looped_rad += turn_rad + arc_rad
    if mind.stage == ROAMING:
        mind.circled_rad, mind.looped_rad = 0.0, 0.0
    _note_lingering(mind, outcome)
    mind.bumped = 1 if outcome.end else 0
    if mind.bumped:
        _note_bump(mind, outcome)


@shared
def _note_lingering(mind: Mind, outcome: Outcome) -> None:
    mind.lingered_s += outcome.duration_ms / 1000
    dx_m, dy_m = mind.x_m - mind.haunt_x_m, mind.y_m - mind.haunt_y_m
    if dx_m * dx_m + dy_m * dy_m > _HAUNT_M * _HAUNT_M:
        mind.haunt_x_m, mind.haunt_y_m, mind.lingered_s = mind.x_m, mind.y_m, 0.0


@shared
def _note_bump(mind: Mind, outcome: Outcome) -> None:
    # A cliff or a virtual wall has no side, so it counts as head on.
    mind.bump_side = (outcome.end == LEFT_BUMPER) - (outcome.end == RIGHT_BUMPER)
    if mind.action == SEEK:
        mind.cells[mind.goal_cell] = -mark_now(mind) - 1
        return
    if not LEAVING <= mind.stage <= TURNING:  # the far end of a lane is another wall
        mind.circled_rad, mind.looped_rad = max(mind.circled_rad, 0.0), max(mind.looped_rad, 0.0)
        take_bearing(mind)
    mark_wall(mind, mind.bump_side * _SIDE_BUMP_RAD)
    mind.known_walls_lately += (mind.known_wall - mind.known_walls_lately) / _KNOWN_WALLS_SPAN


@shared
def sense(mind: Mind, outcome: Outcome) -> None:
    """Fill in the senses, in the order and within the ranges of SENSES."""
    lit = 0
    for bit in range(6):
        lit += outcome.light_bumpers >> bit & 1
    values = (
        float(mind.bumped),
        float(mind.bump_side),
        min(mind.run_m, 5.0),
        1.0 if mind.stage != ROAMING else 0.0,
        max(0.0, min(mind.circled_rad * (1 / DEGREE), 720.0)),
        max(0.0, min(mind.looped_rad * (1 / DEGREE), 1440.0)),
        min(mind.lingered_s, 180.0),
        mind.new_floor,
        mind.known_wall,
        mind.known_walls_lately,
        min(mind.travelled_m, 1000.0),
        uniform(mind),
        1.0 if outcome.wall else 0.0,
        float(lit),
    )
    for number in range(len(values)):
        mind.senses[number] = values[number]
