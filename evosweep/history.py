"""A training run's history, as CSV and as a plot."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ga.checkpoints import CheckpointFolder
from robot.errors import InputError
from robot.evolution import Generation
from robot.file_kinds import Kind
from robot.files import StrPath
from robot.outputs import check_outputs, check_suffix, save_table

PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def read_history(run: StrPath) -> list[Generation]:
    """From a checkpoint folder, or the one beside a policy file. Raises InputError."""
    folder = CheckpointFolder(run if Path(run).is_dir() else Path(run).with_suffix(".checkpoint"))
    checkpoint = folder.load()
    if checkpoint is None or not checkpoint.generations:
        raise InputError(
            f"{run}: no history in {folder.path}. Give a checkpoint folder, or the policy file beside one."
        )
    return folder.history(checkpoint)


def plot_histories(file: StrPath, runs: Mapping[str, Sequence[Generation]]) -> None:
    """Best and mean score above, and size below, with a colour for each named run."""
    check_suffix(file, Kind.PICTURE, PLOT_SUFFIXES)
    from sim.drawing.figures import save_history_plot

    save_history_plot(file, runs)


def export_histories(runs: Sequence[str], csv: StrPath | None, save: StrPath | None) -> dict[str, list[Generation]]:
    """Read several, and write them to one table, one plot or both."""
    check_suffix(save, Kind.PICTURE, PLOT_SUFFIXES)
    check_outputs([(csv, Kind.TABLE), (save, Kind.PICTURE)], runs)
    histories = {run: read_history(run) for run in runs}
    if csv:
        save_table(csv, (*Generation._fields, "run"), ((*row, run) for run, rows in histories.items() for row in rows))
    if save:
        plot_histories(save, histories)
    return histories
