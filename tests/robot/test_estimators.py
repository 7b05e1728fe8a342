"""Estimators run alone over a log. The Roomba emulator, which shares no motion code with them, gives the truth."""

import math

import numpy as np

import evosweep
from robot.estimation.compass import Compass
from robot.estimation.odometry import Odometry
from tests.samples import FLAT


def errors_m(estimator, log):
    """From the true path, once the two are laid over each other as well as they can be."""
    estimates = [estimator.update(leg.outcome) for leg in log.legs]
    times_s = np.array([leg.time_s for leg in log.legs]) * log.truth[-1, 0] / log.duration_s
    true = np.interp(times_s, log.truth[:, 0], log.truth @ (0, 1, 1j))
    believed = np.array([estimate.pose for estimate in estimates]) @ (1, 1j, 0)
    true, believed = true - true.mean(), believed - believed.mean()
    turn = np.vdot(believed, true)
    return np.abs(believed * turn / abs(turn) - true).mean(), estimates[-1].spread_rad


def test_the_compass_stays_nearer_to_the_truth_than_odometry_and_knows_it(tmp_path):
    rows = []
    for seed in range(3):
        settings = {"chassis": "roomba", "map": FLAT, "minutes": 20, "seed": seed}
        log = evosweep.read_log(evosweep.run("champion", emulated=True, **settings, log=tmp_path / f"{seed}.mcap").log)
        profile = log.header.profile
        rows.append([errors_m(each, log) for each in (Compass(profile.swath_m / 2), Odometry(profile.drift))])
    (compass_m, compass_rad), (odometry_m, odometry_rad) = np.mean(rows, axis=0)
    assert compass_m < 0.7 * odometry_m
    assert 0 < compass_rad < odometry_rad < math.pi
