"""Whether a logged run did what its policy and the simulator say it should."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evosweep import unused_settings
from evosweep.scenes import make_scene
from evosweep.settings import SceneSettings
from evosweep.worlds.grid_rooms import policy_rooms
from firmware_bridge.logs.reading import DamagedLogError, RunLog, read_log
from firmware_bridge.validation.checks import Check, Coverage
from firmware_bridge.validation.decisions import check_decisions, check_policy
from firmware_bridge.validation.ending import check_ending, stop_reason
from firmware_bridge.validation.grid import coverage_in_room, coverage_in_rooms
from firmware_bridge.validation.true_path import match_true_path
from robot.draws import EVALUATING
from robot.errors import InputError
from robot.file_kinds import Kind
from robot.files import StrPath
from robot.outputs import check_outputs, check_suffix
from robot.policy import Policy, load_policy
from sim.grid.room import Room
from sim.maps.paths import read_path
from sim.scene import Scene

EXAMPLE_ROOMS = 100
COVERAGE_CHECKS = ("coverage", "true_coverage")


@dataclass(frozen=True)
class Validation:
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


class Evidence(NamedTuple):
    """A log, and what is known of where it ran."""

    log: RunLog
    scene: Scene | None
    examples: list[Room]  # rooms like the scene's, if its dirt and start are only a guess
    truth: NDArray[np.float64] | None


def gather_evidence(log: RunLog, settings: SceneSettings, truth_file: StrPath | None) -> Evidence:
    header, given = log.header, settings.model_fields_set
    unused_settings.refuse(settings, unused_settings.always(("robot", "blind"), "the log says what it was"))
    truth = match_true_path(log, read_path(truth_file), truth_file) if truth_file else None
    try:
        logged = Scene.from_data(header.scene) if header.scene else None
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{log.path}: the room in it makes no sense. Use the original log.") from error
    scene, examples = logged, []
    if unused_settings.given_among(given - {"drift"}, settings):
        on_grid = isinstance(logged.place, Room) if logged else "dirt_grid" in header.profile.senses
        world = settings.world or ("grid" if on_grid else "target" if header.policy.tape else "floor")
        scene = make_scene(settings, world, header.policy, header.profile)
        if logged and "seed" not in given and scene.has_walls_of(logged):
            scene = logged
        elif world == "grid" and "seed" not in given:
            source = policy_rooms(header.policy, settings, header.profile)
            examples = [source.room(0, EVALUATING, episode) for episode in range(EXAMPLE_ROOMS)]
    elif scene is None and header.policy.course:
        scene = make_scene(settings, "target", header.policy, header.profile)
    if truth is None and scene is logged:
        truth = log.truth
    on_floor = scene and not isinstance(scene.place, Room)
    unused_settings.refuse(settings, unused_settings.when(not on_floor, ["drift"], "no floor map is known"))
    if scene and "drift" in given:
        scene = scene._replace(drift=settings.drift)
    return Evidence(log, scene, examples, truth)


def _skip_coverage(reason: str) -> Coverage:
    return Coverage([Check(name, "skipped", reason) for name in COVERAGE_CHECKS])


def _assess_coverage(evidence: Evidence) -> Coverage:
    log, scene, examples, truth = evidence
    if not log.steps:
        return _skip_coverage("the log holds no steps")
    if scene is None:
        return _skip_coverage("the room is unknown; give --map, or the --seed and room that `emulate` was given")
    if examples:
        return coverage_in_rooms(log, examples, truth)
    if isinstance(scene.place, Room):
        return coverage_in_room(log, scene.place, truth)
    if not (find_spec("numba") and find_spec("scipy")):
        return _skip_coverage("the simulator needs numba and scipy; validate on a computer that has them")
    from firmware_bridge.validation.floor import coverage_on_floor

    return coverage_on_floor(log, scene, truth)


def judge(evidence: Evidence, policy: Policy | None) -> Validation:
    log = evidence.log
    state = "the log is whole" if log.complete else "the log was cut short, and is sound as far as it goes"
    decisions = check_decisions(log, policy or log.header.policy)
    coverage = _skip_coverage("the log is damaged") if log.damage else _assess_coverage(evidence)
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


def validate(
    log: StrPath,
    *,
    policy: Policy | StrPath | None = None,
    truth: StrPath | None = None,
    report: StrPath | None = None,
    **settings: Any,
) -> Validation:
    """Check a log, and write an HTML `report` if one is named. Raises InputError and StorageError.

    `policy` is by default the one inside the log, and the settings say where it ran.
    """
    checked = SceneSettings.from_arguments(settings)
    claimed = load_policy(policy) if policy else None
    check_suffix(report, Kind.REPORT, (".html", ".htm"))
    check_outputs([(report, Kind.REPORT)], [log, policy, truth, *checked.map_files])
    evidence = None
    try:
        evidence = gather_evidence(read_log(log), checked, truth)
        result = judge(evidence, claimed)
    except DamagedLogError as error:
        rest = [Check(name, "skipped", "the log is damaged") for name in ("decisions", "ending", *COVERAGE_CHECKS)]
        result = Validation("fail", [Check("integrity", "fail", str(error)), *rest], [check.name for check in rest])
    if report:
        from evosweep.report import write_report

        write_report(report, log, result, evidence)
    return result
