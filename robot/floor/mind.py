"""All that a floor controller remembers. Its size is fixed, however long the run or large the home."""

from array import array
from dataclasses import dataclass, field

from robot.draws import draw_bits
from robot.floor.arithmetic import DEGREE
from robot.floor.language import MOST_NUMBERS, SENSES
from robot.profile import RobotProfile

MAP_CELLS = 1 << 16
SEARCH_STATES = 1 << 14
SEARCH_LIMIT = 6000


def _zeros(type_code: str, count: int) -> "array[int]":
    return field(default_factory=lambda: array(type_code, [0]) * count)


@dataclass(slots=True)
class Mind:
    """The simulator copies these fields into a numpy record, which compiled code reads by the same names."""

    dice: int
    radius_m: float
    cell_m: float
    turn_m_per_rad: float  # how far it could drive in the time that it takes to turn

    # Where it believes it is.
    x_m: float = 0.0
    y_m: float = 0.0
    heading_rad: float = 0.0
    travelled_m: float = 0.0
    cells: "array[int]" = _zeros("i", MAP_CELLS)
    forgotten_mark: int = 0

    # What it has lately met.
    bumped: int = 0
    bump_side: int = 0  # 1 on the left, -1 on the right, 0 head on
    known_wall: float = 0.0
    since_bump_m: float = 0.0
    new_floor: float = 1.0
    new_floor_lately: float = 1.0
    promise: float = 1.0
    stint_m: float = 0.0
    winding_rad: float = 0.0
    senses: list[float] = field(default_factory=lambda: [0.0] * len(SENSES))

    # The step under way.
    steps: int = 0
    leaf: int = -1
    action: int = -1
    numbers: list[float] = field(default_factory=lambda: [0.0] * MOST_NUMBERS)
    stage: int = 0  # 0 once the step needs no more motions
    step_began_m: float = 0.0
    next_turn_rad: float = 0.0
    next_distance_m: float = 0.0
    goal_cell: int = 0
    hop_rad: float = 0.0
    reached: "array[int]" = _zeros("b", SEARCH_STATES)
    queue: "array[int]" = _zeros("h", SEARCH_LIMIT + 3)

    # The guard.
    anchor_x_m: float = 0.0
    anchor_y_m: float = 0.0
    stuck_s: float = 0.0
    patience_s: float = 0.0
    unchecked_m: float = 0.0


def new_mind(profile: RobotProfile, seed: int) -> Mind:
    turn_rad_s = profile.turn_deg_s * DEGREE
    # Time enough to turn right round and drive clear, several times over.
    patience_s = 3 * (360 / profile.turn_deg_s + 4 * profile.radius_m / profile.speed_m_s)
    return Mind(
        dice=draw_bits(seed, 0),
        radius_m=profile.radius_m,
        cell_m=profile.swath_m / 2,
        turn_m_per_rad=profile.speed_m_s / turn_rad_s,
        patience_s=patience_s + 8 * (profile.bump_s + profile.least_motion_s),
    )
