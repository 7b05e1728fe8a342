"""How a disc with drifting odometry moves among walls. Positions are in metres from the plan's lower-left corner."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robot.arithmetic import DEGREE, arc_steps, direction, normal, uniform, wrap
from robot.estimation.contact_model import bumpers_closed
from robot.maps.clearance import interpolate
from robot.maps.plan import Mask
from robot.motion import NO_DIRT, RADIANS_PER_CDEG, UNKNOWN_BATTERY_S, End, Motion, Outcome
from robot.profile import LIGHT_RANGE_RADII
from robot.track import Table

TOUCHING = 160  # the clearance that equals the robot's radius

_NEAR = TOUCHING + 50  # with more clearance than this at the nearest vertex, the robot touches nothing
_STEPS_PER_SEGMENT = 12  # the heading takes its random drift between segments
_CLIFF, _LIFTED = End.CLIFF.value, End.LIFTED.value
_LIGHT_BEARINGS_DEG = (70, 35, 10, -10, -35, -70)
_MISSED, _IMAGINED = 0.1, 0.01  # chances that a wall sensor or a light bumper is wrong


class Walls(NamedTuple):
    """Tables over a square lattice of vertices, indexed [row, column]."""

    clearance: NDArray[np.uint8]  # to the nearest wall or cliff
    by_cliff: Mask  # the nearest is a cliff
    vertices_per_m: float


@dataclass(slots=True)
class Disc:
    """The true state of one robot. Compiled code gets it as a numpy record."""

    x_m: float
    y_m: float
    heading_rad: float
    random_state: int
    radius_m: float
    step_m: float
    speed_m_s: float
    approach_m_s: float  # while its light bumpers see something, or 0 if it does not slow down
    turn_rad_s: float
    acceleration_m_s2: float
    half_axle_m: float
    bump_s: float
    least_motion_s: float
    # True motion over counted motion.
    distance_gain: float
    turn_gain: float
    veer_rad_per_m: float
    # Standard deviations.
    rad_per_root_rad: float
    rad_per_root_m: float
    rad_per_bump: float
    rad_per_twist: float
    twist_share: float  # of the bumps
    live_bumpers: int
    senses_cliffs: int
    senses_wall: int
    senses_light: int
    # The latest motion: its true path is the first `points` rows of the trail, driven between these times.
    points: int = 0
    set_off_s: float = 0.0
    arrived_s: float = 0.0
    clock_ms: int = 0


def _contact(walls: Walls, x: float, y: float, dx: float, dy: float) -> tuple[float, int]:
    """The share of a step that is clear, and the bumpers that then close. A step away from a wall is always clear."""
    clearance, slope_x, slope_y = interpolate(walls.clearance, x + dx, y + dy)
    if clearance >= TOUCHING or clearance > interpolate(walls.clearance, x, y)[0]:
        return 1.0, 0
    share, closing, leftward = 1.0, 0.0, 0.0
    for _ in range(3):  # in a corner, backing out of one wall may leave it in the other
        closing, leftward = -(slope_x * dx + slope_y * dy), slope_x * dy - slope_y * dx
        share = max(0.0, share - (TOUCHING + 0.5 - clearance) / max(closing, 1e-9))
        clearance, slope_x, slope_y = interpolate(walls.clearance, x + dx * share, y + dy * share)
        if clearance >= TOUCHING or share == 0:
            break
    return share, bumpers_closed(closing, leftward)


def _roll_segment(disc: Disc, walls: Walls, length_m: float, bend_rad: float, trail: Table) -> tuple[float, int]:
    """Roll along a short arc until something is in the way. Returns the share rolled, and the bumpers that it meets."""
    steps = int(abs(length_m) / disc.step_m) + 1
    dx, dy, cosine, sine = arc_steps(disc.heading_rad, length_m * walls.vertices_per_m / steps, bend_rad / steps)
    x, y, m_per_vertex = disc.x_m * walls.vertices_per_m, disc.y_m * walls.vertices_per_m, 1 / walls.vertices_per_m
    rolled, bumpers, points = 0.0, 0, disc.points
    for _ in range(steps):
        share = 1.0
        if walls.clearance[np.uint64(int(y + dy + 0.5)), np.uint64(int(x + dx + 0.5))] < _NEAR:
            share, bumpers = _contact(walls, x, y, dx, dy)
        if bumpers:
            x, y, rolled = x + dx * share, y + dy * share, rolled + share
        else:
            x, y, rolled = x + dx, y + dy, rolled + 1
        trail[np.uint64(points), 0], trail[np.uint64(points), 1] = x * m_per_vertex, y * m_per_vertex
        points += 1
        if bumpers:
            break
        dx, dy = dx * cosine - dy * sine, dx * sine + dy * cosine
    disc.x_m, disc.y_m, disc.points = x * m_per_vertex, y * m_per_vertex, points
    disc.heading_rad += bend_rad * rolled / steps
    return rolled / steps, bumpers


def _roll(disc: Disc, walls: Walls, distance_m: float, curve_rad_per_m: float, trail: Table) -> tuple[float, int]:
    """Returns the distance that the wheels count, and an End."""
    segments = int(abs(distance_m) / (disc.step_m * (_STEPS_PER_SEGMENT - 0.01))) + 1
    segment_m = distance_m / segments
    bend_rad = segment_m * (curve_rad_per_m * disc.turn_gain + disc.veer_rad_per_m)
    for segment in range(segments):
        share, bumpers = _roll_segment(disc, walls, segment_m * disc.distance_gain, bend_rad, trail)
        disc.heading_rad += normal(disc) * disc.rad_per_root_m * math.sqrt(abs(segment_m) * share)
        if bumpers:
            end = bumpers & disc.live_bumpers
            if walls.by_cliff[int(disc.y_m * walls.vertices_per_m + 0.5), int(disc.x_m * walls.vertices_per_m + 0.5)]:
                end = _CLIFF if disc.senses_cliffs else _LIFTED
            if end and distance_m > 0:
                return segment_m * (segment + share), end
            break  # it cannot tell, so its wheels slip until they have counted the distance
    return distance_m, 0


def _travel_s(disc: Disc, distance_m: float, steady_s: float) -> float:
    """The time for what would take `steady_s` if the wheels needed none to speed up and slow down."""
    if disc.acceleration_m_s2 == 0 or steady_s == 0:
        return steady_s
    ramp_s = distance_m / steady_s / disc.acceleration_m_s2
    return steady_s + ramp_s if steady_s >= ramp_s else 2 * math.sqrt(distance_m / disc.acceleration_m_s2)


def _would_touch_wall(walls: Walls, x_m: float, y_m: float) -> bool:
    """If the body stood there. A cliff is no wall."""
    x, y = x_m * walls.vertices_per_m, y_m * walls.vertices_per_m
    return interpolate(walls.clearance, x, y)[0] < TOUCHING and not walls.by_cliff[int(y + 0.5), int(x + 0.5)]


def _sees_wall(disc: Disc, walls: Walls, bearing_deg: int) -> int:
    """Whether a noisy short-range sensor sees a wall: one that the body would touch if moved a little that way."""
    cosine, sine = direction(disc.heading_rad + bearing_deg * DEGREE)
    range_m = LIGHT_RANGE_RADII * disc.radius_m
    near = _would_touch_wall(walls, disc.x_m + range_m * cosine, disc.y_m + range_m * sine)
    return 1 if uniform(disc) < (1 - _MISSED if near else _IMAGINED) else 0


def _share_near_walls(disc: Disc, walls: Walls, trail: Table, from_m: tuple[float, float]) -> float:
    """Of the latest motion: where the body would have touched a wall if moved a little farther ahead."""
    (x_m, y_m), near_m, whole_m = from_m, 0.0, 1e-9
    for point in range(disc.points):
        dx_m, dy_m = trail[point, 0] - x_m, trail[point, 1] - y_m
        step_m = math.sqrt(dx_m * dx_m + dy_m * dy_m) + 1e-9
        steps = 0.5 + LIGHT_RANGE_RADII * disc.radius_m / step_m
        if _would_touch_wall(walls, x_m + steps * dx_m, y_m + steps * dy_m):
            near_m += step_m
        x_m, y_m, whole_m = trail[point, 0], trail[point, 1], whole_m + step_m
    return near_m / whole_m


def move(disc: Disc, walls: Walls, motion: Motion, trail: Table) -> Outcome:
    """Carry out a motion. `trail` needs `trail_rows(disc, distance)` rows."""
    turn_rad, curve_rad_per_m = motion.turn_cdeg * RADIANS_PER_CDEG, motion.curve_cdeg_per_m * RADIANS_PER_CDEG
    slip_rad = normal(disc) * disc.rad_per_root_rad * math.sqrt(abs(turn_rad))
    disc.heading_rad = wrap(disc.heading_rad + turn_rad * disc.turn_gain + slip_rad)
    disc.points, distance_m, end, from_m = 0, 0.0, 0, (disc.x_m, disc.y_m)
    if motion.distance_mm:
        distance_m, end = _roll(disc, walls, motion.distance_mm / 1000, curve_rad_per_m, trail)
    arc_rad = distance_m * curve_rad_per_m
    turn_s = _travel_s(disc, abs(turn_rad) * disc.half_axle_m, abs(turn_rad) / disc.turn_rad_s)
    outer_wheel_m = abs(distance_m) + abs(arc_rad) * disc.half_axle_m
    steady_s = max(abs(distance_m) / disc.speed_m_s, abs(arc_rad) / disc.turn_rad_s)
    drive_s = _travel_s(disc, outer_wheel_m, steady_s)
    if disc.approach_m_s and distance_m > 0:
        drive_s += _share_near_walls(disc, walls, trail, from_m) * max(0.0, distance_m / disc.approach_m_s - steady_s)
    duration_s = turn_s + drive_s
    if end:
        disc.heading_rad += normal(disc) * disc.rad_per_bump
        if disc.twist_share and uniform(disc) < disc.twist_share:
            disc.heading_rad += normal(disc) * disc.rad_per_twist
        duration_s += disc.bump_s
    duration_ms = math.ceil(max(duration_s, disc.least_motion_s) * 1000 - 1e-6)
    disc.set_off_s = disc.clock_ms / 1000 + turn_s
    disc.arrived_s = min(disc.set_off_s + drive_s, (disc.clock_ms + duration_ms) / 1000)
    disc.clock_ms += duration_ms
    wall, light_bumpers = _sees_wall(disc, walls, -90) if disc.senses_wall else 0, 0
    if disc.senses_light:
        for bit in range(6):
            light_bumpers |= _sees_wall(disc, walls, _LIGHT_BEARINGS_DEG[bit]) << bit
    return Outcome(
        motion.turn_cdeg,
        math.floor(distance_m * 1000 + 0.5),
        math.floor(arc_rad * (1 / RADIANS_PER_CDEG) + 0.5),
        duration_ms,
        end,
        end if end < _CLIFF else 0,
        wall,
        light_bumpers,
        NO_DIRT,
        UNKNOWN_BATTERY_S,
        0,
    )


def time_at(disc: Disc, point: int) -> float:
    """When the latest motion passed a point of its trail."""
    return disc.arrived_s - (disc.arrived_s - disc.set_off_s) * (disc.points - 1 - point) / disc.points


def trail_rows(disc: Disc, distance_m: float) -> int:
    return int(1.2 * abs(distance_m) / disc.step_m) + 2 * _STEPS_PER_SEGMENT
