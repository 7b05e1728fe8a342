"""The sweep leaf: drive along the ray of the odometry map that promises the most new floor for its time."""

import math

from robot.floor.arithmetic import DEGREE, QUARTER_TURN, direction, uniform
from robot.floor.language import LONGEST_MOTION_M
from robot.floor.manoeuvres import Move
from robot.floor.mind import Mind
from robot.floor.odometry_map import MARKS_PER_M, cell_at, mark_now
from robot.shared import shared

_RAYS = 20
_MOST_SAMPLES = 40


@shared
def _weigh_ray(mind: Mind, x: float, y: float, cosine: float, sine: float) -> tuple[float, float, int]:
    """The new floor and the distance to expect along a ray, and where its new floor ends, all in swaths."""
    look_m, memory_m, wall_memory_m, walls_per_m = mind.numbers[0], mind.numbers[1], mind.numbers[2], mind.numbers[4]
    now = mark_now(mind)
    fading, wall_fading = 1 / (memory_m * MARKS_PER_M), 1 / (wall_memory_m * MARKS_PER_M)
    hazard = min(walls_per_m * 2 * mind.cell_m, 1.0)
    clear, gain, length, end = 1.0, 0.0, 0.0, 0
    for sample in range(min(int(look_m / (2 * mind.cell_m)) + 1, _MOST_SAMPLES)):
        x, y = x + 2 * cosine, y + 2 * sine
        mark = mind.cells[cell_at(x, y)]
        if mark < 0:
            clear *= min((now + mark) * wall_fading, 1 - hazard)
            if clear < 0.1:
                break
        else:
            fresh = min((now - mark) * fading, 1.0)
            clear *= 1 - hazard * fresh
            gain += clear * fresh
            end = sample + 1 if fresh > 0.5 else end
        length += clear
    return gain, length, end


@shared
def sweep(mind: Mind) -> Move:
    if mind.stage:
        mind.stage = 0
        return mind.next_turn_rad, mind.next_distance_m, 0.0
    turn_cost, overrun_m = mind.numbers[3], mind.numbers[5]
    swath_m = 2 * mind.cell_m
    swaths_per_rad = turn_cost * mind.turn_m_per_rad / swath_m
    x, y = mind.x_m / mind.cell_m, mind.y_m / mind.cell_m
    spread_rad = math.pi - mind.numbers[9] * DEGREE if mind.bumped else math.pi
    middle_rad = math.pi + mind.bump_side * 40 * DEGREE if mind.bumped else 0.0
    gap_rad = math.tau / _RAYS
    turn_rad = middle_rad - spread_rad + gap_rad * uniform(mind)
    cosine, sine = direction(mind.heading_rad + turn_rad)
    gap_cosine, gap_sine = direction(gap_rad)
    best, best_turn_rad, best_end = -1.0, 0.0, 0
    while turn_rad < middle_rad + spread_rad:
        gain, length, end = _weigh_ray(mind, x, y, cosine, sine)
        least_turn_rad = turn_rad - math.tau if turn_rad > math.pi else turn_rad
        worth = gain / (length + abs(least_turn_rad) * swaths_per_rad + mind.numbers[6] + 0.01)
        if worth > best:
            best, best_turn_rad, best_end = worth, least_turn_rad, end
        turn_rad += gap_rad
        cosine, sine = cosine * gap_cosine - sine * gap_sine, cosine * gap_sine + sine * gap_cosine
    cosine, sine = direction(mind.heading_rad)
    for side in (-1, 1):
        if mind.bumped and side == mind.bump_side:
            continue
        across = 2 * side * mind.numbers[8]
        gain, length, end = _weigh_ray(mind, x - sine * across, y + cosine * across, -cosine, -sine)
        worth = mind.numbers[7] * gain / (length + 1 + math.pi * swaths_per_rad + mind.numbers[6])
        if worth > best and mind.cells[cell_at(x - sine * across, y + cosine * across)] >= 0:
            best, best_turn_rad, best_end, mind.stage = worth, side * QUARTER_TURN, end, 1
    mind.promise = min(best, 1.0)
    distance_m = min(max(best_end, 1) * swath_m + overrun_m, LONGEST_MOTION_M)
    if mind.stage:
        mind.next_turn_rad, mind.next_distance_m = best_turn_rad, distance_m
        return best_turn_rad, swath_m * mind.numbers[8], 0.0
    return best_turn_rad, distance_m, 0.0
