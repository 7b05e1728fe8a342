"""How fast the target world's searches learn, and how short their routes are.

    python benchmarks/target_routes.py [MAP...]

In the empty arena: generations until half of a crowd of 100 arrives, for 100 random targets.
On each map: the route between two far-apart points, against the shortest one by a breadth-first search.
"""

import argparse
import math
import statistics
import time
from collections import deque
from random import Random

import numpy as np

import evosweep
from evosweep.settings import TrainSettings
from evosweep.training import Trainer
from robot.grid.cells import MOVES
from robot.tape import runs_of
from sim.maps.reach import Reach
from sim.maps.reading import read_map

SIZE_M, RADIUS_M, MOVE_M = 0.25, 0.17, 0.05


def generations_to_arrive(goal, seed, classic, patience):
    algorithm = "classic" if classic else "default"
    trainer = Trainer(TrainSettings(world="target", algorithm=algorithm, seed=seed, target={"goal": goal}))
    for number in range(1, patience + 1):
        trainer.step()
        if trainer.task.course.play(trainer.population.candidates).arrived.sum() >= 50:
            return number
    return math.inf


def arena(classic, patience):
    random, goals = Random(0), []
    while len(goals) < 100:
        goal = (random.uniform(0, 700), random.uniform(0, 400))
        if math.dist(goal, (350, 200)) > 25:
            goals.append(goal)
    counts = [generations_to_arrive(goal, seed, classic, patience) for seed, goal in enumerate(goals)]
    print(
        f"arena, {'classic' if classic else 'default'}: half arrive in generation {statistics.median(counts):g} "
        f"(median; worst {max(counts):g}); {counts.count(math.inf)} of 100 targets missed in {patience} generations"
    )


def walk(reach, start_m):
    """The fewest moves to each place that can be reached, nearest first. It shares no code with the target world."""
    moves, queue = {(0, 0): 0}, deque([(0, 0)])
    while queue:
        x, y = queue.popleft()
        for place in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
            if place not in moves and reach.plan.look_up(reach.fits, np.multiply(place, MOVE_M) + start_m):
                moves[place] = moves[x, y] + 1
                queue.append(place)
    return {(start_m[0] + x * MOVE_M, start_m[1] + y * MOVE_M): count for (x, y), count in moves.items()}


def route(map_file, seeds):
    reach = Reach(read_map(map_file), RADIUS_M, 0.25)
    *_, start_m = walk(reach, reach.plan.centres_m(np.argwhere(reach.fits)[0]).tolist())
    moves = walk(reach, start_m)
    *_, goal_m = moves
    shortest = min(count for place, count in moves.items() if math.dist(place, goal_m) <= SIZE_M + 1e-9)
    ratios, turns, seconds = [], [], []
    for seed in range(seeds):
        began = time.perf_counter()
        tape = evosweep.train(
            world="target", map=map_file, seed=seed, target={"start": start_m, "goal": goal_m}
        ).policy.tape
        seconds.append(time.perf_counter() - began)
        points_m = np.cumsum([MOVES[move] for move in tape], axis=0) * (MOVE_M, -MOVE_M) + start_m
        arrives = reach.plan.look_up(reach.fits, points_m).all() and math.dist(points_m[-1], goal_m) <= SIZE_M + 1e-6
        ratios.append(len(tape) / shortest if arrives else math.inf)
        turns.append(len(runs_of(tape)) - 1)
    print(
        f"{map_file}: shortest {shortest} moves; found {statistics.median(ratios):.3f}x (worst {max(ratios):.3f}x) "
        f"with {statistics.median(turns):g} turns, in at most {max(seconds):.1f} s"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("maps", nargs="*")
    parser.add_argument("--seeds", type=int, default=3, help="runs on each map")
    arguments = parser.parse_args()
    arena(classic=False, patience=50)
    arena(classic=True, patience=300)
    for map_file in arguments.maps:
        route(map_file, arguments.seeds)


if __name__ == "__main__":
    main()
