"""Trainings' histories, as CSV and as a plot."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from evosweep.settings import TrainSettings, flattened, in_brief
from ga.checkpoints import CheckpointFolder
from robot.errors import InputError
from robot.evolution import Generation
from robot.file_kinds import Kind
from robot.files import StrPath
from robot.outputs import check_outputs, check_suffix, save_table

PLOT_SUFFIXES = (".png", ".svg", ".pdf")


class Run(NamedTuple):
    name: str
    columns: dict[str, Any]  # its seed and settings, and whatever else holds for the whole run
    history: Sequence[Generation]


def _read_run(run: StrPath) -> tuple[dict[str, Any], list[Generation]]:
    folder = CheckpointFolder(run if Path(run).is_dir() else Path(run).with_suffix(".checkpoint"))
    checkpoint = folder.load()
    if checkpoint is None or not checkpoint.generations:
        raise InputError(
            f"{run}: no history in {folder.path}. Give a checkpoint folder, or the policy file beside one."
        )
    return checkpoint.settings, folder.history(checkpoint)


def read_history(run: StrPath) -> list[Generation]:
    """From a checkpoint folder, or the one beside a policy file. Raises InputError."""
    return _read_run(run)[1]


def plot_histories(file: StrPath, runs: Mapping[str, Sequence[Generation] | Sequence[Sequence[Generation]]]) -> None:
    """Score above and size below, with a colour for each name. A list of histories gives a mean and band."""
    check_suffix(file, Kind.PICTURE, PLOT_SUFFIXES)
    from sim.drawing.history_plot import Curve, save_history_plot

    groups: Mapping[str, Any] = runs
    save_history_plot(
        file, [Curve(name, [some] if isinstance(some[0], Generation) else some) for name, some in groups.items()]
    )


def cell(value: Any) -> Any:
    """A setting as it would be typed."""
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else value


def named(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} {'unset' if value in (None, []) else cell(value)}" for name, value in settings.items())


def save_runs(file: StrPath, runs: Sequence[Run]) -> None:
    """A row for each generation of each run. The runs have the same columns."""
    rows = ((*row, run.name, *map(cell, run.columns.values())) for run in runs for row in run.history)
    save_table(file, (*Generation._fields, "run", *runs[0].columns), rows)


def _by_settings(runs: Sequence[Run]) -> dict[str, list[Sequence[Generation]]]:
    """Runs that differ only in their seed go together, under the settings that tell them from the others."""
    differing = [name for name in runs[0].columns if len({str(run.columns[name]) for run in runs}) > 1]
    groups = defaultdict[str, list[Run]](list)
    for run in runs:
        groups[named({name: run.columns[name] for name in differing if name != "seed"})].append(run)
    return {
        (group[0].name if len(group) == 1 else name or "All runs"): [run.history for run in group]
        for name, group in groups.items()
    }


def export_histories(names: Sequence[str], csv: StrPath | None, save: StrPath | None) -> dict[str, list[Generation]]:
    """Read several, and write them to one table, one plot or both."""
    check_suffix(save, Kind.PICTURE, PLOT_SUFFIXES)
    check_outputs([(csv, Kind.TABLE), (save, Kind.PICTURE)], names)
    read = {name: _read_run(name) for name in names}
    usual = flattened(in_brief(TrainSettings().model_dump(mode="json")))
    given = {name: flattened(in_brief(settings)) for name, (settings, _) in read.items()}
    stated = dict.fromkeys(key for settings in given.values() for key, value in settings.items() if value is not None)
    runs = [Run(name, {key: given[name].get(key, usual.get(key)) for key in stated}, read[name][1]) for name in read]
    if csv:
        save_runs(csv, runs)
    if save:
        plot_histories(save, _by_settings(runs))
    return {name: history for name, (_, history) in read.items()}
