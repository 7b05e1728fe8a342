"""Evolve small decision trees for cleaning robots, and run them over a serial port. See docs/python.md."""

import ast
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

# The public names. Each is imported when it is first used, so that a command loads only what it needs.
if TYPE_CHECKING:
    from evosweep.calibrating import calibrate as calibrate
    from evosweep.checking import check as check
    from evosweep.comparing import compare as compare
    from evosweep.emulation import emulate as emulate
    from evosweep.environment import make_env as make_env
    from evosweep.evaluation import evaluate as evaluate
    from evosweep.history import plot_histories as plot_histories
    from evosweep.history import read_history as read_history
    from evosweep.mapping import survey_map as survey_map
    from evosweep.replaying import replay as replay
    from evosweep.running import run as run
    from evosweep.sweeping import sweep as sweep
    from evosweep.training import train as train
    from evosweep.validating import validate as validate
    from evosweep.watching import draw_policy as draw_policy
    from evosweep.watching import watch as watch
    from firmware_bridge.arduino.export import write_firmware as write_firmware
    from firmware_bridge.chassis import Chassis as Chassis
    from firmware_bridge.chassis import ChassisInfo as ChassisInfo
    from firmware_bridge.chassis import ChassisKind as ChassisKind
    from firmware_bridge.link import Device as Device
    from firmware_bridge.logs.reading import read_log as read_log
    from firmware_bridge.ports import list_ports as list_ports
    from robot.arithmetic import uniform as uniform
    from robot.errors import ChassisError as ChassisError
    from robot.errors import EvosweepError as EvosweepError
    from robot.errors import InputError as InputError
    from robot.errors import StorageError as StorageError
    from robot.floor.controller import Observation as Observation
    from robot.floor.learned import LearnedController as LearnedController
    from robot.floor.own import leaf as leaf
    from robot.floor.own import move as move
    from robot.floor.own import sense as sense
    from robot.motion import End as End
    from robot.motion import Motion as Motion
    from robot.motion import Outcome as Outcome
    from robot.motion import Reading as Reading
    from robot.policy import Policy as Policy
    from robot.policy import load_policy as load_policy
    from robot.profile import RobotProfile as RobotProfile
    from robot.tree import Branch as Branch
    from robot.tree import count_nodes as count_nodes
    from sim.maps.survey import MapSurvey as MapSurvey

_PUBLIC = next(node for node in ast.parse(Path(__file__).read_bytes()).body if isinstance(node, ast.If))
_MODULES = {
    alias.name: str(line.module) for line in _PUBLIC.body if isinstance(line, ast.ImportFrom) for alias in line.names
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'evosweep' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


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
