"""A floor plan, whatever file it came from."""

import base64
import zlib
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

MAX_PIXELS = 64_000_000


@dataclass(frozen=True, eq=False)
class FloorPlan:
    """Square pixels indexed [row, column]. Rows go up the y axis, and all beyond the edge is wall."""

    name: str
    free: NDArray[np.bool_]  # level floor: neither obstacle, unknown nor cliff
    cliff: NDArray[np.bool_]
    pixel_m: float
    origin_m: tuple[float, float] = (0.0, 0.0)  # the lower-left corner of pixel [0, 0], in the map's own frame
    notes: tuple[str, ...] = ()  # what its user should know about how the file was read

    def to_data(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "pixel_m": self.pixel_m,
            "origin_m": list(self.origin_m),
            "pixels": pack_pixels(self.free.astype(np.uint8) + 2 * self.cliff.astype(np.uint8)),
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        pixels = unpack_pixels(data["pixels"])
        x_m, y_m = data["origin_m"]
        return cls(data["name"], pixels == 1, pixels == 2, float(data["pixel_m"]), (float(x_m), float(y_m)))


def pack_pixels(pixels: NDArray[Any]) -> dict[str, Any]:
    """A table of bytes as JSON data."""
    packed = base64.b64encode(zlib.compress(pixels.astype(np.uint8).tobytes()))
    return {"shape": list(pixels.shape), "zlib_base64": packed.decode()}


def unpack_pixels(data: dict[str, Any]) -> NDArray[np.uint8]:
    raw = zlib.decompressobj().decompress(base64.b64decode(data["zlib_base64"]), MAX_PIXELS)
    return np.frombuffer(raw, np.uint8).reshape(data["shape"]).copy()
