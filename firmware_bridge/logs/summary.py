"""What a log says, in short and as a table."""

import math
from dataclasses import dataclass

from firmware_bridge.logs.reading import RunLog
from robot.display import Shown
from robot.files import StrPath
from robot.motion import End
from robot.outputs import save_table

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
class Summary(Shown):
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
        started=log.started,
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
    """A row for each leg, with the believed pose at its end."""
    policy, rows = log.header.policy, []
    labels = dict(enumerate(policy.language.labels(policy.genome)))
    for leg, swept_m2 in zip(log.legs, log.swept_m2_by_leg, strict=True):
        pose, motion, outcome = leg.pose.after(leg.outcome), leg.motion, leg.outcome
        place = (
            round(value, 4) + 0.0 for value in (pose.x_m, pose.y_m, round(math.degrees(pose.heading_rad), 2) % 360)
        )
        action = labels.get(leg.leaf, "guard" if leg.step else "start")
        asked = motion.turn_cdeg / 100, motion.distance_mm / 1000, motion.curve_cdeg_per_m / 100
        made = outcome.turn_cdeg / 100, outcome.distance_mm / 1000, outcome.arc_cdeg / 100, outcome.duration_ms / 1000
        rows.append(
            (leg.time_s, *place, leg.step, action, *asked, *made, End(outcome.end).name.lower(), round(swept_m2, 4))
        )
    save_table(file, CSV_HEADER, rows)
