"""True coverage, quickly: the floor is a table of bits, and each point of a path stamps a disc on it."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robot.maps.plan import Mask

# A word holds a row of 32 samples in its low half. A stamp may spill into the high half, which overlaps the next word.
STRIP = 32
_OFFSETS = 16  # a stamp is drawn for this many places within a sample, each way


class Floor(NamedTuple):
    bits: NDArray[np.int64]  # [strip, row], with a margin as wide as a stamp
    stamps: NDArray[np.int64]  # [y offset, x offset, row]
    samples_per_m: float
    shift: float  # from a point, in samples, to the corner of its stamp in `bits`
    samples: int


def pack_floor(floor: Mask, pixel_m: float, swath_m: float) -> Floor:
    """Samples are the centres of the pixels, or of every few if there are over 15 to a swath."""
    stride = max(1, int(swath_m / pixel_m / 8))
    radius = swath_m / 2 / (stride * pixel_m)
    stamps = _stamps(radius)
    margin = stamps.shape[2]
    samples = floor[::stride, ::stride]
    padded = np.pad(samples, ((margin, margin + 1), (margin, margin + STRIP - (samples.shape[1] + 2 * margin) % STRIP)))
    bits = np.packbits(padded, axis=1, bitorder="little").view("<u4").T.astype(np.int64, order="C")
    return Floor(bits, stamps, 1 / (stride * pixel_m), margin + 1 - radius - 0.5 / stride, max(1, int(samples.sum())))


@cache
def _stamps(radius: float) -> NDArray[np.int64]:
    places = np.arange(math.ceil(2 * radius))
    gaps = places - (radius - 1 + (np.arange(_OFFSETS)[:, None] + 0.5) / _OFFSETS)
    inside = gaps[:, None, :, None] ** 2 + gaps[None, :, None, :] ** 2 < radius**2
    return np.asarray((inside.astype(np.int64) << places).sum(axis=3))


def stamp_place(floor: Floor, x_m: float, y_m: float) -> tuple[int, int]:
    """Of the corner of a disc's stamp, in offsets."""
    return int((x_m * floor.samples_per_m + floor.shift) * _OFFSETS), int(
        (y_m * floor.samples_per_m + floor.shift) * _OFFSETS
    )


def stamp_line(floor: Floor, x: int, y: int, line: int) -> tuple[int, int, int]:
    """The strip, row and bits of one line of the stamp at that place."""
    column, row = x // _OFFSETS, y // _OFFSETS
    return column // STRIP, row + line, floor.stamps[y % _OFFSETS, x % _OFFSETS, line] << column % STRIP


def stamp(floor: Floor, swept: NDArray[np.int64], x_m: float, y_m: float) -> None:
    """Sweep a disc. Unsigned indices spare compiled code its check for negative ones."""
    x, y = stamp_place(floor, x_m, y_m)
    for line in range(floor.stamps.shape[2]):
        strip, row, bits = stamp_line(floor, x, y, line)
        swept[np.uint64(strip), np.uint64(row)] |= bits


def swept_share(floor: Floor, swept: NDArray[np.int64]) -> float:
    count = 0
    for strip in range(swept.shape[0]):
        for row in range(swept.shape[1]):
            bits = (swept[strip, row] | (swept[strip - 1, row] >> STRIP if strip else 0)) & floor.bits[strip, row]
            while bits:
                bits &= bits - 1
                count += 1
    return count / floor.samples


def unpack(words: NDArray[np.int64]) -> Mask:
    """A table like `bits` as samples, indexed [row, column], with its margin."""
    halves = words | np.roll(words >> STRIP, 1, axis=0)
    return np.asarray(halves.T[:, :, None] >> np.arange(STRIP) & 1, bool).reshape(words.shape[1], -1)
