"""A Roomba 500 to 800, or a Create 2."""

from typing import Any

from firmware_bridge.chassis import ChassisKind
from firmware_bridge.link import Device
from firmware_bridge.roomba.driver import PROFILE, open_roomba
from firmware_bridge.roomba.emulator.faults import ROOMBA_FAULTS


def _emulator(emulation: Any) -> Device:
    from firmware_bridge.roomba.emulator.device import RoombaEmulator

    return RoombaEmulator(emulation.scene, emulation.profile, emulation.faults)


ROOMBA = ChassisKind("roomba", open_roomba, _emulator, PROFILE, ROOMBA_FAULTS, needs_floor=True)
