"""Whole runs through the Roomba driver and its byte-level emulator.

python benchmarks/roomba.py coverage MAP...   true coverage, beside the simulator's prediction
python benchmarks/roomba.py stairs            30-minute runs in homes with stairs, with every quirk on
python benchmarks/roomba.py calibration       the error that is left after `calibrate`
python benchmarks/roomba.py guardian          how soon the wheels stop once `run` is killed or suspended
"""

import argparse
import math
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

import evosweep
from evosweep.settings import EmulateSettings
from firmware_bridge.calibration import measure_scales
from firmware_bridge.emulators.building import build_emulator
from firmware_bridge.emulators.virtual import VirtualLink
from firmware_bridge.kinds import find_kind, find_profile
from firmware_bridge.logs.records import RunHeader
from firmware_bridge.roomba.driver import open_roomba
from firmware_bridge.run import Run
from robot.maps.plan import FloorPlan
from robot.motion import Motion, Outcome, Pose
from robot.policy import load_policy
from robot.signals import StopRequest
from sim.floor.episodes import run_episodes
from sim.floor.scene import FloorScene
from sim.floor.terrain import make_terrain
from sim.maps.homes import generate_home
from sim.maps.reach import Reach
from sim.maps.reading import read_map

ROOMBA = find_profile("roomba")
PREDICTING_EPISODES = 96


def run_once(policy, scene, seconds, faults, profile=ROOMBA):
    """The end of the run, the emulator, and its true path."""
    device = build_emulator(find_kind("roomba"), scene, ROOMBA, faults, realtime=True)
    link = VirtualLink(device)
    chassis = open_roomba(link)
    header = RunHeader(
        started_ns=0,
        policy=policy,
        profile=profile,
        blind=False,
        seed=scene.seed,
        chassis="roomba",
        chassis_name=chassis.connect().name,
        port=link.name,
        max_steps=None,
        max_s=seconds,
    )
    with tempfile.TemporaryDirectory() as folder:
        end = Run(chassis, link, header, Path(folder) / "run.mcap", StopRequest()).drive()
    return end, getattr(device, "device", device), np.array(device.take_path())


def _cleaned(policy, profile, plan, seconds, seed):
    end, robot, path = run_once(policy, FloorScene(plan, seed=seed), seconds, {}, profile)
    return Reach(plan, ROOMBA.radius_m, ROOMBA.swath_m).coverage(path, seconds), end.stop_reason, robot.body.impacts_m_s


def coverage(options):
    plans = [read_map(file) for file in options.maps] or [generate_home(seed) for seed in range(8)]
    profile = ROOMBA.model_copy(update={"approach_m_s": None}) if options.full_speed else ROOMBA
    for name in options.policies:
        policy, driven, predicted, ends, impacts_m_s = load_policy(name), [], [], Counter(), []
        for plan in plans:
            terrain = make_terrain(plan, profile)
            episodes = run_episodes(policy, terrain, profile, 1.0, range(PREDICTING_EPISODES), threads=1)
            predicted.append(np.mean([episode.coverage for episode in episodes]))
            with ProcessPoolExecutor() as pool:
                runs = list(pool.map(partial(_cleaned, policy, profile, plan, terrain.duration_s), range(options.runs)))
            driven.append([cleaned for cleaned, _, _ in runs])
            ends.update(reason for _, reason, _ in runs)
            impacts_m_s += [speed for _, _, speeds in runs for speed in speeds]
            print(f"  {Path(plan.name).parts[-2:]}: driven {np.mean(driven[-1]):.3f}, predicted {predicted[-1]:.3f}")
        error = math.sqrt(np.var(driven, axis=1, ddof=1).mean() / np.size(driven))
        print(f"{name}: driven {np.mean(driven):.3f} +- {error:.3f}, predicted {np.mean(predicted):.3f}, {dict(ends)}")
        print(f"Median speed at impact {np.median(impacts_m_s):.3f} m/s")


def stairs(options):
    policy, faults = load_policy(options.policy), EmulateSettings(fault=options.faults).fault
    ends, totals, cpu_s = Counter(), Counter(), []
    for seed in range(options.runs):
        scene, began_s = FloorScene(generate_home(seed, stairs=True), seed=seed), time.process_time()
        end, robot, _ = run_once(policy, scene, 1800, faults)
        cpu_s.append(time.process_time() - began_s)
        ends[end.stop_reason] += 1
        totals.update(end.health, cliffs_met=robot.cliffs_met, fell=int(robot.body.fell), left_moving=int(robot.moving))
        totals.update(left_in_safe=int(robot.mode >= 2), stop_unconfirmed=int(not end.stop_confirmed))
        if end.cut_short:
            print(f"  seed {seed}: {end.stop_reason} after {end.steps} steps", flush=True)
    print(f"ends: {dict(ends)}\ntotals: {dict(totals)}")
    print(f"CPU seconds for a run: median {np.median(cpu_s):.1f}, most {max(cpu_s):.1f}")


def _errors_after_calibrating(seed):
    """The owner misreads by up to 3 mm and 1 degree. Then the robot drives 10 m and spins ten times."""
    free = np.ones((60, 60), bool)
    hall = FloorScene(FloorPlan("hall", free, ~free, 0.5), seed=seed, start=Pose(15, 15, 0))
    robot = build_emulator(
        find_kind("roomba"), hall, ROOMBA, {"distance-error": 0.08, "turn-error": 0.12}, realtime=True
    )
    link, poses, misread = VirtualLink(robot), [], np.random.default_rng(seed).uniform(-1, 1, 2)

    def owner(question):
        poses.append(robot.body.pose)
        if len(poses) == 2:
            return f"{100 * math.dist(poses[0][:2], poses[1][:2]) + 0.3 * misread[0]:.1f}"
        return (
            f"{math.degrees(poses[3].heading_rad - poses[2].heading_rad) + misread[1]:.0f}" if len(poses) == 4 else ""
        )

    profile, chassis = measure_scales(link, find_kind("roomba"), ROOMBA, owner), open_roomba(link)
    chassis.connect()
    chassis.prepare(profile)
    for motion in (Motion(0, 10_000), Motion(360_000)):
        chassis.begin(motion)
        while not any(isinstance(news, Outcome) for news in chassis.poll()):
            pass
        poses.append(robot.body.pose)
    turns = (poses[5].heading_rad - poses[4].heading_rad) / math.tau
    return math.dist(poses[3][:2], poses[4][:2]) / 10 - 1, turns / 10 - 1


def calibration(options):
    errors = np.abs([_errors_after_calibrating(seed) for seed in range(options.runs)])
    for name, column in zip(("distance", "turn"), errors.T, strict=True):
        print(f"{name} error: median {np.median(column):.2%}, most {column.max():.2%}")


def _seconds_to_stop(number, seed):
    with evosweep.emulate(chassis="roomba", seed=seed) as emulator, tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "evosweep", "run", "bounce", "--chassis", "roomba", "--port", emulator.port]
        with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL, process_group=0) as host:
            while host.poll() is None and emulator.device.body.right_mm_s < 1000 * ROOMBA.speed_m_s:
                time.sleep(0.001)
            assert host.poll() is None
            began_s = time.monotonic()
            host.send_signal(number)
            while emulator.moving:
                time.sleep(0.001)
            took_s = time.monotonic() - began_s
            host.kill()
    return took_s


def guardian(options):
    for number in (signal.SIGKILL, signal.SIGSTOP, signal.SIGTSTP):
        times_s = [_seconds_to_stop(number, seed) for seed in range(options.runs)]
        print(
            f"{number.name} at full speed: at rest after a median {np.median(times_s):.2f} s, most {max(times_s):.2f} s"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    for function, runs in ((coverage, 6), (stairs, 100), (calibration, 50), (guardian, 10)):
        command = commands.add_parser(function.__name__)
        command.add_argument("--runs", type=int, default=runs)
        command.set_defaults(function=function)
    commands.choices["coverage"].add_argument("maps", nargs="*")
    commands.choices["coverage"].add_argument("--policies", nargs="+", default=["champion", "bounce"])
    commands.choices["coverage"].add_argument("--full-speed", action="store_true", help="with no slowing down")
    commands.choices["stairs"].add_argument("--policy", default="champion")
    commands.choices["stairs"].add_argument("--faults", nargs="+", default=["quirks", "asleep", "sensor-corrupt=0.001"])
    chosen = parser.parse_args()
    chosen.function(chosen)
