"""What training on one home gains over the policy that it starts from, on episodes that no training has seen."""

import argparse
import tempfile
from pathlib import Path
from statistics import fmean

import evosweep
from sim.maps.homes import generate_home
from sim.maps.ros import write_ros_map

UNSEEN_SEED = 2027


def gain(home, start, episodes, **training):
    trained = evosweep.train(world="floor", map=home, from_=start, **training)
    before, after = (
        evosweep.evaluate(policy, map=home, episodes=episodes, seed=UNSEEN_SEED).coverage
        for policy in (start, trained.policy)
    )
    points, size = 100 * (after - before), f"{trained.generations} generations, {trained.nodes} nodes"
    print(f"{home}: {before:.4f} to {after:.4f} ({points:+.2f} points) with {size}", flush=True)
    return points


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maps", nargs="*")
    parser.add_argument("--generated", type=int, default=0, help="so many generated homes as well")
    parser.add_argument("--start", default="champion")
    parser.add_argument("--minutes", type=float, default=1)
    parser.add_argument("--episodes", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        generated = [Path(folder) / f"generated-{seed}.yaml" for seed in range(asked.generated)]
        for seed, file in enumerate(generated):
            write_ros_map(file, generate_home(seed))
        gains = [
            gain(home, asked.start, asked.episodes, minutes=asked.minutes, seed=asked.seed)
            for home in [*asked.maps, *generated]
        ]
    print(f"Mean gain {fmean(gains):+.2f} points, least {min(gains):+.2f}")


if __name__ == "__main__":
    main()
