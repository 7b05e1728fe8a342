"""Rooms and policies for tests of the floor world."""

import numpy as np

from robot.maps.plan import FloorPlan
from robot.policy import Policy


def room(width_m, depth_m, pixel_m=0.05, boxes=(), cliffs=()):
    """Floor from (0, 0) to (width_m, depth_m). Boxes and cliffs are (x_from, y_from, x_to, y_to) in metres."""

    def mask(areas):
        table = np.zeros((round(depth_m / pixel_m), round(width_m / pixel_m)), bool)
        for area in areas:
            left, bottom, right, top = (round(side / pixel_m) for side in area)
            table[bottom:top, left:right] = True
        return table

    return FloorPlan("room", ~mask([*boxes, *cliffs]), mask(cliffs), pixel_m)


def floor_policy(tree):
    return Policy(world="floor", tree=tree)
