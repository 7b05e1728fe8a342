"""What a path swept of a floor, and the patches that it missed."""

import math
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from robot.maps.plan import Mask, Point
from robot.track import Table
from sim.maps.findings import Patch

NARROWEST_PATCH_M = 0.2  # what is narrower is a strip between lanes or along a wall
SMALLEST_PATCH_M2 = 0.2
MOST_PATCHES = 5


class Sweep(NamedTuple):
    floor: Mask
    first_s: Table  # when each pixel of it was swept. Infinite where it never was
    pixel_m: float
    origin_m: Point

    @property
    def missed(self) -> Mask:
        return np.asarray(self.floor & np.isinf(self.first_s))

    def coverage(self, until_s: float = math.inf) -> float:
        first_s = self.first_s[self.floor]
        return float(np.mean(np.isfinite(first_s) & (first_s <= until_s)))

    def edge_share_per_m(self) -> float:
        """How much of the floor would change sides if the edge of what was swept moved by a metre."""
        missed, swept = self.missed, np.isfinite(self.first_s)
        sides = sum(
            int((a[1:] & b[:-1]).sum() + (a[:, 1:] & b[:, :-1]).sum()) for a, b in ((missed, swept), (swept, missed))
        )
        return sides * math.pi / 4 / self.pixel_m / int(self.floor.sum())

    def largest_patches(self) -> list[Patch]:
        return [patch for patch, _ in self.patches_with_pixels()]

    def patches_with_pixels(self, most: int = MOST_PATCHES) -> list[tuple[Patch, Mask]]:
        """The largest first."""
        missed, radius = self.missed, NARROWEST_PATCH_M / 2 / self.pixel_m
        depths = ndimage.distance_transform_edt(np.pad(missed, 1))[1:-1, 1:-1]
        cores, count = ndimage.label(depths > radius, np.ones((3, 3)))
        if not count:
            return []
        apart, nearest = ndimage.distance_transform_edt(cores == 0, return_indices=True)
        labels = cores[tuple(nearest)] * (missed & (apart <= radius + 1))
        areas_m2 = np.bincount(labels.ravel())[1:] * self.pixel_m**2
        largest = [
            label for label in np.argsort(-areas_m2, kind="stable")[:most] if areas_m2[label] >= SMALLEST_PATCH_M2
        ]
        deepest = [np.unravel_index((depths * (cores == label + 1)).argmax(), depths.shape) for label in largest]
        places_m = (np.reshape(deepest, (-1, 2))[:, ::-1] + 0.5) * self.pixel_m + self.origin_m
        rows = np.column_stack([areas_m2[largest], places_m]).round(2).tolist()
        return [(Patch(*row), labels == label + 1) for row, label in zip(rows, largest, strict=True)]
