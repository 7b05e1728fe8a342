"""True coverage of a blind grid tree on a floor with drift, against `bounce`, in three ideal times.

    python benchmarks/blind_on_floor.py [--episodes 24] POLICY MAP...

Both drive the emulator's body through the controllers that `run` uses, from the same starts.
"""

import argparse

import numpy as np

from robot.legs import Limits
from robot.policy import load_policy
from robot.profile import RobotProfile
from sim.body import drive
from sim.floor.scene import FloorScene
from sim.maps.reach import Reach
from sim.maps.reading import read_map

PROFILE = RobotProfile()


def coverage(policy, reach, seed):
    body, duration_s = FloorScene(reach.plan, seed=seed).body(PROFILE), 3 * reach.ideal_s(PROFILE.speed_m_s)
    driven = drive(policy.controller(PROFILE, seed, True), body, Limits(seconds=duration_s))
    return reach.coverage(driven.path, duration_s)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("policy")
    parser.add_argument("maps", nargs="+")
    parser.add_argument("--episodes", type=int, default=24)
    arguments = parser.parse_args()
    policies, rows = [load_policy(arguments.policy), load_policy("bounce")], []
    for number, file in enumerate(arguments.maps):
        reach = Reach(read_map(file), PROFILE.radius_m, PROFILE.swath_m)
        seeds = range(number * arguments.episodes, (number + 1) * arguments.episodes)
        rows.append([np.mean([coverage(policy, reach, seed) for seed in seeds]) for policy in policies])
        print(f"{file}: {rows[-1][0]:.3f}, bounce {rows[-1][1]:.3f}", flush=True)
    print("Mean: {:.3f}, bounce {:.3f}".format(*np.mean(rows, axis=0)))
