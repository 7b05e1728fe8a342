"""Plain stand-ins for what a Roomba does by itself. Each gives the right and left speeds for one frame at a time."""

import itertools
import math
from collections.abc import Iterator
from random import Random

from firmware_bridge.roomba.emulator.body import RoombaBody
from robot.motion import Pose

type Behaviour = Iterator[tuple[float, float]]

_SPEED_MM_S = 228.0
_SPOT_FRAMES = 2000
_WANDERING_FRAMES = 300
_LOOK_EVERY_FRAMES = 10
_LINE_UP_MM, _MISS_MM = 300, 60  # in front of the dock
_ARRIVED_M, _AIMED_RAD = 0.015, 0.2


def _is_blocked(body: RoombaBody) -> bool:
    return bool(body.bumps or any(body.cliffs) or body.in_beam)


def _turn_away(body: RoombaBody, random: Random) -> Behaviour:
    yield from [(-_SPEED_MM_S, -_SPEED_MM_S)] * 24 + [(0.0, 0.0)] * 8
    yield from [(_SPEED_MM_S, -_SPEED_MM_S)] * random.randrange(50, 160)


def clean(body: RoombaBody, random: Random) -> Behaviour:
    while True:
        if _is_blocked(body) or body.chargers:
            yield from _turn_away(body, random)
        yield _SPEED_MM_S, _SPEED_MM_S


def spot(body: RoombaBody, random: Random) -> Behaviour:
    for frame in range(_SPOT_FRAMES):
        if _is_blocked(body):
            yield from _turn_away(body, random)
        yield _SPEED_MM_S, _SPEED_MM_S * frame / _SPOT_FRAMES / 2


def seek_dock(body: RoombaBody, random: Random, miss_chance: float = 0.0) -> Behaviour:
    """Bounce about until the dock is in sight, line up in front of it, and drive on to its contacts or give up."""
    body.place_dock()
    return itertools.takewhile(lambda _: not body.chargers, _search(body, random, random.random() < miss_chance))


def _search(body: RoombaBody, random: Random, misses: bool) -> Behaviour:
    wandering = clean(body, random)
    while True:
        while not body.sees_dock:
            yield from itertools.islice(wandering, _LOOK_EVERY_FRAMES)
        yield from _go_to(body, body.start.moved(0, _LINE_UP_MM, 0))
        yield from _go_to(body, body.start.moved(0, _MISS_MM * misses, 0))
        if misses:
            return
        if not _is_blocked(body):
            while abs(off_rad := _turn_to(body, body.start.heading_rad + math.pi)) > _AIMED_RAD:
                yield _spin(off_rad)
        wandering = clean(body, random)
        yield from itertools.islice(wandering, random.randrange(_WANDERING_FRAMES, 4 * _WANDERING_FRAMES))


def _go_to(body: RoombaBody, goal: Pose) -> Behaviour:
    """It ends there, or where something is in the way."""
    while (away_m := math.dist((body.x_m, body.y_m), goal[:2])) > _ARRIVED_M:
        off_rad = _turn_to(body, math.atan2(goal.y_m - body.y_m, goal.x_m - body.x_m))
        if abs(off_rad) > _AIMED_RAD:
            yield _spin(off_rad)
        elif _is_blocked(body):
            return
        else:
            speed_mm_s = min(_SPEED_MM_S, 30 + 1000 * away_m)
            yield speed_mm_s * (1 + off_rad), speed_mm_s * (1 - off_rad)


def _turn_to(body: RoombaBody, heading_rad: float) -> float:
    return math.remainder(heading_rad - body.heading_rad, math.tau)


def _spin(way: float) -> tuple[float, float]:
    return math.copysign(_SPEED_MM_S / 2, way), -math.copysign(_SPEED_MM_S / 2, way)
