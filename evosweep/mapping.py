"""What a robot can reach on a map, or on one that is made from logs."""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path

from evosweep.settings import Settings
from robot.errors import InputError, note
from robot.file_kinds import ROS_SUFFIXES, is_log
from robot.files import StrPath, real_path
from robot.maps.plan import FloorPlan
from robot.profile import RobotProfile
from sim.maps.reading import load_map, map_files
from sim.maps.survey import MapSurvey, check_saving

SAME_RADIUS_M = 0.02


def names_a_log(file: StrPath) -> bool:
    return Path(file).suffix.lower() == ".mcap" or is_log(Path(file))


def _from_logs(files: Sequence[StrPath], on_progress: Callable[[int, int], object]) -> tuple[FloorPlan, RobotProfile]:
    from firmware_bridge.logs.reading import read_log
    from sim.mapping.making import Outing, make_map

    outings, profile = {}, None
    for file in {real_path(file): file for file in files}.values():
        log = read_log(file)
        if log.damage:
            note("%s: %s. The map uses the run up to there.", file, log.damage)
        profile = profile or log.header.profile
        if abs(log.header.profile.radius_m - profile.radius_m) > SAME_RADIUS_M:
            raise InputError(f"{file}: its robot is not as wide as that of {files[0]}. Give the logs of one robot.")
        when = log.header.started_ns, log.header.seed, len(log.legs)  # a copy of a log counts once
        outings[when] = Outing(str(file), log.track, log.header.undock_mm)
    assert profile
    plan = make_map([outings[when] for when in sorted(outings)], profile, lambda done: on_progress(done, len(outings)))
    return plan, profile


def survey_map(
    file: StrPath | Sequence[StrPath],
    robot: RobotProfile | StrPath | None = None,
    *,
    save: StrPath | Sequence[StrPath] = (),
    on_progress: Callable[[int, int], object] = lambda done, total: None,
) -> MapSurvey:
    """Measure a map, or make one from a log or a list of logs, and `save` it. Raises InputError and StorageError.

    The robot is by default the logs', or else the reference robot. `on_progress` is told how many logs have been used.
    """
    files, targets = ([each] if isinstance(each, str | PathLike) else list(each) for each in (file, save))
    checked, others = Settings.parse({"robot": robot}, "the robot"), [file for file in files if not names_a_log(file)]
    if not files or (others and len(files) > 1):
        raise InputError(f"{others[0] if others else 'file'}: not a run's log. Give one map, or else only logs.")
    sources: list[object] = [robot, *(map_files(files[0]) if others else files)]
    check_saving(targets, sources)
    if others:
        profile = checked.robot_over(RobotProfile())
        survey = MapSurvey(load_map(str(files[0]), profile), profile, sources)
    else:
        from sim.mapping.remaking import with_marks_of

        plan, profile = _from_logs(files, on_progress)
        for earlier in map(Path, targets):
            if earlier.suffix.lower() in ROS_SUFFIXES and earlier.is_file() and earlier.stat().st_size:
                plan = with_marks_of(plan, earlier)
        survey = MapSurvey(plan, checked.robot_over(profile), sources)
    for target in targets:
        survey.save(target)
    return survey
