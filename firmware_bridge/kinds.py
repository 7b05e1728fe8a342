"""Every kind of chassis, by name."""

from pathlib import Path
from pkgutil import resolve_name

from firmware_bridge.chassis import ChassisKind
from robot.errors import InputError
from robot.files import StrPath
from robot.profile import RobotProfile, read_profile
from robot.records import suggest

BUILT_IN = {
    "native": "firmware_bridge.native.kind:NATIVE",
    "roomba": "firmware_bridge.roomba.kind:ROOMBA",
}


def find_kind(name: str) -> ChassisKind:
    """Raises InputError."""
    if name not in BUILT_IN:
        raise InputError(f"--chassis: there is no chassis {name!r:.60}. {suggest(name, list(BUILT_IN))}")
    kind: ChassisKind = resolve_name(BUILT_IN[name])
    return kind


def find_profile(source: StrPath) -> RobotProfile:
    """From a file, or else by the name of a built-in profile or of a chassis. Raises InputError."""
    name = str(source).lower()
    is_chassis = name in BUILT_IN and not Path(source).exists()
    return (find_kind(name).profile if is_chassis else None) or read_profile(source)
