"""Furnishes the rooms of a generated home, as a laser at ankle height would see them. Lengths are in metres."""

import math
from random import Random

from robot.maps.plan import Point
from sim.maps.layouts import Box, Layout, Use

Polygon = list[Point]

DOORWAY_KEPT_CLEAR_M = 0.55
# The ranges of length along the wall and of depth.
_BED = ((1.0, 1.9), (1.9, 2.1))
_SOFA = ((1.5, 2.6), (0.8, 1.0))
_COUNTER = ((1.5, 3.8), (0.58, 0.65))
_CABINET = ((0.4, 1.8), (0.3, 0.6))
_STAIRS = ((1.0, 2.2), (0.85, 1.0))
_ALONG_WALLS: dict[Use, list[tuple[Point, Point]]] = {
    "living": [_SOFA, _CABINET, _CABINET, _SOFA, _CABINET, _CABINET],
    "bedroom": [_BED, _CABINET, _CABINET, _CABINET],
    "kitchen": [_COUNTER, _COUNTER, _CABINET],
    "small": [_CABINET],
    "corridor": [((0.4, 1.2), (0.15, 0.35))],
}


class Furnisher:
    """Gathers the outlines of obstacles. `fullness` runs from 0 for a bare home to 1 for a crowded one."""

    def __init__(self, random: Random, layout: Layout, fullness: float) -> None:
        self.random = random
        self.fullness = fullness
        self.obstacles: list[Polygon] = []
        self._doorways = [doorway.grown(DOORWAY_KEPT_CLEAR_M) for doorway in layout.doorways]
        self._taken: list[Box] = []

    def stairs(self, room: Box) -> Polygon | None:
        """A stairwell along a wall, with a landing around it that is kept clear."""
        box = self._against_wall(room, *_STAIRS)
        if box:
            self._taken.append(box.grown(0.6))
        return box.corners if box else None

    def furnish(self, use: Use, room: Box) -> None:
        random, area_m2 = self.random, room.width * room.height
        if use not in ("small", "corridor") and random.random() < 0.3:
            self._slant_corner(room)
        if use in ("living", "kitchen") and random.random() < 0.3 + 0.5 * self.fullness:
            self._dining_set(room)
        for lengths, depths in _ALONG_WALLS[use]:
            if random.random() < 0.3 + 0.7 * self.fullness and (box := self._against_wall(room, lengths, depths)):
                self._piece(box, 0.0, on_legs=random.random() < 0.2)
        if use not in ("small", "corridor"):
            for _ in range(round(area_m2 / 7 * random.uniform(0.2, 0.7 + self.fullness))):
                sides = [random.uniform(0.5, 2.2), random.uniform(0.45, 1.0)]
                random.shuffle(sides)
                if box := self._in_the_open(room, sides[0], sides[1]):
                    angle_rad = random.uniform(-0.8, 0.8) if random.random() < 0.35 else 0.0
                    self._piece(box, angle_rad, on_legs=random.random() < 0.3)
        for _ in range(round(area_m2 * self.fullness * random.uniform(0, 0.45))):
            self._clutter(room, anywhere=use != "corridor" and random.random() < 0.4)

    def _is_clear(self, box: Box, gap: float = 0.0) -> bool:
        return not any(map(box.overlaps, self._doorways)) and not any(map(box.grown(gap).overlaps, self._taken))

    def _against_wall(self, room: Box, lengths: Point, depths: Point) -> Box | None:
        random = self.random
        for _ in range(8):
            flip = random.random() < 0.5
            inside = room.flipped() if flip else room
            length, depth = min(inside.width, random.uniform(*lengths)), random.uniform(*depths)
            last = inside.right - length
            left = random.choice(
                [inside.left, last, random.uniform(inside.left, last), random.uniform(inside.left, last)]
            )
            bottom = random.choice([inside.bottom, inside.top - depth])
            box = Box(left, bottom, left + length, bottom + depth)
            box = box.flipped() if flip else box
            if inside.height - depth >= 0.7 and self._is_clear(box):
                return box
        return None

    def _in_the_open(self, room: Box, width: float, height: float) -> Box | None:
        for _ in range(8):
            box = Box.around(self._point_in(room), width, height)
            inner = room.grown(-0.3)
            fits = inner.left < box.left < box.right < inner.right and inner.bottom < box.bottom < box.top < inner.top
            if fits and self._is_clear(box, gap=self.random.uniform(0.3, 0.7)):
                return box
        return None

    def _point_in(self, box: Box) -> Point:
        return self.random.uniform(box.left, box.right), self.random.uniform(box.bottom, box.top)

    def _piece(self, box: Box, angle_rad: float, on_legs: bool) -> None:
        self._taken.append(box)
        if on_legs:
            self._legs(box, angle_rad)
        else:
            self.obstacles.append(turned(box.corners, angle_rad, box.centre))

    def _legs(self, box: Box, angle_rad: float) -> None:
        side = self.random.uniform(0.02, 0.08)
        feet = turned(box.grown(-0.04).corners, angle_rad, box.centre)
        self.obstacles += [Box.around(foot, side, side).corners for foot in feet]

    def _dining_set(self, room: Box) -> None:
        random = self.random
        length, width = random.uniform(0.9, 2.0), random.uniform(0.75, 1.0)
        angle_rad = 0.0 if room.width > room.height else math.pi / 2
        sides = (length + 0.2, width + 0.7)
        for _ in range(4):
            if space := self._in_the_open(room, *(sides[::-1] if angle_rad else sides)):
                self._taken.append(space)
                table = Box.around(space.centre, length, width)
                self._legs(table, angle_rad)
                seats = round(length / 0.65)
                places = [
                    (table.left + (seat + 0.5) * length / seats, y + random.uniform(-0.12, 0.12))
                    for seat in range(seats)
                    for y in (table.bottom, table.top)
                ]
                for place in turned(places, angle_rad, space.centre):
                    self._legs(Box.around(place, 0.48, 0.48), random.gauss(0, 0.25))
                return

    def _slant_corner(self, room: Box) -> None:
        """Wall off a corner: at about 45 degrees, or at a shallow angle along most of one side."""
        random = self.random
        x, y = random.choice(room.corners)
        along_x = math.copysign(random.uniform(0.15, 0.8) * room.width, room.centre[0] - x)
        along_y = math.copysign(random.uniform(0.15, 0.5) * room.height, room.centre[1] - y)
        if self._is_clear(Box.around((x + along_x / 2, y + along_y / 2), abs(along_x), abs(along_y))):
            self.obstacles.append([(x, y), (x + along_x, y), (x, y + along_y)])

    def _clutter(self, room: Box, anywhere: bool) -> None:
        """A bag, a bin, a lamp or a pair of shoes. Most lie near a wall."""
        random = self.random
        x, y = self._point_in(room)
        if not anywhere:
            inner = room.grown(-random.uniform(0, 0.25))
            x, y = random.choice([(inner.left, y), (inner.right, y), (x, inner.bottom), (x, inner.top)])
        radius = random.triangular(0.02, 0.25, 0.04)
        if self._is_clear(Box.around((x, y), radius, radius)):
            spokes = [
                turned([(x + radius * random.uniform(0.6, 1), y)], spoke * math.tau / 7, (x, y)) for spoke in range(7)
            ]
            self.obstacles.append([point for (point,) in spokes])


def turned(points: Polygon, angle_rad: float, pivot: Point = (0.0, 0.0)) -> Polygon:
    cos, sin = math.cos(angle_rad), math.sin(angle_rad)
    offsets = [(x - pivot[0], y - pivot[1]) for x, y in points]
    return [(pivot[0] + x * cos - y * sin, pivot[1] + x * sin + y * cos) for x, y in offsets]
