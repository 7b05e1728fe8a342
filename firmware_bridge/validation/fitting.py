"""Fits a robot's scales and drift to a log of an ordinary run on a map."""

import math

from firmware_bridge.logs.reading import RunLog
from firmware_bridge.validation.faults import check_faults
from robot.errors import InputError
from robot.profile import RobotProfile
from sim.localising.cleaning import Cleaning
from sim.localising.smoothing import FOR_NOISE
from sim.maps.reach import Reach

LEAST_BUMPS = 100  # in one stretch. Fewer leave the scales a percent or more in doubt
LEAST_VEER_DEG_PER_M = 0.1  # it differs by at least so much from run to run
MOST_DRIFT_DEG = 45.0


def fit_profile(log: RunLog, reach: Reach) -> RobotProfile:
    """The profile that it ran with, corrected. Raises InputError if the log cannot tell."""
    profile = log.header.profile
    too_short = InputError(
        f"{log.path}: too little of this run can be placed on {reach.plan.name}, since that takes {LEAST_BUMPS} bumps "
        "in a row. Give a log of ten minutes or more in that home. Nothing was saved."
    )
    if log.damage:
        raise InputError(f"{log.path}: {log.damage}. Use the original log.")
    if not log.steps:
        raise too_short
    cleaning = Cleaning(log.track, profile, reach, FOR_NOISE)
    for check in check_faults(log, cleaning):
        if check.result == "fail" and check.name != "standing":
            raise InputError(f"{log.path}: {check.reason}. Then calibrate again. Nothing was saved.")
    bumps = [int((log.track.end[stretch.first : stretch.stop] > 0).sum()) for stretch in cleaning.stretches]
    if max(bumps, default=0) < LEAST_BUMPS:
        raise too_short
    stretch = cleaning.stretches[bumps.index(max(bumps))]
    if not stretch.is_sure:
        raise InputError(
            f"{log.path}: this run met too few different walls of {reach.plan.name} to be sure where it was. Give a "
            "log that goes round more of the home, such as one of `bounce`. Nothing was saved."
        )
    veer_deg_per_m = max(abs(math.degrees(stretch.veer_rad_per_m)), LEAST_VEER_DEG_PER_M)
    fitted = stretch.noise.as_drift() | {"bias_deg_per_m": veer_deg_per_m}
    drift = {name: round(min(value, MOST_DRIFT_DEG), 3) for name, value in fitted.items()}
    # The log's counts already have the scales that it ran with.
    corrections = {
        "distance_scale": round(profile.distance_scale * stretch.distance_gain, 4),
        "turn_scale": round(profile.turn_scale * stretch.turn_gain, 4),
        "drift": profile.drift.model_dump() | drift,
    }
    return RobotProfile.parse(profile.model_dump() | corrections, log.path)
