"""Plots how trainings went: a mean and a band for each setting, and the scores that they ended with."""

import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from robot.evolution import Generation
from robot.files import StrPath
from robot.track import Table
from sim.drawing.figures import save_figure
from sim.world import interval_of_mean

MOST_POINTS = 400  # of a line
MOST_WITH_MEANS = 3  # with more curves than this, the populations' means would only be clutter


class Curve(NamedTuple):
    name: str
    histories: Sequence[Sequence[Generation]]  # one for each seed
    scores: Sequence[float] = ()  # of their champions, on unseen episodes
    control_of: Sequence[str] = ()  # the curves that it is the random search for


def _colours(curves: Sequence[Curve]) -> dict[str, Any]:
    """No two settings share one. A control is grey, or has the colour of the one setting that it is for."""
    names = [curve.name for curve in curves if not curve.control_of]
    usual = [colour for number in range(10) if len(set(colour := colormaps["tab10"](number)[:3])) > 1]
    spread = colormaps["turbo"](np.linspace(0.05, 0.95, len(names)))
    colours = dict(zip(names, usual if len(names) <= len(usual) else spread, strict=False))
    controls = [curve for curve in curves if curve.control_of]
    return colours | {curve.name: colours[curve.control_of[0]] if controls[1:] else "0.35" for curve in controls}


def _draw_mean(axes: Axes, generations: Table, values: Table, **style: Any) -> Any:
    """`values` has a row for each seed. The confidence bands of a few seeds would be too wide to tell apart."""
    mean = values.mean(axis=0)
    (line,) = axes.plot(generations, mean, marker="o" * (len(generations) == 1), **style)
    if len(values) > 1:
        error = values.std(axis=0, ddof=1) / len(values) ** 0.5
        axes.fill_between(generations, mean - error, mean + error, color=style["color"], alpha=0.15, linewidth=0)
    return line


def _draw_scores(axes: Axes, curves: Sequence[Curve], colours: dict[str, Any]) -> None:
    for place, curve in enumerate(curves):
        scores, colour = np.array(curve.scores), colours[curve.name]
        low, high = interval_of_mean(scores, 0, 1) or (scores[0], scores[0])
        axes.plot([place + 0.2] * len(scores), scores, ".", color=colour, alpha=0.5)
        axes.vlines(place, low, high, color=colour, linestyle="--" if curve.control_of else "-")
        axes.plot(place, scores.mean(), "o", color=colour, markerfacecolor="white" if curve.control_of else colour)
    axes.set(title="Champions on unseen episodes", ylabel="Score, with 95% confidence", xlim=(-0.6, len(curves) - 0.3))
    axes.set_xticks(range(len(curves)), [str(number + 1) for number in range(len(curves))])
    axes.set_xlabel("Number in the key. Each small dot is a seed")


def save_history_plot(file: StrPath, curves: Sequence[Curve]) -> None:
    """A curve is as long as the shortest of its histories. Raises StorageError."""
    has_scores, colours = bool(curves[0].scores), _colours(curves)
    key_columns = 1 + (len(curves) > 3)
    figure = Figure((8 + 3 * has_scores, 6 + 0.22 * len(curves) / key_columns), dpi=120, layout="constrained")
    layout = "SF;NF" if has_scores else "S;N"
    panels = figure.subplot_mosaic(layout, height_ratios=(2, 1), width_ratios=(2, 1)[: 1 + has_scores])
    scores, sizes, lines = panels["S"], panels["N"], []
    with_means = len(curves) <= MOST_WITH_MEANS and all(len(curve.histories) == 1 for curve in curves)
    for curve in curves:
        length = min(map(len, curve.histories))
        shown = np.unique(np.linspace(0, length - 1, MOST_POINTS).round().astype(int))
        table = np.array([[history[place] for place in shown] for history in curve.histories], float)
        generations, best_scores, mean_scores, best_nodes, mean_nodes = np.moveaxis(table, 2, 0)
        style = {"color": colours[curve.name], "linestyle": "--" if curve.control_of else "-"}
        lines.append(_draw_mean(scores, generations[0], best_scores, **style))
        _draw_mean(sizes, generations[0], best_nodes, **style)
        for axes, means in ((scores, mean_scores), (sizes, mean_nodes)) if with_means else ():
            _draw_mean(axes, generations[0], means, **style | {"linestyle": ":"})
    title = "Best (solid) and mean (dotted) of each generation" if with_means else "The best of each generation"
    has_bands = any(len(curve.histories) > 1 for curve in curves)
    scores.set(
        title=title + ": mean of the seeds \N{PLUS-MINUS SIGN} standard error" * has_bands, ylabel="Score in training"
    )
    sizes.set(xlabel="Generation", ylabel="Size", ylim=0)
    for axes in (scores, sizes):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if has_scores:
        _draw_scores(panels["F"], curves, colours)
    for axes in panels.values():
        axes.grid(alpha=0.3)
    labels = [
        f"{number}. " * has_scores
        + textwrap.fill(curve.name, 100 // key_columns + 20 * has_scores, max_lines=2).replace("$", r"\$")
        + f" ({len(curve.histories)} seeds)" * (len(curve.histories) > 1 and not has_scores)
        for number, curve in enumerate(curves, 1)
    ]
    figure.legend(lines, labels, loc="outside lower center", ncols=key_columns, frameon=False)
    save_figure(file, figure)
