"""A floor plan, whatever file it came from."""

import base64
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot.errors import InputError
from robot.motion import Pose

MAX_PIXELS = 36_000_000  # of a ROS map's whole canvas, which is often nearly empty
MAX_CROPPED_PIXELS = 16_000_000  # of the box around its floor, and of any other map
FINEST_PIXEL_M = 0.001
COARSEST_PIXEL_M = 5.0
USUAL_PIXEL_M = 0.05
MAX_ZONES = 255  # what a byte can label
MAX_ZONE_NAME = 100  # characters

Mask = NDArray[np.bool_]
Point = tuple[float, float]  # x and y


class Zones(Mapping[str, Mask]):
    """Named masks in one byte a pixel, however many they are. `members` gives the labels that make up each, from 1."""

    def __init__(self, labels: NDArray[np.uint8], members: Mapping[str, Sequence[int]]) -> None:
        self.labels = labels
        self.members = members

    @classmethod
    def of(cls, masks: Mapping[str, Mask]) -> Zones:
        """There must be at least one. Where they overlap, each combination gets a label of its own."""
        if isinstance(masks, Zones):
            return masks
        labels = np.zeros(next(iter(masks.values())).shape, np.uint8)
        for mask in masks.values():
            split = 2 * labels.astype(np.uint16) + mask
            used = np.union1d(np.flatnonzero(np.bincount(split.ravel())), [0])
            if max(len(used) - 1, len(masks)) > MAX_ZONES:
                raise InputError(f"the zones and their overlaps are past the limit of {MAX_ZONES}. Use fewer.")
            labels = np.searchsorted(used, split).astype(np.uint8)
        return cls(labels, {name: np.unique(labels[mask]).tolist() for name, mask in masks.items()})

    def __getitem__(self, name: str) -> Mask:
        return np.isin(np.arange(MAX_ZONES + 1), self.members[name])[self.labels]

    def __contains__(self, name: object) -> bool:
        return name in self.members

    def __iter__(self) -> Iterator[str]:
        return iter(self.members)

    def __len__(self) -> int:
        return len(self.members)

    def to_data(self) -> dict[str, Any]:
        members = [[name, list(labels)] for name, labels in self.members.items()]
        return {"labels": pack_pixels(self.labels), "members": members}

    @classmethod
    def from_data(cls, data: dict[str, Any], shape: tuple[int, ...]) -> Self:
        if len(data["members"]) > MAX_ZONES:
            raise ValueError(f"it has more than {MAX_ZONES} zones")
        members = {name: tuple(labels) for name, labels in data["members"]}
        for name, labels in members.items():
            is_named = isinstance(name, str) and 0 < len(name) <= MAX_ZONE_NAME
            if not is_named or len(labels) > MAX_ZONES or not set(labels) <= set(range(1, MAX_ZONES + 1)):
                raise ValueError("a zone's name or labels are impossible")
        return cls(_unpack_layer(data["labels"], shape), members)


@dataclass(frozen=True, eq=False)
class FloorPlan:
    """Square pixels indexed [row, column]. Rows go up the y axis, and all beyond the edge is wall."""

    name: str
    free: NDArray[np.bool_]  # level floor: neither obstacle, unknown nor cliff
    cliff: NDArray[np.bool_]
    pixel_m: float
    origin_m: tuple[float, float] = (0.0, 0.0)  # the lower-left corner of pixel [0, 0], in the map's own frame
    notes: tuple[str, ...] = ()  # what its user should know about how the file was read
    floor_point_m: Point | None = None  # in the part that the robot is in, which is otherwise the largest
    zones: Mapping[str, Mask] = field(default_factory=dict)  # named places, each shaped like `free`
    keep_out: Mask | None = None  # no sensor shows these pixels, so they stay in `free`
    dock: Pose | None = None  # of the robot's centre on its charger, facing away from it
    guessed: Mask | None = None  # of a map made from logs: floor that was not driven on, and obstacles not touched

    def centres_m(self, pixels: ArrayLike) -> NDArray[np.float64]:
        """The x, y of the centre of each pixel, given as row, column."""
        return np.asarray((np.asarray(pixels)[..., ::-1] + 0.5) * self.pixel_m + self.origin_m, np.float64)

    def look_up(self, table: NDArray[Any], points_xy: ArrayLike) -> NDArray[Any]:
        """The values of `table`, which is shaped like `free`, at these points. Beyond the edge they are 0."""
        return look_up(table, self.pixel_m, self.origin_m, points_xy)

    def has_walls_of(self, other: FloorPlan) -> bool:
        return (self.pixel_m, self.origin_m) == (other.pixel_m, other.origin_m) and np.array_equal(
            self.free, other.free
        )

    def redrawn(self, redraw: Callable[[NDArray[Any]], NDArray[Any]]) -> Self:
        """With every table of pixels put through `redraw`, which must fill any new ground with 0."""
        zones = self.zones
        if zones:
            labelled = Zones.of(zones)
            zones = Zones(redraw(labelled.labels), labelled.members)
        keep_out = None if self.keep_out is None else redraw(self.keep_out)
        guessed = None if self.guessed is None else ~redraw(~self.guessed)
        free, cliff = redraw(self.free), redraw(self.cliff)
        return replace(self, free=free, cliff=cliff, zones=zones, keep_out=keep_out, guessed=guessed)

    def cropped(self) -> Self:
        """The same plan inside a rim of wall one pixel thick. It must have some floor."""
        rows, columns = box_around(self.free | self.cliff | (False if self.guessed is None else ~self.guessed))
        check_size(self.name, columns.stop - columns.start, rows.stop - rows.start)
        x_m, y_m = self.origin_m
        return replace(
            self.redrawn(lambda table: np.pad(table[rows, columns], 1)),
            origin_m=(x_m + (columns.start - 1) * self.pixel_m, y_m + (rows.start - 1) * self.pixel_m),
        )

    def unmarked(self) -> Self:
        """Without its zones, keep-out areas and dock."""
        return replace(self, zones={}, keep_out=None, dock=None)

    def to_data(self) -> dict[str, Any]:
        optional = {
            "floor_point_m": self.floor_point_m and list(self.floor_point_m),
            "zones": self.zones and Zones.of(self.zones).to_data(),
            "keep_out": self.keep_out is not None and pack_pixels(self.keep_out),
            "dock": self.dock and list(self.dock),
            "guessed": self.guessed is not None and pack_pixels(self.guessed),
        }
        return {
            "name": self.name,
            "pixel_m": self.pixel_m,
            "origin_m": list(self.origin_m),
            "pixels": pack_pixels(self.free.astype(np.uint8) + 2 * self.cliff.astype(np.uint8)),
        } | {key: value for key, value in optional.items() if value}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        pixels = unpack_pixels(data["pixels"])
        x_m, y_m = data["origin_m"]
        if pixels.ndim != 2 or not FINEST_PIXEL_M <= data["pixel_m"] <= COARSEST_PIXEL_M or not abs(x_m + y_m) < 1e9:
            raise ValueError("its shape, scale or origin is impossible")
        plan = cls(data["name"], pixels == 1, pixels == 2, float(data["pixel_m"]), (float(x_m), float(y_m)))
        if "floor_point_m" in data:
            x_m, y_m = data["floor_point_m"]
            plan = replace(plan, floor_point_m=(float(x_m), float(y_m)))
        if "zones" in data:
            plan = replace(plan, zones=Zones.from_data(data["zones"], pixels.shape))
        masks: dict[str, Any] = {
            key: _unpack_layer(data[key], pixels.shape) > 0 for key in ("keep_out", "guessed") if key in data
        }
        plan = replace(plan, **masks)
        if "dock" in data:
            if len(data["dock"]) != 3 or not sum(map(abs, data["dock"])) < 1e9:
                raise ValueError("its dock is impossible")
            plan = replace(plan, dock=Pose(*map(float, data["dock"])))
        return plan


def _unpack_layer(data: dict[str, Any], shape: tuple[int, ...]) -> NDArray[np.uint8]:
    if tuple(data["shape"]) != shape:
        raise ValueError("its zones or keep-out areas are not the size of its floor")
    return unpack_pixels(data)


def look_up(table: NDArray[Any], pixel_m: float, origin_m: Point, points_xy: ArrayLike) -> NDArray[Any]:
    """The values of a table of pixels at these points. Beyond its edge they are 0."""
    column, row = np.moveaxis(np.floor((np.asarray(points_xy) - origin_m) / pixel_m), -1, 0)
    inside = (row >= 0) & (row < table.shape[0]) & (column >= 0) & (column < table.shape[1])
    return np.asarray(table[np.where(inside, row, 0).astype(int), np.where(inside, column, 0).astype(int)] * inside)


def pixel_centres_m(shape: tuple[int, ...], pixel_m: float, origin_m: Point) -> NDArray[np.float64]:
    """The x, y of every pixel of such a table, along a last axis."""
    return np.asarray((np.moveaxis(np.indices(shape)[::-1], 0, -1) + 0.5) * pixel_m + origin_m)


def box_around(mask: Mask) -> tuple[slice, slice]:
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return slice(int(rows[0]), int(rows[-1]) + 1), slice(int(columns[0]), int(columns[-1]) + 1)


def check_size(source: object, width: int, height: int, limit: int = MAX_CROPPED_PIXELS) -> None:
    if width * height > limit:
        raise InputError(
            f"{source}: {width:,} x {height:,} pixels is past the limit of {limit:,}. "
            "Check its scale, crop it, or save it at a coarser resolution."
        )


def pack_pixels(pixels: NDArray[Any]) -> dict[str, Any]:
    """A table of bytes as JSON data."""
    packed = base64.b64encode(zlib.compress(pixels.astype(np.uint8).tobytes()))
    return {"shape": list(pixels.shape), "zlib_base64": packed.decode()}


def unpack_pixels(data: dict[str, Any]) -> NDArray[np.uint8]:
    raw = zlib.decompressobj().decompress(base64.b64decode(data["zlib_base64"]), MAX_PIXELS)
    return np.frombuffer(raw, np.uint8).reshape(data["shape"]).copy()
