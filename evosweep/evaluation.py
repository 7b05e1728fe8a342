"""How well a policy does in the simulator."""

from typing import Any

from evosweep.settings import EvaluateSettings
from evosweep.worlds.training import Evaluation
from robot.files import StrPath
from robot.policy import Policy, load_policy


def evaluate(policy: Policy | StrPath, **settings: Any) -> Evaluation:
    """Mean coverage on episodes that no training has seen. The settings are the flags of `evosweep evaluate`."""
    policy = load_policy(policy)
    if policy.world == "floor":
        from evosweep.worlds.floor import evaluate as evaluate_in_world
    elif policy.world == "target":
        from evosweep.worlds.target import evaluate as evaluate_in_world
    else:
        from evosweep.worlds.grid import evaluate as evaluate_in_world
    return evaluate_in_world(policy, EvaluateSettings.from_arguments(settings))
