"""The plot of several policies: coverage against time, and how each differs from the first."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from robot.files import StrPath
from robot.track import Table
from sim.drawing import palette
from sim.drawing.axes import time_unit
from sim.drawing.figures import save_figure
from sim.trials import MILESTONES

MOST_LABEL_CHARACTERS = 32

Gap = tuple[float, tuple[float, float] | None]  # a mean, and its interval


def plot_colour(colour: palette.Colour) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)


def label_of(name: str, most: int = MOST_LABEL_CHARACTERS) -> str:
    """A user's text, which stays text. The end of a file's name tells the most."""
    name = "".join(char if char.isprintable() else " " for char in name)
    return (name if len(name) <= most else "…" + name[1 - most :]).replace("$", r"\$")


def _colour(place: int) -> str:
    return plot_colour(palette.RIVALS[place % len(palette.RIVALS)])


def save_comparison_plot(
    file: StrPath, title: str, names: Sequence[str], times_s: Table, curves: Table, stretched: bool, gaps: Sequence[Gap]
) -> None:
    """`gaps` are of each policy but the first. `stretched` says that the episodes differ in length."""
    heights = [max(4.2, 0.25 * len(names)), *[0.9 + 0.24 * len(gaps)] * bool(gaps)]
    figure = Figure((9, sum(heights) + 0.4), dpi=110, layout="constrained")
    upper, *lower = figure.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    axes, (unit, unit_s) = upper.subplots(), time_unit(times_s[-1])
    for milestone in MILESTONES:
        axes.axhline(milestone, color=plot_colour(palette.FAINT), linestyle=":", linewidth=1)
    lines = []
    for place, curve in enumerate(curves):
        style = "-" if place < len(palette.RIVALS) else "--"
        lines += axes.plot(times_s / unit_s, curve, style, color=_colour(place), linewidth=2, clip_on=False)
    order = np.argsort(-curves[:, -1], kind="stable")  # as the lines end
    labels = [f"{label_of(names[place])}  {curves[place, -1]:.1%}" for place in order]
    axes.legend([lines[place] for place in order], labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    axes.set_title(label_of(title, 80), loc="left", fontsize=11)
    axes.set(xlabel=unit.capitalize() + ", with each episode scaled to the mean length" * stretched)
    axes.set(ylabel="Mean coverage", xlim=(0, times_s[-1] / unit_s or 1), ylim=(0, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.25)
    for part in lower:
        _draw_gaps(part.subplots(), names, gaps)
    save_figure(file, figure)


def _draw_gaps(axes: Axes, names: Sequence[str], gaps: Sequence[Gap]) -> None:
    axes.axvline(0, color=_colour(0), linewidth=2)
    for place, (mean, interval) in enumerate(gaps, 1):
        axes.plot(np.multiply(interval or (mean, mean), 100), (place, place), "|-", color=_colour(place), linewidth=2)
        axes.plot(100 * mean, place, "o", color=_colour(place), markersize=5)
    axes.set_yticks(range(1, len(names)), [label_of(name) for name in names[1:]])
    confidence = ", with 95% confidence" * bool(gaps[0][1])
    axes.set(xlabel=f"Points of coverage more than {label_of(names[0])}{confidence}", ylim=(len(gaps) + 0.6, 0.4))
    axes.grid(axis="x", alpha=0.25)
