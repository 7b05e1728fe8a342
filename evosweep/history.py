"""A training run's history, as CSV and as a plot."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ga.checkpoints import CheckpointFolder
from ga.loop import Generation
from robot.errors import InputError
from robot.file_kinds import Kind
from robot.files import StrPath
from robot.outputs import check_suffix, save
from sim.figures import save_figure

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


def write_csv(file: StrPath, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(header)
    # A spreadsheet would take text that starts with one of these for a formula.
    writer.writerows(
        [f"'{cell}" if isinstance(cell, str) and cell[:1] in tuple("=+-@\t\r") else cell for cell in row]
        for row in rows
    )
    save(file, Kind.TABLE, text.getvalue())


def write_history(file: StrPath, history: Sequence[Generation]) -> None:
    write_csv(file, Generation._fields, history)


def write_histories(file: StrPath, runs: Mapping[str, Sequence[Generation]]) -> None:
    write_csv(file, (*Generation._fields, "run"), ((*row, name) for name, rows in runs.items() for row in rows))


def plot_histories(file: StrPath, runs: Mapping[str, Sequence[Generation]]) -> None:
    """Best and mean score above, and size below, with a colour for each named run."""
    check_suffix(file, Kind.PICTURE, PLOT_SUFFIXES)
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 6), dpi=120, layout="constrained")
    scores, sizes = figure.subplots(2, sharex=True, height_ratios=(2, 1))
    lines = []
    for history in runs.values():
        numbers, best_scores, mean_scores, best_nodes, mean_nodes = zip(*history, strict=True)
        lines += scores.plot(numbers, best_scores, marker="o" if len(history) == 1 else "")
        colour = lines[-1].get_color()
        scores.plot(numbers, mean_scores, ":", color=colour)
        sizes.plot(numbers, best_nodes, color=colour)
        sizes.plot(numbers, mean_nodes, ":", color=colour)
    scores.set(title="Best (solid) and mean (dotted) of each generation", ylabel="Score on training episodes")
    sizes.set(xlabel="Generation", ylabel="Nodes", ylim=0)
    scores.legend(lines, [name.replace("$", r"\$") for name in runs], loc="lower right")
    for axes in (scores, sizes):
        axes.grid(alpha=0.3)
    save_figure(file, figure)
