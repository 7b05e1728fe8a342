"""Measuring how far a robot truly drives and turns, and saving that in its profile."""

from dataclasses import dataclass
from typing import Any

import yaml

from evosweep import unused_settings
from evosweep.connecting import connect, profile_in_force
from evosweep.settings import RunSettings
from firmware_bridge.calibration import Ask, measure_scales
from robot.display import Shown
from robot.file_kinds import Kind
from robot.files import StrPath
from robot.outputs import check_outputs, save
from robot.profile import RobotProfile, calibration_file


@dataclass(frozen=True)
class Calibration(Shown):
    file: str
    distance_scale: float  # true distance over what the robot counts
    turn_scale: float


def calibrate(*, ask: Ask = input, out: StrPath | None = None, **settings: Any) -> Calibration:
    """Guide its owner through a straight run and a spin of the robot on `port=`, and save its profile.

    `ask` shows a question and returns the answer. Without `out`, the profile goes where `run` looks for it.
    Raises InputError, StorageError or ChassisError, and then saves nothing.
    """
    checked = RunSettings.from_arguments(settings)
    unused_settings.refuse(checked, unused_settings.without_running(checked, uses_robot=True))
    file = out or calibration_file(checked.chassis.name)
    check_outputs([(file, Kind.PROFILE)], [settings.get("robot")])
    with connect(checked) as connection:
        profile, _ = profile_in_force(checked, connection, RobotProfile())
        connection.chassis.halt()
        profile = measure_scales(connection.link, checked.chassis, profile, ask)
    text = yaml.safe_dump(profile.model_dump(mode="json"), sort_keys=False)
    save(file, Kind.PROFILE, f"# Saved by `evosweep calibrate`.\n{text}")
    return Calibration(str(file), profile.distance_scale, profile.turn_scale)
