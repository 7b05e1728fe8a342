"""Judges a run on a floor plan by its estimated path."""

import numpy as np

from firmware_bridge.validation.checks import (
    NO_TRUTH,
    Check,
    Coverage,
    predicted_curves,
    skipped,
    swept_curve,
    why_no_prediction,
)
from firmware_bridge.validation.evidence import Evidence
from firmware_bridge.validation.faults import check_faults, miscount_remark
from firmware_bridge.validation.prediction import Prediction
from robot.track import Table
from sim.drawing import palette
from sim.drawing.axes import Curves
from sim.drawing.recording import Recording
from sim.floor.scene import FloorScene
from sim.maps.findings import place_text

# Coverage fails below this share of what nearly all simulated runs reach, kept within these shares of their mean.
LOW_QUANTILE, LOW_SHARE, LEAST_SHARE, MOST_SHARE = 0.01, 0.9, 0.5, 0.8
FIRST_LEGS = 5  # if it is placed by then, its start is known
SLACK = 0.02  # of the floor, for short runs
UNVISITED_SHARE = 0.2  # of the floor, in one patch


def least_coverage(simulated: Table) -> float:
    low = np.clip(
        LOW_SHARE * np.quantile(simulated, LOW_QUANTILE), *np.multiply((LEAST_SHARE, MOST_SHARE), simulated.mean())
    )
    return max(0.0, float(low) - SLACK)


def _check_coverage(name: str, how: str, coverage: float, simulated: Table, benefit: float = 0.0) -> Check:
    least, figures = least_coverage(simulated), f"{coverage:.1%} of the floor {how}, against {simulated.mean():.1%}"
    if coverage + benefit < least:
        return Check(name, "fail", f"it cleaned far less than predicted: {figures}")
    return Check(name, "pass", f"it cleaned {figures} predicted. Under {least:.1%} would fail")


class FloorModel:
    def __init__(self, evidence: Evidence) -> None:
        log, scene, cleaning = evidence.log, evidence.scene, evidence.cleaning
        assert isinstance(scene, FloorScene)
        assert cleaning
        self._log, self._cleaning, self._truth, self._start_is_set = log, cleaning, evidence.truth, bool(scene.start)
        from_start = [stretch.start for stretch in cleaning.stretches[:1] if stretch.first <= FIRST_LEGS]
        self._no_prediction = why_no_prediction(log.header.policy)
        self._prediction = Prediction(log.header, scene, from_start[0] if from_start else None)

    def _check_confinement(self, coverage: Check) -> Check:
        floor_m2, patches = self._cleaning.reach.floor_m2, self._cleaning.missed
        if coverage.result == "pass" or not patches or patches[0].area_m2 < UNVISITED_SHARE * floor_m2:
            return Check("confinement", "pass", "there is no sign that it was shut in")
        unvisited_m2 = sum(patch.area_m2 for patch in patches if patch.area_m2 >= patches[0].area_m2 / 4)
        what = "room" if unvisited_m2 > floor_m2 / 2 else "part of the home"
        middle = place_text(*np.median(self._cleaning.path[:, 1:], axis=0))
        unvisited = f"{unvisited_m2:.0f} of the {floor_m2:.0f} m2"
        reason = f"it never left the {what} around {middle}, and so never came to {unvisited}"
        return Check("confinement", "fail", f"{reason}. Look for a shut door or a blocked way")

    def _check_estimate(self, faults: list[Check], simulated: Table) -> list[Check]:
        cleaning, placement = self._cleaning, next(check for check in faults if check.name == "placement")
        if cleaning.coverage is None or placement.result != "pass":
            why = "it was not found on the map" if placement.result == "fail" else placement.reason
            return skipped(why, "confinement", "coverage")
        coverage = _check_coverage("coverage", "by estimate", cleaning.coverage, simulated, cleaning.unplaced_gain)
        if any(check.result == "fail" for check in faults):
            return [*skipped("another fault could have kept it in", "confinement"), coverage]
        if coverage.result == "fail" and (remark := miscount_remark(cleaning)):
            return [
                *skipped("wrong counts could have kept it in", "confinement"),
                coverage._replace(reason=coverage.reason + remark),
            ]
        return [self._check_confinement(coverage), coverage]

    def assess(self) -> Coverage:
        log, reach, faults = (
            self._log,
            self._cleaning.reach,
            check_faults(self._log, self._cleaning, self._start_is_set),
        )
        odometry, true = (
            min(1.0, log.swept.area_m2 / reach.floor_m2),
            None if self._truth is None else reach.coverage(self._truth),
        )
        if why := self._no_prediction:
            return Coverage(faults + skipped(why, "confinement", "coverage", "true_coverage"), odometry, true)
        simulated = self._prediction.coverages(log.duration_s)
        true_check = NO_TRUTH if true is None else _check_coverage("true_coverage", "on the true path", true, simulated)
        low, high = np.percentile(simulated, (5, 95)).tolist()
        checks = [*faults, *self._check_estimate(faults, simulated), true_check]
        return Coverage(checks, odometry, true, float(simulated.mean()), (low, high))

    def curves(self, recording: Recording) -> Curves:
        paths = [("estimated", palette.BLUE, self._cleaning.path), ("true", palette.RED, self._truth)]
        own = [
            swept_curve(f"this run, {name}", colour, self._log.duration_s, self._cleaning.reach.sweep(path).coverage)
            for name, colour, path in paths
            if path is not None and len(path)
        ]
        if self._no_prediction:
            return Curves(self._log.duration_s, "Floor swept", own, [], is_share=True)
        times_s = np.linspace(0, self._log.duration_s, 13)
        return predicted_curves(
            recording.policy, own, times_s, lambda policy: self._prediction.over_time(policy, times_s)
        )
