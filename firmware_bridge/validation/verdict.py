"""Whether a logged run did what its policy and the simulator say it should."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import Literal

import numpy as np

from firmware_bridge.validation.checks import Check, Coverage, CoverageModel, believed_curve
from firmware_bridge.validation.decisions import check_decisions, check_policy
from firmware_bridge.validation.ending import check_ending, stop_reason
from firmware_bridge.validation.evidence import Evidence
from firmware_bridge.validation.grid import GridModel
from robot.display import Shown, as_html
from robot.policy import Policy
from sim.drawing.axes import Curves
from sim.drawing.recording import Recording
from sim.grid.scene import GridScene

COVERAGE_CHECKS = ("coverage", "true_coverage")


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

    def _repr_html_(self) -> str:
        checks = "\n".join(map(str, self.checks))
        return as_html(f"Verdict: {self.verdict}", self._rows("verdict", "checks", "skipped"), checks)


def _model_of(evidence: Evidence) -> CoverageModel | str:
    """Or why there is none."""
    log, scene, _ = evidence
    if log.damage or not log.steps:
        return "the log is damaged" if log.damage else "the log holds no steps"
    if scene is None:
        return "the room is unknown; give --map, or the --seed and room that `emulate` was given"
    if cause := log.header.policy.why_not_runnable():
        return f"nothing can be predicted, since {cause.rstrip('.')}"
    if isinstance(scene, GridScene):
        return GridModel(log, scene)
    if not (find_spec("numba") and find_spec("scipy")):
        return "the simulator needs numba and scipy; validate on a computer that has them"
    from firmware_bridge.validation.floor import FloorModel

    return FloorModel(log, scene)


def _skip_coverage(reason: str) -> Coverage:
    return Coverage([Check(name, "skipped", reason) for name in COVERAGE_CHECKS])


def _assess_coverage(evidence: Evidence) -> Coverage:
    log, scene, truth = evidence
    if not isinstance(model := _model_of(evidence), str):
        return model.assess(truth)
    if log.damage or not (log.steps and scene and log.header.policy.why_not_runnable()) or truth is None:
        return _skip_coverage(model)
    # What it truly swept needs none of its user's code.
    return _skip_coverage(model)._replace(true=float(evidence.recording().coverage(np.array([log.duration_s]))[0]))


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
    checked = any(check.result != "skipped" for check in coverage.checks)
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
    )


def judge_unreadable(damage: str) -> Validation:
    rest = [Check(name, "skipped", "the log is damaged") for name in ("decisions", "ending", *COVERAGE_CHECKS)]
    return Validation("fail", [Check("integrity", "fail", damage), *rest], [check.name for check in rest])


def coverage_over_time(evidence: Evidence, recording: Recording) -> Curves:
    if isinstance(model := _model_of(evidence), str):
        return Curves(evidence.log.duration_s, "Area swept (m²)", [believed_curve(evidence.log)], [])
    return model.curves(recording)
