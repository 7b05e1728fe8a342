"""Running a policy on a chassis."""

import itertools
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evosweep import unused_settings
from evosweep.connecting import Connection, connect, profile_in_force
from evosweep.settings import RunSettings
from firmware_bridge.live import LiveWindow
from firmware_bridge.logs.records import RunHeader
from firmware_bridge.run import Run
from robot.display import Shown
from robot.errors import InputError
from robot.file_kinds import Kind
from robot.legs import Leg
from robot.outputs import check_outputs
from robot.policy import Policy, PolicySource, load_policy
from robot.signals import StopRequest, stopping


@dataclass(frozen=True)
class RunResult(Shown):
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
    profile_source: str


def _new_log_name() -> str:
    stamp = time.strftime("run-%Y%m%d-%H%M%S")
    names = (f"{stamp}{f'-{number}' if number > 1 else ''}.mcap" for number in itertools.count(1))
    return next(name for name in names if not Path(name).exists())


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
    max_steps, max_s = policy.limits(settings.steps, settings.minutes)
    header = RunHeader(
        started_ns=time.time_ns(),
        policy=policy,
        profile=profile,
        blind=policy.runs_blind(info.sensors, settings.blind),
        seed=settings.seed,
        chassis=settings.chassis.name,
        chassis_name=info.name,
        port=link.name,
        max_steps=max_steps,
        max_s=max_s,
        scene=emulator and emulator.scene.to_data(),
        faults=settings.fault,
    )
    run = Run(chassis, link, header, str(settings.log), stop, emulator.take_true_path if emulator else list, on_leg)
    if settings.maps and not emulator:  # so that a bad map is found before the run, and not after it
        from evosweep.scenes import make_scene

        make_scene(settings, "floor", policy, profile)
    return RunStart(run, header, source)


def _drive(start: RunStart, connection: Connection, stop: StopRequest, dock: bool) -> RunResult:
    emulator, progress = connection.emulator, start.run.progress
    with stop, emulator.writing_truth() if emulator else nullcontext():
        end = start.run.drive()
        if dock and (not end.cut_short or end.stop_reason == "battery"):
            connection.chassis.dock()
        if emulator:
            emulator.take_true_path()
    figures: dict[str, Any] = {
        "duration_s": progress.time_s,
        "swept_m2": round(progress.swept_m2, 4),
        "bumps": progress.bumps,
    }
    return RunResult(log=str(start.run.log_path), blind=start.header.blind, **(figures | dict(end)))


def run(
    policy: PolicySource,
    *,
    on_start: Callable[[RunStart], object] | None = None,
    on_leg: Callable[[Leg], object] | None = None,
    on_end: Callable[[RunResult], object] | None = None,
    watch: bool = False,
    stop: StopRequest | None = None,
    **settings: Any,
) -> RunResult:
    """Run a policy on `port=`, or with `emulated=True`, and log it. The settings are the flags of `evosweep run`.

    Raises InputError, StorageError or ChassisError if the run cannot start. Once it has, the result says why it
    ended. Ctrl-C and other signals stop the robot and close the log, and then take their usual course.
    `on_leg` runs in the control loop: if it takes longer than 0.3 s, the chassis stops.
    `on_end` is called before the wait for the window to be closed.
    """
    loaded, checked = (
        load_policy(policy),
        RunSettings.from_arguments(settings | {"log": settings.get("log") or _new_log_name()}),
    )
    if cause := loaded.why_not_runnable():
        raise InputError(cause)
    unused_settings.refuse(checked, unused_settings.without_grid_tree(loaded.world))
    check_outputs([(checked.log, Kind.LOG), (checked.truth, Kind.PATH)], [policy, *checked.map_files])
    with stopping(stop) as stop, LiveWindow(stop) if watch else nullcontext() as window:
        with connect(checked, loaded) as connection:
            start = _prepare(loaded, checked, connection, stop, on_leg)
            if window:
                window.begin(start.run)
            if on_start:
                on_start(start)
            result = _drive(start, connection, stop, checked.dock)
        if on_end:
            on_end(result)
    return result
