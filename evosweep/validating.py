"""Whether a logged run did what its policy and the simulator say it should."""

from dataclasses import replace
from typing import Any

from evosweep import unused_settings
from evosweep.scenes import make_scene
from evosweep.settings import SceneSettings
from firmware_bridge.logs.reading import DamagedLogError, RunLog, read_log
from firmware_bridge.validation.decisions import check_policy
from firmware_bridge.validation.evidence import Evidence
from firmware_bridge.validation.true_path import match_true_path
from firmware_bridge.validation.verdict import Validation, judge, judge_unreadable
from robot.errors import note
from robot.file_kinds import Kind
from robot.files import StrPath
from robot.outputs import check_outputs, check_suffix, save
from robot.policy import PolicySource, load_policy
from sim.maps.paths import HEADER, path_lines, read_path
from sim.settings import always, when
from sim.worlds import world_named


def gather_evidence(log: RunLog, settings: SceneSettings, truth_file: StrPath | None) -> Evidence:
    """The log's own, unless the settings say that it ran elsewhere."""
    header, given = log.header, settings.model_fields_set & set(SceneSettings.model_fields)
    unused_settings.refuse(settings, always(("robot", "blind"), "the log says what it was"))
    true_path = match_true_path(log, read_path(truth_file), truth_file) if truth_file else None
    own = Evidence.of(log)
    scene, truth = own.scene, own.truth
    if unused_settings.given_among(given - {"drift"}, settings):
        logged = scene if header.scene else None
        saw_dirt = logged.has_dirt if logged else "dirt_grid" in header.profile.senses
        world = settings.world or ("grid" if saw_dirt else world_named(header.policy.world).on_a_plan)
        named = make_scene(settings, world, header.policy, header.profile)
        if "seed" in given or not (logged and named.has_walls_of(logged)):
            scene, truth = named if "seed" in given else named.with_unknown_seed(), None
    unused_settings.refuse(settings, when(not (scene and scene.can_drift), ["drift"], "no floor map is known"))
    if scene and "drift" in given:
        scene = replace(scene, drift=settings.drift)
    return Evidence(log, scene, truth if true_path is None else true_path)


def validate(
    log: StrPath,
    *,
    policy: PolicySource | None = None,
    truth: StrPath | None = None,
    report: StrPath | None = None,
    path: StrPath | None = None,
    **settings: Any,
) -> Validation:
    """Check a log, and write any HTML `report` and estimated `path`. Raises InputError and StorageError.

    `policy` is by default the one inside the log, and the settings say where it ran.
    """
    checked = SceneSettings.from_arguments(settings)
    claimed = None if policy is None else load_policy(policy)
    check_suffix(report, Kind.REPORT, (".html", ".htm"))
    check_outputs([(report, Kind.REPORT), (path, Kind.PATH)], [log, policy, truth, *checked.map_files])
    evidence = None
    try:
        run_log = read_log(log)
        if claimed and check_policy(run_log, claimed).result == "pass" and claimed.own.controller:
            run_log.header = run_log.header.model_copy(update={"policy": claimed})  # which holds the object
        evidence = gather_evidence(run_log, checked, truth)
        unused_settings.refuse({"path": path}, when(not evidence.reach, ["path"], "no floor map is known"))
        result = judge(evidence, claimed)
    except DamagedLogError as error:
        result = judge_unreadable(str(error))
    if path and evidence and evidence.cleaning and result.coverage_estimated is not None:
        save(path, Kind.PATH, HEADER + path_lines(evidence.cleaning.path.tolist()))
    elif path:
        note("%s was not written, since the robot was not found on the map.", path)
    if report:
        from firmware_bridge.validation.report import write_report

        write_report(report, log, result, evidence)
    return result
