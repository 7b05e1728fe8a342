"""A floor plan, whatever file it came from."""

import base64
import zlib
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot.errors import InputError

MAX_PIXELS = 36_000_000  # of a ROS map's whole canvas, which is often nearly empty
MAX_CROPPED_PIXELS = 16_000_000  # of the box around its floor, and of any other map
FINEST_PIXEL_M = 0.001
COARSEST_PIXEL_M = 5.0
USUAL_PIXEL_M = 0.05

Mask = NDArray[np.bool_]
Point = tuple[float, float]  # x and y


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

    def centres_m(self, pixels: ArrayLike) -> NDArray[np.float64]:
        """The x, y of the centre of each pixel, given as row, column."""
        return np.asarray((np.asarray(pixels)[..., ::-1] + 0.5) * self.pixel_m + self.origin_m, np.float64)

    def look_up(self, table: NDArray[Any], points_xy: ArrayLike) -> NDArray[Any]:
        """The values of `table`, which is shaped like `free`, at these points. Beyond the edge they are 0."""
        column, row = np.moveaxis(np.floor((np.asarray(points_xy) - self.origin_m) / self.pixel_m), -1, 0)
        inside = (row >= 0) & (row < table.shape[0]) & (column >= 0) & (column < table.shape[1])
        return np.asarray(table[np.where(inside, row, 0).astype(int), np.where(inside, column, 0).astype(int)] * inside)

    def cropped(self) -> Self:
        """The same plan inside a rim of wall one pixel thick. It must have some floor."""
        rows, columns = box_around(self.free | self.cliff)
        check_size(self.name, columns.stop - columns.start, rows.stop - rows.start)
        x_m, y_m = self.origin_m
        return replace(
            self,
            free=np.pad(self.free[rows, columns], 1),
            cliff=np.pad(self.cliff[rows, columns], 1),
            origin_m=(x_m + (columns.start - 1) * self.pixel_m, y_m + (rows.start - 1) * self.pixel_m),
        )

    def to_data(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "pixel_m": self.pixel_m,
            "origin_m": list(self.origin_m),
            "pixels": pack_pixels(self.free.astype(np.uint8) + 2 * self.cliff.astype(np.uint8)),
        } | ({"floor_point_m": list(self.floor_point_m)} if self.floor_point_m else {})

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        pixels = unpack_pixels(data["pixels"])
        x_m, y_m = data["origin_m"]
        if pixels.ndim != 2 or not FINEST_PIXEL_M <= data["pixel_m"] <= COARSEST_PIXEL_M or not abs(x_m + y_m) < 1e9:
            raise ValueError("its shape, scale or origin is impossible")
        plan = cls(data["name"], pixels == 1, pixels == 2, float(data["pixel_m"]), (float(x_m), float(y_m)))
        if "floor_point_m" not in data:
            return plan
        x_m, y_m = data["floor_point_m"]
        return replace(plan, floor_point_m=(float(x_m), float(y_m)))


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
