"""Reaching a chassis, and deciding which robot profile is in force."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from evosweep.settings import RunSettings
from evosweep.unused_settings import always, mention
from firmware_bridge.chassis import Chassis, ChassisInfo
from firmware_bridge.drivers import make_driver
from firmware_bridge.link import Link
from firmware_bridge.ports import SerialLink
from robot.policy import Policy
from robot.profile import RobotProfile, calibration_file, read_profile

if TYPE_CHECKING:
    from evosweep.emulation import Emulator

NATIVE_EMULATOR_NAME = "emulator"  # in its handshake


class Connection(NamedTuple):
    link: Link
    chassis: Chassis
    info: ChassisInfo
    emulator: "Emulator | None"  # if it is in this process


@contextmanager
def connect(settings: RunSettings, policy: Policy | None = None) -> Iterator[Connection]:
    """Find the chassis without moving it, and halt it on every way out. Raises ChassisError."""
    link: Link
    emulator = None
    if settings.port:
        link = SerialLink(settings.port, settings.baud)
    else:
        from evosweep.emulation import Emulator
        from firmware_bridge.emulators.virtual import VirtualLink

        mention(settings, always(["baud"], "an emulator in this process has no port"))
        emulator = Emulator(settings, realtime=True, policy=policy)
        link = VirtualLink(emulator.device)
    try:
        chassis = make_driver(settings.chassis, link, repeatable=emulator is not None)
        try:
            yield Connection(link, chassis, chassis.connect(), emulator)
        finally:
            chassis.halt()
    finally:
        link.close()


def profile_in_force(settings: RunSettings, connection: Connection, usual: RobotProfile) -> tuple[RobotProfile, str]:
    """The profile, with the senses that the chassis really has, and where it came from.

    Each source states what it knows, and leaves the rest to the one below it.
    """
    info, saved = connection.info, calibration_file(settings.chassis)
    is_native_emulator = (settings.chassis, info.name) == ("native", NATIVE_EMULATOR_NAME)
    if connection.emulator:
        profile, source = connection.emulator.profile, "the emulator"
    else:
        profile, source = (info.profile.over(usual), "the chassis") if info.profile else (usual, "the policy")
        if saved.is_file() and not is_native_emulator:
            profile, source = read_profile(saved).over(profile), str(saved)
    if settings.robot:
        profile, source = settings.robot.over(profile), f"--robot, over that of {source}"
    # That emulator counts truly, so a real robot's calibration would only lead it astray.
    scales = {"distance_scale": 1.0, "turn_scale": 1.0} if is_native_emulator else {}
    return profile.model_copy(update={"senses": info.senses, **scales}), source
