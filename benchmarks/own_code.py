"""What users' own code costs: a sense and a leaf in training, a controller, and the Gymnasium environment.

python benchmarks/own_code.py
"""

import runpy
import statistics
import time
from pathlib import Path

import numpy as np

import evosweep
from robot.floor.learned import move_of
from robot.profile import RobotProfile
from sim.floor.body import FloorBody
from sim.maps.homes import generate_home

EXAMPLES = Path(__file__).parents[1] / "examples"
STEPS = 30_000


def robot_seconds_a_second(senses, leaves):
    """Trees of other leaves make other numbers of motions, so the choices differ in one name only."""
    simulated_s = []

    def fitness(tree, coverages, episodes):
        simulated_s.append(episodes.duration_s.sum())
        return coverages.mean()

    settings = {"world": "floor", "algorithm": "classic", "map": EXAMPLES / "maps" / "flat.txt", "generations": 12}
    trained = evosweep.train(**settings, senses=senses, leaves=leaves, fitness=fitness, threads=1)
    return sum(simulated_s) / trained.train_s


def training():
    runpy.run_path(str(EXAMPLES / "own_sense.py"))
    rows = {
        "built-in `travelled_m`": (["travelled_m", "bumped"], ["drive", "follow"]),
        "own `from_start_m` in its place": (["from_start_m", "bumped"], ["drive", "follow"]),
        "and own `spiral` in place of `drive`": (["from_start_m", "bumped"], ["spiral", "follow"]),
    }
    rounds = [[robot_seconds_a_second(*choices) for choices in rows.values()] for _ in range(3)]
    rates = list(map(statistics.median, zip(*rounds, strict=True)))
    for name, rate in zip(rows, rates, strict=True):
        print(f"training, {name}: {rate / 1e6:.2f} million robot-seconds a second, {rate / rates[0]:.2f}x")


def plain_steps_a_second(actions):
    """The baseline: the same motions, senses and guard in plain Python, with no reward."""
    robot, upcoming = RobotProfile(), iter(actions)
    controller = evosweep.load_policy(lambda _: move_of(next(upcoming))).controller(robot)
    body, motion, began_s = FloorBody(generate_home(0), robot, 1, 0), evosweep.Motion(), time.perf_counter()
    while controller.steps < len(actions) // 10:
        motion = controller.step(body.drive(motion))
    return controller.steps / (time.perf_counter() - began_s)


def environment():
    actions = np.random.default_rng(0).uniform(-1, 1, (STEPS, 3)).astype(np.float32)
    baseline = plain_steps_a_second(actions)
    for name, maps in (("one flat", EXAMPLES / "maps" / "flat.txt"), ("generated homes, as they are made", None)):
        env = evosweep.make_env(map=maps, seed=0)
        env.reset()
        began_s = time.perf_counter()
        for action in actions:
            if any(env.step(action)[2:4]):
                env.reset()
        rate = STEPS / (time.perf_counter() - began_s)
        print(f"environment, {name}: {rate:,.0f} steps a second, {rate / baseline:.1f}x plain Python")


if __name__ == "__main__":
    environment()
    training()
