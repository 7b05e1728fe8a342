"""Reads a floor plan from any kind of map file."""

import math
from dataclasses import replace
from pathlib import Path

from robot.errors import InputError, note
from robot.file_kinds import ROS_SUFFIXES
from robot.files import StrPath
from robot.maps.plan import COARSEST_PIXEL_M, FINEST_PIXEL_M, USUAL_PIXEL_M, FloorPlan, Point, check_size
from robot.profile import RobotProfile
from sim.maps.drawings import read_drawing
from sim.maps.floor_point import check_floor_point, split_floor_point
from sim.maps.reach import cut_off_note
from sim.maps.ros import find_image, read_ros_map
from sim.maps.valetudo import read_valetudo_map

IMAGE_SUFFIXES = (".png", ".pgm", ".ppm", ".pbm", ".pnm", ".bmp", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".webp")
COARSEST_KEPT_PIXEL_M = 0.1  # a robot's fit cannot be judged on larger pixels, so they are split


def read_map(path: StrPath) -> FloorPlan:
    """Read a ROS map, a Valetudo map, a text drawing or an image, by its suffix. Raises InputError.

    An image's scale in metres per pixel follows its name, as in `plan.png@0.05`. A drawing's may too.
    Any name may end in `@floor=X,Y`.
    """
    name, floor_point_m = split_floor_point(path)
    try:
        plan = _read_any(name, floor_point_m)
    except OSError as error:
        raise InputError(f"{path}: cannot read the map: {error.strerror}. Check its names and permissions.") from error
    if not plan.free.any():
        raise InputError(f"{path}: the map has no floor. Floor is white in an image, and `.` in a text drawing.")
    if floor_point_m:
        check_floor_point(plan, plan.free, floor_point_m)
        plan = replace(plan, floor_point_m=floor_point_m)
    if plan.keep_out is not None:
        remark = "A map's keep-out areas count only where it is the --map of `run navigator`, or of a tree like it."
        plan = replace(plan, notes=(*plan.notes, remark))
    return _refined(plan.cropped())


def _read_any(path: StrPath, floor_point_m: Point | None) -> FloorPlan:
    file, pixel_m = _split_scale(path)
    suffix = file.suffix.lower()
    if not file.is_file():
        raise InputError(f"{file}: {'is not a file' if file.exists() else 'no such map file'}. Check the name.")
    if suffix in (*ROS_SUFFIXES, ".json"):
        if pixel_m:
            raise InputError(f"{path}: this kind of map states its own scale. Leave out the @ and the number.")
        return read_valetudo_map(file) if suffix == ".json" else read_ros_map(file, floor_point_m)
    if suffix in IMAGE_SUFFIXES:
        if not pixel_m:
            beside = file.with_suffix(".yaml")
            raise InputError(
                f"{file}: an image needs a scale. Add the metres per pixel to its name, as in {file.name}@0.05"
                + (f", or give {beside.name} instead." if beside.is_file() else ".")
            )
        from sim.maps.plain_images import read_plain_image

        return read_plain_image(file, pixel_m, floor_point_m)
    if suffix == ".mcap":
        raise InputError(f"{file}: is a run log. Make a map of it with `evosweep map {file.name} --save home.yaml`.")
    return read_drawing(file, pixel_m)


def map_files(path: StrPath) -> list[Path]:
    """The files that `read_map` reads."""
    file, _ = _split_scale(split_floor_point(path)[0])
    return [file, find_image(file)] if file.suffix.lower() in ROS_SUFFIXES and file.is_file() else [file]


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
    finer = plan.redrawn(lambda table: table.repeat(parts, 0).repeat(parts, 1))
    return replace(finer, pixel_m=plan.pixel_m / parts).cropped()


def load_map(file: str, robot: RobotProfile) -> FloorPlan:
    """Read it for a command, and say what was assumed and what the robot cannot get to. Raises InputError."""
    plan = read_map(file)
    if remark := cut_off_note(plan, robot.radius_m):
        plan = replace(plan, notes=(*plan.notes, remark))
    for remark in plan.notes:
        note("%s", remark)
    return plan
