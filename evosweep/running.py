"""Running a policy on a chassis."""

import itertools
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evosweep import unused_settings
from evosweep.connecting import Connection, connect, profile_in_force
from evosweep.settings import RunSettings
from firmware_bridge.homing import may_seek_dock, seek_dock
from firmware_bridge.live import LiveWindow
from firmware_bridge.logs.records import RunHeader
from firmware_bridge.run import Run
from robot.display import Shown
from robot.errors import InputError, note, note_if_slow
from robot.file_kinds import Kind
from robot.legs import Leg
from robot.outputs import check_outputs
from robot.policy import Policy, PolicySource, load_policy
from robot.signals import StopRequest, stopping
from sim.controllers import GETTING_READY, NO_COMPILER, can_simulate, make_controller
from sim.settings import always, when

if TYPE_CHECKING:
    from evosweep.missions import Orders
    from sim.scene import Scene


MANY_BUMPS = 60  # it is mostly found in a third as many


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
    coverage_estimated: float | None  # of its job, by a policy that uses a map and has found the robot on it
    docked: bool  # it is known to be on its charger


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
    orders: Orders | None,
) -> RunStart:
    link, chassis, info, emulator = connection
    if settings.dock and not (info.can_dock or orders):
        raise InputError(f"{link.name}: this chassis has no dock. Leave out --dock, or use `navigator` with a map.")
    profile, source = profile_in_force(settings, connection, policy.robot)
    max_steps, max_s = policy.limits(settings.steps, settings.minutes)
    mission = controller = None
    if orders:
        mission = orders.for_chassis(info, link.name, bool(emulator)).mission(settings.dock, info.undock_mm)
        controller = make_controller(policy, profile, settings.seed, False, mission)
        max_s = max_s if settings.steps or settings.minutes else controller.longest_s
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
        guard_revision=policy.language.guard_revision,
        undock_mm=info.undock_mm,
        mission=mission,
    )
    take_true_path = emulator.take_true_path if emulator else list
    run = Run(chassis, link, header, str(settings.log), stop, take_true_path, on_leg, controller)
    if settings.maps and not (emulator or orders):  # so that a bad map is found before the run, and not after it
        from evosweep.scenes import make_scene

        make_scene(settings, "floor", policy, profile)
    return RunStart(run, header, source)


def _drive(start: RunStart, connection: Connection, stop: StopRequest, dock: bool) -> RunResult:
    chassis, emulator, progress = connection.chassis, connection.emulator, start.run.progress
    with stop, emulator.writing_truth() if emulator else nullcontext():
        end = start.run.drive()
        docked = chassis.is_docked
        if dock and connection.info.can_dock and not (docked or stop.reason):
            mission = start.header.mission
            if may_seek_dock(chassis, end, mission, progress.is_home):
                docked = bool(seek_dock(chassis, mission, stop))
                end = end.model_copy(update={"stop_confirmed": chassis.halt(), "health": dict(chassis.health)})
        if emulator:
            emulator.take_true_path()
    figures: dict[str, Any] = {
        "duration_s": progress.time_s,
        "swept_m2": round(progress.swept_m2, 4),
        "bumps": progress.bumps,
        "coverage_estimated": progress.coverage and round(progress.coverage, 4),
        "docked": docked,
    }
    if start.header.mission and progress.coverage is None and progress.bumps >= MANY_BUMPS:
        note("The robot never found where it was. Check that the map is of this home, and its scale.")
    return RunResult(log=str(start.run.log_path), blind=start.header.blind, **(figures | dict(end)))


def _read_orders(policy: Policy, settings: RunSettings) -> Orders:
    """It also compiles the controller, so that no chassis has to wait for that."""
    if not can_simulate():
        raise InputError(NO_COMPILER)
    from evosweep.missions import Orders, input_files
    from sim.navigation.controller import compile_navigator

    check_outputs([(settings.log, Kind.LOG), (settings.truth, Kind.PATH)], input_files(settings))
    robot = settings.robot_over(settings.chassis.profile or policy.robot)
    with note_if_slow(GETTING_READY):
        orders = Orders.read(settings, robot)
        compile_navigator(policy)
    return orders


def _emulated_scene(policy: Policy, settings: RunSettings, orders: Orders | None) -> Scene | None:
    """None where the emulator can tell it from the settings."""
    if not (settings.emulated and (orders or settings.true_map)):
        return None
    from evosweep.scenes import make_scene
    from sim.floor.scene import FloorScene

    if orders and not settings.true_map:
        unused_settings.refuse(
            settings, unused_settings.in_world(settings, "floor") | always(["world"], "it has a map")
        )
        return FloorScene(orders.plan, seed=settings.seed, drift=settings.drift, start=orders.start)
    home = settings.model_copy(update={"map": (settings.true_map,)})
    scene = make_scene(home, "floor", policy, settings.robot_over(settings.chassis.profile or policy.robot))
    return replace(scene, start=orders.start if orders else None)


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
    loaded = load_policy(policy)
    checked = RunSettings.from_arguments(settings | {"log": settings.get("log") or _new_log_name()})
    if cause := loaded.why_not_runnable():
        raise InputError(cause)
    unused_settings.refuse(checked, unused_settings.without_grid_tree(loaded.world))
    check_outputs([(checked.log, Kind.LOG), (checked.truth, Kind.PATH)], [policy, *checked.map_files])
    why = "it is for a policy that uses a map, such as `navigator`"
    unused_settings.refuse(checked, when(not loaded.needs_map, unused_settings.MISSION, why))
    with stopping(stop) as stop, LiveWindow(stop) if watch else nullcontext() as window:
        orders = _read_orders(loaded, checked) if loaded.needs_map else None
        with connect(checked, loaded, _emulated_scene(loaded, checked, orders)) as connection:
            start = _prepare(loaded, checked, connection, stop, on_leg, orders)
            if window:
                window.begin(start.run)
            if on_start:
                on_start(start)
            result = _drive(start, connection, stop, checked.dock)
        if on_end:
            on_end(result)
    return result
