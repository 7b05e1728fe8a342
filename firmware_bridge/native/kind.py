"""The chassis that speaks the native protocol."""

from random import Random
from typing import Any

from firmware_bridge.chassis import ChassisKind
from firmware_bridge.link import Device, Link
from firmware_bridge.native.codec import split_frames
from firmware_bridge.native.driver import NativeChassis, draw_connection


def _driver(link: Link) -> NativeChassis:
    return NativeChassis(link, draw_connection(Random(0 if link.is_virtual else None)))


def _emulator(emulation: Any) -> Device:
    from firmware_bridge.native.emulator import NativeEmulator

    return NativeEmulator(emulation.body(), emulation.realtime)


NATIVE = ChassisKind("native", _driver, _emulator, split_frames=split_frames)
