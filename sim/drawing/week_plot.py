"""The plot of a home's runs: how often each place was missed, and each run's coverage."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from robot.files import StrPath
from sim.drawing import palette
from sim.drawing.comparison_plot import label_of, plot_colour
from sim.drawing.figures import save_figure
from sim.maps.misses import Misses, Place
from sim.maps.pictures import draw_marks

MOST_LABELS = 14
_KINDS = {
    "obstacle": palette.WALL,
    "out of reach, or not asked for": palette.OUT_OF_REACH,
    "always cleaned": palette.SWEPT,
    "sometimes missed": palette.paler(palette.MISSED, 0.3),
    "missed in most runs": palette.MISSED,
    "missed in every run": palette.paler(palette.RED, 0.85),
}


class Bar(NamedTuple):
    label: str
    coverage: float | None
    job_coverage: float | None
    counted: bool


def save_week_plot(file: StrPath, misses: Misses, bars: Sequence[Bar]) -> None:
    rows, columns = misses.asked.shape
    heights = [min(9, 1.7 + 8.3 * rows / columns), 2.3]
    figure = Figure((9, sum(heights)), dpi=110, layout="constrained")
    upper, lower = figure.subfigures(2, height_ratios=heights, squeeze=False)[:, 0]
    axes = upper.add_subplot(xlabel="x (m)", ylabel="y (m)")
    keys = _draw_map(axes, misses) + draw_marks(axes, misses.lattice.plan)
    _number_places(axes, misses.places)
    upper.legend(handles=keys, loc="outside lower center", ncols=4, frameon=False, fontsize=9)
    _draw_bars(lower.subplots(), bars)
    save_figure(file, figure)


def _draw_map(axes: Axes, misses: Misses) -> list[Patch]:
    plan, pixel_m, centres_m, _ = misses.lattice
    always = misses.often & (misses.missed == misses.asked)
    layers = plan.look_up(plan.free, centres_m), misses.asked > 0, misses.missed > 0, misses.often, always
    kinds = np.max([number * layer for number, layer in enumerate(layers, 1)], axis=0)
    (left_m, bottom_m), (height_m, width_m) = plan.origin_m, np.multiply(kinds.shape, pixel_m)
    extent = left_m, left_m + width_m, bottom_m, bottom_m + height_m
    axes.imshow(np.array([*_KINDS.values()], np.uint8)[kinds], origin="lower", extent=extent)
    runs = f"{misses.runs:,} run{'s' * (misses.runs != 1)}"
    axes.set_title(f"{label_of(Path(plan.name).name)}: the floor missed in {runs}", fontsize=11)
    return [
        Patch(facecolor=plot_colour(colour), edgecolor="grey", label=label)
        for kind, (label, colour) in enumerate(_KINDS.items())
        if (kinds == kind).any()
    ]


def _number_places(axes: Axes, places: Sequence[Place]) -> None:
    """Each number goes beside its place, as clear of the other labels and of the map's edge as it can be."""
    colour, corners_m = plot_colour(palette.MISSED_LABEL), axes.viewLim.get_points()
    plate = {"boxstyle": "round,pad=0.25", "facecolor": colour, "edgecolor": "white"}
    offsets_m = np.array([(1, 1), (-1, 1), (1, -1), (-1, -1)]) * 0.033 * np.ptp(corners_m, axis=0).max()
    for number, place in enumerate(places, 1):
        taken_m = np.reshape([text.get_position() for text in axes.texts], (-1, 1, 2))
        choices_m = offsets_m + np.array([place.x_m, place.y_m])
        # Labels are wider than they are tall.
        to_labels_m = np.abs((choices_m - taken_m) / (2, 1)).max(axis=2).min(axis=0, initial=np.inf)
        to_edge_m = np.minimum(choices_m - corners_m[0], corners_m[1] - choices_m).min(axis=1)
        axes.annotate(
            *(str(number), (place.x_m, place.y_m), tuple(choices_m[np.minimum(to_labels_m, to_edge_m).argmax()])),
            color="white",
            ha="center",
            va="center",
            bbox=plate,
            arrowprops={"arrowstyle": "-", "color": colour, "shrinkB": 0},
            zorder=6,
        )


def _draw_bars(axes: Axes, bars: Sequence[Bar]) -> None:
    colours = [plot_colour(palette.GREEN if bar.counted else palette.FAINT) for bar in bars]
    drawn = axes.bar(range(len(bars)), [bar.coverage or 0 for bar in bars], 0.7, color=colours)
    if len(bars) <= MOST_LABELS:
        axes.bar_label(drawn, [_bar_text(bar) for bar in bars], fontsize=8, padding=2)
    shown = range(0, len(bars), math.ceil(len(bars) / MOST_LABELS))
    labels = [label_of(bars[place].label, 18) for place in shown]
    is_crowded = len(labels) * max(map(len, labels)) > 100
    axes.set_xticks(shown, labels, fontsize=9, rotation=30 * is_crowded, ha="right" if is_crowded else "center")
    margin = max(0, 5 - len(bars)) / 2 + 0.6
    axes.set(ylabel="Coverage", yticks=(0, 0.5, 1), ylim=(0, 1.3), xlim=(-margin, len(bars) - 1 + margin))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)


def _bar_text(bar: Bar) -> str:
    if bar.coverage is None:
        return "unknown"
    job = "" if bar.job_coverage is None else f"\njob {bar.job_coverage:.0%}"
    return f"{bar.coverage:.0%}" + (job if bar.counted else "\nleft out")
