"""What a robot can reach on a map, or on a rough map drawn from a run's log."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from evosweep.map_loading import load_map
from evosweep.settings import WorldSettings
from robot.errors import InputError
from robot.file_kinds import ROS_SUFFIXES, Kind, is_log
from robot.files import StrPath
from robot.notes import note
from robot.outputs import check_outputs
from robot.profile import RobotProfile

if TYPE_CHECKING:
    from sim.maps.plan import FloorPlan

PICTURE_SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")


class MapSurvey:
    """A floor plan as one robot finds it. Raises InputError if the robot fits nowhere."""

    def __init__(self, plan: "FloorPlan", robot: RobotProfile, sources: list[object]) -> None:
        from sim.maps.reach import Reach

        self._reach = Reach(plan, robot.radius_m, robot.swath_m)
        self._sources = sources
        self.floor_m2 = self._reach.floor_m2
        self.ideal_s = self._reach.ideal_s(robot.speed_m_s)
        self.out_of_reach_m2 = int((plan.free & ~self._reach.floor).sum()) * plan.pixel_m**2
        self.cliff_m2 = int(plan.cliff.sum()) * plan.pixel_m**2

    def to_data(self) -> dict[str, Any]:
        plan = self._reach.plan
        (height, width), (x_m, y_m) = plan.free.shape, plan.origin_m
        return {
            "floor_m2": round(self.floor_m2, 3),
            "ideal_s": round(self.ideal_s, 1),
            "out_of_reach_m2": round(self.out_of_reach_m2, 3),
            "cliff_m2": round(self.cliff_m2, 3),
            "pixel_m": plan.pixel_m,
            "x_m": [round(x_m, 3), round(x_m + width * plan.pixel_m, 3)],
            "y_m": [round(y_m, 3), round(y_m + height * plan.pixel_m, 3)],
            "notes": list(plan.notes),
        }

    def drawing(self) -> str:
        """A small picture in text, with its legend."""
        from sim.maps.pictures import reach_text

        return reach_text(self._reach)

    def save(self, file: StrPath) -> None:
        """A picture, or by the suffix .txt or .yaml a map to edit. Raises InputError or StorageError."""
        from sim.maps.drawings import write_drawing
        from sim.maps.pictures import save_reach_picture
        from sim.maps.ros import image_beside, write_ros_map

        suffix = Path(file).suffix.lower()
        written = [file, image_beside(file)] if suffix in ROS_SUFFIXES else [file]
        kind = Kind.PICTURE if suffix in PICTURE_SUFFIXES else Kind.MAP
        check_outputs([(target, kind) for target in written], self._sources)
        if suffix in PICTURE_SUFFIXES:
            save_reach_picture(file, self._reach)
        elif suffix in ROS_SUFFIXES:
            write_ros_map(file, self._reach.plan)
        elif suffix == ".txt":
            write_drawing(file, self._reach.plan)
        else:
            raise InputError(
                f"{file}: cannot save this kind of file. "
                f"End the name in .txt or .yaml for a map, or for a picture in {', '.join(PICTURE_SUFFIXES)}."
            )


def survey_map(file: StrPath, robot: RobotProfile | StrPath | None = None) -> MapSurvey:
    """Measure a map, or draw one from a log. The robot is by default the log's, or else the reference robot.

    Raises InputError.
    """
    from sim.maps.reading import map_files

    checked = WorldSettings.parse({"robot": robot}, "the robot")
    if not (Path(file).suffix.lower() == ".mcap" or is_log(Path(file))):
        profile = checked.robot_over(RobotProfile())
        return MapSurvey(load_map(str(file), profile), profile, [robot, *map_files(file)])
    from firmware_bridge.logs.reading import read_log
    from sim.maps.sketch import sketch_plan

    log = read_log(file)
    if log.damage:
        note("%s: %s. The map shows the run up to there.", file, log.damage)
    scene = log.header.scene  # an emulator's grid room has no drift, nor has a floor at --drift 0
    drifts = scene is None or ("plan" in scene and scene.get("drift") != 0)
    plan = sketch_plan(str(file), [leg.outcome for leg in log.legs], log.header.profile, drifts)
    for remark in plan.notes:
        note("%s", remark)
    return MapSurvey(plan, checked.robot_over(log.header.profile), [robot, file])
