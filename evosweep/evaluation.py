"""How well a policy does in the simulator."""

from pathlib import Path
from typing import Any

from evosweep.settings import EvaluateSettings
from evosweep.unused_settings import in_world, mention, refuse
from robot.file_kinds import Kind
from robot.outputs import check_outputs
from robot.policy import PolicySource, load_policy
from sim.world import Evaluation
from sim.worlds import world_named


def evaluate(policy: PolicySource, **settings: Any) -> Evaluation:
    """Mean coverage on episodes that no training has seen. The settings are the flags of `evosweep evaluate`."""
    source, policy, checked = policy, load_policy(policy), EvaluateSettings.from_arguments(settings)
    refuse(checked, in_world(checked, policy.world))
    world = world_named(policy.world)
    refused, harmless = world.unused_in_evaluation(checked)
    refuse(checked, refused)
    mention(checked, harmless)
    if checked.paths:
        folder, inputs = Path(checked.paths), [source, *checked.map_files]
        for file in {folder / "episode-0000.csv", *folder.glob("*episode-[0-9]*.csv")}:
            check_outputs([(file, Kind.PATH)], inputs)
    return world.evaluate(policy, checked)
