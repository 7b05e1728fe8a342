"""Builds an emulated chassis in a scene, with the faults asked for."""

from firmware_bridge.drivers import ChassisKind
from firmware_bridge.emulators.link_faults import LINK_FAULTS, MOST_SECONDS, FaultyLink, Restartable
from firmware_bridge.emulators.native import NativeEmulator
from firmware_bridge.link import Device
from firmware_bridge.native.codec import split_frames
from robot.errors import InputError
from robot.motion import LEFT_BUMPER, RIGHT_BUMPER
from robot.profile import RobotProfile
from robot.records import suggest
from sim.grid.room import Room
from sim.scene import Scene

GRID_FAULTS = {
    "slip": "chance that the wheels turn and the robot stays where it is",
    "brush": "chance that a cell is driven over and stays dirty",
}
FLOOR_FAULTS = {
    "slip": "share of its grip that one wheel has lost",
    "dead-left-bumper": "the left bumper never reports",
    "dead-right-bumper": "the right bumper never reports",
}


def known_faults(kind: ChassisKind, on_grid: bool) -> dict[str, str]:
    """What each fault's rate means, by its name."""
    if kind == "roomba":
        from firmware_bridge.emulators.roomba.faults import ROOMBA_FAULTS

        return ROOMBA_FAULTS | LINK_FAULTS
    return (GRID_FAULTS if on_grid else FLOOR_FAULTS) | LINK_FAULTS


def build_emulator(
    kind: ChassisKind, scene: Scene, profile: RobotProfile, faults: dict[str, float], realtime: bool
) -> Device:
    known = known_faults(kind, isinstance(scene.place, Room))
    for name, rate in faults.items():
        if name not in known:
            raise InputError(f"--fault: this emulator has no fault {name!r}. {suggest(name, list(known))}")
        if name in GRID_FAULTS | FLOOR_FAULTS | LINK_FAULTS and rate > (most := MOST_SECONDS.get(name, 1)):
            raise InputError(f"--fault: {name} is {rate:g}. Give a number from 0 to {most:g} ({known[name]}).")
    of_chassis = {name: rate for name, rate in faults.items() if name not in LINK_FAULTS}
    device = _build_chassis(kind, scene, profile, of_chassis, realtime)
    if not any(faults.get(name) for name in LINK_FAULTS):
        return device
    return FaultyLink(device, faults, scene.seed, split_frames if kind == "native" else None)


def _build_chassis(
    kind: ChassisKind, scene: Scene, profile: RobotProfile, faults: dict[str, float], realtime: bool
) -> Restartable:
    if kind == "roomba":
        from firmware_bridge.emulators.roomba.device import RoombaEmulator

        return RoombaEmulator(scene, profile, faults)
    dead = LEFT_BUMPER * bool(faults.get("dead-left-bumper")) | RIGHT_BUMPER * bool(faults.get("dead-right-bumper"))
    return NativeEmulator(scene.body(profile, faults.get("slip", 0.0), dead, faults.get("brush", 0.0)), realtime)
