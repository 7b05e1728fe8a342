"""What a robot can reach on a map, or on a rough map drawn from a run's log."""

from pathlib import Path

from evosweep.settings import Settings
from robot.errors import note
from robot.file_kinds import is_log
from robot.files import StrPath
from robot.profile import RobotProfile
from sim.maps.reading import load_map, map_files
from sim.maps.sketch import sketch_plan
from sim.maps.survey import MapSurvey


def survey_map(file: StrPath, robot: RobotProfile | StrPath | None = None) -> MapSurvey:
    """Measure a map, or draw one from a log. The robot is by default the log's, or else the reference robot.

    Raises InputError.
    """
    checked = Settings.parse({"robot": robot}, "the robot")
    if not (Path(file).suffix.lower() == ".mcap" or is_log(Path(file))):
        profile = checked.robot_over(RobotProfile())
        return MapSurvey(load_map(str(file), profile), profile, [robot, *map_files(file)])
    from firmware_bridge.logs.reading import read_log
    from firmware_bridge.validation.evidence import Evidence

    log = read_log(file)
    if log.damage:
        note("%s: %s. The map shows the run up to there.", file, log.damage)
    scene = Evidence.of(log).scene
    drifts = scene is None or (scene.can_drift and scene.drift > 0)
    plan = sketch_plan(str(file), [leg.outcome for leg in log.legs], log.header.profile, drifts)
    for remark in plan.notes:
        note("%s", remark)
    return MapSurvey(plan, checked.robot_over(log.header.profile), [robot, file])
