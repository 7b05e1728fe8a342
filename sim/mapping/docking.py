"""A dock on a made map. The robot turns back at its force field, which is neither a wall nor the end of the floor."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from robot.maps.plan import FloorPlan, pixel_centres_m
from robot.motion import End, Pose
from sim.mapping.graph import Graph
from sim.maps.docks import WAY_OUT_M, place_dock

_FORCE_FIELD_M = 1.2  # from a robot on its dock to one that has backed out of the field, at most


def without_force_fields(run: Graph, seats: Sequence[Pose]) -> Graph:
    is_near = np.zeros(len(run.ends), bool)
    for seat in seats:
        is_near |= abs(run.places - complex(*seat[:2])) < _FORCE_FIELD_M
    return replace(run, ends=run.ends * ~(is_near & (run.ends == End.VIRTUAL_WALL))) if seats else run


def with_dock(plan: FloorPlan, seat: Pose, radius_m: float) -> FloorPlan:
    """The way that the robot left it by is floor, though no leg holds it."""
    centres_m = pixel_centres_m(plan.free.shape, plan.pixel_m, plan.origin_m)
    way_m = [seat.moved(0, 1000 * WAY_OUT_M * share, 0)[:2] for share in (0, 0.5, 1)]
    apart_m = np.min([np.linalg.norm(centres_m - place_m, axis=-1) for place_m in way_m], axis=0)
    plan = replace(plan, free=plan.free | (~plan.cliff & (apart_m < radius_m + plan.pixel_m)))
    return replace(plan, dock=place_dock(plan, seat[:2], seat.heading_rad))
