"""HTML in which any text stays text: only what `tag` has made is passed on as markup."""

from collections.abc import Iterable, Sequence
from html import escape

from sim.drawing.palette import Colour


class Markup(str):
    __slots__ = ()


def join(parts: Iterable[object]) -> Markup:
    return Markup("".join(part if isinstance(part, Markup) else escape(str(part)) for part in parts))


def tag(name: str, /, *children: object, **attributes: object) -> Markup:
    """In an attribute's name, `_` stands for `-`, and is dropped at the end."""
    pairs = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(f"{value:.1f}" if isinstance(value, float) else str(value))}"'
        for key, value in attributes.items()
    )
    return Markup(f"<{name}{pairs}>{join(children)}</{name}>")


def css(colour: Colour) -> str:
    return "#" + bytes(colour).hex()


def table(rows: Iterable[Sequence[object]], heading: Sequence[str] = ()) -> Markup:
    head = [tag("tr", *(tag("th", cell) for cell in heading))] if heading else []
    return tag("table", *head, *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))


def legend(entries: Iterable[tuple[str, Colour]]) -> Markup:
    items = (tag("span", tag("i", style=f"background:{css(colour)}"), label) for label, colour in entries)
    return tag("p", *items, class_="legend")
