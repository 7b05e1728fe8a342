"""The `map` command."""

import shlex
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import evosweep
from evosweep.cli.flags import Json, takes
from evosweep.cli.printing import bar, live_status, report, tell_saved
from robot.clock import clock_text


@takes("robot")
def show_map(
    files: Annotated[
        list[str],
        Argument(
            metavar="FILE...",
            help="A ROS map (.yaml), a Valetudo map (.json), a text drawing, or an image with its metres per pixel "
            "(plan.png@0.05). Or the log of `run surveyor`, with any later logs of the same home.",
            show_default=False,
        ),
    ],
    save: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Write a map (.yaml, .txt) or a picture (.png, .svg, .pdf). May be repeated."),
    ] = None,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Make a map from logs, or show what the robot can reach on a map."""
    from evosweep.mapping import names_a_log

    progress, is_made = [0, len(files)], names_a_log(files[0])

    def status() -> str:
        return f"{bar(progress[0] / progress[1])} {progress[0]} of {progress[1]} logs"

    def on_progress(*counts: int) -> None:
        progress[:] = counts

    with live_status(status) if is_made else nullcontext():
        survey = evosweep.survey_map(files, save=save or (), on_progress=on_progress, **flags)
    tell_saved(*save or ())
    data = survey.to_data()
    (left_m, right_m), (bottom_m, top_m) = data["x_m"], data["y_m"]
    zones = ", ".join(f"{name} ({area_m2:.1f} m2)" for name, area_m2 in survey.zones_m2.items())
    dock = data["dock"]
    lines = [
        survey.drawing(),
        f"Floor: {survey.floor_m2:.1f} m2, with an ideal time of {clock_text(survey.ideal_s)}",
        f"Out of reach: {survey.out_of_reach_m2:.1f} m2 (beside walls, in narrow gaps and in closed rooms)",
        *([f"Guessed: {survey.guessed_m2:.1f} m2 of it, which later logs will check"] if survey.guessed_m2 else []),
        *([f"Cliffs: {survey.cliff_m2:.1f} m2"] if survey.cliff_m2 else []),
        *([f"Zones: {zones}"] if zones else []),
        *([f"Keep-out areas: {survey.keep_out_m2:.2f} m2"] if survey.keep_out_m2 else []),
        *(["Dock: at {x_m:z.2f},{y_m:z.2f}, facing {heading_deg:z.0f} degrees".format_map(dock)] if dock else []),
        f"x runs from {left_m:g} to {right_m:g} m, and y from {bottom_m:g} up to {top_m:g} m",
        *([_next_step(files, save or [])] if is_made else []),
    ]
    report(as_json, data, "\n".join(lines))


def _next_step(logs: list[str], saved: list[str]) -> str:
    from robot.file_kinds import ROS_SUFFIXES

    if maps := [file for file in saved if Path(file).suffix.lower() in (*ROS_SUFFIXES, ".txt")]:
        return f"Next: evosweep run navigator --map {shlex.quote(maps[0])} {_chassis_flags(logs[-1])}"
    return f"Next: evosweep map {shlex.join(logs)} --save home.yaml"


def _chassis_flags(log: str) -> str:
    """Those that reach the robot of this log."""
    header = evosweep.read_log(log).header
    home = (header.scene or {}).get("plan", {}).get("name", "")
    emulated = ["--emulated", *(["--true-map", home] if Path(home).is_file() else [])]
    return shlex.join(["--chassis", header.chassis, *(emulated if header.scene else ["--port", header.port]), "--dock"])
