"""matplotlib's figures: saving one, and the plot of some trainings' histories."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from robot.evolution import Generation
from robot.file_kinds import MAKER, Kind
from robot.files import StrPath
from robot.outputs import save


def save_figure(file: StrPath, figure: Figure) -> None:
    """In the format of its suffix. Raises StorageError."""
    form = Path(file).suffix[1:].lower()
    mark: dict[str, Any] = {"pil_kwargs": {"comment": MAKER}} if "jp" in form else {"metadata": {"Creator": MAKER}}
    figure.savefig(picture := io.BytesIO(), format=form, **mark)
    save(file, Kind.PICTURE, picture.getvalue())


def save_history_plot(file: StrPath, runs: Mapping[str, Sequence[Generation]]) -> None:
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
