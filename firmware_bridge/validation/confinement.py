"""Tells a run that had the whole home from one that was shut in a part of it.

No single measure does: in some homes a small room is as open as the rest, and odometry overstates the area. So runs are
also simulated in pens, and a run fails if, by all the measures together, its nearest neighbours are the penned ones.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from firmware_bridge.swept import Table
from firmware_bridge.validation.checks import Check
from robot.errors import InputError
from robot.profile import RobotProfile
from sim.floor.terrain import Terrain, survey
from sim.maps.reach import Reach

PENS = 24
PEN_SHARE = 0.3  # of the floor, before the robot's own width takes some
LEAST_PEN_SHARE = 0.15
# A real robot differs from the simulated one, so no measure is trusted to better than this share of itself.
MODEL_ERROR = 0.06
NEIGHBOURS = 4
FREE_QUANTILE = 0.992  # a run must also look more penned than this share of the free runs


def pen(reach: Reach, profile: RobotProfile, share: float, random: np.random.Generator) -> Terrain:
    """That share of the floor, as a square or as one end of the home, with all else walled off. Raises InputError."""
    rows, columns = np.ogrid[: reach.fits.shape[0], : reach.fits.shape[1]]
    (row, column), angle_rad = random.choice(np.argwhere(reach.fits)), random.uniform(0, 2 * np.pi)
    if random.random() < 0.5:
        apart = np.maximum(abs(rows - row), abs(columns - column))
    else:
        apart = rows * np.cos(angle_rad) + columns * np.sin(angle_rad)
    inside = apart <= np.quantile(apart[reach.floor], share)
    return survey(replace(reach.plan, free=reach.plan.free & inside).cropped(), profile)


def pens(reach: Reach, profile: RobotProfile) -> Iterator[Terrain]:
    random = np.random.default_rng(0)
    for _ in range(PENS):
        with suppress(InputError):  # the robot does not fit in this one
            terrain = pen(reach, profile, PEN_SHARE, random)
            # A scrap of a pen is easy to tell from a free run, and would draw attention from the hard ones.
            if terrain.floor_m2 >= LEAST_PEN_SHARE * reach.floor_m2:
                yield terrain


def check_confinement(values: Table, free_runs: Table, penned_runs: Table) -> Check:
    """Each run is a row of measures."""
    if not len(penned_runs):
        return Check("confinement", "skipped", "the map is too small to be shut in a part of it")
    run, free, penned = (np.log(measures + 0.01) for measures in (values, free_runs, penned_runs))
    weights = np.linalg.inv(np.cov(free.T) + MODEL_ERROR**2 * np.eye(len(run)))

    def nearness(runs: Table, others: Table) -> Table:
        gaps = np.sort(cdist(runs, others, "mahalanobis", VI=weights))[:, int(runs is others) :]
        return np.asarray(gaps[:, :NEIGHBOURS].mean(axis=1) + 1e-9)

    ratio = float(nearness(run[None], free)[0] / nearness(run[None], penned)[0])
    most = max(1.0, float(np.quantile(nearness(free, free) / nearness(free, penned), FREE_QUANTILE)))
    reason = (
        f"it is {ratio:.2f} times as far from free runs as from runs shut in a quarter of the home; at most {most:.2f}"
    )
    return Check.of("confinement", ratio <= most, reason)
