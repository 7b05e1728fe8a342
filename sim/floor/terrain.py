"""A floor plan as tables for one robot: how near the walls are, and which points count as floor."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robot.maps.plan import FloorPlan
from robot.motion import Pose
from robot.navigation.chart import Chart
from robot.profile import RobotProfile
from sim.floor.coverage import Floor, pack_floor
from sim.floor.physics import TOUCHING, Walls
from sim.maps.clearance import vertex_distances
from sim.maps.reach import has_room, reach_of

IDEAL_TIMES = 3


class Terrain(NamedTuple):
    walls: Walls
    floor: Floor
    starts: NDArray[np.int32]  # the row and column of each pixel where the robot may start
    pixel_m: float
    origin_m: tuple[float, float]
    floor_m2: float
    duration_s: float  # of an episode that measures coverage
    chart: Chart | None = None  # for a policy that uses a map


def make_terrain(plan: FloorPlan, profile: RobotProfile) -> Terrain:
    """Raises InputError if the robot fits nowhere."""
    reach = reach_of(plan, profile.radius_m, profile.swath_m)
    # The middle of a narrow passage can lie along the middle of its pixels, so coarse ones get several vertices.
    vertices_per_pixel = min(math.ceil(5 * plan.pixel_m / profile.radius_m), 4)
    spacing_m = plan.pixel_m / vertices_per_pixel
    levels_per_vertex = spacing_m * TOUCHING / profile.radius_m
    to_obstacle = vertex_distances(~plan.free, vertices_per_pixel, most := 255 / levels_per_vertex)
    by_cliff = np.zeros(to_obstacle.shape, bool)
    if plan.cliff.any():
        by_cliff = to_obstacle < vertex_distances(~plan.free & ~plan.cliff, vertices_per_pixel, most)
    levels = np.multiply(to_obstacle, levels_per_vertex, out=to_obstacle)
    clearance = np.minimum(np.ceil(levels, out=levels), 255, out=levels).astype(np.uint8)
    # Reach allows for a pixel's sides but not its corners, which the body meets too.
    roomy = reach.fits & has_room(plan, profile.radius_m + (math.sqrt(0.5) - 0.5) * plan.pixel_m)
    return Terrain(
        Walls(clearance, by_cliff, 1 / spacing_m),
        pack_floor(reach.floor, plan.pixel_m, profile.swath_m),
        np.argwhere(roomy if roomy.any() else reach.fits).astype(np.int32),
        plan.pixel_m,
        plan.origin_m,
        reach.floor_m2,
        IDEAL_TIMES * reach.ideal_s(profile.speed_m_s),
    )


def nearest_start(terrain: Terrain, pose: Pose) -> Pose:
    """The same heading, at the nearest place where the robot fits."""
    places_m = (terrain.starts[:, ::-1] + 0.5) * terrain.pixel_m + terrain.origin_m
    x_m, y_m = places_m[np.square(places_m - pose[:2]).sum(axis=1).argmin()].tolist()
    return Pose(x_m, y_m, pose.heading_rad)
