"""How well a policy does in the simulator."""

from pathlib import Path
from typing import Any

from evosweep.settings import EvaluateSettings
from evosweep.unused_settings import in_world, mention, refuse, when
from evosweep.worlds.training import Evaluation
from robot.file_kinds import Kind
from robot.files import StrPath
from robot.outputs import check_outputs
from robot.policy import Policy, load_policy


def evaluate(policy: Policy | StrPath, **settings: Any) -> Evaluation:
    """Mean coverage on episodes that no training has seen. The settings are the flags of `evosweep evaluate`."""
    source, policy, checked = policy, load_policy(policy), EvaluateSettings.from_arguments(settings)
    refuse(checked, in_world(checked, policy.world))
    refuse(checked, when(policy.world == "floor", ["steps"], "a floor episode lasts three ideal times"))
    counts_only_cells = policy.world == "grid" and not (checked.maps or checked.paths)
    mention(checked, when(counts_only_cells, ["robot"], "every robot covers a generated grid room alike"))
    if checked.paths:
        folder, inputs = Path(checked.paths), [source, *checked.map_files]
        for file in {folder / "episode-0000.csv", *folder.glob("*episode-[0-9]*.csv")}:
            check_outputs([(file, Kind.PATH)], inputs)
    if policy.world == "floor":
        from evosweep.worlds.floor import evaluate as evaluate_in_world
    elif policy.world == "target":
        from evosweep.worlds.target import evaluate as evaluate_in_world
    else:
        from evosweep.worlds.grid import evaluate as evaluate_in_world
    return evaluate_in_world(policy, checked)
