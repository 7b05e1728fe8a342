"""Whether a logged run did what its policy and the simulator say it should."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from firmware_bridge.validation.checks import Check, Coverage, CoverageModel, believed_curve, skipped, why_no_prediction
from firmware_bridge.validation.decisions import check_decisions, check_policy
from firmware_bridge.validation.ending import check_ending, stop_reason
from firmware_bridge.validation.evidence import Evidence
from firmware_bridge.validation.grid import GridModel
from robot.display import Shown, as_html
from robot.policy import Policy
from sim.controllers import can_simulate
from sim.drawing.axes import Curves
from sim.drawing.recording import Recording
from sim.grid.scene import GridScene
from sim.maps.findings import Patch, Span, Thing, findings

COVERAGE_CHECKS = ("coverage", "true_coverage")
NO_ROOM = "the room is unknown; give --map, or the --seed and room that `emulate` was given"
NO_MAP = (
    "wheel counts alone cannot tell what it cleaned. Give --map: a ROS or Valetudo map, a picture of a floor plan, "
    "or a drawing in text (see docs/maps.md). For `emulate`, its --seed and room will do"
)


@dataclass(frozen=True)
class Validation(Shown):
    """The coverages are shares from 0 to 1 over the whole run, and None where the room or the truth is unknown."""

    verdict: Literal["pass", "fail", "unchecked"]  # the last, if nothing failed but no coverage was checked
    checks: list[Check]
    skipped: list[str]
    stop_reason: str | None = None  # None if damage hides it
    complete: bool = False
    decisions: int = 0
    mismatches: int = 0
    swept_m2: float = 0.0  # by odometry
    coverage_odometry: float | None = None
    coverage_true: float | None = None
    coverage_predicted: float | None = None
    predicted_range: tuple[float, float] | None = None
    duration_s: float = 0.0
    distance_m: float = 0.0  # by odometry
    # These are of a floor plan. There is no estimate if the robot was never found on it.
    floor_m2: float | None = None
    coverage_estimated: float | None = None
    coverage_estimated_range: tuple[float, float] | None = None
    job_coverage_estimated: float | None = None  # where a run had zones, or went on from another
    localised_share: float | None = None  # of the run's time
    unplaced: list[Span] = field(default_factory=list)
    ambiguous: bool = False  # another place fits as well
    missed: list[Patch] = field(default_factory=list)  # the largest first
    unmapped: list[Thing] = field(default_factory=list)

    def _repr_html_(self) -> str:
        listing = "\n".join([*map(str, self.checks), *findings(self.missed, self.unmapped)])
        unshown = ("verdict", "checks", "skipped", "missed", "unmapped", "coverage_odometry" * bool(self.floor_m2))
        return as_html(f"Verdict: {self.verdict}", self._rows(*unshown), listing)


def headline(result: Validation) -> list[tuple[str, str]]:
    """Each coverage that is known, and what it is. Odometry's counts only in a grid room, where nothing drifts."""
    estimated_range, on_plan = result.coverage_estimated_range or (0, 0), bool(result.floor_m2)
    shares = {
        "of its job": result.job_coverage_estimated,
        "estimated ({:.1%} to {:.1%})".format(*estimated_range): result.coverage_estimated,
        "by odometry": None if on_plan else result.coverage_odometry,
        "true": result.coverage_true,
        "predicted": result.coverage_predicted,
    }
    known = [(f"{share:.1%}", label) for label, share in shares.items() if share is not None]
    is_unknown = on_plan and result.coverage_estimated is None and result.coverage_true is None
    return [("unknown", "as it was not found"), *known] if is_unknown else known


def _model_of(evidence: Evidence) -> CoverageModel | str:
    """Or why there is none."""
    log, scene = evidence.log, evidence.scene
    if log.damage or not log.steps:
        return "the log is damaged" if log.damage else "the log holds no steps"
    if scene is None:
        return NO_MAP if "dirt_grid" not in log.header.profile.senses else NO_ROOM
    if isinstance(scene, GridScene):
        return why_no_prediction(log.header.policy) or GridModel(log, scene, evidence.truth)
    if not can_simulate():
        return "the simulator needs numba and scipy; validate on a computer that has them"
    from firmware_bridge.validation.floor import FloorModel

    return FloorModel(evidence)


def _assess_coverage(evidence: Evidence) -> Coverage:
    if not isinstance(model := _model_of(evidence), str):
        return model.assess()
    log, checks = evidence.log, skipped(model, "coverage") + skipped("as for coverage", "true_coverage")
    if (
        log.damage
        or not (log.steps and evidence.scene and log.header.policy.why_not_runnable())
        or evidence.truth is None
    ):
        return Coverage(checks)
    # What it truly swept needs none of its user's code.
    return Coverage(checks, true=float(evidence.recording().coverage(np.array([log.duration_s]))[0]))


def _estimates(evidence: Evidence) -> dict[str, Any]:
    if evidence.log.damage or not (cleaning := evidence.cleaning):
        return {}
    mission, missed, of_job = evidence.mission, cleaning.missed, None
    if mission and not mission.is_whole_floor and cleaning.coverage:
        recording = evidence.estimated
        missed, of_job = list(recording.patches or ()), float(recording.coverage(np.array([recording.duration_s]))[0])
    return {
        "job_coverage_estimated": of_job,
        "coverage_estimated": cleaning.coverage,
        "coverage_estimated_range": cleaning.coverage_range,
        "localised_share": cleaning.placed_share(),
        "unplaced": cleaning.without_path,
        "ambiguous": bool(cleaning.twins),
        "floor_m2": cleaning.reach.floor_m2,
        "missed": missed,
        "unmapped": cleaning.things,
    }


def judge(evidence: Evidence, policy: Policy | None) -> Validation:
    log = evidence.log
    state = "the log is whole" if log.complete else "the log was cut short, and is sound as far as it goes"
    decisions = check_decisions(log, policy or log.header.policy)
    coverage = _assess_coverage(evidence)
    checks = [
        Check.of("integrity", not log.damage, log.damage or state),
        *([check_policy(log, policy)] if policy else []),
        decisions.check,
        check_ending(log),
        *coverage.checks,
    ]
    checked = any(check.result != "skipped" for check in coverage.checks if check.name in COVERAGE_CHECKS)
    return Validation(
        verdict="fail" if any(check.result == "fail" for check in checks) else "pass" if checked else "unchecked",
        checks=checks,
        skipped=[check.name for check in checks if check.result == "skipped"],
        stop_reason=stop_reason(log),
        complete=log.complete,
        decisions=decisions.steps,
        mismatches=decisions.mismatches,
        swept_m2=round(log.swept.area_m2, 4),
        coverage_odometry=coverage.odometry,
        coverage_true=coverage.true,
        coverage_predicted=coverage.predicted,
        predicted_range=coverage.predicted_range,
        duration_s=log.duration_s,
        distance_m=log.distance_m,
        **_estimates(evidence),
    )


def judge_unreadable(damage: str) -> Validation:
    rest = skipped("the log is damaged", "decisions", "ending", *COVERAGE_CHECKS)
    return Validation("fail", [Check("integrity", "fail", damage), *rest], [check.name for check in rest])


def coverage_over_time(evidence: Evidence, recording: Recording) -> Curves:
    if isinstance(model := _model_of(evidence), str):
        return Curves(evidence.log.duration_s, "Area swept (m²)", [believed_curve(evidence.log)], [])
    return model.curves(recording)
