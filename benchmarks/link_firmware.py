"""Runs `champion` on the compiled example sketch in a generated home, and validates its log with the map and true path.

    python benchmarks/link_firmware.py [--minutes 10] [--seed 0]

It needs the toolchain of docs/arduino.md. The link keeps the simulated Uno's clock.
"""

import argparse
import math
import sys
import tempfile
from functools import reduce
from pathlib import Path
from unittest.mock import patch

import evosweep
from evosweep.scenes import make_scene
from evosweep.settings import SceneSettings
from firmware_bridge.emulators.virtual import VirtualLink
from robot.motion import Pose
from robot.profile import RobotProfile
from sim.maps.paths import write_path

sys.path.append(str(Path(__file__).parents[1] / "tests" / "firmware_bridge" / "arduino"))
from building import Workshop
from simulated_board import SimulatedBoard, load_simulator

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    scene = make_scene(SceneSettings(seed=arguments.seed), "floor")
    start = scene.body(RobotProfile()).pose
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        workshop = Workshop(folder)
        uno = SimulatedBoard(load_simulator(workshop.simulator()), workshop.example(), scene.plan, start)
        with patch("evosweep.connecting.SerialLink", return_value=VirtualLink(uno)):
            result = evosweep.run("champion", port="simavr", minutes=arguments.minutes, log=folder / "run.mcap")
        write_path(folder / "truth.csv", uno.take_path())
        # Simulated steppers never skip a step, so this robot has no drift.
        where = {"world": "floor", "seed": arguments.seed, "drift": 0, "truth": folder / "truth.csv"}
        validation = evosweep.validate(result.log, **where)
        believed = reduce(Pose.after, (leg.outcome for leg in evosweep.read_log(result.log).legs), start)
    print(f"{result.steps:,} steps and {result.bumps} bumps, ended by {result.stop_reason}; {result.health}")
    print(f"odometry ends {1000 * math.dist(believed[:2], uno.pose[:2]):.1f} mm from the truth; RAM {uno.ram_bytes} B")
    for check in validation.checks:
        print(f"{check.result:8}{check.name}: {check.reason}")
    sys.exit(result.cut_short or validation.verdict != "pass")
