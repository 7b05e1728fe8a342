"""How well the guard keeps a robot out of traps, in the simulator.

    python benchmarks/guard.py worst [MAP...]     the worst of 2,000 runs of `champion`
    python benchmarks/guard.py pockets            how many runs are still in a pocket after two minutes
    python benchmarks/guard.py aground [MAP...]   how soon a beached run ends, and how many sound ones are cut short

Without maps it uses eight generated homes.
"""

import argparse

import numpy as np

from robot.legs import Limits
from robot.maps.plan import FloorPlan
from robot.motion import Pose
from robot.navigation.mission import Mission
from robot.policy import load_policy
from robot.profile import RobotProfile
from sim.body import drive
from sim.controllers import make_controller
from sim.floor.body import FloorBody
from sim.floor.episodes import run_episodes
from sim.floor.terrain import make_terrain
from sim.maps.homes import generate_home
from sim.maps.reading import read_map
from sim.navigation.simulator import REAL_DRIFT, charted_terrain

ROBOT, ROUGH = RobotProfile(), RobotProfile(drift=REAL_DRIFT)
MAPLESS = {name: load_policy(name) for name in ("champion", "bounce", "planner", "surveyor")}


def plan_of(free, pixel_m):
    return FloorPlan("room", free, np.zeros_like(free), pixel_m)


def worst(plans):
    runs = (
        run_episodes(MAPLESS["champion"], make_terrain(plan, ROBOT), ROBOT, 1, range(2000 // len(plans)))
        for plan in plans
    )
    coverages = np.sort([episode.coverage for run in runs for episode in run])
    worst_mean = coverages[: len(coverages) // 50].mean()
    print(f"Of {len(coverages)} runs, the mean is {coverages.mean():.3f}, and that of the worst 2% {worst_mean:.3f}")


def pockets(_):
    """One of 1.3 by 1.1 m, with a gap in the middle of a wall 0.2 m thick."""
    for spare_cm in (4, 6, 10, 16):
        free = np.ones((55, 200), bool)
        free[:18, 65:75] = free[18 + (34 + spare_cm) // 2 :, 65:75] = False
        terrain, shares = make_terrain(plan_of(free, 0.02), ROBOT), {}
        for name, policy in MAPLESS.items():
            run = run_episodes(
                policy, terrain, ROBOT, 1, range(200), start=Pose(0.6, 0.5, 1), duration_s=120, record=True
            )
            shares[name] = f"{np.mean([episode.path[:, 1].max() < 1.6 for episode in run]):.1%}"
        print(f"With {spare_cm} cm to spare: {shares}")


def _seconds_to_end(policy, plan, seed):
    beach_s, controller = 60 + 70 * seed, make_controller(policy, ROUGH, seed, False, Mission(plan=plan.to_data()))
    legs = drive(controller, FloorBody(plan, ROUGH, 1, seed, beach_s=beach_s), Limits(seconds=beach_s + 900)).legs
    return legs[-1].time_s - next((leg.time_s for leg in legs if leg.time_s > beach_s), np.nan)


def _cut_short(policy, plan, episodes, duration_s=None):
    terrain = (charted_terrain if policy.needs_map else make_terrain)(plan, ROUGH)
    run = run_episodes(policy, terrain, ROUGH, 1, range(episodes), duration_s=duration_s)
    return sum(episode.duration_s < (duration_s or terrain.duration_s) and not episode.finished for episode in run)


def aground(plans):
    print("| Policy | Median, s | Nine in ten within, s | Sound runs cut short | In an empty hall 20 m across |")
    print("|---" * 5 + "|")
    for name, policy in (MAPLESS | {"navigator": load_policy("navigator")}).items():
        times_s = [_seconds_to_end(policy, plan, seed) for plan in plans for seed in range(5)]
        episodes = 5 if policy.needs_map else 100
        at_home = sum(_cut_short(policy, plan, episodes) for plan in plans)
        in_hall = _cut_short(policy, plan_of(np.ones((200, 200), bool), 0.1), episodes, 1800)
        median_s, most_s = np.nanquantile(times_s, (0.5, 0.9))
        cut_short = f"{at_home} of {episodes * len(plans)} | {in_hall} of {episodes}"
        print(f"| `{name}` | {median_s:.0f} | {most_s:.0f} | {cut_short} |")


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (worst, pockets, aground)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("maps", nargs="*")
    chosen = parser.parse_args()
    jobs[chosen.job](list(map(read_map, chosen.maps)) or list(map(generate_home, range(8))))
