"""The commands `evaluate` and `show`."""

from typing import Annotated

from typer import Option

from evosweep.cli import common as flag
from evosweep.cli.common import detail_lines, given, report, tell


def evaluate(
    policy: flag.PolicyArgument,
    episodes: Annotated[int | None, Option(metavar="N", help="On each map, or in all without maps.")] = None,
    map: flag.Maps = None,
    seed: flag.Seed = None,
    robot: flag.Robot = None,
    drift: flag.Drift = None,
    blind: flag.Blind = None,
    width: flag.Width = None,
    height: flag.Height = None,
    dirt: flag.Dirt = None,
    furniture: flag.Furniture = None,
    walls: flag.Walls = None,
    steps: Annotated[int | None, Option(metavar="N", help="Grid: of an episode. [default: the policy's]")] = None,
    paths: Annotated[str | None, Option(metavar="DIR", help="Write a path file for each episode.")] = None,
    threads: flag.Threads = None,
    as_json: flag.Json = False,
) -> None:
    """Measure a policy's mean coverage in the simulator."""
    flags = given(locals(), "policy")
    from evosweep import evaluation

    result = evaluation.evaluate(policy, **flags)
    interval = f" (95% confidence: {result.interval[0]:.4f} to {result.interval[1]:.4f})" if result.interval else ""
    lines = [
        f"Coverage {result.coverage:.4f}{interval} over {result.episodes:,} episodes.",
        *detail_lines(result.details),
    ]
    figures = {"coverage": result.coverage, "interval": result.interval, "episodes": result.episodes}
    report(as_json, figures | result.details, "\n".join(lines))


def show(
    policy: flag.PolicyArgument,
    save: Annotated[str | None, Option(metavar="FILE", help="Also draw it, to a .png or .gif file.")] = None,
    as_json: flag.Json = False,
) -> None:
    """Print a policy as readable rules."""
    from robot.grid.language import EXACTLY_CLEAN
    from robot.policy import load_policy

    loaded = load_policy(policy)
    if save:
        from evosweep.studio.watching import save_policy_picture

        save_policy_picture(loaded, policy, save)
        tell(f"Saved {save}")
    title = f"# {'blind ' * loaded.blind}{loaded.world} policy, {loaded.nodes} {'moves' if loaded.tape else 'nodes'}"
    if isinstance(score := loaded.made.get("score"), float):
        checked = "checksum" in loaded.made
        title += f", scored {score:.4f}" if checked else f", trained to {score:.4f} (before any edit by hand)"
    elif loaded.made.get("edited"):
        title += f", edited since its training. For its score: evosweep evaluate {policy}"
    if " is 0" in loaded.rules():
        title += f'\n# In the file, "is 0" is the threshold {EXACTLY_CLEAN:g}. With 0, the test would never be true.'
    figures = {"world": loaded.world, "nodes": loaded.nodes, "rules": loaded.rules(), "made": loaded.made}
    report(as_json, figures, f"{title}\n{loaded.rules()}")
