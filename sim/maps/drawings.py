"""Text drawings: one character for each square of a floor plan."""

import re
from pathlib import Path

import numpy as np
from pydantic import Field

from robot.errors import InputError
from robot.file_kinds import Kind
from robot.files import StrPath, read_text
from robot.maps.plan import COARSEST_PIXEL_M, FINEST_PIXEL_M, FloorPlan, check_size
from robot.outputs import save
from robot.records import Record
from sim.maps.images import joined_to_edge

MAX_DRAWING_BYTES = 20_000_000
MAX_DRAWING_LINES = 20_000
WALL, FLOOR, CLIFF, BLANK = "#.v "
LEGEND = "# is wall, . is floor, v is a cliff and ? is unknown"

_BOX_LINES = "".join(map(chr, range(0x2500, 0x25A0)))
_SPELLINGS = str.maketrans(dict.fromkeys("?xX+-|=" + _BOX_LINES, WALL) | {"V": CLIFF, "\N{NO-BREAK SPACE}": BLANK})
_SETTING = re.compile(r"\s*([a-z][\w -]{0,40})[:=](.*)", re.IGNORECASE)
_PROSE = re.compile(r"[^\W\d_xXvV]{2}")


class DrawingSettings(Record):
    cell_m: float = Field(0.5, ge=FINEST_PIXEL_M, le=COARSEST_PIXEL_M, description="The side of one character")
    origin_x_m: float = Field(0.0, ge=-1e8, le=1e8, description="Of the drawing's lower-left corner")
    origin_y_m: float = Field(0.0, ge=-1e8, le=1e8)
    floor_x_m: float | None = Field(None, ge=-1e8, le=1e8, description="Of a place in the part that the robot is in")
    floor_y_m: float | None = Field(None, ge=-1e8, le=1e8)


def read_drawing(file: Path, cell_m: float | None) -> FloorPlan:
    """Lines of words around the drawing are titles or `name: value` settings. `cell_m` overrides the file's own."""
    lines = read_text(file, MAX_DRAWING_BYTES).splitlines()
    if len(lines) > MAX_DRAWING_LINES:
        raise InputError(f"{file}: past a drawing's limit of {MAX_DRAWING_LINES:,} lines. Check that it is a map.")
    drawn = [number for number, line in enumerate(lines) if line.strip() and not _is_words(line)]
    if not drawn:
        raise InputError(f"{file}: not a map: there is no drawing in it. In a text drawing, {LEGEND}.")
    first, end = drawn[0], drawn[-1] + 1
    numbers = [number for number in range(first, end) if lines[number].strip()]
    width = max(len(lines[number].rstrip()) for number in numbers)
    check_size(file, width, len(numbers))
    rows = [lines[number].rstrip().translate(_SPELLINGS) for number in numbers]
    for number, row in zip(numbers, rows, strict=True):
        if stray := re.search(f"[^{WALL}{FLOOR}{CLIFF}{BLANK}]", row):
            raise InputError(
                f"{file}, line {number + 1}, column {stray.start() + 1}: {stray[0]!r} has no meaning in a text "
                f"drawing, where {LEGEND}. Other maps end in .yaml, .json or an image's suffix."
            )
    settings = _read_settings(file, lines[:first] + lines[end:])
    marks = np.frombuffer("".join(row.ljust(width) for row in reversed(rows)).encode(), np.uint8).reshape(-1, width)
    free, blank = marks == ord(FLOOR), marks == ord(BLANK)
    if blank.any():
        free |= blank & ~joined_to_edge(blank)
    has_scale = cell_m or "cell_m" in settings.model_fields_set
    notes = (
        () if has_scale else (f"Each character is taken as {settings.cell_m} m. A line like `cell_m: 0.25` sets it.",)
    )
    origin_m = (settings.origin_x_m, settings.origin_y_m)
    x_m, y_m = settings.floor_x_m, settings.floor_y_m
    if (x_m is None) != (y_m is None):
        raise InputError(f"{file}: it has only one of floor_x_m and floor_y_m. Give both, or neither.")
    point_m = None if x_m is None or y_m is None else (x_m, y_m)
    return FloorPlan(str(file), free, marks == ord(CLIFF), cell_m or settings.cell_m, origin_m, notes, point_m)


def _is_words(line: str) -> bool:
    """A row of the drawing with a room's name in it is not, so that it is refused rather than lost."""
    return bool(_PROSE.search(line)) and not re.fullmatch(r"[#.|].*[#|]|.*(###|\.\.\.\.).*", line.strip())


def _read_settings(file: Path, lines: list[str]) -> DrawingSettings:
    values: dict[str, str] = {}
    for match in filter(None, map(_SETTING.fullmatch, lines)):
        name, value = match[1].strip().lower(), match[2].partition("#")[0].strip()
        if re.match(r"[-+]?[.,]?\d", value) or name in DrawingSettings.model_fields:
            if name in values:
                raise InputError(f"{file}: {name} is given twice. Remove one.")
            values[name] = value.replace(",", ".")
    return DrawingSettings.parse(values, file)


def write_drawing(file: StrPath, plan: FloorPlan) -> None:
    x_m, y_m = plan.origin_m
    marks = np.frombuffer((WALL + FLOOR + CLIFF).encode(), np.uint8)[plan.free + 2 * plan.cliff.astype(np.uint8)]
    head = [
        f"In this map, {LEGEND}.",
        f"cell_m: {plan.pixel_m:.10g}",
        f"origin_x_m: {x_m:.4f}",
        f"origin_y_m: {y_m:.4f}",
        *(f"floor_{axis}_m: {at_m:.4f}" for axis, at_m in zip("xy", plan.floor_point_m or (), strict=False)),
    ]
    save(file, Kind.MAP, "\n".join([*head, *(row.tobytes().decode() for row in marks[::-1])]) + "\n")
