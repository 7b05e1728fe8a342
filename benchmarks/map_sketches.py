"""How true a map drawn from a run is, with and without the correction of drift.

    python benchmarks/map_sketches.py

Each run is 30 minutes in a generated home. The error is the root mean square distance from the true places where
motions ended, once the whole track has been turned and shifted to fit best.
"""

from itertools import accumulate

import numpy as np

from robot.motion import Motion, Outcome, Pose
from robot.policy import load_policy
from robot.profile import RobotProfile
from sim.floor.body import FloorBody
from sim.maps.drift import without_drift
from sim.maps.homes import generate_home

ROBOT = RobotProfile()


def run(seed, drift):
    body = FloorBody(generate_home(seed), ROBOT, drift, seed)
    controller = load_policy(("bounce", "planner")[seed % 2]).controller(ROBOT, seed)
    outcomes, places, time_ms = [Outcome()], [body.pose], 0
    while time_ms < 1_800_000 and isinstance(motion := controller.step(outcomes[-1]), Motion):
        outcomes.append(body.drive(motion))
        places.append(body.pose)
        time_ms += outcomes[-1].duration_ms
    return outcomes[1:], places


def error_m(outcomes, places):
    believed, true = (
        np.array(poses) @ (1, 1j, 0) for poses in (list(accumulate(outcomes, Pose.after, initial=Pose())), places)
    )
    believed, true = believed - believed.mean(), true - true.mean()
    turn = np.vdot(believed, true)
    return np.sqrt(np.mean(abs(believed * turn / abs(turn) - true) ** 2))


def main():
    for drift in (0, 1):
        runs = [run(seed, drift) for seed in range(100, 120)]
        raw = np.array([error_m(outcomes, places) for outcomes, places in runs])
        corrected = np.array([error_m(without_drift(outcomes, ROBOT.drift), places) for outcomes, places in runs])
        print(
            f"drift {drift}: median error {np.median(raw):.2f} m raw, {np.median(corrected):.2f} m corrected "
            f"(worst {raw.max():.2f} m and {corrected.max():.2f} m); worse in {(corrected > raw).sum()} of {len(runs)}"
        )


if __name__ == "__main__":
    main()
