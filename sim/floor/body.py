"""One robot in the floor world, moved a motion at a time. It runs the simulator's own source as plain Python."""

import copy
import math
from random import Random

import numpy as np

from robot.arithmetic import DEGREE, normal
from robot.draws import draw_bits
from robot.errors import InputError
from robot.estimation.motion_model import MotionModel
from robot.maps.plan import FloorPlan
from robot.motion import BOTH_BUMPERS, Motion, Outcome, Pose
from robot.profile import RobotProfile
from sim.body import Body
from sim.floor.physics import TOUCHING, Disc, move, time_at, trail_rows
from sim.floor.terrain import Terrain, make_terrain

_LONGEST_STEP_M = 0.049
HALF_AXLE_RADII = 0.69


def place_disc(
    terrain: Terrain,
    profile: RobotProfile,
    drift: float,
    seed: int,
    start: Pose | None = None,
    wheel_slip: float = 0.0,
    dead_bumper: int = 0,
) -> Disc:
    """A robot with this run's biases, at random or at `start`, where it must fit. See FloorBody for the faults."""
    random, model = Random(seed), MotionModel(profile.drift, drift)
    row, column = terrain.starts[random.randrange(len(terrain.starts))].tolist()
    half_axle_m = HALF_AXLE_RADII * profile.radius_m
    gain = 1 - abs(wheel_slip) / 2
    disc = Disc(
        x_m=(column + 0.5) * terrain.pixel_m,
        y_m=(row + 0.5) * terrain.pixel_m,
        heading_rad=random.uniform(-math.pi, math.pi),
        random_state=draw_bits(seed, 1),
        radius_m=profile.radius_m,
        step_m=min(_LONGEST_STEP_M, profile.radius_m / 3, profile.swath_m / 4),
        speed_m_s=profile.speed_m_s,
        approach_m_s=(profile.approach_m_s or 0.0) if "light_bumpers" in profile.senses else 0.0,
        turn_rad_s=profile.turn_deg_s * DEGREE,
        acceleration_m_s2=profile.acceleration_m_s2 or 0.0,
        half_axle_m=half_axle_m,
        bump_s=profile.bump_s,
        least_motion_s=profile.least_motion_s,
        distance_gain=gain,
        turn_gain=gain,
        veer_rad_per_m=wheel_slip / (2 * half_axle_m),
        rad_per_root_rad=model.rad_per_root_rad,
        rad_per_root_m=model.rad_per_root_m,
        rad_per_bump=model.rad_per_bump,
        rad_per_twist=model.rad_per_twist,
        twist_share=model.twist_share,
        live_bumpers=BOTH_BUMPERS & ~dead_bumper if "bumpers" in profile.senses else 0,
        senses_cliffs=int("cliff" in profile.senses),
        senses_wall=int("wall" in profile.senses),
        senses_light=int("light_bumpers" in profile.senses),
    )
    if start:
        disc.x_m, disc.y_m = start.x_m - terrain.origin_m[0], start.y_m - terrain.origin_m[1]
        disc.heading_rad = start.heading_rad
    disc.turn_gain += model.turn_bias(normal(disc))
    disc.veer_rad_per_m += model.veer_rad_per_m(normal(disc))
    if model.distance_bias():
        disc.distance_gain += model.distance_bias(normal(disc))
    return disc


def pose_of(disc: Disc, terrain: Terrain) -> Pose:
    """In the map's frame."""
    return Pose(float(terrain.origin_m[0] + disc.x_m), float(terrain.origin_m[1] + disc.y_m), float(disc.heading_rad))


class FloorBody(Body):
    """It starts at `start`, or else at a random pose where it fits.

    `wheel_slip` is the share of its travel that the left wheel loses (the right, if negative), and `dead_bumper` holds
    the bits of bumpers that never close. From the first motion after `beach_s` on, its wheels spin freely.
    Raises InputError if the robot does not fit.
    """

    def __init__(
        self,
        plan: FloorPlan,
        profile: RobotProfile,
        drift: float,
        seed: int,
        start: Pose | None = None,
        wheel_slip: float = 0.0,
        dead_bumper: int = 0,
        beach_s: float = math.inf,
    ) -> None:
        terrain = make_terrain(plan, profile)
        self.plan, self.profile, self._beach_s = plan, profile, beach_s
        self._terrain, self._walls = terrain, terrain.walls
        self._disc = place_disc(terrain, profile, drift, seed, start, wheel_slip, dead_bumper)
        if start is not None:
            self._check_fit(start)
        self.pose = pose_of(self._disc, self._terrain)
        self._path = [(0.0, self.pose.x_m, self.pose.y_m)]

    def _check_fit(self, start: Pose) -> None:
        disc, clearance = self._disc, self._walls.clearance
        row, column = round(disc.y_m * self._walls.vertices_per_m), round(disc.x_m * self._walls.vertices_per_m)
        inside = 0 <= row < clearance.shape[0] and 0 <= column < clearance.shape[1]
        if not inside or clearance[row, column] < 0.8 * TOUCHING:
            raise InputError(
                f"{self.plan.name}: the robot does not fit at ({start.x_m:g}, {start.y_m:g}). Start it on open floor."
            )

    def rehearse(self, motion: Motion) -> Outcome:
        return self._move(copy.copy(self._disc), motion)[0]

    def drive(self, motion: Motion) -> Outcome:
        before = self.pose
        outcome, points = self._move(self._disc, motion)
        self.pose = pose_of(self._disc, self._terrain)
        if points:
            self._path.append((float(self._disc.set_off_s), before.x_m, before.y_m))
        self._path += [(float(time_at(self._disc, number)), x_m, y_m) for number, (x_m, y_m) in enumerate(points)]
        self._path.append((self._disc.clock_ms / 1000, self.pose.x_m, self.pose.y_m))
        return outcome

    def _move(self, disc: Disc, motion: Motion) -> tuple[Outcome, list[list[float]]]:
        trail = np.empty((trail_rows(disc, motion.distance_mm / 1000), 2))
        if disc.clock_ms > 1000 * self._beach_s:
            disc.distance_gain = disc.turn_gain = disc.veer_rad_per_m = 0.0
        outcome = move(disc, self._walls, motion, trail)
        return outcome, (trail[: disc.points] + self.plan.origin_m).tolist()
