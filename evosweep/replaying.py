"""What a log says, in short and as CSV."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from evosweep import unused_settings
from evosweep.history import write_csv
from evosweep.studio.settings import ReplaySettings
from firmware_bridge.logs.reading import RunLog, read_log
from robot.file_kinds import Kind
from robot.files import StrPath
from robot.motion import End
from robot.outputs import check_outputs
from robot.tree import Branch, preorder

CSV_HEADER = [
    "time_s",
    "x_m",
    "y_m",
    "heading_deg",
    "step",
    "action",
    "asked_turn_deg",
    "asked_distance_m",
    "asked_curve_deg_per_m",
    "turn_deg",
    "distance_m",
    "arc_deg",
    "duration_s",
    "end",
    "swept_m2",
]


@dataclass(frozen=True)
class Summary:
    started: str
    world: str
    blind: bool
    chassis: str
    port: str
    steps: int
    complete: bool  # the run closed its log, and nothing in it is damaged
    damage: str | None
    stop_reason: str | None  # None if the log was cut short
    duration_s: float
    distance_m: float
    bumps: int
    swept_m2: float  # by odometry
    health: dict[str, int]


def summarise(log: RunLog) -> Summary:
    header = log.header
    return Summary(
        started=datetime.fromtimestamp(header.started_ns // 10**9, UTC).isoformat(),
        world=header.policy.world,
        blind=header.blind,
        chassis=header.chassis,
        port=header.port,
        steps=log.steps,
        complete=log.complete,
        damage=log.damage,
        stop_reason=log.end.stop_reason if log.end else None,
        duration_s=log.duration_s,
        distance_m=log.distance_m,
        bumps=log.bumps,
        swept_m2=round(log.swept.area_m2, 4),
        health=log.end.health if log.end else {},
    )


def export_csv(log: RunLog, file: StrPath) -> None:
    """A row for each leg, with the odometry pose at its end."""
    policy = log.header.policy
    leaves = enumerate(policy.tape or preorder(policy.tree))
    actions = {number: policy.language.describe_leaf(leaf) for number, leaf in leaves if type(leaf) is not Branch}
    rows = []
    for leg, swept_m2 in zip(log.legs, log.swept_m2_by_leg, strict=True):
        pose, motion, outcome = leg.pose.after(leg.outcome), leg.motion, leg.outcome
        place = (
            round(value, 4) + 0.0 for value in (pose.x_m, pose.y_m, round(math.degrees(pose.heading_rad), 2) % 360)
        )
        action = actions.get(leg.leaf, "guard" if leg.step else "start")
        asked = motion.turn_cdeg / 100, motion.distance_mm / 1000, motion.curve_cdeg_per_m / 100
        made = outcome.turn_cdeg / 100, outcome.distance_mm / 1000, outcome.arc_cdeg / 100, outcome.duration_ms / 1000
        rows.append(
            (leg.time_s, *place, leg.step, action, *asked, *made, End(outcome.end).name.lower(), round(swept_m2, 4))
        )
    write_csv(file, CSV_HEADER, rows)


def replay(log: StrPath, *, csv: StrPath | None = None, watch: bool = False, **settings: Any) -> Summary:
    """Summarise a log. `csv` exports its legs, `save` draws it to a PNG or GIF file, and `watch` plays it in a window.

    The settings are the flags of `evosweep replay`. Raises InputError, StorageError or NoDisplayError.
    """
    checked, run_log = ReplaySettings.from_arguments(settings), read_log(log)
    not_drawn = unused_settings.when(
        not (watch or checked.save),
        ReplaySettings.model_fields,
        "it is for the picture, so it needs --save or the window",
    )
    unused_settings.refuse(checked, not_drawn | unused_settings.always(["drift"], "a replay simulates nothing"))
    unused_settings.mention({"watch": watch}, unused_settings.beside_picture(checked.save))
    check_outputs([(csv, Kind.TABLE), (checked.save, Kind.PICTURE)], [log, checked.truth, *checked.map_files])
    if watch or checked.save:  # first, since it may yet refuse a map or a true path
        from evosweep.studio.watching import play_log

        play_log(run_log, checked)
    if csv:
        export_csv(run_log, csv)
    return summarise(run_log)
