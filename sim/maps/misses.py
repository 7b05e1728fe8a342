"""The floor that the runs in one home miss again and again."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from robot.maps.plan import USUAL_PIXEL_M, FloorPlan, Mask, pixel_centres_m
from robot.track import Table
from sim.maps.sweep import Sweep

LEAST_RUNS = 2
MOST_PLACES = 10
LEAST_ZONE_SHARE = 0.15  # of a place, for a zone to be named as where it is
SHORT_SHARE = 0.5  # of the usual time for a job, and of the job


class Lattice(NamedTuple):
    """The pixels on which runs are laid over each other, whatever their robots."""

    plan: FloorPlan
    pixel_m: float
    centres_m: Table
    allowed: Mask  # not in one of the map's keep-out areas

    @classmethod
    def over(cls, plan: FloorPlan) -> Self:
        stride = max(1, int(USUAL_PIXEL_M / plan.pixel_m + 1e-6))
        shape, pixel_m = plan.free[::stride, ::stride].shape, stride * plan.pixel_m
        centres_m = pixel_centres_m(shape, pixel_m, plan.origin_m)
        barred = np.zeros(shape, bool) if plan.keep_out is None else plan.look_up(plan.keep_out, centres_m)
        return cls(plan, pixel_m, centres_m, ~barred)


class Job(NamedTuple):
    """What one run was asked to clean, and what it missed of that. The masks are packed, as there may be many."""

    bits: NDArray[np.uint8]
    s_per_pixel: float
    missed_share: float

    @classmethod
    def of(cls, asked: Mask, swept: Mask, duration_s: float) -> Self:
        pixels, missed = max(1, int(asked.sum())), asked & ~swept
        return cls(np.packbits([asked, missed]), duration_s / pixels, int(missed.sum()) / pixels)


def too_short(jobs: Sequence[Job]) -> list[bool]:
    """A run that was stopped early says nothing of the floor that it did not get to."""
    usual_s = np.median([job.s_per_pixel for job in jobs]) if jobs else 0
    return [bool(job.s_per_pixel < SHORT_SHARE * usual_s and job.missed_share > SHORT_SHARE) for job in jobs]


class Place(NamedTuple):
    """Floor that is missed again and again, and the middle of its widest part."""

    area_m2: float
    x_m: float
    y_m: float
    missed_runs: int  # of its typical point
    asked_runs: int  # those that were to clean that point
    zones: list[str]  # that it lies in, with the largest part first


class ZoneRow(NamedTuple):
    name: str
    floor_m2: float  # that some run was asked to clean
    coverage: float  # the mean, over the runs that were asked to
    missed_m2: float  # again and again


class Misses:
    """Floor is missed again and again if most of the runs that were asked to clean it did not, and at least two."""

    def __init__(self, lattice: Lattice, jobs: Sequence[Job]) -> None:
        self.lattice, self.runs = lattice, len(jobs)
        counts = np.zeros((2, *lattice.allowed.shape), np.int32)
        for job in jobs:
            counts += np.unpackbits(job.bits, count=counts.size).reshape(counts.shape)
        self.asked, self.missed = counts
        self.often: Mask = (self.missed >= LEAST_RUNS) & (2 * self.missed > self.asked)
        plan = lattice.plan
        self._zones = {name: plan.look_up(mask, lattice.centres_m) for name, mask in plan.zones.items()}

    def area_m2(self, mask: Mask) -> float:
        return round(int(mask.sum()) * self.lattice.pixel_m**2, 2)

    @cached_property
    def places(self) -> list[Place]:
        """The largest first."""
        sweep = Sweep(self.often, np.full(self.often.shape, np.inf), self.lattice.pixel_m, self.lattice.plan.origin_m)
        places = []
        for patch, mask in sweep.patches_with_pixels(MOST_PLACES):
            missed, asked = self.missed[mask], self.asked[mask]
            typical = np.argsort(missed / asked, kind="stable")[len(missed) // 2]
            shares = {name: zone[mask].mean() for name, zone in self._zones.items()}
            zones = sorted(
                (name for name in shares if shares[name] >= LEAST_ZONE_SHARE), key=lambda name: -shares[name]
            )
            places.append(Place(*patch, int(missed[typical]), int(asked[typical]), zones))
        return places

    def zone_rows(self) -> list[ZoneRow]:
        floors = {name: zone & (self.asked > 0) for name, zone in self._zones.items()}
        return [
            ZoneRow(
                name,
                self.area_m2(floor),
                float(1 - (self.missed[floor] / self.asked[floor]).mean()),
                self.area_m2(floor & self.often),
            )
            for name, floor in floors.items()
            if floor.any()
        ]
