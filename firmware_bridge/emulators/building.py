"""Builds an emulated chassis in a scene, with the faults asked for."""

import math
from typing import NamedTuple

from firmware_bridge.chassis import ChassisKind, Fault
from firmware_bridge.emulators.link_faults import LINK_FAULTS, FaultyLink
from firmware_bridge.link import Device
from robot.errors import InputError
from robot.profile import RobotProfile
from robot.records import suggest
from sim.body import Body
from sim.scene import Scene


class Emulation(NamedTuple):
    """What an emulator is built from."""

    scene: Scene
    profile: RobotProfile
    faults: dict[str, float]  # the rates of those that were asked for, but for the link's
    realtime: bool  # a motion should take as long as on a robot

    def body(self) -> Body:
        return self.scene.body(self.profile, self.faults)


def build_emulator(
    kind: ChassisKind, scene: Scene, profile: RobotProfile, faults: dict[str, float], realtime: bool
) -> Device:
    """Raises InputError."""
    if kind.emulator is None:
        raise InputError(f"--chassis {kind.name}: it has no emulator. Run it on the robot itself.")
    of_body = {name: Fault(text, math.inf if name in scene.timed_faults else 1) for name, text in scene.faults.items()}
    known = {**(of_body if kind.faults is None else kind.faults), **LINK_FAULTS}
    for name, rate in faults.items():
        if name not in known:
            raise InputError(f"--fault: this emulator has no fault {name!r}. {suggest(name, list(known))}")
        if rate > (fault := known[name]).most:
            raise InputError(f"--fault: {name} is {rate:g}. Give a number from 0 to {fault.most:g} ({fault.meaning}).")
    of_chassis = {name: rate for name, rate in faults.items() if name not in LINK_FAULTS}
    device = kind.emulator(Emulation(scene, profile, of_chassis, realtime))
    return FaultyLink(device, faults, scene.seed, kind.split_frames) if any(map(faults.get, LINK_FAULTS)) else device
