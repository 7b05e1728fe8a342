"""Shows what a robot can reach, as a picture with axes in metres or as text for a terminal."""

import math
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from robot.files import StrPath
from robot.maps.plan import FloorPlan, Mask, box_around
from sim.maps.reach import Reach

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

# Each kind of pixel: its label, colour and character.
_KINDS = (
    ("obstacle or unknown", "#3b4252", "#"),
    ("out of reach", "#ebcb8b", "-"),
    ("floor it can sweep", "#d8f0dc", " "),
    ("cliff", "#d7263d", "v"),
    ("not touched", "#8b93a5", "#"),
    ("floor that is guessed", "#a9cfe8", "."),
)
_SURE_LABELS = {"obstacle or unknown": "touched", "floor it can sweep": "floor that was driven on"}
_ZONE_COLOURS = ("#1f6fb2", "#b35900", "#00796b", "#a3317a", "#5c6b00", "#6d4c41", "#283593")
_KEEP_OUT_COLOUR, _DOCK_COLOUR = "#8e44ad", "#111111"


def _kinds(reach: Reach) -> NDArray[np.uint8]:
    plan = reach.plan
    kinds = np.asarray(plan.free.astype(np.uint8) + reach.floor + 3 * plan.cliff, np.uint8)
    if plan.guessed is not None:
        kinds[plan.guessed & (kinds == 0)], kinds[plan.guessed & reach.floor] = 4, 5
    return kinds


def _widest_pixel(mask: Mask) -> NDArray[np.intp]:
    """The middle of a room shaped like an L may lie outside it, so a name goes where it is widest."""
    rows, columns = box = box_around(mask)
    depths = ndimage.distance_transform_edt(np.pad(mask[box], 1))
    widest = np.argwhere(depths == depths.max())
    return np.asarray(widest[len(widest) // 2] + (rows.start - 1, columns.start - 1))


def reach_text(reach: Reach, columns: int = 78) -> str:
    """Each character shows the commonest kind of pixel under it, and is twice as tall as it is wide."""
    kinds = _kinds(reach)[::-1]
    across = math.ceil(max(kinds.shape) / columns)
    kinds = np.pad(kinds, ((0, -len(kinds) % (2 * across)), (0, -kinds.shape[1] % across)))
    blocks = kinds.reshape(len(kinds) // (2 * across), 2 * across, -1, across)
    counts = np.array([(blocks == kind).sum(axis=(1, 3)) for kind in range(len(_KINDS))])
    counts[0] = 4 * counts[0] + counts[4]  # walls are thin
    marks = np.array([mark for _, _, mark in _KINDS])[counts.argmax(axis=0)]
    plan, legend = reach.plan, "# obstacle or unknown, - out of reach, v cliff"
    legend += ", . guessed floor" * (plan.guessed is not None)
    for name, mask in plan.zones.items():
        if (inside := (mask & plan.free)[::-1]).any() and (label := name[:12]).isprintable():
            row, column = _widest_pixel(inside) // (2 * across, across)
            line = marks[row, max(0, column - len(label) // 2) :][: len(label)]
            line[:] = list(label[: len(line)])
    if plan.keep_out is not None:
        rows, columns_kept = np.nonzero((plan.keep_out & plan.free)[::-1])
        marks[rows // (2 * across), columns_kept // across] = "!"
        legend += ", ! keep out"
    if plan.dock:
        column, row = ((np.array(plan.dock[:2]) - plan.origin_m) // plan.pixel_m).astype(int)
        marks[(len(plan.free) - 1 - row) // (2 * across), column // across] = "@"
        legend += ", @ dock"
    return "\n".join([*map("".join, marks), f"{legend}; the rest is floor it can sweep"])


def save_reach_picture(file: StrPath, reach: Reach) -> None:
    from matplotlib.colors import ListedColormap
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch

    from sim.drawing.figures import save_figure

    plan, kinds = reach.plan, _kinds(reach)
    (height, width), (left_m, bottom_m) = kinds.shape, plan.origin_m
    figure = Figure((9, min(11, 1.6 + 8 * height / width)), dpi=120, layout="constrained")
    axes = figure.add_subplot(xlabel="x (m)", ylabel="y (m)")
    axes.imshow(
        kinds,
        ListedColormap([colour for _, colour, _ in _KINDS]),
        vmin=0,
        vmax=len(_KINDS) - 1,
        origin="lower",
        interpolation_stage="rgba",
        extent=(left_m, left_m + width * plan.pixel_m, bottom_m, bottom_m + height * plan.pixel_m),
    )
    title = f"{Path(plan.name).name}: {reach.floor_m2:.1f} m² for a robot {2 * reach.radius_m:g} m wide"
    axes.set_title(title, parse_math=False)
    shown = [_KINDS[kind] for kind in np.unique(kinds)]
    renamed = {} if plan.guessed is None else _SURE_LABELS
    keys: list[Artist] = [
        Patch(facecolor=colour, edgecolor="grey", label=renamed.get(label, label)) for label, colour, _ in shown
    ]
    keys += draw_marks(axes, plan)
    figure.legend(
        handles=keys,
        loc="outside lower center",
        ncols=min(len(keys), 4 if len(keys) > 6 else 6),
        frameon=False,
        columnspacing=1.2,
    )
    save_figure(file, figure)


def draw_marks(axes: Axes, plan: FloorPlan) -> list[Artist]:
    """Draw the zones, keep-out areas and dock over a map, and return the keys for its legend."""
    from matplotlib.patches import Patch

    keys: list[Artist] = []
    axes.set_autoscale_on(False)
    for (name, mask), colour in zip(plan.zones.items(), cycle(_ZONE_COLOURS)):
        _draw_zone(axes, plan, name, mask & plan.free, colour)
    if plan.keep_out is not None and (barred := plan.keep_out & plan.free).any():
        axes.contourf(*_outlined(plan, barred), levels=[0.5, 1.5], colors=_KEEP_OUT_COLOUR, alpha=0.6)
        keys.append(Patch(facecolor=_KEEP_OUT_COLOUR, alpha=0.6, edgecolor="grey", label="keep out"))
    if dock := plan.dock:
        keys += axes.plot(dock.x_m, dock.y_m, "o", color=_DOCK_COLOUR, markeredgecolor="white", label="dock", zorder=5)
        ahead = (28 * math.cos(dock.heading_rad), 28 * math.sin(dock.heading_rad))
        arrow = {"arrowstyle": "<|-", "color": _DOCK_COLOUR}
        axes.annotate("", (dock.x_m, dock.y_m), ahead, textcoords="offset points", arrowprops=arrow, zorder=5)
    return keys


def _outlined(plan: FloorPlan, mask: Mask) -> tuple[NDArray[np.float64], NDArray[np.float64], Mask]:
    """The x and y of the box around a mask, and its pixels there, with a rim so that a contour closes."""
    rows, columns = box_around(mask)
    x_m, y_m = (
        origin_m + (np.arange(span.start - 1, span.stop + 1) + 0.5) * plan.pixel_m
        for origin_m, span in zip(plan.origin_m, (columns, rows), strict=True)
    )
    return x_m, y_m, np.pad(mask[rows, columns], 1)


def _draw_zone(axes: Axes, plan: FloorPlan, name: str, mask: Mask, colour: str) -> None:
    if not mask.any():
        return
    axes.contour(*_outlined(plan, mask), levels=[0.5], colors=colour, linewidths=1.2)
    x_m, y_m = plan.centres_m(_widest_pixel(mask))
    box = {"boxstyle": "round,pad=0.2", "facecolor": "white", "edgecolor": colour, "alpha": 0.85}
    label = axes.text(x_m, y_m, name, color=colour, ha="center", va="center", bbox=box, parse_math=False)
    label.set_in_layout(False)
