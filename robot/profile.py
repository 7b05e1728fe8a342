"""A robot's size, speeds, drift and senses. The defaults are the reference robot."""

import os
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from robot.files import StrPath, read_yaml
from robot.records import Record, plain_name

BUILT_IN_FOLDER = Path(__file__).with_name("profiles")
LIGHT_RANGE_RADII = 0.45  # that a wall sensor or a light bumper sees past the body

Sensor = Literal["bumpers", "cliff", "wall", "light_bumpers", "dirt_grid", "dirt_hits", "battery"]


class Drift(Record):
    """Standard deviations by which the true motion departs from odometry, at `--drift 1`."""

    deg_per_quarter_turn: float = Field(1.0, ge=0, le=45)
    deg_per_bump: float = Field(0.5, ge=0, le=45)
    deg_per_root_m: float = Field(0.5, ge=0, le=45)
    turn_bias: float = Field(0.005, ge=0, le=0.5, description="Share of each turn, drawn once for each run")
    bias_deg_per_m: float = Field(0.25, ge=0, le=45, description="Drawn once for each run")
    distance_bias: float = Field(0.0, ge=0, le=0.1, description="Share of each distance, drawn once for each run")
    twist_share: float = Field(0.0, ge=0, le=1, description="Share of the bumps that also twist the robot")
    deg_per_twist: float = Field(5.0, ge=0, le=45)


class RobotProfile(Record):
    name: str = Field("reference", max_length=100)
    radius_m: float = Field(0.17, ge=0.02, le=1)
    swath_m: float = Field(0.25, ge=0.02, le=2, description="Width of the disc that it sweeps")
    speed_m_s: float = Field(0.3, ge=0.01, le=2)
    approach_m_s: float | None = Field(
        None,
        ge=0.01,
        le=2,
        description="While its light bumpers see something. None: it does not slow down",
        exclude_if=lambda speed: speed is None,
    )
    turn_deg_s: float = Field(90.0, ge=5, le=600)
    acceleration_m_s2: float | None = Field(None, ge=0.01, le=100, description="None: speeds change at once")
    bump_s: float = Field(0.2, ge=0, le=10, description="Time lost at each bump")
    least_motion_s: float = Field(0.05, ge=0.01, le=10, description="No motion takes less")
    distance_scale: float = Field(1.0, ge=0.5, le=2, description="True distance over what the chassis counts")
    turn_scale: float = Field(1.0, ge=0.5, le=2, description="True turn over what the chassis counts")
    drift: Drift = Drift()
    senses: tuple[Sensor, ...] = ("bumpers", "cliff")

    @field_validator("senses", mode="before")
    @classmethod
    def _match_senses(cls, senses: Any) -> Any:
        names = senses.split(",") if isinstance(senses, str) else senses
        return [plain_name(name) for name in names] if isinstance(names, list) else names

    def over(self, usual: RobotProfile) -> RobotProfile:
        """`usual`, with whatever this profile states in its place."""
        stated = {name: getattr(self, name) for name in self.model_fields_set}
        drift = usual.drift.model_copy(update=self.drift.model_dump(exclude_unset=True))
        return usual.model_copy(update=stated | {"drift": drift})


def read_profile(source: StrPath) -> RobotProfile:
    """Read a profile file, or a built-in profile by its name. Raises InputError."""
    built_in = {file.stem: file for file in BUILT_IN_FOLDER.glob("*.yaml")}
    path = source if Path(source).exists() else built_in.get(str(source).lower(), source)
    return RobotProfile.parse(read_yaml(path), source)


def calibration_file(chassis: str) -> Path:
    """Where `calibrate` keeps the user's own profile for this kind of chassis."""
    return Path(os.environ.get("EVOSWEEP_HOME") or Path.home() / ".evosweep") / f"{chassis}.yaml"
