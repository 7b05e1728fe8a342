"""Drive with a Python object in place of a tree. The guard, the log and the checks stay around it."""

import random

import evosweep


class Wanderer:
    """Turns away from each bump, and further where it has lingered."""

    def reset(self, seed):
        self.random = random.Random(seed)

    def decide(self, observation):
        senses = observation.senses
        away = -1 if senses["bump_side"] > 0 else 1
        most_deg = 180 if senses["lingered_s"] > 30 else 110
        return evosweep.move(away * senses["bumped"] * self.random.uniform(20, most_deg))


if __name__ == "__main__":
    print(f"Coverage {evosweep.evaluate(Wanderer(), episodes=8).coverage:.1%}")
    run = evosweep.run(Wanderer(), emulated=True, minutes=5)
    print("verdict:", evosweep.validate(run.log, policy=Wanderer()).verdict)
