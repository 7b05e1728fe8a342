"""All that a floor controller remembers. Its size is fixed, however long the run or large the home."""

from array import array
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from robot.draws import draw_bits
from robot.errors import InputError
from robot.floor.arithmetic import DEGREE
from robot.floor.language import MOST_NUMBERS, SENSES
from robot.profile import RobotProfile

MAP_CELLS = 1 << 16
SEARCH_STATES = 1 << 15
SEARCH_LIMIT = 3000  # keeps a decision to a few milliseconds in plain Python

# What a motion is for. The stages from LEAVING on make up a lane.
ROAMING, HOPPING, LEAVING, OUTWARD, TURNING, RETURNING = range(6)

# A turn in radians, a distance in metres, and a curve in radians a metre.
Move: TypeAlias = tuple[float, float, float]


@dataclass(slots=True)
class Mind:
    """The simulator copies these fields into a numpy record, which compiled code reads by the same names."""

    dice: int
    radius_m: float
    cell_m: float

    # Where it believes it is.
    x_m: float = 0.0
    y_m: float = 0.0
    heading_rad: float = 0.0
    travelled_m: float = 0.0
    cells: "array[int]" = field(default_factory=lambda: array("i", [0]) * MAP_CELLS)
    forgotten_mark: int = 0

    # The compass: the direction of the home's walls, and a Kalman filter over the heading and its veer.
    axis_rad: float = 0.0
    axis_evidence: float = 0.0
    veer_rad_per_m: float = 0.0
    heading_variance: float = 0.3  # at first the axis could lie anywhere
    covariance: float = 0.0
    veer_variance: float = (0.25 * DEGREE) ** 2
    fixed_at_m: float = 0.0
    line_start_x_m: float = 0.0
    line_start_y_m: float = 0.0
    line_end_x_m: float = 0.0
    line_end_y_m: float = 0.0

    # What it has lately met.
    bumped: int = 0
    bump_side: int = 0  # 1 on the left, -1 on the right, 0 head on
    run_m: float = 0.0  # since the bump before
    hop_rad: float = 0.0  # how far it has curved to the right on that run
    circled_rad: float = 0.0
    looped_rad: float = 0.0
    new_floor: float = 1.0
    known_wall: float = 0.0
    known_walls_lately: float = 0.0
    haunt_x_m: float = 0.0  # the place where it has lingered
    haunt_y_m: float = 0.0
    lingered_s: float = 0.0
    senses: NDArray[np.float64] = field(default_factory=lambda: np.zeros(len(SENSES)))

    # The step under way.
    steps: int = 0
    leaf: int = -1
    action: int = -1
    numbers: list[float] = field(default_factory=lambda: [0.0] * MOST_NUMBERS)
    stage: int = ROAMING

    # The wall that it follows, and the lane out from it.
    wall_x_m: float = 0.0
    wall_y_m: float = 0.0
    wall_rad: float = 0.0
    lane_rad: float = 0.0
    lane_m: float = 0.0
    lane_x_m: float = 0.0  # a point on the way out
    lane_y_m: float = 0.0
    back_rad: float = 0.0
    detoured: int = 0

    # The seek leaf's search.
    goal_cell: int = 0
    reached: "array[int]" = field(default_factory=lambda: array("b", [0]) * SEARCH_STATES)
    queue: "array[int]" = field(default_factory=lambda: array("h", [0]) * (SEARCH_LIMIT + 3))

    # The guard.
    anchor_x_m: float = 0.0
    anchor_y_m: float = 0.0
    stuck_s: float = 0.0
    still_s: float = 0.0
    patience_s: float = 0.0
    unchecked_m: float = 0.0


def mind_dice(seed: int) -> int:
    return draw_bits(seed, 0)


def new_mind(profile: RobotProfile, seed: int) -> Mind:
    """Raises InputError for a robot that cannot feel walls."""
    if "bumpers" not in profile.senses:
        raise InputError(f"robot {profile.name!r}: a floor policy steers by bumps. Add bumpers to its senses.")
    # Time enough to turn right round and drive clear, several times over.
    patience_s = 3 * (360 / profile.turn_deg_s + 4 * profile.radius_m / profile.speed_m_s)
    return Mind(
        dice=mind_dice(seed),
        radius_m=profile.radius_m,
        cell_m=profile.swath_m / 2,
        patience_s=patience_s + 8 * (profile.bump_s + profile.least_motion_s),
    )
