"""Generated homes, drawn to look like the maps that robots make of real ones."""

import math
from random import Random

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import ndimage

from robot.maps.plan import USUAL_PIXEL_M, FloorPlan, Mask
from robot.profile import RobotProfile
from sim.maps.furniture import Furnisher, Polygon, turned
from sim.maps.layouts import Box, Layout, lay_out
from sim.maps.reach import reach_of

SMALLEST_FLOOR_M2 = 15.0
LARGEST_FLOOR_M2 = 120.0
LEAST_REACHED_SHARE = 0.7  # of the free pixels; less means that furniture has shut off rooms

_WALL, _FLOOR, _CLIFF = range(3)
_FINER = 2
_PATCH = 12  # pixels


def generate_home(seed: int, stairs: bool = False) -> FloorPlan:
    """A home in which the reference robot can sweep 15 to 120 m2. With `stairs`, it can drive up to a stairwell."""
    random, robot = Random(f"home {seed}"), RobotProfile()
    area_m2 = random.triangular(12, 150, 30)
    while True:
        plan = _draw_home(random, f"generated home {seed}", area_m2, stairs)
        reach = reach_of(plan, robot.radius_m, robot.swath_m)
        if (
            SMALLEST_FLOOR_M2 <= reach.floor_m2 <= LARGEST_FLOOR_M2
            and reach.floor.sum() >= LEAST_REACHED_SHARE * plan.free.sum()
            and (not stairs or (ndimage.binary_dilation(plan.cliff, iterations=2) & reach.floor).sum() >= 15)
        ):
            return plan
        area_m2 += (60 - area_m2) / 20


def _draw_home(random: Random, name: str, area_m2: float, stairs: bool) -> FloorPlan:
    layout = lay_out(random, area_m2)
    furnisher = Furnisher(random, layout, fullness=random.triangular(0, 1, 0.8))
    stairwell = furnisher.stairs(layout.rooms[0][1]) if stairs else None
    for use, room in layout.rooms:
        furnisher.furnish(use, room)
    shapes = [(box.corners, _FLOOR) for box in (*(room for _, room in layout.rooms), *layout.doorways)]
    shapes += [(glimpse, _FLOOR) for glimpse in _glimpses(random, layout)]
    shapes += [(obstacle, _WALL) for obstacle in furnisher.obstacles]
    shapes += [(stairwell, _CLIFF)] if stairwell else []
    # Mapping often begins square to a wall, give or take a few degrees.
    angle_rad = random.gauss(0, 0.03) if random.random() < 0.3 else random.uniform(0, math.tau)
    pixels = _paint([(turned(polygon, angle_rad), kind) for polygon, kind in shapes])
    cliff = pixels == _CLIFF
    return FloorPlan(name, _roughened(random, pixels != _WALL) & ~cliff, cliff, USUAL_PIXEL_M).cropped()


def _glimpses(random: Random, layout: Layout) -> list[Polygon]:
    """Wedges of floor seen through the doors of rooms that were never entered, and bays at odd angles."""
    glimpses = []
    for _, room in layout.rooms:
        if random.random() < 0.4:
            side = random.randrange(4)
            (x, y), (next_x, next_y) = room.corners[side], room.corners[(side + 1) % 4]
            share = random.uniform(0.2, 0.8)
            x, y = x + share * (next_x - x), y + share * (next_y - y)
            near, depth = random.uniform(0.3, 0.5), random.uniform(0.8, 3.2)
            far, skew = random.uniform(0.1, 0.9), random.uniform(-0.7, 0.7) * depth
            wedge = [(x - near, y + 0.1), (x + near, y + 0.1), (x + skew + far, y - depth)]
            wedge.append((x + skew - far, y - depth * random.uniform(0.6, 1)))
            wedge = turned(wedge, side * math.pi / 2, (x, y))
            xs, ys = zip(*wedge, strict=True)
            bounds = Box(min(xs), min(ys), max(xs), max(ys))
            if not any(bounds.overlaps(other) for _, other in layout.rooms if other != room):
                glimpses.append(wedge)
    return glimpses


def _paint(shapes: list[tuple[Polygon, int]]) -> NDArray[np.uint8]:
    points = np.concatenate([polygon for polygon, _ in shapes])
    low_m = points.min(axis=0) - 3 * USUAL_PIXEL_M
    width, height = ((points.max(axis=0) - low_m) / USUAL_PIXEL_M + 4).astype(int).tolist()
    # Pillow fills every pixel that an outline touches, which would thin the walls; finer pixels keep their size.
    image = Image.new("L", (width * _FINER, height * _FINER), _WALL)
    draw = ImageDraw.Draw(image)
    for polygon, kind in shapes:
        draw.polygon(((polygon - low_m) / USUAL_PIXEL_M * _FINER).ravel().tolist(), fill=kind)
    fine = np.asarray(image)
    pixels = fine[::_FINER, ::_FINER].copy()
    # As in a real map, a pixel with any obstacle in it is an obstacle.
    for row, column in np.ndindex(_FINER, _FINER):
        np.minimum(pixels, fine[row::_FINER, column::_FINER], out=pixels)
    return pixels


def _roughened(random: Random, free: Mask) -> Mask:
    """Fray the edges in patches, as a laser's noise does. Only floor is lost, so no wall springs a leak."""
    noise = np.random.default_rng(random.getrandbits(64))
    height, width = free.shape
    patches = noise.random((height // _PATCH + 1, width // _PATCH + 1)) * random.uniform(0.05, 0.8)
    chances = patches.repeat(_PATCH, 0).repeat(_PATCH, 1)[:height, :width]
    for _ in range(2):
        rim = np.pad(free, 1)
        edge = free & ~(rim[:-2, 1:-1] & rim[2:, 1:-1] & rim[1:-1, :-2] & rim[1:-1, 2:])
        free[edge] = noise.random(int(edge.sum())) >= chances[edge]
        chances = chances * chances / 2
    return free
