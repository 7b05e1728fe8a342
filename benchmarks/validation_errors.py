"""How often `validate --map`, without the true path, fails a healthy robot and passes a faulty one.

    python benchmarks/validation_errors.py [--runs 1000] [--minutes 30] [--policy champion] [MAP ...]

Without maps it uses eight generated homes. The runs are compiled episodes, which make the same legs as the emulator,
and each is judged by the code that `validate` uses.
"""

import argparse
from collections import Counter
from contextlib import suppress

import numpy as np

from firmware_bridge.logs.records import RunHeader
from firmware_bridge.validation.faults import pen
from firmware_bridge.validation.floor import CompiledRuns, Prediction
from robot.errors import InputError
from robot.motion import LEFT_BUMPER, RIGHT_BUMPER
from robot.policy import load_policy
from robot.profile import RobotProfile
from sim.floor.episodes import run_episodes
from sim.floor.scene import FloorScene
from sim.floor.terrain import make_terrain
from sim.maps.homes import generate_home
from sim.maps.reading import read_map

PROFILE = RobotProfile()


def quarter(reach, random):
    """A pen of 23 to 27% of the floor. They are drawn like those that `validate` simulates, but from another seed."""
    while True:
        with suppress(InputError):
            terrain = pen(reach, PROFILE, random.uniform(0.25, 0.4), random)
            if 0.23 <= terrain.floor_m2 / reach.floor_m2 <= 0.27:
                return terrain


def verdicts(plan, policy, duration_s, runs, random):
    """The robot's fault, and the checks that it failed, for each run."""
    unused = {
        "started_ns": 0,
        "seed": 0,
        "chassis": "",
        "chassis_name": "",
        "port": "",
        "max_steps": None,
        "max_s": None,
    }
    simulator = CompiledRuns(policy, RunHeader(policy=policy, profile=PROFILE, blind=False, **unused), FloorScene(plan))
    whole, quarters = make_terrain(plan, PROFILE), [quarter(simulator.reach, random) for _ in range(25)]
    predictions = {}
    for number in range(runs):
        for fault, terrain, faults in (
            ("healthy", whole, {}),
            ("a wheel slips 30%", whole, {"wheel_slip": (0.3, -0.3)[number % 2]}),
            ("a dead bumper", whole, {"dead_bumper": (LEFT_BUMPER, RIGHT_BUMPER)[number % 2]}),
            ("shut in a quarter", quarters[number % 25], {}),
        ):
            seeds = [int(random.integers(2**32))]
            [run] = run_episodes(policy, terrain, PROFILE, 1.0, seeds, duration_s=duration_s, record=True, **faults)
            # Runs end within a motion of the limit, and share one prediction, unless the guard ended them early.
            length_s = min(duration_s, run.duration_s)
            if length_s not in predictions:
                predictions[length_s] = Prediction(simulator, length_s)
            checks = predictions[length_s].assess(run.track, None).checks
            yield fault, [check.name for check in checks if check.result == "fail"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maps", nargs="*")
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--policy", default="champion")
    arguments = parser.parse_args()
    plans = list(map(read_map, arguments.maps)) or [generate_home(seed) for seed in range(8)]
    policy, random, totals = load_policy(arguments.policy), np.random.default_rng(1), {}
    for plan in plans:
        for fault, failed in verdicts(plan, policy, arguments.minutes * 60, arguments.runs // len(plans), random):
            totals.setdefault(fault, Counter()).update(["runs", *failed, *["failed"] * bool(failed)])
    for fault, counts in totals.items():
        runs, failed = counts.pop("runs"), counts.pop("failed", 0)
        print(f"{fault}: {failed} of {runs} fail ({failed / runs:.1%}). By check: {dict(counts)}")
