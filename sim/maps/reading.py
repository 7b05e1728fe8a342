"""Reads a floor plan from any kind of map file."""

import math
from dataclasses import replace
from pathlib import Path

from robot.errors import InputError
from robot.files import StrPath
from sim.maps.drawings import read_drawing
from sim.maps.images import read_plain_image
from sim.maps.plan import COARSEST_PIXEL_M, FINEST_PIXEL_M, USUAL_PIXEL_M, FloorPlan, check_size
from sim.maps.ros import find_image, read_ros_map
from sim.maps.valetudo import read_valetudo_map

ROS_SUFFIXES = (".yaml", ".yml")
IMAGE_SUFFIXES = (".png", ".pgm", ".ppm", ".pbm", ".pnm", ".bmp", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".webp")
COARSEST_KEPT_PIXEL_M = 0.1  # a robot's fit cannot be judged on larger pixels, so they are split


def read_map(path: StrPath) -> FloorPlan:
    """Read a ROS map, a Valetudo map, a text drawing or an image, by its suffix. Raises InputError.

    An image's scale in metres per pixel follows its name, as in `plan.png@0.05`. A drawing's may too.
    """
    try:
        plan = _read_any(path)
    except OSError as error:
        raise InputError(f"{path}: cannot read the map: {error.strerror}. Check its names and permissions.") from error
    if not plan.free.any():
        raise InputError(f"{path}: the map has no floor. Floor is white in an image, and `.` in a text drawing.")
    return _refined(plan.cropped())


def _read_any(path: StrPath) -> FloorPlan:
    file, pixel_m = _split_scale(path)
    suffix = file.suffix.lower()
    if not file.is_file():
        raise InputError(f"{file}: {'is not a file' if file.exists() else 'no such map file'}. Check the name.")
    if suffix in (*ROS_SUFFIXES, ".json"):
        if pixel_m:
            raise InputError(f"{path}: this kind of map states its own scale. Leave out the @ and the number.")
        return read_valetudo_map(file) if suffix == ".json" else read_ros_map(file)
    if suffix in IMAGE_SUFFIXES:
        if not pixel_m:
            beside = file.with_suffix(".yaml")
            raise InputError(
                f"{file}: an image needs a scale. Add the metres per pixel to its name, as in {file.name}@0.05"
                + (f", or give {beside.name} instead." if beside.is_file() else ".")
            )
        return read_plain_image(file, pixel_m)
    if suffix == ".mcap":
        raise InputError(f"{file}: is a run log. Make a map of it with `evosweep map {file.name} --save home.txt`.")
    return read_drawing(file, pixel_m)


def map_files(path: StrPath) -> list[Path]:
    """The files that `read_map` reads."""
    file, _ = _split_scale(path)
    return [file, find_image(file)] if file.suffix.lower() in ROS_SUFFIXES else [file]


def _split_scale(path: StrPath) -> tuple[Path, float | None]:
    file = Path(path)
    name, at, scale = file.name.rpartition("@")
    if not (name and at) or file.exists():
        return file, None
    try:
        pixel_m = float(scale.replace(",", "."))
    except ValueError:
        pixel_m = math.nan
    if not FINEST_PIXEL_M <= pixel_m <= COARSEST_PIXEL_M:
        raise InputError(
            f"{path}: no such file, and {scale!r} is no scale. After the @, give the metres per pixel, "
            f"from {FINEST_PIXEL_M} to {COARSEST_PIXEL_M:g}."
        )
    return file.with_name(name), pixel_m


def _refined(plan: FloorPlan) -> FloorPlan:
    if plan.pixel_m <= COARSEST_KEPT_PIXEL_M:
        return plan
    parts = math.ceil(round(plan.pixel_m / USUAL_PIXEL_M, 6))
    height, width = plan.free.shape
    check_size(plan.name, width * parts, height * parts)
    free, cliff = (mask.repeat(parts, 0).repeat(parts, 1) for mask in (plan.free, plan.cliff))
    return replace(plan, free=free, cliff=cliff, pixel_m=plan.pixel_m / parts).cropped()
