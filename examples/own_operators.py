"""Train with your own fitness, selection and mutation. Each can also be passed alone."""

import numpy as np

import evosweep
from evosweep import Branch

MOVES = ["up", "down", "left", "right"]
SENSES = ["dirt:0,-1", "dirt:0,1", "dirt:-1,0", "dirt:1,0"]


def worst_rooms(tree, coverages, episodes):
    """Judge a tree by its worst quarter of the rooms, so that it is reliable, and count its bumps against it."""
    return np.sort(coverages)[: max(1, len(coverages) // 4)].mean() - 0.001 * episodes.bumps.mean()


def by_rank(scores, count, random):
    """Draw parents with a chance that falls with their rank."""
    ranked = np.argsort(-scores, kind="stable").tolist()
    return random.choices(ranked, [1 / (rank + 1) for rank in range(len(ranked))], k=count)


def add_a_rule(tree, random):
    """Somewhere in the tree, add "if that cell is dirty, make this move"."""
    if isinstance(tree, Branch) and random.random() < 0.7:
        side = random.choice(["low", "high"])
        return tree._replace(**{side: add_a_rule(getattr(tree, side), random)})
    return Branch(random.choice(SENSES), 1e-9, tree, random.choice(MOVES))


trained = evosweep.train(fitness=worst_rooms, selection=by_rank, mutation=add_a_rule, population=200, seed=1)
print(trained.policy.rules())
print(f"{trained.nodes} nodes, coverage {trained.score:.1%}")
