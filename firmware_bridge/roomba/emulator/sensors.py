"""The value of every sensor packet, and the battery behind some of them."""

import math
from collections import defaultdict
from functools import lru_cache
from random import Random

from firmware_bridge.roomba.codec import AXLE_MM, FRAME_S, MAIN_BRUSH, MM_PER_COUNT, SIDE_BRUSH, STASIS_DIRTY
from firmware_bridge.roomba.emulator.body import RoombaBody
from firmware_bridge.roomba.emulator.packets import Layout, Packet

SLOW_FRAMES = 4  # the light sensors and the battery are brought up to date this often

_LIGHTS, _CARPET_LIGHT, _WALL_SENSOR = range(6), 2, 6
_CAPACITY_MAH = 2696
_USUALLY_DRAINED = 0.05
_FLAT_MV, _FULL_MV, _SAG_MV_PER_MA = 13_200, 16_400, 0.3
_CHARGING_LIFT_MV = 1200
_IDLE_MA, _CHARGING_MA, _MA_PER_MM_S = 180, 1016, 0.5
_MAIN_BRUSH_MA, _SIDE_BRUSH_MA, _VACUUM_MA, _JAMMED_MA = 250, 60, 450, 1400
_FLOOR_SIGNAL, _CLIFF_SIGNAL, _NEAREST_SIGNAL = 2000, 5, 1000
_VIRTUAL_WALL_CODE = 162
_WRAPPED_MAH = 65_500
_CARPET_NEARNESS = 0.17
_DIRT_HITS_PER_M = 0.3
_OLD_DISTANCE_GAIN, _OLD_ANGLE_GAIN = -0.12, 0.324056

Brushes = tuple[float, float, float]  # the shares of full power: main brush, side brush and vacuum


@lru_cache(4096)
def _load(left_mm_s: float, right_mm_s: float, brushes: Brushes, jammed: bool) -> tuple[tuple[int, ...], int, float]:
    """The current of each motor and of the battery, and the chance of a dirt hit in a slow frame."""
    main_brush, side_brush, vacuum = brushes
    currents_ma = (
        int(_MA_PER_MM_S * abs(left_mm_s)),
        int(_MA_PER_MM_S * abs(right_mm_s)),
        _JAMMED_MA if jammed else int(_MAIN_BRUSH_MA * abs(main_brush)),
        int(_SIDE_BRUSH_MA * abs(side_brush)),
    )
    dirt_chance = _DIRT_HITS_PER_M * abs((left_mm_s + right_mm_s) / 2 * main_brush) / 1000 * SLOW_FRAMES * FRAME_S
    return currents_ma, -(_IDLE_MA + sum(currents_ma) + int(_VACUUM_MA * vacuum)), dirt_chance


@lru_cache(4096)
def _glimpses(*nearness_by_sensor: tuple[int, float]) -> tuple[bool, int, int, tuple[int, ...]]:
    """The wall sensor's bit and signal, and the light bumpers' bits and signals."""
    nearness = dict(nearness_by_sensor)
    *signals, wall_signal = (int(nearness.get(sensor, 0) * _NEAREST_SIGNAL) for sensor in (*_LIGHTS, _WALL_SENSOR))
    return _WALL_SENSOR in nearness, wall_signal, sum(1 << bit for bit in _LIGHTS if bit in nearness), tuple(signals)


class Sensors:
    def __init__(self, body: RoombaBody, rates: defaultdict[str, float], random: Random) -> None:
        self.values = [0] * 256  # by packet id
        self.values[Packet.TEMPERATURE], self.values[Packet.CAPACITY] = 25, _CAPACITY_MAH
        self.charge_mah = (1 - (rates["drained"] or _USUALLY_DRAINED)) * _CAPACITY_MAH
        self.brushes: Brushes = (0.0, 0.0, 0.0)
        self.brush_jammed, self.stasis_works = False, True
        self.side_brush_stall_s = 0.0  # that are left
        self._body, self._random, self._old_firmware = body, random, rates["old-firmware"]
        self._on_carpet, self._stasis_is_dirty = rates["carpet"] > 0, rates["dirty-stasis"] > 0
        self._gauge_mah = _WRAPPED_MAH if rates["wrapped-gauge"] else 0 if rates["dead-gauge"] else None
        # As the values last showed them.
        self._nearness: dict[int, float] = {}
        self._cliffs: tuple[int, ...] = ()
        self._signalled_cliffs: tuple[int, ...] = ()
        self._counts = body.left_counts, body.right_counts
        self._unread = {Packet.DISTANCE: 0.0, Packet.ANGLE: 0.0}
        self.refresh()
        self.refresh_slowly(can_charge=True)

    def refresh(self) -> None:
        body, values = self._body, self.values
        values[Packet.CONTACTS] = body.bumps | body.wheel_drops
        if body.cliffs is not self._cliffs:
            values[Packet.CLIFFS] = self._cliffs = body.cliffs
        if body.beam_m > 0.0:
            values[Packet.VIRTUAL_WALL] = body.in_beam
        if body.dock is not None:
            values[Packet.CHARGERS] = body.chargers
        values[Packet.LEFT_COUNTS] = math.floor(body.left_counts) & 0xFFFF
        values[Packet.RIGHT_COUNTS] = math.floor(body.right_counts) & 0xFFFF

    def forget_counts(self) -> None:
        self._add_travel()
        self._body.forget_counts()
        self._counts = self._body.left_counts, self._body.right_counts
        self.refresh()

    def _add_travel(self) -> None:
        left_counts, right_counts = self._body.left_counts - self._counts[0], self._body.right_counts - self._counts[1]
        self._counts = self._body.left_counts, self._body.right_counts
        self._unread[Packet.DISTANCE] += (right_counts + left_counts) / 2 * MM_PER_COUNT
        self._unread[Packet.ANGLE] += math.degrees((right_counts - left_counts) * MM_PER_COUNT / AXLE_MM)

    def refresh_slowly(self, can_charge: bool) -> None:
        body, values = self._body, self.values
        nearness = body.nearness_of_walls()
        if self._on_carpet:
            nearness.setdefault(_CARPET_LIGHT, _CARPET_NEARNESS)
        if nearness != self._nearness:
            self._nearness = nearness
            (
                values[Packet.WALL],
                values[Packet.WALL_SIGNAL],
                values[Packet.LIGHT_BUMPERS],
                values[Packet.LIGHT_SIGNALS],
            ) = _glimpses(*nearness.items())
        if body.cliffs is not self._signalled_cliffs:
            self._signalled_cliffs = body.cliffs
            values[Packet.CLIFF_SIGNALS] = [_CLIFF_SIGNAL if cliff else _FLOOR_SIGNAL for cliff in body.cliffs]
        values[Packet.INFRARED] = _VIRTUAL_WALL_CODE if values[Packet.VIRTUAL_WALL] else body.dock_code
        is_free = not (body.held_fast or body.beached or body.wheel_drops)
        advances = is_free and body.left_mm_s > 0.0 and body.right_mm_s > 0.0
        values[Packet.STASIS] = STASIS_DIRTY if self._stasis_is_dirty else advances and self.stasis_works

        jammed = self.brush_jammed and self.brushes[0] != 0
        values[Packet.OVERCURRENTS] = MAIN_BRUSH if jammed else 0
        if self.side_brush_stall_s > 0.0:
            self.side_brush_stall_s -= SLOW_FRAMES * FRAME_S
            values[Packet.OVERCURRENTS] |= SIDE_BRUSH if self.brushes[1] else 0
        values[Packet.MOTOR_CURRENTS], current_ma, dirt_chance = _load(
            body.left_mm_s, body.right_mm_s, self.brushes, jammed
        )
        values[Packet.DIRT] = self._random.randrange(1, 256) if self._random.random() < dirt_chance else 0

        state = 0
        if can_charge and values[Packet.CHARGERS]:
            current_ma, state = (_CHARGING_MA, 2) if self.charge_mah < _CAPACITY_MAH else (0, 3)
        self.charge_mah = min(max(0.0, self.charge_mah + current_ma * SLOW_FRAMES * FRAME_S / 3600), _CAPACITY_MAH)
        resting_mv = _FLAT_MV + (_FULL_MV - _FLAT_MV) * self.charge_mah / _CAPACITY_MAH
        values[Packet.VOLTAGE] = int(resting_mv + _SAG_MV_PER_MA * current_ma + _CHARGING_LIFT_MV * (current_ma > 0))
        values[Packet.CHARGING], values[Packet.CURRENT] = state, current_ma
        values[Packet.CHARGE] = int(self.charge_mah) if self._gauge_mah is None else self._gauge_mah

    def read(self, layout: Layout) -> bytes:
        """Reading the distance or the angle sets it back to 0."""
        if layout.cleared:
            self._add_travel()
            for packet in layout.cleared:
                old_gain = _OLD_DISTANCE_GAIN if packet == Packet.DISTANCE else _OLD_ANGLE_GAIN
                unread = self._unread[packet] * (old_gain if self._old_firmware else 1)
                self.values[packet] = min(max(int(unread), -0x8000), 0x7FFF)
                self._unread[packet] = 0.0 if self._old_firmware else math.fmod(unread, 1)
        return layout.pack(self.values)
