"""What one robot can reach on a floor plan, as figures, as a picture and as a map to edit."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from robot.display import as_html
from robot.errors import InputError
from robot.file_kinds import ROS_SUFFIXES, Kind
from robot.files import StrPath
from robot.maps.plan import FloorPlan
from robot.outputs import Output, check_outputs
from robot.profile import RobotProfile
from sim.maps.drawings import write_drawing
from sim.maps.pictures import reach_text, save_reach_picture
from sim.maps.reach import Reach
from sim.maps.ros import image_beside, write_ros_map

PICTURE_SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")


class MapSurvey:
    """A floor plan as one robot finds it. Raises InputError if the robot fits nowhere."""

    def __init__(self, plan: FloorPlan, robot: RobotProfile, sources: list[object]) -> None:
        self._reach = Reach(plan, robot.radius_m, robot.swath_m)
        self._sources = sources
        self.floor_m2 = self._reach.floor_m2
        self.ideal_s = self._reach.ideal_s(robot.speed_m_s)
        self.out_of_reach_m2 = int((plan.free & ~self._reach.floor).sum()) * plan.pixel_m**2
        self.cliff_m2 = int(plan.cliff.sum()) * plan.pixel_m**2
        self.zones_m2 = {name: int((mask & plan.free).sum()) * plan.pixel_m**2 for name, mask in plan.zones.items()}
        self.keep_out_m2 = 0.0 if plan.keep_out is None else int((plan.keep_out & plan.free).sum()) * plan.pixel_m**2
        self.guessed_m2 = (
            0.0 if plan.guessed is None else int((plan.guessed & self._reach.floor).sum()) * plan.pixel_m**2
        )
        self.dock = plan.dock

    def to_data(self) -> dict[str, Any]:
        plan = self._reach.plan
        (height, width), (x_m, y_m) = plan.free.shape, plan.origin_m
        dock = self.dock and {
            "x_m": round(self.dock.x_m, 3),
            "y_m": round(self.dock.y_m, 3),
            "heading_deg": round(math.degrees(self.dock.heading_rad), 1),
        }
        return {
            "floor_m2": round(self.floor_m2, 3),
            "ideal_s": round(self.ideal_s, 1),
            "out_of_reach_m2": round(self.out_of_reach_m2, 3),
            "guessed_m2": round(self.guessed_m2, 3),
            "cliff_m2": round(self.cliff_m2, 3),
            "zones_m2": {name: round(area_m2, 3) for name, area_m2 in self.zones_m2.items()},
            "keep_out_m2": round(self.keep_out_m2, 3),
            "dock": dock,
            "pixel_m": plan.pixel_m,
            "x_m": [round(x_m, 3), round(x_m + width * plan.pixel_m, 3)],
            "y_m": [round(y_m, 3), round(y_m + height * plan.pixel_m, 3)],
            "notes": list(plan.notes),
        }

    def __repr__(self) -> str:
        return f"<map {self._reach.plan.name}: {self.floor_m2:.1f} m2 of floor>"

    def _repr_html_(self) -> str:
        return as_html(self._reach.plan.name, self.to_data(), self.drawing())

    def drawing(self) -> str:
        """A small picture in text, with its legend."""
        return reach_text(self._reach)

    def save(self, file: StrPath) -> None:
        """A picture, or by the suffix .txt or .yaml a map to edit. Raises InputError or StorageError."""
        check_saving([file], self._sources)
        suffix = Path(file).suffix.lower()
        if suffix in PICTURE_SUFFIXES:
            save_reach_picture(file, self._reach)
        elif suffix in ROS_SUFFIXES:
            write_ros_map(file, self._reach.plan)
        else:
            write_drawing(file, self._reach.plan)


def check_saving(files: Sequence[StrPath], sources: Sequence[object]) -> None:
    """Raises InputError or StorageError unless each can be saved."""
    outputs: list[Output] = []
    for file in files:
        suffix = Path(file).suffix.lower()
        if suffix not in (*PICTURE_SUFFIXES, *ROS_SUFFIXES, ".txt"):
            raise InputError(
                f"{file}: cannot save this kind of file. "
                f"End the name in .txt or .yaml for a map, or for a picture in {', '.join(PICTURE_SUFFIXES)}."
            )
        outputs.append((file, Kind.PICTURE if suffix in PICTURE_SUFFIXES else Kind.MAP))
        outputs += [(image_beside(file), Kind.MAP)] * (suffix in ROS_SUFFIXES)
    check_outputs(outputs, sources)
