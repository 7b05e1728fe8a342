"""Evolve small decision trees for cleaning robots, and run them over a serial port. See docs/python.md."""

import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evosweep.calibrating import calibrate
    from evosweep.emulation import emulate
    from evosweep.evaluation import evaluate
    from evosweep.history import plot_histories, read_history
    from evosweep.mapping import MapSurvey, survey_map
    from evosweep.replaying import replay
    from evosweep.running import run
    from evosweep.sensing import check
    from evosweep.studio.watching import draw_policy, watch
    from evosweep.training import train
    from evosweep.validating import validate
    from firmware_bridge.arduino.export import write_firmware
    from firmware_bridge.logs.reading import read_log
    from firmware_bridge.ports import list_ports
    from robot.errors import ChassisError, EvosweepError, InputError, StorageError
    from robot.policy import Policy, load_policy
    from robot.tree import Branch, count_nodes

# Each name is imported when it is first used, so that a command loads only what it needs.
_NAMES_BY_MODULE = {
    "evosweep.calibrating": ["calibrate"],
    "evosweep.emulation": ["emulate"],
    "evosweep.evaluation": ["evaluate"],
    "evosweep.history": ["plot_histories", "read_history"],
    "evosweep.mapping": ["MapSurvey", "survey_map"],
    "evosweep.replaying": ["replay"],
    "evosweep.running": ["run"],
    "evosweep.sensing": ["check"],
    "evosweep.studio.watching": ["draw_policy", "watch"],
    "evosweep.training": ["train"],
    "evosweep.validating": ["validate"],
    "firmware_bridge.arduino.export": ["write_firmware"],
    "firmware_bridge.logs.reading": ["read_log"],
    "firmware_bridge.ports": ["list_ports"],
    "robot.errors": ["ChassisError", "EvosweepError", "InputError", "StorageError"],
    "robot.policy": ["Policy", "load_policy"],
    "robot.tree": ["Branch", "count_nodes"],
}
__all__ = [
    "Branch",
    "ChassisError",
    "EvosweepError",
    "InputError",
    "MapSurvey",
    "Policy",
    "StorageError",
    "calibrate",
    "check",
    "count_nodes",
    "draw_policy",
    "emulate",
    "evaluate",
    "list_ports",
    "load_policy",
    "plot_histories",
    "read_history",
    "read_log",
    "replay",
    "run",
    "survey_map",
    "train",
    "validate",
    "watch",
    "write_firmware",
]


def __getattr__(name: str) -> Any:
    for module, names in _NAMES_BY_MODULE.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'evosweep' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__


def _check_not_hidden(package: str) -> None:
    module = sys.modules.get(package)
    origin = getattr(module, "__file__", None) if module else getattr(find_spec(package), "origin", None)
    folder = Path(__file__).resolve().parent.with_name(package)
    if origin and Path(origin).resolve().parent != folder:
        raise ImportError(
            f"{origin} hides evosweep's own `{package}` package. Rename it, or if another distribution "
            "installed it, install evosweep in an environment of its own."
        )


for _package in ("robot", "sim", "ga"):
    _check_not_hidden(_package)
