"""Tells a healthy run from one that was shut in a part of the home, or had a slipping wheel.

No single measure does: in some homes a small room is as open as the rest, and odometry overstates the area. So runs are
also simulated with each fault, and a run fails if, by all the measures together, those are its nearest neighbours.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from firmware_bridge.validation.checks import Check
from robot.errors import InputError
from robot.profile import RobotProfile
from robot.track import Table
from sim.floor.terrain import Terrain, make_terrain
from sim.maps.reach import Reach

FAULTS = {"confinement": "shut in a quarter of the home", "wheel_slip": "with a slipping wheel"}
# A mild slip looks much like a healthy robot that differs from its profile, so that check gives more benefit of doubt.
LEAST_RATIOS = {"confinement": 1.0, "wheel_slip": 1.4}
SLIPS = (-0.35, -0.3, -0.2, 0.2, 0.3, 0.35)
PENS = 24
PEN_SHARE = 0.3  # of the floor, before the robot's own width takes some
LEAST_PEN_SHARE = 0.15
# A real robot differs from the simulated one, so no measure is trusted to better than this share of itself.
MODEL_ERROR = 0.06
NEIGHBOURS = 4
HEALTHY_QUANTILE = 0.995  # a run must also look more faulty than this share of the healthy runs


def pen(reach: Reach, profile: RobotProfile, share: float, random: np.random.Generator) -> Terrain:
    """That share of the floor, as a square or as one end of the home, with all else walled off. Raises InputError."""
    rows, columns = np.ogrid[: reach.fits.shape[0], : reach.fits.shape[1]]
    (row, column), angle_rad = random.choice(np.argwhere(reach.fits)), random.uniform(0, 2 * np.pi)
    if random.random() < 0.5:
        apart = np.maximum(abs(rows - row), abs(columns - column))
    else:
        apart = rows * np.cos(angle_rad) + columns * np.sin(angle_rad)
    inside = apart <= np.quantile(apart[reach.floor], share)
    return make_terrain(replace(reach.plan, free=reach.plan.free & inside, floor_point_m=None).cropped(), profile)


def pens(reach: Reach, profile: RobotProfile) -> Iterator[Terrain]:
    random = np.random.default_rng(0)
    for _ in range(PENS):
        with suppress(InputError):  # the robot does not fit in this one
            terrain = pen(reach, profile, PEN_SHARE, random)
            # A scrap of a pen is easy to tell from a free run, and would draw attention from the hard ones.
            if terrain.floor_m2 >= LEAST_PEN_SHARE * reach.floor_m2:
                yield terrain


def check_fault(name: str, values: Table, healthy_runs: Table, faulty_runs: Table) -> Check:
    """Each run is a row of measures."""
    if not len(faulty_runs):
        return Check(name, "skipped", f"the map is too small to simulate runs {FAULTS[name]}")
    run, healthy, faulty = (np.log(measures + 0.01) for measures in (values[None], healthy_runs, faulty_runs))
    weights = np.linalg.inv(np.cov(healthy.T) + MODEL_ERROR**2 * np.eye(len(values)))

    def nearness(runs: Table, others: Table) -> Table:
        gaps = np.sort(cdist(runs, others, "mahalanobis", VI=weights))[:, int(runs is others) :]
        return np.asarray(gaps[:, :NEIGHBOURS].mean(axis=1) + 1e-9)

    ratio = float(nearness(run, healthy)[0] / nearness(run, faulty)[0])
    most = max(
        LEAST_RATIOS[name],
        float(np.quantile(nearness(healthy, healthy) / nearness(healthy, faulty), HEALTHY_QUANTILE)),
    )
    reason = f"it is {ratio:.2f} times as far from healthy runs as from runs {FAULTS[name]}; at most {most:.2f}"
    return Check.of(name, ratio <= most, reason)
