"""The commands `train` and `history`."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from evosweep.cli import common as flag
from evosweep.cli.common import bar, given, live_status, report, tell
from robot.clock import clock_text
from robot.errors import InputError

if TYPE_CHECKING:
    from evosweep.training import Trainer, TrainResult


def train(
    settings_file: Annotated[
        str | None, Argument(metavar="[SETTINGS.yaml]", help="Flags override its settings.")
    ] = None,
    world: Annotated[str | None, Option(metavar="NAME", help="grid, floor or target. [default: grid]")] = None,
    algorithm: Annotated[str | None, Option(metavar="NAME", help="default or classic.")] = None,
    out: Annotated[str | None, Option(metavar="FILE", help="The policy file to write. [default: policy.json]")] = None,
    seed: flag.Seed = None,
    population: Annotated[int | None, Option(metavar="N", help="Trees or tapes in each generation.")] = None,
    rooms: Annotated[int | None, Option(metavar="N", help="Episodes for each tree in each generation.")] = None,
    generations: Annotated[int | None, Option(metavar="N", help="Stop after this many generations.")] = None,
    minutes: Annotated[float | None, Option(metavar="X", help="Stop after this much training.")] = None,
    map: flag.Maps = None,
    robot: flag.Robot = None,
    drift: flag.Drift = None,
    blind: flag.Blind = None,
    width: flag.Width = None,
    height: flag.Height = None,
    dirt: flag.Dirt = None,
    furniture: flag.Furniture = None,
    walls: flag.Walls = None,
    steps: Annotated[int | None, Option(metavar="N", help="Grid: of an episode. [default: one for each cell]")] = None,
    start: Annotated[str | None, Option(metavar="X,Y", help="Target: where the crowd starts.")] = None,
    goal: Annotated[str | None, Option(metavar="X,Y", help="Target: where it should arrive.")] = None,
    others: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="Any other setting, such as classic.mutation=0.02."),
    ] = None,
    threads: flag.Threads = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Score on this Dask cluster.")] = None,
    checkpoint: Annotated[str | None, Option(metavar="DIR", help="[default: beside the policy file]")] = None,
    resume: Annotated[bool | None, Option("--resume", help="Go on from the checkpoint.")] = None,
    history: Annotated[str | None, Option(metavar="FILE.csv", help="Write the scores of each generation.")] = None,
    watch: Annotated[bool, Option("--watch", help="Show the training in a window, at a pace to teach by.")] = False,
    save: Annotated[str | None, Option(metavar="FILE", help="Draw that view to a .png or .gif file instead.")] = None,
    as_json: flag.Json = False,
) -> None:
    """Evolve a policy and save it."""
    flags = given(locals(), "settings_file", "start", "goal", "others", "watch", "save")
    from evosweep.settings import merged
    from evosweep.training import Trainer, train_settings
    from evosweep.unused_settings import beside_picture, mention
    from evosweep.worlds.training import Operators
    from firmware_bridge.signals import StopRequest

    mention({"watch": watch}, beside_picture(save))
    if start or goal:
        flags["target"] = {"start": start, "goal": goal}
    for assignment in others or ():
        flags = merged(flags, _nested(assignment))
    settings = train_settings(settings_file, flags, save, default_out="policy.json")
    trainer: Trainer | None = None
    if watch or save:
        from evosweep.studio.training import watch_training

        result = watch_training(settings, Operators(), StopRequest(), save)
    else:
        with live_status(lambda: _status(trainer)), Trainer(settings) as trainer:
            result = trainer.run(StopRequest())
    if result.interrupted:
        tell("Stopped early. The best policy so far is saved; add --resume to go on.")
    figures = {name: value for name, value in vars(result).items() if name not in ("policy", "history", "details")}
    report(as_json, figures | result.details | {"out": settings.out}, _describe(result, settings.out))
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


def _status(trainer: "Trainer | None") -> str:
    if trainer is None or not trainer.evolution.history:
        return "Getting ready (the first time, this compiles the simulator)"
    latest, done = trainer.evolution.history[-1], min(1.0, trainer.share_done)
    left = clock_text(trainer.train_s * (1 - done) / done)
    best = f"best {latest.best_score:.4f}  size {latest.best_nodes}"
    return f"{bar(done)} generation {latest.generation}  {best}  {left} left"


def _describe(result: "TrainResult", out: str | None) -> str:
    size = f"{result.nodes} {'moves' if result.policy.tape else 'nodes'}"
    where = "" if result.policy.tape else " on unseen episodes"
    return "\n".join(
        [
            f"Trained {result.generations} generations in {result.train_s:.2f} s.",
            f"The champion has {size} and scores {result.score:.4f}{where}.",
            *flag.detail_lines(result.details),
            f"Saved {out}. Next: evosweep watch {out}",
        ]
    )


def history(
    runs: Annotated[list[str], Argument(metavar="RUN...", help="Checkpoint folders, or the policy files beside them.")],
    csv: Annotated[str | None, Option(metavar="FILE", help="Write every generation of every run.")] = None,
    save: Annotated[str | None, Option(metavar="FILE", help="Plot the runs together: .png, .svg or .pdf.")] = None,
    as_json: flag.Json = False,
) -> None:
    """Export, plot and compare training runs."""
    from evosweep.history import PLOT_SUFFIXES, plot_histories, read_history, write_histories
    from robot.file_kinds import Kind
    from robot.outputs import check_outputs, check_suffix

    check_suffix(save, Kind.PICTURE, PLOT_SUFFIXES)
    check_outputs([(csv, Kind.TABLE), (save, Kind.PICTURE)], runs)
    histories = {run: read_history(run) for run in runs}
    if csv:
        write_histories(csv, histories)
    if save:
        plot_histories(save, histories)
    latest = {run: rows[-1] for run, rows in histories.items()}
    lines = (
        f"{run}: {row.generation} generations, best {row.best_score:.4f}, mean {row.mean_score:.4f}"
        for run, row in latest.items()
    )
    report(as_json, {"runs": latest}, "\n".join(lines))
