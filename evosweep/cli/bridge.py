"""The commands that talk to a chassis, or are one: `ports`, `check`, `calibrate`, `run` and `emulate`."""

import math
import shlex
import sys
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import evosweep
from evosweep.cli.flags import ROOM, Json, PolicyArgument, flag, switch, takes
from evosweep.cli.printing import bar, detail_lines, live_status, report, tell
from robot.clock import clock_text
from robot.signals import StopRequest

if TYPE_CHECKING:
    from evosweep.checking import SensorCheck
    from evosweep.running import RunResult, RunStart


def ports(as_json: Json = False) -> None:
    """List this computer's serial ports."""
    found = evosweep.list_ports()
    lines = [f"{port.port}  {port.description}  {port.hardware_id}" for port in found]
    none = "No serial ports found. Plug the chassis in, or try `evosweep emulate`."
    report(as_json, {"ports": found}, "\n".join(lines) or none)


@takes(
    "port chassis baud emulated seconds",
    seconds=Annotated[
        float | None, Option(metavar="X", min=0.1, help="[default: until Ctrl-C on a terminal, and otherwise 1]")
    ],
)
def check(as_json: Json = False, **flags: Any) -> None:
    """Show a chassis's live sensors, without moving it."""
    watching = sys.stdout.isatty() and not (as_json or "emulated" in flags)
    with ExitStack() as status:

        def on_start(sensors: SensorCheck) -> None:
            if watching:
                tell("Press the bumpers to see them change. Ctrl-C ends the check.")
                status.enter_context(live_status(lambda: _describe_reading(sensors)))

        flags.setdefault("seconds", math.inf if watching else 1.0)
        result = evosweep.check(on_start=on_start, stop=StopRequest(), **flags)
    lines = [
        f"{result.name} senses: {', '.join(result.senses)}.",
        _describe_reading(result),
        f"{result.readings} readings, {result.health.get('damaged_frames', 0)} damaged frames.",
    ]
    report(as_json, result, "\n".join(lines))


def _describe_reading(sensors: SensorCheck) -> str:
    if not (reading := sensors.reading):
        return "No reading yet."
    parts = [
        f"bumpers {('clear', 'LEFT', 'RIGHT', 'BOTH')[reading.bumpers & 3]}",
        *([f"cliff {'YES' if reading.cliff else 'no'}"] if "cliff" in sensors.senses else []),
        f"odometry {reading.distance_mm / 1000:.3f} m, {reading.heading_cdeg / 100:.1f} deg",
        *([f"battery {reading.battery_mv / 1000:.1f} V"] if reading.battery_mv else []),
        *([f"dirt hits {reading.dirt_hits}"] if "dirt_hits" in sensors.senses else []),
    ]
    status = (
        f"{name.replace('_', ' ')} {', '.join(value) or 'none' if isinstance(value, list) else value}"
        for name, value in sensors.status.items()
    )
    return "\n".join(filter(None, map(" | ".join, (parts, status))))


@takes(
    "port emulated chassis baud map start only avoid resume dock steps minutes log watch robot blind seed "
    f"world true_map drift {ROOM} fault truth",
    log=flag(str, "FILE.mcap", "A new file. [default: run-DATE-TIME.mcap]"),
    map=flag(str, "FILE", "A map of the home. `navigator` needs one."),
    start=flag(str, "X,Y,DEGREES", "Where it stands on the map, or `dock`. [default: it finds out]"),
    only=flag(list[str], "ZONE", "Clean just this: a zone's name, or X0,Y0,X1,Y1. May be repeated."),
    avoid=flag(list[str], "ZONE", "Keep out of this zone, or of a nav2 keep-out mask. May be repeated."),
    resume=flag(str, "LOG", "Clean what that run left."),
    dock=switch("--dock", "At the end, `navigator` drives back to its start, and a Roomba seeks its dock."),
    true_map=flag(str, "FILE", "The emulator's home, where it differs from --map."),
    watch=switch("--watch", "Show the run live in a window."),
)
def run(policy: PolicyArgument, as_json: Json = False, **flags: Any) -> None:
    """Run a policy on a chassis, and log it. The flags from --world on describe the emulator."""

    def on_start(start: RunStart) -> None:
        header = start.header
        mode = (", blind" if header.blind else ", with the dirt sensor") * header.policy.language.by_cells
        tell(f"Running {policy} on {header.port}{mode}. Robot profile from {start.profile_source}. Ctrl-C stops it.")
        status.enter_context(live_status(lambda: _run_status(start)))

    def on_end(result: RunResult) -> None:
        status.close()
        if result.message:
            tell(f"error: {result.message}")
        if not result.stop_confirmed:
            tell("The chassis did not confirm the stop. Check that it is standing still.")
        report(as_json, result, _describe_run(result, policy, None if "emulated" in flags else flags.get("map")))

    with ExitStack() as status:
        result = evosweep.run(policy, on_start=on_start, on_end=on_end, stop=StopRequest(), **flags)
    raise Exit(int(result.cut_short))


def _run_status(start: RunStart) -> str:
    progress, header = start.run.progress, start.header
    done = max(progress.steps / (header.max_steps or math.inf), progress.time_s / (header.max_s or math.inf))
    battery_mv = progress.reading.battery_mv if progress.reading else 0
    swept = f"swept {progress.swept_m2:.1f} m2 by odometry"
    if header.mission:
        done = progress.coverage or 0.0
        swept = f"cleaned {done:.0%}" if progress.found else "finding where it is"
    return (
        f"{bar(done)} {clock_text(progress.time_s)}  step {progress.steps}  bumps {progress.bumps}  "
        f"{swept}{f'  {battery_mv / 1000:.1f} V' if battery_mv else ''}"
    )


def _describe_run(result: RunResult, policy: str, map_file: str | None) -> str:
    swept = f"It swept {result.swept_m2:.1f} m2 by odometry."
    if result.coverage_estimated is not None:
        swept, map_file = f"It believes that {result.coverage_estimated:.0%} of its job is clean.", None
    command = f"validate {shlex.quote(result.log)}{f' --map {shlex.quote(map_file)}' if map_file else ''}"
    if policy.lower() == "surveyor":
        command = f"map {shlex.quote(result.log)} --save home.yaml --save home.png"
    return (
        f"{'Cut short' if result.cut_short else 'Finished'} ({result.stop_reason}) after {result.steps:,} steps and "
        f"{clock_text(result.duration_s)} of the robot's time. {swept}{' It is on its charger.' * result.docked}\n"
        f"Next: evosweep {command}"
    )


@takes(
    f"chassis world map seed robot drift blind {ROOM} fault truth realtime tcp tcp_port",
    world=flag(str, "NAME", "grid or floor. [default: grid, unless there is a map or a Roomba]"),
    blind=switch("--blind", "Grid: a chassis with no dirt sensor."),
    realtime=switch("--realtime", "Take as long as a robot would. A Roomba always does."),
    tcp=switch("--tcp", "Serve on loopback TCP, not on a pseudo-terminal."),
    tcp_port=flag(int, "N", "Serve on this TCP port. [default: any free one]"),
)
def emulate(as_json: Json = False, **flags: Any) -> None:
    """Be a chassis on a port, until Ctrl-C. The first line printed is the port."""
    with evosweep.emulate(keep_path=False, **flags) as emulator, StopRequest() as stop:
        report(as_json, {"port": emulator.port}, emulator.port)
        kind = f" --chassis {flags['chassis']}" if "chassis" in flags else ""
        tell(f"In another terminal: evosweep run POLICY --port {emulator.port}{kind}")
        while not (stop.reason or emulator.done.wait(0.05)):
            pass
    if not stop.reason:
        tell("The emulator was unplugged.")


@takes(
    "map port chassis baud robot out",
    map=flag(str, "FILE", "The map that LOG ran on."),
    out=flag(str, "FILE.yaml", "The profile to write. [default: the one that `run` picks up]"),
)
def calibrate(
    log: Annotated[str | None, Argument(metavar="LOG", help="An ordinary run.", show_default=False)] = None,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Find how far a robot truly drives and turns, from a log or with a tape measure, and save its profile."""
    result = evosweep.calibrate(log, ask=_ask, **flags)
    lines = [f"It drives {result.distance_scale:.3f} and turns {result.turn_scale:.3f} times as far as it counts."]
    if log:
        lines += detail_lines({"Its drift": result.drift}, "")
    if result.file:
        use = f"Use it with --robot {result.file}" if "out" in flags else "`evosweep run` now uses it"
        lines.append(f"Saved {result.file}. {use}.")
    else:
        lines.append("This log is an emulator's, so nothing was saved. To keep the profile, add --out FILE.yaml.")
    report(as_json, result, "\n".join(lines))


def _ask(question: str) -> str:
    """On standard error, which leaves standard output to the result."""
    print(question, end="" if sys.stdin.isatty() else "\n", file=sys.stderr, flush=True)
    return input()
