"""The commands `train` and `history`."""

from contextlib import nullcontext
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import evosweep
from evosweep.cli.flags import MAPS, ROOM, Json, flag, switch, takes
from evosweep.cli.printing import bar, detail_lines, live_status, report, tell
from robot.clock import clock_text
from robot.errors import InputError
from robot.signals import StopRequest

if TYPE_CHECKING:
    from evosweep.training import Trainer
    from robot.evolution import TrainResult

DEFAULT_OUT = "policy.json"


@takes(
    f"world from_ algorithm out seed population rooms generations minutes map robot drift blind {ROOM} steps senses "
    "leaves navigate random_search start goal set threads scheduler checkpoint resume history watch save",
    world=flag(str, "NAME", "grid, floor or target. [default: grid]"),
    from_=flag(str, "POLICY", "Begin with this tree, or `nothing`. [default: champion on a floor map]", "--from"),
    random_search=switch("--random-search", "A control: breed nothing, and draw all but the best few anew."),
    algorithm=flag(str, "NAME", "default or classic."),
    out=flag(str, "FILE", f"The policy file to write. [default: {DEFAULT_OUT}]"),
    population=flag(int, "N", "Trees or tapes in each generation."),
    rooms=flag(int, "N", "Episodes for each tree in each generation."),
    generations=flag(int, "N", "Stop after this many generations."),
    minutes=flag(float, "X", "Stop after this much training."),
    map=MAPS,
    steps=flag(int, "N", "Grid: of an episode. [default: one for each cell]"),
    senses=flag(list[str], "NAME,...", "Let trees test only these senses."),
    leaves=flag(list[str], "NAME,...", "Let trees have only these leaves."),
    navigate=switch("--navigate", "Floor: evolve a tree that uses a map, as `navigator` does."),
    start=flag(str, "X,Y", "Target: where the crowd starts."),
    goal=flag(str, "X,Y", "Target: where it should arrive."),
    set=flag(list[str], "NAME=VALUE", "Any other setting, such as classic.mutation=0.02."),
    scheduler=flag(str, "ADDRESS", "Score on this Dask cluster."),
    checkpoint=flag(str, "DIR", "[default: beside the policy file]"),
    resume=switch("--resume", "Go on from the checkpoint."),
    history=flag(str, "FILE.csv", "Write the scores of each generation."),
    watch=switch("--watch", "Show the training in a window, at a pace to teach by."),
    save=flag(str, "FILE", "Draw that view to a .png or .gif file instead."),
)
def train(
    settings_file: Annotated[
        str | None, Argument(metavar="[SETTINGS.yaml]", help="Flags override its settings.")
    ] = None,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Evolve a policy and save it."""
    from evosweep.settings import TrainSettings, merged
    from robot.records import plain_name

    watch, save, begun = flags.pop("watch", False), flags.pop("save", None), list["Trainer"]()
    ends = [f"target.{name}={flags.pop(name)}" for name in ("start", "goal") if name in flags]
    for assignment in [*ends, *flags.pop("set", ())]:
        flags = merged(flags, _nested(assignment))
    if not set(map(plain_name, flags)) <= TrainSettings.model_fields.keys():
        TrainSettings.from_arguments(flags)  # which refuses it, or --set could reach the call's other arguments
    with nullcontext() if watch or save else live_status(lambda: _status(*begun)):
        hooks: dict[str, Any] = {"on_start": begun.append, "stop": StopRequest(), "default_out": DEFAULT_OUT}
        result = evosweep.train(settings_file, watch=watch, save=save, **hooks, **flags)
    out = begun[0].settings.out
    if result.interrupted:
        tell("Stopped early. The best policy so far is saved; add --resume to go on.")
    figures = {name: value for name, value in vars(result).items() if name not in ("policy", "history", "details")}
    report(as_json, figures | result.details | {"out": out}, _describe(result, out, begun[0].task.scored_where))
    if save:
        tell(f"Saved {save}")
    raise Exit(int(result.interrupted))


def _nested(assignment: str) -> dict[str, Any]:
    name, equals, text = assignment.partition("=")
    if not equals:
        raise InputError(f"--set {assignment}: there is no value. Write NAME=VALUE, as in classic.mutation=0.02.")
    value: Any = text
    for part in reversed(name.split(".")):
        value = {part: value}
    return dict(value)


def _status(trainer: Trainer | None = None) -> str:
    if trainer is None or not trainer.history:
        return "Getting ready (the first time, this compiles the simulator)"
    latest, done = trainer.history[-1], min(1.0, trainer.share_done)
    left = clock_text(trainer.train_s * (1 - done) / done)
    best = f"best {latest.best_score:.4f}  size {latest.best_nodes}"
    return f"{bar(done)} generation {latest.generation}  {best}  {left} left"


def _describe(result: TrainResult, out: str | None, where: str) -> str:
    return "\n".join(
        [
            f"Trained {result.generations} generations in {result.train_s:.2f} s.",
            f"The champion has {result.policy.size_text} and scores {result.score:.4f}{where}.",
            *detail_lines(result.details),
            f"Saved {out}. Next: evosweep watch {out}",
        ]
    )


def history(
    runs: Annotated[list[str], Argument(metavar="RUN...", help="Checkpoint folders, or the policy files beside them.")],
    csv: Annotated[str | None, Option(metavar="FILE", help="Write every generation of every run.")] = None,
    save: Annotated[str | None, Option(metavar="FILE", help="Plot the runs together: .png, .svg or .pdf.")] = None,
    as_json: Json = False,
) -> None:
    """Export, plot and compare training runs."""
    from evosweep.history import export_histories

    latest = {run: rows[-1] for run, rows in export_histories(runs, csv, save).items()}
    lines = (
        f"{run}: {row.generation} generations, best {row.best_score:.4f}, mean {row.mean_score:.4f}"
        for run, row in latest.items()
    )
    report(as_json, {"runs": latest}, "\n".join(lines))
