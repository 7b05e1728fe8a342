"""The commands `train`, `sweep` and `history`."""

from contextlib import nullcontext
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import evosweep
from evosweep.cli.flags import MAPS, ROOM, Json, flag, switch, takes
from evosweep.cli.printing import bar, detail_lines, live_status, report, tell, tell_saved
from robot.clock import clock_text
from robot.errors import InputError
from robot.signals import StopRequest

if TYPE_CHECKING:
    from evosweep.training import Trainer
    from robot.evolution import TrainResult

DEFAULT_OUT = "policy.json"


SettingsFile = Annotated[str | None, Argument(metavar="[SETTINGS.yaml]", help="Flags override its settings.")]
_NAMES = (
    "world from_ algorithm seed population rooms generations minutes map robot drift blind "
    f"{ROOM} steps senses leaves navigate start goal set threads scheduler"
)
_FLAGS = {
    "world": flag(str, "NAME", "grid, floor or target. [default: grid]"),
    "from_": flag(str, "POLICY", "Begin with this tree, or `nothing`. [default: champion on a floor map]", "--from"),
    "algorithm": flag(str, "NAME", "default or classic."),
    "population": flag(int, "N", "Trees or tapes in each generation."),
    "rooms": flag(int, "N", "Episodes for each tree in each generation."),
    "generations": flag(int, "N", "Stop after this many generations."),
    "minutes": flag(float, "X", "Stop after this much training."),
    "map": MAPS,
    "steps": flag(int, "N", "Grid: of an episode. [default: one for each cell]"),
    "senses": flag(list[str], "NAME,...", "Let trees test only these senses."),
    "leaves": flag(list[str], "NAME,...", "Let trees have only these leaves."),
    "navigate": switch("--navigate", "Floor: evolve a tree that uses a map, as `navigator` does."),
    "start": flag(str, "X,Y", "Target: where the crowd starts."),
    "goal": flag(str, "X,Y", "Target: where it should arrive."),
    "set": flag(list[str], "NAME=VALUE", "Any other setting, such as classic.mutation=0.02."),
    "scheduler": flag(str, "ADDRESS", "Work on this Dask cluster."),
}


@takes(
    f"out {_NAMES} random_search checkpoint resume history watch save",
    **_FLAGS,
    out=flag(str, "FILE", f"The policy file to write. [default: {DEFAULT_OUT}]"),
    random_search=switch("--random-search", "A control: breed nothing, and draw all but the best few anew."),
    checkpoint=flag(str, "DIR", "[default: beside the policy file]"),
    resume=switch("--resume", "Go on from the checkpoint."),
    history=flag(str, "FILE.csv", "Write the scores of each generation."),
    watch=switch("--watch", "Show the training in a window, at a pace to teach by."),
    save=flag(str, "FILE", "Draw that view to a .png or .gif file instead."),
)
def train(settings_file: SettingsFile = None, as_json: Json = False, **flags: Any) -> None:
    """Evolve a policy and save it."""
    watch, save, begun = flags.pop("watch", False), flags.pop("save", None), list["Trainer"]()
    flags = _as_settings(flags)
    with nullcontext() if watch or save else live_status(lambda: _status(*begun)):
        hooks: dict[str, Any] = {"on_start": begun.append, "stop": StopRequest(), "default_out": DEFAULT_OUT}
        result = evosweep.train(settings_file, watch=watch, save=save, **hooks, **flags)
    out = begun[0].settings.out
    if result.interrupted:
        tell("Stopped early. The best policy so far is saved; add --resume to go on.")
    figures = {name: value for name, value in vars(result).items() if name not in ("policy", "history", "details")}
    report(as_json, figures | result.details | {"out": out}, _describe(result, out, begun[0].task.scored_where))
    tell_saved(save)
    raise Exit(int(result.interrupted))


def _assigned(flag: str, assignment: str, example: str) -> tuple[str, str]:
    name, equals, text = assignment.partition("=")
    if not equals:
        raise InputError(f"{flag} {assignment}: there is no value. Write it as in classic.mutation={example}.")
    return name, text


def _as_settings(flags: dict[str, Any]) -> dict[str, Any]:
    from evosweep.settings import TrainSettings, merged, nested

    ends = [f"target.{name}={flags.pop(name)}" for name in ("start", "goal") if name in flags]
    for assignment in [*ends, *flags.pop("set", ())]:
        flags = merged(flags, nested(*_assigned("--set", assignment, "0.02")))
    if unknown := flags.keys() - TrainSettings.model_fields.keys():
        TrainSettings.parse(dict.fromkeys(unknown), "settings")  # or --set could reach the call's other arguments
    return flags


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


@takes(
    f"vary seeds no_control csv save out {_NAMES}",
    **_FLAGS,
    vary=flag(list[str], "NAME=A,B,...", "A setting and its values, such as population=50,100. May be repeated."),
    seeds=flag(int, "N", "Train each setting this many times, from --seed on. [default: 5]"),
    no_control=switch("--no-control", "Leave out random search."),
    csv=flag(str, "FILE", "Write every generation of every training, with its settings."),
    save=flag(str, "FILE", "Plot a mean and band for each setting: .png, .svg or .pdf."),
    out=flag(str, "DIR", "Save each training's policy in this folder."),
)
def sweep(settings_file: SettingsFile = None, as_json: Json = False, **flags: Any) -> None:
    """Train with several settings and seeds, and compare them with random search."""
    pairs = [_assigned("--vary", assignment, "0.01,0.1") for assignment in flags.pop("vary", ())]
    if len(vary := dict(pairs)) < len(pairs):
        raise InputError("--vary: a setting is named twice. Give its values together, as in population=50,100.")
    own = {name: flags.pop(name, None) for name in ("seeds", "csv", "save", "out")}
    own["control"], shares = not flags.pop("no_control", False), [0.0]
    flags = _as_settings(flags)
    with live_status(lambda: f"{bar(shares[-1])} {shares[-1]:.0%} of the trainings"):
        result = evosweep.sweep(settings_file, vary=vary, on_progress=shares.append, stop=StopRequest(), **own, **flags)
    if result.interrupted:
        tell("Stopped early. These are the trainings that had ended.")
    report(as_json, {"rows": result.rows, "interrupted": result.interrupted}, str(result))
    if result.rows:
        tell_saved(own["csv"], own["save"], own["out"])
    raise Exit(int(result.interrupted))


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
