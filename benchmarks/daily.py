"""A month of daily runs from the dock, through the Roomba driver and its emulator.

    python benchmarks/daily.py [--policy navigator] [--days 30] [--anywhere] [MAP...]

Each day the robot wakes on its dock with a full battery, cleans and docks, among thresholds, brush stalls and quirks.
The dock stands at a wall, in another place each week, and the robot is not told where. With --anywhere it stands in a
new place each day, even in a doorway. Without maps it uses eight generated homes with stairs.
"""

import argparse
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

import evosweep
from evosweep import emulation
from firmware_bridge.emulators.building import build_emulator
from firmware_bridge.kinds import find_profile
from firmware_bridge.roomba.emulator.packets import Packet
from robot.policy import load_policy
from sim.maps.docks import place_dock
from sim.maps.homes import generate_home
from sim.maps.reach import Reach
from sim.maps.reading import read_map
from sim.maps.ros import write_ros_map
from sim.navigation.controller import compile_navigator

ROOMBA = find_profile("roomba")
FAULTS = ["docked", "asleep", "quirks", "thresholds=1", "brush-stalls=0.3", "dock-misses=0.2"]
CLEAR_AHEAD_M = 1.2  # of the dock


def dock_at_a_wall(plan, reach, week):
    random = np.random.default_rng(week)
    by_walls_m = plan.centres_m(np.argwhere(reach.fits & (reach.clearance_m < ROOMBA.radius_m + 0.12)))
    for place_m in random.permutation(by_walls_m):
        if dock := place_dock(plan, tuple(place_m)):
            dock = dock.moved(0, 120, 0)
            ahead_m = [dock.moved(0, mm, 0)[:2] for mm in np.linspace(0, 1000 * CLEAR_AHEAD_M, 13)]
            if (plan.look_up(reach.clearance_m, ahead_m) > np.minimum(np.linspace(0.22, 1.2, 13), 0.45)).all():
                return dock
    raise SystemExit(f"{plan.name}: there is no room for a dock.")


def one_day(options, job):
    (plan, day), robots, hits = job, [], [0]
    reach = Reach(plan, ROOMBA.radius_m, ROOMBA.swath_m)
    dock = None if options.anywhere else dock_at_a_wall(plan, reach, options.seed + day // 7)

    def build(kind, scene, *rest):
        robots.append(build_emulator(kind, replace(scene, start=dock), *rest))
        return robots[-1]

    def on_leg(_):
        hits.append(robots[0].body.dock_hits)

    with tempfile.TemporaryDirectory() as folder, patch.object(emulation, "build_emulator", build):
        home, log = Path(folder) / "home.yaml", Path(folder) / "run.mcap"
        write_ros_map(home, plan)
        settings = {"map": home, "seed": options.seed + day, "minutes": options.minutes}
        result = evosweep.run(
            options.policy, emulated=True, chassis="roomba", dock=True, fault=FAULTS, log=log, on_leg=on_leg, **settings
        )
        coverage = reach.coverage(evosweep.read_log(log).truth)
    (robot,) = robots
    counts = {
        f"ended {result.stop_reason}": 1,
        "docked and charging": result.docked and robot.sensors.values[Packet.CHARGING] > 0,
        "wrongly said docked": result.docked and not robot.body.chargers,
        "fell": robot.body.fell,
        "left moving": robot.moving or any(robot.sensors.brushes),
        "stop unconfirmed": not result.stop_confirmed,
        "cliffs met": robot.cliffs_met,
        "dock hits while driven": hits[-1],
    }
    if result.cut_short or not result.docked:
        print(f"  day {day}: {result.stop_reason} after {result.duration_s:.0f} s, docked {result.docked}", flush=True)
    return counts, coverage, robot.body.impacts_m_s


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("maps", nargs="*")
    parser.add_argument("--policy", default="navigator")
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--minutes", type=float, help="of cleaning. [default: until it ends by itself]")
    parser.add_argument("--anywhere", action="store_true")
    chosen = parser.parse_args()
    if load_policy(chosen.policy).needs_map:
        compile_navigator(load_policy(chosen.policy))
    totals, coverages, impacts_m_s = Counter(), [], []
    with ProcessPoolExecutor() as pool:
        for plan in list(map(read_map, chosen.maps)) or [generate_home(seed, stairs=True) for seed in range(8)]:
            days = list(pool.map(partial(one_day, chosen), [(plan, day) for day in range(chosen.days)]))
            for counts, coverage, impacts in days:
                totals.update({name: int(count) for name, count in counts.items()})
                coverages.append(coverage)
                impacts_m_s += impacts
            docked = sum(counts["docked and charging"] for counts, _, _ in days)
            print(
                f"{plan.name}: {docked} of {len(days)} docked, coverage {np.mean(coverages[-len(days) :]):.3f}",
                flush=True,
            )
    print(f"Of {len(coverages)} runs: {dict(totals)}")
    print(f"Coverage {np.mean(coverages):.3f}. Median speed at impact {np.median(impacts_m_s):.3f} m/s")
