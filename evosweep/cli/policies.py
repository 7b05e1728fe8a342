"""The commands `evaluate`, `show` and `watch`."""

from typing import Annotated, Any

from typer import Argument, Option

import evosweep
from evosweep.cli.flags import MAPS, ROOM, Json, PolicyArgument, flag, takes
from evosweep.cli.printing import detail_lines, report, tell_saved


@takes(
    f"episodes map seed robot drift blind {ROOM} steps paths threads",
    episodes=flag(int, "N", "On each map, or in all without maps."),
    map=MAPS,
    steps=flag(int, "N", "Grid: of an episode. [default: the policy's]"),
    paths=flag(str, "DIR", "Write a path file for each episode."),
)
def evaluate(policy: PolicyArgument, as_json: Json = False, **flags: Any) -> None:
    """Measure a policy's mean coverage in the simulator."""
    result = evosweep.evaluate(policy, **flags)
    interval = f" (95% confidence: {result.interval[0]:.4f} to {result.interval[1]:.4f})" if result.interval else ""
    lines = [
        f"Coverage {result.coverage:.4f}{interval} over {result.episodes:,} episodes.",
        *detail_lines(result.details),
    ]
    figures = {"coverage": result.coverage, "interval": result.interval, "episodes": result.episodes}
    report(as_json, figures | result.details, "\n".join(lines))


def show(
    policy: PolicyArgument,
    save: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Write it as a policy (.json), as rules to edit (.txt), or draw it (.png, .gif)."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Print a policy as rules, which can be edited and loaded back."""
    from evosweep.showing import save_policy
    from robot.grid.cells import EXACTLY_CLEAN

    loaded = evosweep.load_policy(policy)
    save_policy(policy, save or [])
    tell_saved(*save or ())
    hint = f'\n# In a .json file, "is 0" is the threshold {EXACTLY_CLEAN:g}. With 0, the test would never be true.'
    figures = {"world": loaded.world, "nodes": loaded.nodes, "rules": loaded.rules(), "made": loaded.made}
    report(as_json, figures, str(loaded) + hint * (" is 0" in loaded.rules()))


@takes(f"save size frames map seed steps minutes world robot drift blind {ROOM}")
def watch(
    policies: Annotated[
        list[str],
        Argument(
            metavar="POLICY...",
            help="A policy file, or a built-in: navigator, champion, planner, bounce. Up to 8 play side by side.",
            show_default=False,
        ),
    ],
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Play one policy or several in a fresh room, in a window or into a picture."""
    from evosweep.watching import Watched, outcome_text

    result = evosweep.watch(policies, **flags)
    if isinstance(result, Watched):
        parts, gap = [f"With seed {result.seed} it {outcome_text(result)}."], " "
    else:
        parts, gap = [f"With seed {result.seed}:", *(f"  {row.name} {outcome_text(row)}." for row in result.rows)], "\n"
    report(as_json, result, gap.join(parts + [f"Saved {result.saved}"] * bool(result.saved)))
