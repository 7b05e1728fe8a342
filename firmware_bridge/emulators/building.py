"""Builds an emulated chassis in a scene, with the faults asked for."""

from firmware_bridge.drivers import ChassisKind
from firmware_bridge.emulators.native import NativeEmulator
from firmware_bridge.link import Device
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

        return ROOMBA_FAULTS
    return GRID_FAULTS if on_grid else FLOOR_FAULTS


def build_emulator(
    kind: ChassisKind, scene: Scene, profile: RobotProfile, faults: dict[str, float], realtime: bool
) -> Device:
    known = known_faults(kind, isinstance(scene.place, Room))
    for name in faults.keys() - known.keys():
        raise InputError(f"--fault: this emulator has no fault {name!r}. {suggest(name, list(known))}")
    for name in faults.keys() & (GRID_FAULTS | FLOOR_FAULTS).keys():
        if faults[name] > 1:
            raise InputError(f"--fault: {name} is {faults[name]:g}. Give a rate from 0 to 1.")
    if kind == "roomba":
        from firmware_bridge.emulators.roomba.device import RoombaEmulator

        return RoombaEmulator(scene, profile, faults)
    dead = LEFT_BUMPER * bool(faults.get("dead-left-bumper")) | RIGHT_BUMPER * bool(faults.get("dead-right-bumper"))
    return NativeEmulator(scene.body(profile, faults.get("slip", 0.0), dead, faults.get("brush", 0.0)), realtime)
