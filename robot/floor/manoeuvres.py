"""The simple leaves: one drive, and following a wall. Each gives a turn, a distance and a curve in radians a metre."""

import math
from typing import TypeAlias

from robot.floor.arithmetic import DEGREE, uniform
from robot.floor.language import LONGEST_MOTION_M
from robot.floor.mind import Mind
from robot.shared import shared

Move: TypeAlias = tuple[float, float, float]

APPROACHING, HOPPING, CORNERING = 1, 2, 3


@shared
def drive(mind: Mind) -> Move:
    """Positive turns and curves lead away from the latest bump, or to the left after one head on."""
    turn_deg, scatter_deg, distance_m, curve_deg_per_m = (
        mind.numbers[0],
        mind.numbers[1],
        mind.numbers[2],
        mind.numbers[3],
    )
    away = -DEGREE if mind.bump_side > 0 else DEGREE
    return away * (turn_deg + scatter_deg * (2 * uniform(mind) - 1)), distance_m, away * curve_deg_per_m


@shared
def is_following(mind: Mind) -> bool:
    """Whether a follow leaf has more to do: it ends at a bump once it has gone its distance, or on losing the wall."""
    if mind.bumped:
        return mind.travelled_m - mind.step_began_m < mind.numbers[0] and abs(mind.winding_rad) < 1e9
    return mind.stage == HOPPING


@shared
def follow(mind: Mind) -> Move:
    """Keep a wall on the right by hopping along it: turn away at each bump, and curve back."""
    turn_deg, head_on_turn_deg, curve_deg_per_m = mind.numbers[1], mind.numbers[2], mind.numbers[3]
    hop_m, corner_deg_per_m = mind.numbers[4], mind.numbers[5]
    if mind.bumped:
        turn_rad = turn_deg * DEGREE + mind.numbers[6] * min(mind.hop_rad, 1.5)
        if mind.bump_side >= 0:
            turn_rad = (head_on_turn_deg + 45 * mind.bump_side) * DEGREE
        mind.stage = HOPPING
        return turn_rad, hop_m, -curve_deg_per_m * DEGREE
    if mind.stage == HOPPING:
        mind.stage = CORNERING
        return 0.0, 1.5 * math.pi / (corner_deg_per_m * DEGREE), -corner_deg_per_m * DEGREE
    mind.stage = APPROACHING
    return 0.0, LONGEST_MOTION_M, 0.0
