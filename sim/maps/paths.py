"""The path file: CSV with the columns time_s, x_m and y_m, in the map's own frame."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from robot.errors import InputError
from robot.files import StrPath, read_text, replace_text
from robot.track import Integers, Table

COLUMNS = ("time_s", "x_m", "y_m")
HEADER = ",".join(COLUMNS) + "\n"
POINT_GAP_M = 0.05
MAX_GAP_M = 0.5  # a straight line across a longer gap would be a guess at where the robot swept
MAX_PATH_BYTES = 64_000_000
MAX_TITLE_LINES = 50
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]?$)")  # a spreadsheet's error, such as #N/A, is none


def path_lines(points: Iterable[Sequence[float]]) -> str:
    return "".join(f"{time_s:.4f},{x_m:.5f},{y_m:.5f}\n" for time_s, x_m, y_m in points)


def write_path(file: StrPath, path: ArrayLike) -> None:
    """For a simulated path, which can be made again. So an earlier one is not kept."""
    replace_text(file, HEADER + path_lines(filled_in(np.reshape(path, (-1, 3)).astype(np.float64)).tolist()))


def read_path(file: StrPath) -> Table:
    """N x 3 rows of time_s, x_m, y_m, with points at most 5 cm apart. Raises InputError."""
    lines = io.StringIO(read_text(file, MAX_PATH_BYTES), newline=None)
    header_line, separator, names = _find_header(file, lines)
    places = [names.index(column) for column in COLUMNS]
    rows, line_numbers = [], []
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if "".join(cells).strip() and not _COMMENT.match(cells[0]):
                line_numbers.append(header_line + reader.line_num)
                if "".join(cells[len(names) :]).strip() or len(cells) <= max(places):
                    raise ValueError(f"it has {len(cells)} values, but the header has {len(names)}")
                rows.append([_number(cells[place], names[place]) for place in places])
    except (ValueError, csv.Error) as error:
        raise InputError(f"{file}, line {header_line + reader.line_num}: {error}. Mend or remove that line.") from error
    if not rows:
        raise InputError(f"{file}: there are no points below the header. Record the path again.")
    path = np.array(rows)
    if (backwards := np.flatnonzero(np.diff(path[:, 0]) < 0)).size:
        raise InputError(f"{file}, line {line_numbers[backwards[0] + 1]}: time goes backwards. Sort the rows by time.")
    if (jumps := jumps_in(path)).size:
        apart_m = gaps_m(path)[jumps[0] - 1]
        raise InputError(
            f"{file}, line {line_numbers[jumps[0]]}: the path jumps {apart_m:.3g} m, and the limit is "
            f"{MAX_GAP_M} m. Check that x_m and y_m are in metres, and record points more often."
        )
    return filled_in(path)


def filled_in(path: Table) -> Table:
    """The same path, with points added on a straight line wherever two lie more than 5 cm apart."""
    # The allowance keeps rounding from splitting a gap of just 5 cm.
    pieces = np.maximum(1, np.ceil(gaps_m(path) / POINT_GAP_M - 1e-3)).astype(int)
    if (pieces == 1).all():
        return path
    old_places = np.concatenate([[0], pieces.cumsum()])
    return np.column_stack([np.interp(np.arange(old_places[-1] + 1), old_places, column) for column in path.T])


def gaps_m(path: Table) -> Table:
    return np.asarray(np.linalg.norm(np.diff(path[:, 1:], axis=0), axis=1))


def jumps_in(path: Table) -> Integers:
    """The points to which the way is unknown."""
    return np.flatnonzero(gaps_m(path) > MAX_GAP_M) + 1


def travelled_m(path: Table) -> Table:
    """How far along the path each point is."""
    return np.append(0.0, gaps_m(path).cumsum())


def _find_header(file: StrPath, lines: io.StringIO) -> tuple[int, str, list[str]]:
    """Read up to the header, and give its line number, its separator and its names."""
    for number in range(1, MAX_TITLE_LINES + 1):
        line = lines.readline(10_000).removeprefix("#")
        for separator in ",;\t| ":
            names = list(map(_name, next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])))
            if set(COLUMNS) <= set(names):
                if repeated := [column for column in COLUMNS if names.count(column) > 1]:
                    raise InputError(f"{file}, line {number}: there are two {repeated[0]} columns. Remove one.")
                return number, separator, names
    raise InputError(f"{file}: not a path file: it has no header with {', '.join(COLUMNS)}. Add that line at the top.")


def _name(cell: str) -> str:
    return "_".join(re.findall("[a-z0-9]+", cell.lower()))


def _number(cell: str, column: str) -> float:
    try:
        number = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        number = math.nan
    if not abs(number) < 1e12:
        raise ValueError(f"{column} is {cell!r:.40}, but should be a number")
    return number
