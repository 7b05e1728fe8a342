"""The commands that talk to a chassis, or are one: `ports`, `check`, `run` and `emulate`."""

import math
import sys
from contextlib import ExitStack, nullcontext
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from evosweep.cli import common as flag
from evosweep.cli.common import bar, given, live_status, report, tell
from robot.clock import clock_text

if TYPE_CHECKING:
    from evosweep.running import RunResult, RunStart
    from evosweep.sensing import SensorCheck


def ports(as_json: flag.Json = False) -> None:
    """List this computer's serial ports."""
    from firmware_bridge.ports import list_ports

    found = list_ports()
    lines = [f"{port.port}  {port.description}  {port.hardware_id}" for port in found]
    none = "No serial ports found. Plug the chassis in, or try `evosweep emulate`."
    report(as_json, {"ports": found}, "\n".join(lines) or none)


def check(
    port: flag.Port = None,
    chassis: flag.Chassis = None,
    baud: flag.Baud = None,
    emulated: flag.Emulated = None,
    seconds: Annotated[
        float | None, Option(metavar="X", min=0.1, help="[default: until Ctrl-C on a terminal, and otherwise 1]")
    ] = None,
    as_json: flag.Json = False,
) -> None:
    """Show a chassis's live sensors, without moving it."""
    flags = given(locals(), "seconds")
    from evosweep.sensing import check_until_stopped
    from evosweep.settings import RunSettings
    from firmware_bridge.signals import StopRequest

    watching = sys.stdout.isatty() and not (as_json or emulated)
    with ExitStack() as stack:

        def on_start(sensors: "SensorCheck") -> None:
            if watching:
                tell("Press the bumpers to see them change. Ctrl-C ends the check.")
                stack.enter_context(live_status(lambda: _describe_reading(sensors)))

        settings = RunSettings.parse(flags, "settings")
        result = check_until_stopped(settings, seconds or (math.inf if watching else 1.0), StopRequest(), on_start)
    lines = [
        f"{result.name} senses: {', '.join(result.senses)}.",
        _describe_reading(result),
        f"{result.readings} readings, {result.health.get('damaged_frames', 0)} damaged frames.",
    ]
    report(as_json, result, "\n".join(lines))


def _describe_reading(sensors: "SensorCheck") -> str:
    if not (reading := sensors.reading):
        return "No reading yet."
    parts = [
        f"bumpers {('clear', 'LEFT', 'RIGHT', 'BOTH')[reading.bumpers & 3]}",
        *([f"cliff {'YES' if reading.cliff else 'no'}"] if "cliff" in sensors.senses else []),
        f"odometry {reading.distance_mm / 1000:.3f} m, {reading.heading_cdeg / 100:.1f} deg",
        *([f"battery {reading.battery_mv / 1000:.1f} V"] if reading.battery_mv else []),
        *([f"dirt hits {reading.dirt_hits}"] if "dirt_hits" in sensors.senses else []),
    ]
    return " | ".join(parts)


def run(
    policy: flag.PolicyArgument,
    port: flag.Port = None,
    emulated: flag.Emulated = None,
    chassis: flag.Chassis = None,
    baud: flag.Baud = None,
    steps: flag.Steps = None,
    minutes: flag.Minutes = None,
    log: Annotated[str | None, Option(metavar="FILE.mcap", help="A new file. [default: run-DATE-TIME.mcap]")] = None,
    dock: Annotated[bool | None, Option("--dock", help="Send a Roomba back to its dock at the end.")] = None,
    watch: Annotated[bool, Option("--watch", help="Show the run live in a window.")] = False,
    robot: flag.Robot = None,
    blind: flag.Blind = None,
    seed: flag.Seed = None,
    world: flag.SceneWorld = None,
    map: flag.Map = None,
    drift: flag.Drift = None,
    width: flag.Width = None,
    height: flag.Height = None,
    dirt: flag.Dirt = None,
    furniture: flag.Furniture = None,
    walls: flag.Walls = None,
    fault: flag.Fault = None,
    truth: flag.TruthOut = None,
    as_json: flag.Json = False,
) -> None:
    """Run a policy on a chassis, and log it. But for --map, the flags from --world on describe the emulator."""
    flags = given(locals(), "policy", "watch")
    from evosweep.running import read_request, run_until_stopped
    from evosweep.studio.live import LiveWindow
    from firmware_bridge.signals import StopRequest

    loaded, settings = read_request(policy, flags)
    stop = StopRequest()
    with LiveWindow(stop) if watch else nullcontext() as window:
        with ExitStack() as stack:

            def on_start(start: "RunStart") -> None:
                if window:
                    window.begin(start)
                header = start.header
                mode = (", blind" if header.blind else ", with the dirt sensor") if loaded.world == "grid" else ""
                profile = f"Robot profile from {start.profile_source}"
                tell(f"Running {policy} on {header.port}{mode}. {profile}. Ctrl-C stops it.")
                stack.enter_context(live_status(lambda: _run_status(start)))

            result = run_until_stopped(loaded, settings, stop, on_start)
        if result.message:
            tell(f"error: {result.message}")
        if not result.stop_confirmed:
            tell("The chassis did not confirm the stop. Check that it is standing still.")
        report(as_json, result, _describe_run(result, map if port else None))
    raise Exit(int(result.cut_short))


def _run_status(start: "RunStart") -> str:
    progress, header = start.run.progress, start.header
    done = max(progress.steps / (header.max_steps or math.inf), progress.time_s / (header.max_s or math.inf))
    share = f" ({min(1, progress.swept_m2 / start.floor_m2):.0%} of the floor)" if start.floor_m2 else ""
    battery_mv = progress.reading.battery_mv if progress.reading else 0
    return (
        f"{bar(done)} {clock_text(progress.time_s)}  step {progress.steps}  bumps {progress.bumps}  "
        f"swept {progress.swept_m2:.1f} m2{share} by odometry{f'  {battery_mv / 1000:.1f} V' if battery_mv else ''}"
    )


def _describe_run(result: "RunResult", map_file: str | None) -> str:
    return (
        f"{'Cut short' if result.cut_short else 'Finished'} ({result.stop_reason}) after {result.steps:,} steps and "
        f"{clock_text(result.duration_s)} of the robot's time. It swept {result.swept_m2:.1f} m2 by odometry.\n"
        f"Next: evosweep validate {result.log}{f' --map {map_file}' if map_file else ''}"
    )


def emulate(
    chassis: flag.Chassis = None,
    world: Annotated[
        str | None, Option(metavar="NAME", help="grid or floor. [default: grid, unless there is a map or a Roomba]")
    ] = None,
    map: flag.Map = None,
    seed: flag.Seed = None,
    robot: flag.Robot = None,
    drift: flag.Drift = None,
    blind: Annotated[bool | None, Option("--blind", help="Grid: a chassis with no dirt sensor.")] = None,
    width: flag.Width = None,
    height: flag.Height = None,
    dirt: flag.Dirt = None,
    furniture: flag.Furniture = None,
    walls: flag.Walls = None,
    fault: flag.Fault = None,
    truth: flag.TruthOut = None,
    realtime: Annotated[
        bool, Option("--realtime", help="Take as long as a robot would. A Roomba always does.")
    ] = False,
    tcp: Annotated[bool, Option("--tcp", help="Serve on loopback TCP, not on a pseudo-terminal.")] = False,
    tcp_port: Annotated[int | None, Option(metavar="N", help="Serve on this TCP port. [default: any free one]")] = None,
    as_json: flag.Json = False,
) -> None:
    """Be a chassis on a port, until Ctrl-C. The first line printed is the port."""
    flags = given(locals(), "realtime", "tcp", "tcp_port")
    from evosweep.emulation import Emulator
    from evosweep.settings import EmulateSettings
    from firmware_bridge.signals import StopRequest

    emulator = Emulator(EmulateSettings.parse(flags, "settings"), realtime)
    endpoint = emulator.listen(0 if tcp and tcp_port is None else tcp_port)
    with StopRequest() as stop, emulator.writing_truth():
        report(as_json, {"port": emulator.port}, emulator.port)
        kind = f" --chassis {chassis}" if chassis else ""
        tell(f"In another terminal: evosweep run POLICY --port {emulator.port}{kind}")
        emulator.serve(endpoint, lambda: not stop.reason, keep_path=False)
        if not stop.reason:
            tell("The emulator was unplugged.")
