"""Running a policy on a chassis."""

import itertools
import time
from collections.abc import Callable
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evosweep import unused_settings
from evosweep.connecting import Connection, connect, profile_in_force
from evosweep.settings import RunSettings
from firmware_bridge.logs.records import RunHeader
from firmware_bridge.run import Run
from firmware_bridge.signals import StopRequest
from robot.errors import InputError
from robot.file_kinds import Kind
from robot.files import StrPath
from robot.legs import Leg
from robot.outputs import check_outputs
from robot.policy import Policy, load_policy

FLOOR_RUN_MINUTES = 30


@dataclass(frozen=True)
class RunResult:
    log: str
    steps: int
    stop_reason: str
    cut_short: bool
    message: str  # the cause and a remedy, if something went wrong
    stop_confirmed: bool  # the chassis said that it has stopped
    blind: bool
    duration_s: float  # the robot's time
    swept_m2: float  # by odometry
    bumps: int
    health: dict[str, int]


@dataclass(frozen=True)
class RunStart:
    """What is known just before the robot moves."""

    run: Run
    header: RunHeader
    log: str
    profile_source: str
    floor_m2: float | None  # known from a map, or an emulator in this process


def default_limits(policy: Policy, steps: int | None, minutes: float | None) -> tuple[int | None, float | None]:
    """The most steps and seconds that a run may take."""
    if steps or minutes:
        return steps, minutes and minutes * 60
    return {"grid": (policy.steps, None), "floor": (None, FLOOR_RUN_MINUTES * 60.0)}.get(policy.world, (None, None))


def _new_log_name() -> str:
    stamp = time.strftime("run-%Y%m%d-%H%M%S")
    names = (f"{stamp}{f'-{number}' if number > 1 else ''}.mcap" for number in itertools.count(1))
    return next(name for name in names if not Path(name).exists())


def read_request(policy: Policy | StrPath, arguments: dict[str, Any]) -> tuple[Policy, RunSettings]:
    """The policy, and settings that name a log. Raises InputError, or StorageError if a file could not be written."""
    loaded = load_policy(policy)
    settings = RunSettings.from_arguments(arguments | {"log": arguments.get("log") or _new_log_name()})
    unused_settings.refuse(settings, unused_settings.without_grid_tree(loaded.world))
    check_outputs([(settings.log, Kind.LOG), (settings.truth, Kind.PATH)], [policy, *settings.map_files])
    return loaded, settings


def _prepare(
    policy: Policy,
    settings: RunSettings,
    connection: Connection,
    stop: StopRequest,
    on_leg: Callable[[Leg], object] | None,
) -> RunStart:
    link, chassis, info, emulator = connection
    if settings.dock and not info.can_dock:
        raise InputError(f"{link.name}: this chassis has no dock. Leave out --dock.")
    profile, source = profile_in_force(settings, connection, policy.robot)
    max_steps, max_s = default_limits(policy, settings.steps, settings.minutes)
    header = RunHeader(
        started_ns=time.time_ns(),
        policy=policy,
        profile=profile,
        blind=policy.world == "grid" and (policy.blind or settings.blind or "dirt_grid" not in info.senses),
        seed=settings.seed,
        chassis=settings.chassis,
        chassis_name=info.name,
        port=link.name,
        max_steps=max_steps,
        max_s=max_s,
        scene=emulator and emulator.scene.to_data(),
        faults=settings.fault,
    )
    run = Run(chassis, link, header, stop, emulator.take_true_path if emulator else list, on_leg)
    floor_m2 = None
    if emulator or settings.maps:
        from evosweep.scenes import make_scene

        floor_m2 = (emulator.scene if emulator else make_scene(settings, "floor", policy, profile)).floor_m2(profile)
    return RunStart(run, header, str(settings.log), source, floor_m2)


def run_until_stopped(
    policy: Policy,
    settings: RunSettings,
    stop: StopRequest,
    on_start: Callable[[RunStart], object] | None = None,
    on_leg: Callable[[Leg], object] | None = None,
) -> RunResult:
    with connect(settings, policy) as connection:
        start = _prepare(policy, settings, connection, stop, on_leg)
        if on_start:
            on_start(start)
        with stop, connection.emulator.writing_truth() if connection.emulator else nullcontext():
            end = start.run.drive(start.log)
            if settings.dock and (not end.cut_short or end.stop_reason == "battery"):
                connection.chassis.dock()
            if connection.emulator:
                connection.emulator.take_true_path()
    progress = start.run.progress
    return RunResult(
        log=start.log,
        blind=start.header.blind,
        duration_s=progress.time_s,
        swept_m2=round(progress.swept_m2, 4),
        bumps=progress.bumps,
        **dict(end),
    )


def run(
    policy: Policy | StrPath, *, on_leg: Callable[[Leg], object] | None = None, watch: bool = False, **settings: Any
) -> RunResult:
    """Run a policy on `port=`, or with `emulated=True`, and log it. The settings are the flags of `evosweep run`.

    Raises InputError, StorageError or ChassisError if the run cannot start. Once it has, the result says why it
    ended. Ctrl-C and other signals stop the robot and close the log, and then take their usual course.
    `on_leg` runs in the control loop: if it takes longer than 0.3 s, the chassis stops.
    """
    stop = StopRequest()
    loaded, checked = read_request(policy, settings)
    with ExitStack() as stack:
        on_start = None
        if watch:
            from evosweep.studio.live import LiveWindow

            on_start = stack.enter_context(LiveWindow(stop)).begin
        result = run_until_stopped(loaded, checked, stop, on_start, on_leg)
    stop.pass_on()
    return result
