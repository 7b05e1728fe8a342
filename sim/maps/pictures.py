"""Shows what a robot can reach, as a picture with axes in metres or as text for a terminal."""

import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from robot.files import StrPath
from sim.maps.reach import Reach

# Each kind of pixel: its label, colour and character.
_KINDS = (
    ("obstacle or unknown", "#3b4252", "#"),
    ("out of reach", "#ebcb8b", "-"),
    ("floor it can sweep", "#d8f0dc", " "),
    ("cliff", "#d7263d", "v"),
)
_TEXT_LEGEND = "# obstacle or unknown, - out of reach, v cliff; the rest is floor it can sweep"


def _kinds(reach: Reach) -> NDArray[np.uint8]:
    return np.asarray(reach.plan.free.astype(np.uint8) + reach.floor + 3 * reach.plan.cliff, np.uint8)


def reach_text(reach: Reach, columns: int = 78) -> str:
    """Each character shows the commonest kind of pixel under it, and is twice as tall as it is wide."""
    kinds = _kinds(reach)[::-1]
    across = math.ceil(max(kinds.shape) / columns)
    kinds = np.pad(kinds, ((0, -len(kinds) % (2 * across)), (0, -kinds.shape[1] % across)))
    blocks = kinds.reshape(len(kinds) // (2 * across), 2 * across, -1, across)
    counts = np.array([(blocks == kind).sum(axis=(1, 3)) for kind in range(len(_KINDS))])
    counts[0] *= 4  # walls are thin
    rows = ("".join(_KINDS[kind][2] for kind in row) for row in counts.argmax(axis=0))
    return "\n".join([*rows, _TEXT_LEGEND])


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
    patches = [Patch(facecolor=colour, edgecolor="grey", label=label) for label, colour, _ in shown]
    figure.legend(handles=patches, loc="outside lower center", ncols=len(patches), frameon=False)
    save_figure(file, figure)
