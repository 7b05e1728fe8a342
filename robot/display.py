"""How results look in a notebook, and as a table of text."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from html import escape
from itertools import chain, repeat
from typing import Any

MOST_LINES = 200
_LEFT = 'style="text-align:left"'


def as_html(title: str, rows: Mapping[str, object], listing: str = "") -> str:
    """A table of the rows that have a value, above any listing. All text stays text."""
    cells = "".join(
        f"<tr><th {_LEFT}>{escape(name)}</th><td {_LEFT}>{escape(_text(value))}</td></tr>"
        for name, value in rows.items()
        if value not in (None, "", {}, [])
    )
    lines = listing.splitlines()
    lines[MOST_LINES:] = [f"... and {len(lines) - MOST_LINES:,} more lines"] * (len(lines) > MOST_LINES)
    below = f'<pre style="white-space:pre-wrap">{escape(chr(10).join(lines))}</pre>' * bool(lines)
    return f"<div><b>{escape(title)}</b><table>{cells}</table>{below}</div>"


def as_html_table(title: str, rows: Sequence[Sequence[str]], notes: Sequence[str] = ()) -> str:
    """The first row names the columns."""
    lines = (
        "".join(f"<{tag} {_LEFT}>{escape(cell)}</{tag}>" for cell in row)
        for row, tag in zip(rows, chain(["th"], repeat("td")), strict=False)
    )
    below = "".join(f"<div>{escape(line)}</div>" for line in notes)
    return f"<div><b>{escape(title)}</b><table><tr>{'</tr><tr>'.join(lines)}</tr></table>{below}</div>"


def as_columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """The lines of a table for a terminal."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows]


def _text(value: object) -> str:
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return ", ".join(f"{name} {_text(item)}" for name, item in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_text, value))
    return f"{value:,.4f}".rstrip("0").rstrip(".") if isinstance(value, float) else str(value)


class Shown:
    """A dataclass that a notebook shows as a table of its fields."""

    def _rows(self: Any, *left_out: str) -> dict[str, object]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.name not in left_out}

    def _repr_html_(self) -> str:
        return as_html(type(self).__name__, self._rows())


class Tabled(ABC):
    """A result that prints as its tables, and that a notebook shows as the same."""

    @abstractmethod
    def _tables(self) -> Iterator[tuple[str, list[list[str]], list[str]]]:
        """Each has a title, rows and notes."""

    def __str__(self) -> str:
        return "\n\n".join("\n".join([title, *as_columns(rows), *notes]) for title, rows, notes in self._tables())

    def _repr_html_(self) -> str:
        return "".join(as_html_table(*table) for table in self._tables())
