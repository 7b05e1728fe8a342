"""Whole runs through the Roomba driver and its byte-level emulator.

python benchmarks/roomba.py coverage MAP...   true coverage, beside the simulator's prediction
python benchmarks/roomba.py stairs            30-minute runs in homes with stairs, with every quirk on
python benchmarks/roomba.py calibration       the error that is left after `calibrate`
"""

import argparse
import math
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

from firmware_bridge.emulators.building import build_emulator
from firmware_bridge.emulators.virtual import VirtualLink
from firmware_bridge.logs.records import RunHeader
from firmware_bridge.roomba.driver import open_roomba
from firmware_bridge.run import Run
from firmware_bridge.signals import StopRequest
from robot.policy import load_policy
from robot.profile import read_profile
from sim.floor.episodes import run_episodes
from sim.floor.terrain import survey
from sim.maps.homes import generate_home
from sim.maps.reach import Reach
from sim.maps.reading import read_map
from sim.scene import Scene

ROOMBA = read_profile("roomba")
PREDICTING_EPISODES = 96


def run_once(policy, scene, seconds, faults):
    """The end of the run, the emulator, and its true path."""
    device = build_emulator("roomba", scene, ROOMBA, faults, realtime=True)
    link = VirtualLink(device)
    chassis = open_roomba(link)
    header = RunHeader(
        started_ns=0,
        policy=policy,
        profile=ROOMBA,
        blind=False,
        seed=scene.seed,
        chassis="roomba",
        chassis_name=chassis.connect().name,
        port=link.name,
        max_steps=None,
        max_s=seconds,
    )
    with tempfile.TemporaryDirectory() as folder:
        end = Run(chassis, link, header, StopRequest()).drive(Path(folder) / "run.mcap")
    return end, getattr(device, "device", device), np.array(device.take_path())


def coverage(options):
    plans = [read_map(file) for file in options.maps] or [generate_home(seed) for seed in range(8)]
    for name in options.policies:
        policy, driven, predicted, ends = load_policy(name), [], [], Counter()
        for plan in plans:
            terrain, reach = survey(plan, ROOMBA), Reach(plan, ROOMBA.radius_m, ROOMBA.swath_m)
            episodes = run_episodes(policy.tree, terrain, ROOMBA, 1.0, range(PREDICTING_EPISODES), threads=1)
            predicted.append(np.mean([episode.coverage for episode in episodes]))
            runs = [run_once(policy, Scene(plan, seed), terrain.duration_s, {}) for seed in range(options.runs)]
            driven.append([reach.coverage(path, terrain.duration_s) for _, _, path in runs])
            ends.update(end.stop_reason for end, _, _ in runs)
            print(f"  {Path(plan.name).parts[-2:]}: driven {np.mean(driven[-1]):.3f}, predicted {predicted[-1]:.3f}")
        error = math.sqrt(np.var(driven, axis=1, ddof=1).mean() / np.size(driven))
        print(f"{name}: driven {np.mean(driven):.3f} +- {error:.3f}, predicted {np.mean(predicted):.3f}, {dict(ends)}")


def stairs(options):
    policy, faults = load_policy(options.policy), {"quirks": 1, options.corrupt: 0.001}
    ends, totals, cpu_s = Counter(), Counter(), []
    for seed in range(options.runs):
        scene, began_s = Scene(generate_home(seed, stairs=True), seed), time.process_time()
        end, robot, _ = run_once(policy, scene, 1800, faults)
        cpu_s.append(time.process_time() - began_s)
        ends[end.stop_reason] += 1
        totals.update(end.health, cliffs_met=robot.cliffs_met, fell=int(robot.body.fell), left_moving=int(robot.moving))
        totals.update(left_in_safe=int(robot.mode >= 2), stop_unconfirmed=int(not end.stop_confirmed))
        if end.cut_short:
            print(f"  seed {seed}: {end.stop_reason} after {end.steps} steps", flush=True)
    print(f"ends: {dict(ends)}\ntotals: {dict(totals)}")
    print(f"CPU seconds for a run: median {np.median(cpu_s):.1f}, most {max(cpu_s):.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    for function, runs in ((coverage, 6), (stairs, 100)):
        command = commands.add_parser(function.__name__)
        command.add_argument("--runs", type=int, default=runs)
        command.set_defaults(function=function)
    commands.choices["coverage"].add_argument("maps", nargs="*")
    commands.choices["coverage"].add_argument("--policies", nargs="+", default=["champion", "bounce"])
    commands.choices["stairs"].add_argument("--policy", default="champion")
    commands.choices["stairs"].add_argument(
        "--corrupt", choices=["sensor-corrupt", "corrupt"], default="sensor-corrupt"
    )
    chosen = parser.parse_args()
    chosen.function(chosen)
