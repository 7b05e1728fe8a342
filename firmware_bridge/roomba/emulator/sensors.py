"""The value of every sensor packet, and the battery behind some of them."""

import math
from collections import defaultdict
from random import Random

from firmware_bridge.roomba.codec import AXLE_MM, FRAME_S, MAIN_BRUSH, MM_PER_COUNT, SIDE_BRUSH, STASIS_DIRTY
from firmware_bridge.roomba.emulator.body import RoombaBody
from firmware_bridge.roomba.emulator.packets import Layout, Packet, new_values

SLOW_FRAMES = 4  # the light sensors and the battery are brought up to date this often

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


class Sensors:
    def __init__(self, body: RoombaBody, rates: defaultdict[str, float], random: Random) -> None:
        self.values = new_values()
        self.values[Packet.TEMPERATURE], self.values[Packet.CAPACITY] = 25, _CAPACITY_MAH
        self.charge_mah = (1 - (rates["drained"] or _USUALLY_DRAINED)) * _CAPACITY_MAH
        self.brushes = (0.0, 0.0, 0.0)  # the shares of full power: main brush, side brush and vacuum
        self.brush_jammed, self.stasis_works = False, True
        self.side_brush_stall_s = 0.0  # that are left
        self._body, self._random, self._old_firmware = body, random, rates["old-firmware"]
        self._on_carpet, self._stasis_is_dirty = rates["carpet"], rates["dirty-stasis"]
        self._gauge_mah = _WRAPPED_MAH if rates["wrapped-gauge"] else 0 if rates["dead-gauge"] else None
        self._nearness: list[float] = []
        self._unread = {Packet.DISTANCE: 0.0, Packet.ANGLE: 0.0}
        self.refresh()
        self.refresh_slowly(can_charge=True)

    def refresh(self) -> None:
        body, values = self._body, self.values
        values[Packet.CONTACTS] = body.bumps | body.wheel_drops
        values[Packet.CLIFFS] = body.cliffs
        values[Packet.VIRTUAL_WALL] = body.in_beam
        values[Packet.CHARGERS] = body.chargers
        values[Packet.LEFT_COUNTS] = math.floor(body.left_counts) & 0xFFFF
        values[Packet.RIGHT_COUNTS] = math.floor(body.right_counts) & 0xFFFF

    def add_travel(self, left_counts: float, right_counts: float) -> None:
        self._unread[Packet.DISTANCE] += (right_counts + left_counts) / 2 * MM_PER_COUNT
        self._unread[Packet.ANGLE] += math.degrees((right_counts - left_counts) * MM_PER_COUNT / AXLE_MM)

    def refresh_slowly(self, can_charge: bool) -> None:
        body, values, (main_brush, side_brush, vacuum) = self._body, self.values, self.brushes
        nearness = body.nearness_of_walls()
        if self._on_carpet:
            nearness[2] = max(nearness[2], _CARPET_NEARNESS)
        self._note_glimpses(nearness)
        values[Packet.CLIFF_SIGNALS] = [_CLIFF_SIGNAL if cliff else _FLOOR_SIGNAL for cliff in body.cliffs]
        values[Packet.INFRARED] = _VIRTUAL_WALL_CODE if values[Packet.VIRTUAL_WALL] else body.dock_code
        forward_mm_s = (body.left_mm_s + body.right_mm_s) / 2
        advances = (
            body.left_mm_s > 0 and body.right_mm_s > 0 and not (body.held_fast or body.beached or body.wheel_drops)
        )
        values[Packet.STASIS] = STASIS_DIRTY if self._stasis_is_dirty else advances and self.stasis_works
        dirt_chance = _DIRT_HITS_PER_M * abs(forward_mm_s * main_brush) / 1000 * SLOW_FRAMES * FRAME_S
        values[Packet.DIRT] = self._random.randrange(1, 256) if self._random.random() < dirt_chance else 0

        brush_jammed = self.brush_jammed and main_brush != 0
        side_stalled = self.side_brush_stall_s > 0 and side_brush != 0
        self.side_brush_stall_s -= SLOW_FRAMES * FRAME_S
        values[Packet.OVERCURRENTS] = MAIN_BRUSH * brush_jammed | SIDE_BRUSH * side_stalled
        currents_ma = values[Packet.MOTOR_CURRENTS] = [
            int(_MA_PER_MM_S * abs(body.left_mm_s)),
            int(_MA_PER_MM_S * abs(body.right_mm_s)),
            _JAMMED_MA if brush_jammed else int(_MAIN_BRUSH_MA * abs(main_brush)),
            int(_SIDE_BRUSH_MA * abs(side_brush)),
        ]
        current_ma, state = -(_IDLE_MA + sum(currents_ma) + int(_VACUUM_MA * vacuum)), 0
        if can_charge and values[Packet.CHARGERS]:
            current_ma, state = (_CHARGING_MA, 2) if self.charge_mah < _CAPACITY_MAH else (0, 3)
        self.charge_mah = min(max(0.0, self.charge_mah + current_ma * SLOW_FRAMES * FRAME_S / 3600), _CAPACITY_MAH)
        resting_mv = _FLAT_MV + (_FULL_MV - _FLAT_MV) * self.charge_mah / _CAPACITY_MAH
        values[Packet.VOLTAGE] = int(resting_mv + _SAG_MV_PER_MA * current_ma + _CHARGING_LIFT_MV * (current_ma > 0))
        values[Packet.CHARGING], values[Packet.CURRENT] = state, current_ma
        values[Packet.CHARGE] = int(self.charge_mah) if self._gauge_mah is None else self._gauge_mah

    def _note_glimpses(self, nearness: list[float]) -> None:
        if nearness != self._nearness:
            values, (*lights, wall) = self.values, nearness
            values[Packet.WALL], values[Packet.WALL_SIGNAL] = wall > 0, int(wall * _NEAREST_SIGNAL)
            values[Packet.LIGHT_BUMPERS] = sum(1 << bit for bit, light in enumerate(lights) if light)
            values[Packet.LIGHT_SIGNALS] = [int(light * _NEAREST_SIGNAL) for light in lights]
            self._nearness = nearness

    def read(self, layout: Layout) -> bytes:
        """Reading the distance or the angle sets it back to 0."""
        for packet in layout.cleared:
            old_gain = _OLD_DISTANCE_GAIN if packet == Packet.DISTANCE else _OLD_ANGLE_GAIN
            unread = self._unread[packet] * (old_gain if self._old_firmware else 1)
            self.values[packet] = min(max(int(unread), -0x8000), 0x7FFF)
            self._unread[packet] = 0.0 if self._old_firmware else math.fmod(unread, 1)
        return layout.pack(self.values)
