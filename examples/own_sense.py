"""Evolve floor trees with a sense and a leaf of your own, and then run and validate the champion."""

import math

import evosweep


@evosweep.sense(0, 10)
def from_start_m(robot):
    """How far it believes it is from where it began."""
    return math.sqrt(robot.estimate.x_m**2 + robot.estimate.y_m**2)


@evosweep.leaf(turn_deg=(0, 90, 180), gap_m=(0.1, 0.25, 0.6))
class Spiral:
    """Half circles that grow by one gap a lap, until it bumps."""

    radius_m: float = 0.0

    def begin(self, robot, numbers):
        self.radius_m = 0.0
        return evosweep.move(numbers.turn_deg, distance_m=1)

    def go_on(self, robot, numbers):
        if robot.bumped:
            return None
        self.radius_m += numbers.gap_m / 2
        return evosweep.move(0, math.pi * self.radius_m, math.degrees(1 / self.radius_m))


if __name__ == "__main__":
    # Without `senses` and `leaves`, trees draw on yours and the built-in ones alike.
    choices = {"senses": ["from_start_m", "bump_side"], "leaves": ["spiral", "follow"]}
    trained = evosweep.train(world="floor", **choices, population=64, generations=15, seed=1, out="own.json")
    print(trained.policy)
    run = evosweep.run("own.json", emulated=True, minutes=5)
    print(f"Coverage {trained.score:.1%}, verdict: {evosweep.validate(run.log).verdict}")
