"""Every kind of chassis, by name."""

from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

from firmware_bridge.chassis import Chassis, ChassisKind
from robot.errors import InputError
from robot.files import StrPath
from robot.plugins import load_plugin, plugin_names
from robot.profile import RobotProfile, read_profile
from robot.records import name_of, suggest

PLUGINS = "evosweep.chassis"
BUILT_IN = {
    "native": "firmware_bridge.native.kind:NATIVE",
    "roomba": "firmware_bridge.roomba.kind:ROOMBA",
}


def find_kind(chassis: object) -> ChassisKind:
    """From its name, the class of its driver, or a driver that needs no port. Raises InputError."""
    if isinstance(chassis, str):
        return _named(chassis.strip().lower())
    if isinstance(chassis, Chassis):
        kind = ChassisKind(name_of(type(chassis)), lambda _: chassis, needs_port=False)
    elif isinstance(chassis, type) and issubclass(chassis, Chassis):
        kind = ChassisKind(name_of(chassis), chassis)
    elif isinstance(chassis, ChassisKind):
        kind = chassis
    else:
        raise InputError(f"{chassis!r:.60}: not a chassis. Give a name, a ChassisKind, or a Chassis or its class.")
    if kind.name in BUILT_IN and kind is not _named(kind.name):  # it would get the other's calibration
        raise InputError(f"chassis {kind.name}: that name is built in. Choose another.")
    return kind


def _named(name: str) -> ChassisKind:
    if name in BUILT_IN:
        kind: ChassisKind = resolve_name(BUILT_IN[name])
        return kind
    if name not in (plugins := plugin_names(PLUGINS)):
        raise InputError(f"--chassis: there is no chassis {name!r:.60}. {suggest(name, [*BUILT_IN, *plugins])}")
    return replace(find_kind(load_plugin(PLUGINS, name)), name=name)


def find_profile(source: StrPath) -> RobotProfile:
    """From a file, or else by the name of a built-in profile or of a chassis. Raises InputError."""
    name = str(source).lower()
    is_chassis = not Path(source).exists() and (name in BUILT_IN or name in plugin_names(PLUGINS))
    return (_named(name).profile if is_chassis else None) or read_profile(source)
