"""A log, and what is known of where it ran."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Self

import numpy as np

from firmware_bridge.logs.reading import RunLog
from robot.errors import InputError
from robot.navigation.mission import Mission
from robot.track import Table
from sim.controllers import can_simulate
from sim.drawing.backdrop import Backdrop
from sim.drawing.belief import Fix, laid_over
from sim.drawing.recording import Recording
from sim.floor.scene import FloorScene
from sim.maps.findings import Patch
from sim.maps.paths import jumps_in, travelled_m
from sim.scene import Scene
from sim.settings import WorldSettings
from sim.target.saved import course_if_any
from sim.views.recordings import backdrop_of, ending_of, record
from sim.worlds import scene_from_data, world_named

if TYPE_CHECKING:
    from sim.localising.cleaning import Cleaning
    from sim.maps.reach import Reach


@dataclass(frozen=True, eq=False)
class Evidence:
    log: RunLog
    scene: Scene | None
    truth: Table | None

    @classmethod
    def of(cls, log: RunLog) -> Self:
        """What the log itself tells. Raises InputError."""
        header = log.header
        if not header.scene and course_if_any(header.policy):
            return cls(
                log, world_named(header.policy.world).scene(WorldSettings(), header.policy, header.profile), None
            )
        try:
            if header.mission and not header.scene:
                return cls(log, FloorScene(header.mission.floor_plan()), log.truth)
            return cls(log, scene_from_data(header.scene) if header.scene else None, log.truth)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{log.path}: the room in it makes no sense. Use the original log.") from error

    @cached_property
    def reach(self) -> Reach | None:
        return self.scene.reach(self.log.header.profile) if self.scene and find_spec("scipy") else None

    @cached_property
    def cleaning(self) -> Cleaning | None:
        """None unless it ran on a floor plan. It is told neither the true path nor the start."""
        if not (self.log.steps and self.reach and can_simulate()):
            return None
        from sim.localising.cleaning import Cleaning

        return Cleaning(self.log.track, self.log.header.profile, self.reach)

    @cached_property
    def mission(self) -> Mission | None:
        """None unless it is in the scene's frame, which a made map never shares with an emulator's true home."""
        mission = self.log.header.mission
        is_apart = mission and "guessed" in mission.plan and self.reach and self.reach.plan.guessed is None
        return None if is_apart else mission

    @cached_property
    def backdrop(self) -> Backdrop | None:
        return backdrop_of(self.scene, self.log.header.profile, self.mission)

    def recording(
        self, senses: Sequence[dict[str, float]] = (), fixes: Sequence[Fix] = (), grown: RunLog | None = None
    ) -> Recording:
        """By the true path if that is known, else by the fixes, and else by odometry. The log has at least one leg.

        `grown` is the same log, read again later.
        """
        log, truth = (grown, grown.truth) if grown else (self.log, self.truth)
        header, truth = log.header, None if truth is None else _on_robot_time(truth, log)
        if header.mission and not self.mission:
            fixes = () if truth is None else laid_over(fixes, log.legs, truth)
        return record(header.policy, header.profile, log.legs, senses, self.scene, truth, None, self.backdrop, fixes)

    def annotated(
        self, senses: Sequence[dict[str, float]] = (), fixes: Sequence[Fix] = (), estimate: bool = False
    ) -> Recording:
        """With what an owner looks for. With `estimate`, it is by the estimated path, if the robot is found."""
        log, cleaning = self.log, self.cleaning if estimate else None
        if cleaning and cleaning.coverage:
            path, start = _held_between(cleaning.path), cleaning.stretches[0].start
            plain = record(
                log.header.policy, log.header.profile, log.legs, senses, self.scene, path, start, self.backdrop
            )
            recording = replace(plain, estimated=True, unplaced=cleaning.without_path, things=cleaning.things)
        else:
            # With no place at all, the map would only show the whole floor as missed.
            has_place = self.truth is not None or any(fix.pose for fix in fixes)
            recording = self.recording(senses, fixes if has_place else ())
        return replace(recording, patches=self._missed(recording), dirt_hits_s=_dirt_hits_s(log, recording.believed))

    @cached_property
    def estimated(self) -> Recording:
        """By the estimated path, and with no senses."""
        return self.annotated(estimate=True)

    def _missed(self, recording: Recording) -> Sequence[Patch] | None:
        """Floor that it was not to clean, or that was clean already, is not missed."""
        if self.mission and (backdrop := recording.backdrop).known:
            from sim.maps.sweep import Sweep

            return Sweep(backdrop.dirt > 0, recording.swept_s, backdrop.pixel_m, backdrop.origin_m).largest_patches()
        if recording.estimated and self.cleaning:
            return self.cleaning.missed
        if self.truth is not None and self.reach and not recording.goal:
            return self.reach.sweep(self.truth).largest_patches()
        return None


def _held_between(path: Table) -> Table:
    """It waits where it was last placed, and then jumps."""
    jumps = jumps_in(path)
    return np.insert(path, jumps, np.column_stack([path[jumps, 0], path[jumps - 1, 1:]]), axis=0)


def _dirt_hits_s(log: RunLog, believed: Table) -> Table:
    """Readings keep the chassis's clock, which runs on between motions, so they are placed by the distance driven."""
    if "dirt_hits" not in log.header.profile.senses:
        return np.zeros(0)
    distances_mm, hits = np.reshape([(reading.distance_mm, reading.dirt_hits) for reading in log.readings], (-1, 2)).T
    driven_mm, along_m = np.abs(np.diff(distances_mm)).cumsum(), travelled_m(believed)
    shares = driven_mm[np.diff(hits) > 0] / driven_mm.max(initial=1)
    return np.asarray(np.interp(shares * along_m[-1], along_m, believed[:, 0]), float)


def _on_robot_time(truth: Table, log: RunLog) -> Table:
    """An emulated Roomba's clock also runs between motions."""
    times_s = truth[:, 0] - truth[0, 0]
    if log.complete and times_s[-1] > log.duration_s:
        times_s = (times_s * (log.duration_s / times_s[-1])).clip(max=log.duration_s)
    return np.column_stack([times_s, truth[:, 1:]]).compress(times_s <= log.duration_s + 1e-6, axis=0)


def log_ending(log: RunLog) -> str:
    if log.damage:
        return "The log is damaged from here on."
    return ending_of(log.end.stop_reason) if log.end else "The log was cut short here."
