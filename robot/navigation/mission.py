"""All that a map-guided run is told, as its log holds it."""

import zlib
from typing import Any, Self

from numpy.typing import ArrayLike
from pydantic import model_validator

from robot.maps.plan import FloorPlan, Mask, pack_pixels, unpack_pixels
from robot.motion import Pose
from robot.records import Record

# Raise it with any change that makes a map-guided tree decide otherwise, so that older logs are not held to it.
REVISION = 2

type Packed = dict[str, Any]


class Mission(Record):
    revision: int = REVISION
    plan: Packed
    start: Pose | None = None  # in the map's frame
    # Masks that are shaped like the plan.
    only: Packed | None = None
    avoid: Packed | None = None
    swept: Packed | None = None  # by earlier runs
    returns: bool = False  # to its start, at the end
    faces_dock: bool = False  # once it is there

    @model_validator(mode="after")
    def _check_tables(self) -> Self:
        try:
            shape, masks = self.floor_plan().free.shape, self.masks()
        except (KeyError, TypeError, zlib.error) as error:
            raise ValueError("its map makes no sense") from error
        if any(mask is not None and mask.shape != shape for mask in masks):
            raise ValueError("a zone is not shaped like its map")
        return self

    @property
    def is_whole_floor(self) -> bool:
        return not (self.only or self.avoid or self.swept)

    def floor_plan(self) -> FloorPlan:
        return FloorPlan.from_data(self.plan)

    def masks(self) -> tuple[Mask | None, ...]:
        """`only`, `avoid` and `swept`."""
        return tuple(None if data is None else unpack_pixels(data) > 0 for data in (self.only, self.avoid, self.swept))

    def masks_at(self, points_m: ArrayLike) -> tuple[Mask | None, ...]:
        """The same, read at these points of the map's frame."""
        plan = self.floor_plan()
        return tuple(None if mask is None else plan.look_up(mask, points_m) for mask in self.masks())


def packed(mask: Mask | None) -> Packed | None:
    return None if mask is None else pack_pixels(mask)
