"""Learn a linear policy in the Gymnasium environment by the cross-entropy method, and run it on a chassis."""

import numpy as np

import evosweep

env = evosweep.make_env(senses=["bumped", "bump_side", "random"], minutes=20)


def policy_of(weights):
    return lambda observation: np.tanh(weights @ np.append(observation, 1))


def swept_m2(weights, seed):
    (observation, _), predict, total, over = env.reset(seed=seed), policy_of(weights), 0.0, False
    while not over:
        observation, reward, terminated, truncated, _ = env.step(predict(observation))
        total, over = total + reward, terminated or truncated
    return total


random, mean, spread = np.random.default_rng(0), np.zeros((3, 4)), np.full((3, 4), 2.0)
for generation in range(10):
    tries = random.normal(mean, spread, (30, 3, 4))
    rewards = [sum(swept_m2(weights, seed) for seed in (generation, generation + 100)) / 2 for weights in tries]
    best = tries[np.argsort(rewards)[-6:]]
    mean, spread = best.mean(axis=0), best.std(axis=0) + 0.05
    print(f"generation {generation + 1}: {np.mean(rewards):.1f} m2")

learned = env.controller(policy_of(mean))
print(f"Coverage {evosweep.evaluate(learned, episodes=8).coverage:.1%}")
run = evosweep.run(learned, emulated=True, chassis="roomba", minutes=2)
print(f"{run.steps} steps on an emulated Roomba, which ended with: {run.stop_reason}")
