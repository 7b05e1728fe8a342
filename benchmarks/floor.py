"""Coverage and speed of floor policies, against `bounce` and `planner`.

python benchmarks/floor.py [--policies NAME...] [--episodes 24] [--seed 0] MAP...

Coverage is that of `evosweep evaluate`. Speed is robot-seconds for each second of CPU on one thread, and the time of a
decision is that of plain Python, as on the robot.
"""

import argparse
import time
from pathlib import Path

import numpy as np

import evosweep
from robot.motion import Motion
from robot.policy import load_policy
from sim.floor.body import FloorBody
from sim.floor.episodes import run_episodes
from sim.floor.terrain import make_terrain
from sim.maps.reading import read_map


def robot_seconds_per_s(policy, plans, episodes):
    terrains = [make_terrain(plan, policy.robot) for plan in plans]
    started_s = time.process_time()
    runs = [run_episodes(policy, terrain, policy.robot, 1, range(episodes), threads=1) for terrain in terrains]
    return sum(episode.duration_s for run in runs for episode in run) / (time.process_time() - started_s)


def decision_times_ms(policy, plan):
    controller, body = policy.controller(policy.robot, 0), FloorBody(plan, policy.robot, 1, 0)
    motion, times_ms = Motion(), []
    while isinstance(motion, Motion) and len(times_ms) < 1000:
        outcome, started_s = body.drive(motion), time.perf_counter()
        motion = controller.step(outcome)
        times_ms.append((time.perf_counter() - started_s) * 1000)
    return times_ms


def print_row(title, cells):
    print(f"| {title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maps", nargs="+")
    parser.add_argument("--policies", nargs="+", default=["bounce", "planner", "champion"])
    parser.add_argument("--episodes", type=int, default=24)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    def coverages(file, drift):
        settings = {"map": file, "episodes": options.episodes, "seed": options.seed, "drift": drift}
        return [evosweep.evaluate(name, **settings).coverage for name in options.policies]

    print_row("Map", options.policies)
    tables = {drift: [coverages(file, drift) for file in options.maps] for drift in (1, 3)}
    for file, row in zip(options.maps, tables[1], strict=True):
        print_row(f"{Path(file).parent.name}/{Path(file).name}", (f"{value:.3f}" for value in row))
    for drift, table in tables.items():
        print_row(f"Mean at drift {drift}", (f"{value:.3f}" for value in np.mean(table, axis=0)))
    policies, plans = list(map(load_policy, options.policies)), list(map(read_map, options.maps))
    speeds = [robot_seconds_per_s(policy, plans, options.episodes) for policy in policies]
    print_row("Million robot-seconds a second", (f"{speed / 1e6:.1f}" for speed in speeds))
    times_ms = [[ms for plan in plans for ms in decision_times_ms(policy, plan)] for policy in policies]
    print_row("99th percentile of a decision, ms", (f"{np.percentile(row, 99):.2f}" for row in times_ms))
