"""What a map-guided run is to do: its map, its start, its zones, and what earlier runs have left."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from evosweep.settings import RunSettings
from firmware_bridge.chassis import ChassisInfo
from firmware_bridge.logs.reading import RunLog, read_log
from firmware_bridge.validation.decisions import Replay
from robot.errors import InputError, note
from robot.floor.language import NO_MAP
from robot.maps.plan import FloorPlan, Mask, look_up, pixel_centres_m
from robot.motion import Pose
from robot.navigation.mission import Mission, packed
from robot.profile import RobotProfile
from sim.maps.findings import place_text
from sim.maps.masks import read_zone, zone_files
from sim.maps.reach import Reach
from sim.maps.reading import load_map, map_files
from sim.navigation.controller import Navigator

START_SLACK_RADII = 0.5  # by which a given start may overlap a wall, as a dock's place on a map often does
MUST_KNOW = "to keep out of a zone, the robot must know where it starts"
GIVE_START = "Give --start=X,Y,DEGREES, where it stands in the map's frame"


def input_files(settings: RunSettings) -> list[Path]:
    zones = [file for zone in (*settings.only, *settings.avoid) for file in zone_files(zone)]
    true_map = map_files(settings.true_map) if settings.true_map else []
    return [*zones, *true_map, *([Path(settings.resume)] if settings.resume else [])]


def _union(masks: list[Mask | None]) -> Mask | None:
    given = [mask for mask in masks if mask is not None]
    return np.asarray(np.logical_or.reduce(given)) if given else None


def _pixel_centres_m(plan: FloorPlan) -> np.ndarray:
    return pixel_centres_m(plan.free.shape, plan.pixel_m, plan.origin_m)


def _swept_by(log: RunLog, plan: FloorPlan) -> Mask:
    """As the run itself believed at its end, where it can be replayed. Else it is found on the map afresh."""
    header, centres_m = log.header, _pixel_centres_m(plan)
    if header.mission and plan.has_walls_of(header.mission.floor_plan()):
        (replay := Replay(header)).catch_up(log.legs)
        controller = replay.journey and replay.journey.controller
        if isinstance(controller, Navigator) and len(replay.senses) == len(log.legs):
            return controller.has_swept(centres_m)
    from sim.localising.cleaning import Cleaning  # its libraries would take a robot's memory

    reach = Reach(plan, header.profile.radius_m, header.profile.swath_m)
    cleaning = Cleaning(log.track, header.profile, reach) if log.steps else None
    if not (cleaning and cleaning.coverage):
        raise InputError(
            f"{log.path}: that run cannot be found on {plan.name}, so what it cleaned is unknown. "
            "Check that it is the right log and map, or leave out --resume."
        )
    sweep = cleaning.sweep
    return look_up(np.isfinite(sweep.first_s), sweep.pixel_m, sweep.origin_m, centres_m)


@dataclass(frozen=True, eq=False)
class Orders:
    """All of a mission that is known before the chassis has answered."""

    plan: FloorPlan
    start: Pose | None
    from_dock: bool  # the start is only the map's dock, which the user did not ask for
    was_left_out: bool  # the run that it resumes did not drive back to its start
    only: Mask | None
    avoid: Mask | None
    swept: Mask | None

    @classmethod
    def read(cls, settings: RunSettings, robot: RobotProfile) -> Self:
        """A resumed job keeps its map and zones. `only` takes the place of its own, and `avoid` adds to them."""
        log = read_log(settings.resume) if settings.resume else None
        earlier = log.header.mission if log else None
        if not (settings.maps or earlier):
            raise InputError(NO_MAP)
        plan = load_map(settings.maps[0], robot) if settings.maps or not earlier else earlier.floor_plan()
        only, avoid, swept = (None, None, None) if earlier is None else earlier.masks_at(_pixel_centres_m(plan))
        if settings.only:
            only = _union([read_zone(plan, zone) for zone in settings.only])
        avoid = _union([avoid, plan.keep_out, *(read_zone(plan, zone) for zone in settings.avoid)])
        start = plan.dock if settings.start == "dock" or (not settings.start and avoid is not None) else settings.start
        if settings.start == "dock" and not start:
            raise InputError(f"{plan.name}: the map has no dock. {GIVE_START}.")
        if avoid is not None and not start:
            raise InputError(f"{plan.name}: {MUST_KNOW}. {GIVE_START}, or mark its dock on the map.")
        if start:
            plan = replace(plan, floor_point_m=start[:2])
            _check_start(plan, start, avoid, robot)
        swept = _union([swept, _swept_by(log, plan) if log else None])
        came_back = earlier and earlier.returns and log and log.end and not log.end.cut_short
        return cls(plan, start, bool(start and not settings.start), bool(log and not came_back), only, avoid, swept)

    def mission(self, returns: bool, undock_mm: int) -> Mission:
        """A chassis that is on its dock has left it before the first motion."""
        return Mission(
            plan=self.plan.to_data(),
            start=self.start and self.start.moved(0, undock_mm, 0),
            only=packed(self.only),
            avoid=packed(self.avoid),
            swept=packed(self.swept),
            returns=returns,
            faces_dock=undock_mm > 0,
        )

    def for_chassis(self, chassis: ChassisInfo, port: str, is_emulated: bool) -> Self:
        """To a chassis that cannot see a cliff, it is a zone to keep out of. Raises InputError."""
        if self.from_dock and not is_emulated:
            if not chassis.can_dock and self.was_left_out:
                raise InputError(f"{port}: {MUST_KNOW}, and the last run left it elsewhere. {GIVE_START}, or `dock`.")
            if not chassis.can_dock:
                note("It takes the map's dock for its start, facing away from it. If it is elsewhere, give --start.")
            elif not chassis.undock_mm:
                raise InputError(f"{port}: {MUST_KNOW}, and it is not on its dock. Put it there, or give --start.")
        if "cliff" in chassis.sensors or not self.plan.cliff.any():
            return self
        if not self.start:
            raise InputError(
                f"{port}: the map has a cliff that this chassis cannot sense, and {MUST_KNOW}. {GIVE_START}."
            )
        return replace(self, avoid=_union([self.avoid, self.plan.cliff]))


def _check_start(plan: FloorPlan, start: Pose, avoid: Mask | None, robot: RobotProfile) -> None:
    reach, where = Reach(plan, robot.radius_m, robot.swath_m), place_text(start.x_m, start.y_m)
    apart_m = np.hypot(*(plan.centres_m(np.argwhere(reach.fits)) - start[:2]).T).min()
    if apart_m > START_SLACK_RADII * robot.radius_m + plan.pixel_m * math.sqrt(0.5):
        raise InputError(
            f"{plan.name}: the robot does not fit at {where}. Check --start: `evosweep map --save` draws the map."
        )
    if avoid is not None and plan.look_up(avoid, start[:2]):
        raise InputError(f"{plan.name}: the start, {where}, is in a zone to keep out of. Start it elsewhere.")
