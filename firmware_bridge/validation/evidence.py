"""A log, and what is known of where it ran."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from firmware_bridge.logs.reading import RunLog
from robot.errors import InputError
from robot.track import Table
from sim.drawing.recording import Recording
from sim.scene import Scene
from sim.settings import WorldSettings
from sim.target.saved import course_if_any
from sim.views.recordings import ending_of, record
from sim.worlds import scene_from_data, world_named


class Evidence(NamedTuple):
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
            return cls(log, scene_from_data(header.scene) if header.scene else None, log.truth)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{log.path}: the room in it makes no sense. Use the original log.") from error

    def recording(self, senses: Sequence[dict[str, float]] = ()) -> Recording:
        """The log has at least one leg."""
        log, truth = self.log, None if self.truth is None else _on_robot_time(self.truth, self.log)
        return record(log.header.policy, log.header.profile, log.legs, senses, self.scene, truth)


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
