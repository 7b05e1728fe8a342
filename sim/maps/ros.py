"""ROS maps: a YAML file that names an image and gives its scale and place."""

import io
import math
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Literal

import numpy as np
import yaml
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field, field_validator

from robot.errors import InputError
from robot.file_kinds import MAP_IMAGE_SUFFIX, Kind
from robot.files import StrPath, read_yaml, replacing
from robot.maps.plan import (
    COARSEST_PIXEL_M,
    FINEST_PIXEL_M,
    MAX_PIXELS,
    MAX_ZONE_NAME,
    MAX_ZONES,
    FloorPlan,
    Mask,
    Point,
    check_size,
)
from robot.outputs import save_together
from robot.records import Record, plain_name, suggest
from sim.maps.docks import place_dock
from sim.maps.floor_point import which_part
from sim.maps.images import GUESSED_GREY, UNKNOWN_GREY, joined_to_edge, open_image, plan_image, split_pixels
from sim.maps.marks import Rectangles, as_rectangles, with_marks
from sim.maps.outdoors import LARGEST_FURNITURE_M2
from sim.maps.reach import largest_region

MAX_ORIGIN_M = 1e8

_ZoneName = Annotated[str, BeforeValidator(str), Field(min_length=1, max_length=MAX_ZONE_NAME)]
_Place = Annotated[float, Field(gt=-MAX_ORIGIN_M, lt=MAX_ORIGIN_M)]


class RosMap(Record):
    image: str = Field(min_length=1, max_length=1000, pattern=r"^[^\x00]*$")
    resolution: float = Field(ge=FINEST_PIXEL_M, le=COARSEST_PIXEL_M)
    origin: tuple[float, float, float]
    negate: bool = False
    occupied_thresh: float = Field(0.65, ge=0, le=1)
    free_thresh: float = Field(0.196, ge=0, le=1)
    mode: Literal["trinary", "scale", "raw"] = "trinary"
    # These are evosweep's own, which ROS passes over.
    floor_point: Point | None = None
    zones: dict[_ZoneName, Rectangles] | None = Field(None, max_length=MAX_ZONES)
    keep_out: Rectangles | None = None
    dock: tuple[_Place, _Place, float] | None = None  # x, y and degrees

    @field_validator("origin", mode="before")
    @classmethod
    def _check_origin(cls, origin: Any) -> Any:
        try:
            x_m, y_m, yaw_rad = map(float, origin if isinstance(origin, list | tuple) else ())
        except TypeError, ValueError, OverflowError:
            x_m = y_m = yaw_rad = math.nan
        if not abs(x_m) + abs(y_m) < MAX_ORIGIN_M:
            raise ValueError(f"{origin!r:.60} is not [x, y, yaw] in metres and radians. Write it like [-2.5, 1.0, 0]")
        # A map published with an all-zero quaternion is saved with a yaw of nan.
        return x_m, y_m, 0.0 if math.isnan(yaw_rad) else yaw_rad

    def occupancy(self) -> NDArray[np.float64]:
        """Of each grey, where 0 is free and 1 is occupied."""
        greys = np.arange(256)
        return greys / 100 if self.mode == "raw" else (greys if self.negate else 255 - greys) / 255


_ROS_KEYS = [name for name in RosMap.model_fields if name not in ("floor_point", "zones", "keep_out", "dock")]


def read_ros_map(file: Path, floor_point_m: Point | None) -> FloorPlan:
    spec, notes = read_spec(file)
    image = find_image(file)
    if image.name != PureWindowsPath(spec.image).name:
        notes.append(f"{spec.image} is missing, so {image.name} is read instead.")
    pixels = split_pixels(open_image(image, MAX_PIXELS))
    occupancy = spec.occupancy()
    is_free = (occupancy < min(spec.free_thresh, spec.occupied_thresh)) | (occupancy == 0)
    unknown = 255 - UNKNOWN_GREY if spec.negate else UNKNOWN_GREY
    if is_free[unknown] and spec.mode != "raw":
        is_free[unknown] = False
        if (pixels.grey == unknown).any():
            notes.append(
                f"Grey {unknown} is read as unknown, though free_thresh {spec.free_thresh:g} would make it floor."
            )
    x_m, y_m, yaw_rad = spec.origin
    free = is_free[pixels.grey] & pixels.opaque & ~pixels.red
    plan = FloorPlan(str(file), free, pixels.red, spec.resolution, (x_m, y_m), tuple(notes), spec.floor_point)
    if (is_guessed := pixels.grey == GUESSED_GREY).any() and np.isin(
        pixels.grey[free], (GUESSED_GREY, 254, 255)
    ).mean() > 0.9:
        plan = replace(plan, guessed=is_guessed | (pixels.grey == UNKNOWN_GREY))
    has_margin = free[[0, 0, -1, -1], [0, -1, 0, -1]].all()
    plan = _turned(plan, yaw_rad) if yaw_rad and free.any() else plan
    if has_margin and not (floor_point_m or spec.floor_point):
        _refuse_white_outdoors(plan)
    return _marked(plan.cropped(), spec) if free.any() else plan


def _marked(plan: FloorPlan, spec: RosMap) -> FloorPlan:
    plan = with_marks(plan, spec.zones or {}, spec.keep_out or [])
    if not spec.dock:
        return plan
    x_m, y_m, heading_deg = spec.dock
    if not (dock := place_dock(plan, (x_m, y_m), math.radians(heading_deg))):
        raise InputError(f"{plan.name}: there is no room for a robot at its dock. Mend or remove `dock`.")
    return replace(plan, dock=dock)


def _refuse_white_outdoors(plan: FloorPlan) -> None:
    """A drawn plan leaves the outdoors white, and the robot would be put there if that is the largest part."""
    outer = largest_region(plan.free)
    inner = plan.free & ~joined_to_edge(~outer) & ~outer
    if inner.sum() * plan.pixel_m**2 >= LARGEST_FURNITURE_M2:
        raise which_part(plan, "the free space around the walls could be outdoors, or a lawn", outer, inner)


def read_spec(file: Path) -> tuple[RosMap, list[str]]:
    """Other programs add keys of their own, which are passed over unless they look like slips of the pen."""
    known, notes = {}, []
    for key, value in read_yaml(file).items():
        name = plain_name(key)
        if name in RosMap.model_fields or suggest(name, _ROS_KEYS).startswith("Did"):
            known[key] = value
        else:
            notes.append(f"The key {str(key)[:60]!r} is not used.")
    if not known:
        raise InputError(
            f"{file}: not a ROS map: it has no image, resolution or origin. Check that it is the right file."
        )
    return RosMap.parse(known, file), notes


def find_image(file: Path) -> Path:
    """Maps are often moved or converted after saving, so the image is also looked for beside the YAML file."""
    named = read_spec(file)[0].image
    beside = file.parent / PureWindowsPath(named).name
    for image in (file.parent / named.replace("\\", "/"), beside):
        if image.is_file():
            return image
    for name in (beside.name, f"{beside.stem}.pgm", f"{beside.stem}.png"):
        for image in sorted(file.parent.iterdir()):
            if image.name.lower() == name.lower():
                return image
    raise InputError(f"{file}: its image {named} is missing. Put the image in the same folder, or mend `image:`.")


def _turned(plan: FloorPlan, yaw_rad: float) -> FloorPlan:
    """Redraw a plan whose image is turned about its origin, on pixels that line up with the map's own axes."""
    source = replace(plan, origin_m=(0.0, 0.0)).cropped()
    cos, sin = math.cos(yaw_rad), math.sin(yaw_rad)
    turn = np.array([[cos, sin], [-sin, cos]])  # of row vectors
    height, width = source.free.shape
    corners_m = (np.array([[0, 0], [width, 0], [0, height], [width, height]]) * plan.pixel_m + source.origin_m) @ turn
    low_m = corners_m.min(axis=0)
    width, height = np.ceil((corners_m.max(axis=0) - low_m) / plan.pixel_m).astype(int).tolist()
    check_size(plan.name, width, height)
    free: Mask = np.zeros((height, width), bool)
    cliff = free.copy()
    for row in range(height):
        centres_m = low_m + (np.column_stack([np.arange(width), np.full(width, row)]) + 0.5) * plan.pixel_m
        free[row], cliff[row] = (source.look_up(mask, centres_m @ turn.T) for mask in (source.free, source.cliff))
    # Sampling can step over a chair leg of one pixel, so each obstacle also marks the pixel that it lands in.
    for row, free_row in enumerate(source.free):
        columns = np.flatnonzero(~free_row)
        landed_m = source.centres_m(np.column_stack([np.full(len(columns), row), columns])) @ turn - low_m
        free[tuple((landed_m // plan.pixel_m).astype(int).T[::-1])] = False
    x_m, y_m = (low_m + plan.origin_m).tolist()
    return replace(plan, free=free, cliff=cliff, origin_m=(x_m, y_m), guessed=None)


def image_beside(file: StrPath) -> Path:
    """Where `write_ros_map` puts the image. The name is unlike that of any image a map may have been read from."""
    return Path(file).with_suffix(MAP_IMAGE_SUFFIX)


def write_ros_map(file: StrPath, plan: FloorPlan) -> None:
    image = image_beside(file)
    x_m, y_m = plan.origin_m
    spec = RosMap(image=image.name, resolution=plan.pixel_m, origin=(round(x_m, 6), round(y_m, 6), 0))
    data = spec.model_dump(mode="json", exclude_none=True) | {"negate": 0}
    data |= {"floor_point": list(plan.floor_point_m)} if plan.floor_point_m else {}
    if dock := plan.dock:
        data["dock"] = [round(dock.x_m, 4), round(dock.y_m, 4), round(math.degrees(dock.heading_rad), 1)]
    if plan.keep_out is not None and (barred := as_rectangles(plan, plan.keep_out)):
        data["keep_out"] = barred
    if zones := {name: each for name, mask in plan.zones.items() if (each := as_rectangles(plan, mask))}:
        data["zones"] = zones
    text = yaml.safe_dump(data, sort_keys=False, default_flow_style=None, allow_unicode=True)
    plan_image(plan).save(pixels := io.BytesIO(), "PNG")
    kept = save_together(Kind.MAP, {file: text, image: pixels.getvalue()})
    if len(kept) == 2:  # the earlier map must name the earlier image
        with replacing(kept[file]) as scratch:
            scratch.write_bytes(kept[file].read_bytes().replace(image.name.encode(), kept[image].name.encode()))
