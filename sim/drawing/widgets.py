"""The parts that every view is made of: its frame, cards, buttons, settings and charts."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from sim.drawing import palette
from sim.drawing.axes import Series, ticks
from sim.drawing.canvas import GAP, Box, Canvas, Spot
from sim.drawing.palette import Colour, paler

BUTTON_HEIGHT = 28
DIAL_HEIGHT = 27
KEY_CAPS = {"left": "←", "right": "→", "up": "↑", "down": "↓", "escape": "Esc", "return": "Enter"}
MOST_CHART_POINTS = 400
NOTICE_S = 5.0


class Control(NamedTuple):
    """A button that shows its key."""

    key: str  # as pygame names it
    label: str
    action: Callable[[], object]
    on: bool = False


class View(ABC):
    """What a window shows."""

    closed = paused = False
    _notice, _notice_ends_s = "", 0.0

    @abstractmethod
    def advance(self, elapsed_s: float) -> None: ...

    @abstractmethod
    def draw(self, canvas: Canvas) -> None: ...

    def drawing_share(self) -> float:
        """The most of its time that the window may spend on drawing, from 0 to 1."""
        return 1.0

    def switch(self, key: str, label: str, attribute: str) -> Control:
        is_on = getattr(self, attribute)
        return Control(key, label, lambda: setattr(self, attribute, not is_on), is_on)

    def close_control(self) -> Control:
        return self.switch("escape", "Close", "closed")

    def tell(self, notice: str) -> None:
        self._notice, self._notice_ends_s = notice, time.monotonic() + NOTICE_S

    @property
    def notice(self) -> str:
        return self._notice * (time.monotonic() < self._notice_ends_s)


def draw_frame(canvas: Canvas, title: str, status: str, controls: Sequence[Control], notice: str = "") -> Box:
    """Draw the heading and the buttons, and return the room between them. A notice takes the heading's place."""
    canvas.clear()
    heading, body = canvas.box.inset(GAP).rows(28, 6)
    middle = heading.centre[1]
    if notice:
        canvas.rectangle(heading, paler(palette.LIT, 0.5), radius=6)
        canvas.text(notice, (heading.left + 8, middle), most=heading.width - 16)
    else:
        taken = canvas.text(status, (heading.right - 2, middle), 15, align=1, most=heading.width * 0.7)
        canvas.text(title, (heading.left + 2, middle), 18, bold=True, most=heading.width - taken - 20)
    return _draw_controls(canvas, body, controls) if canvas.interactive else body


def _draw_controls(canvas: Canvas, box: Box, controls: Sequence[Control]) -> Box:
    places, left, row = [], box.left, 0
    for control in controls:
        cap = KEY_CAPS.get(control.key, control.key.capitalize())
        cap_width = max(20, canvas.text_width(cap, 12, bold=True) + 10)
        width = cap_width + canvas.text_width(control.label, 13) + 18
        if left + width > box.right:
            left, row = box.left, row + 1
        places.append((cap, cap_width, Box(left, row * (BUTTON_HEIGHT + 5), width, BUTTON_HEIGHT)))
        left += width + 5
    body, bar = box.rows(-(row * (BUTTON_HEIGHT + 5) + BUTTON_HEIGHT))
    for control, (cap, cap_width, place) in zip(controls, places, strict=True):
        button = place._replace(top=bar.top + place.top)
        _draw_button(canvas, button, control.action, control.on)
        key, label = button.inset(4).columns(cap_width, 6)
        canvas.rectangle(key, palette.BLUE if control.on else palette.WALL, radius=4)
        canvas.text(cap, key.centre, 12, palette.CARD, align=0.5, bold=True)
        canvas.text(control.label, (label.left, label.centre[1]), 13)
        canvas.keys[control.key] = control.action
    return body


def _draw_button(canvas: Canvas, box: Box, action: Callable[[], object], on: bool = False) -> None:
    fill = paler(palette.BLUE, 0.16 if on else 0.07 if box.holds(canvas.mouse) else 0)
    canvas.rectangle(box, fill, palette.BLUE if on else palette.RULE, 6)
    canvas.spots.append(Spot(box, lambda _: action()))


def draw_card(canvas: Canvas, box: Box, title: str, legend: Sequence[tuple[str, Colour]] = ()) -> Box:
    """Draw a card, and return the room below its title. The legend gets a line of its own if it must."""
    canvas.rectangle(box, palette.CARD, palette.RULE, 8)
    heading, body = box.inset(GAP).rows(14, 8)
    taken = canvas.text(title, (heading.left, heading.centre[1]), 13, palette.MUTED, bold=True, most=heading.width)
    left = heading.right - sum(_key_width(canvas, label) for label, _ in legend) + 10
    if legend and left < heading.left + taken + 12:
        heading, body = body._replace(top=body.top - 4, height=body.height + 4).rows(14, 6)
        left = heading.left
    draw_legend(canvas, heading._replace(left=left, width=heading.right - left), legend)
    return body


def _key_width(canvas: Canvas, label: str) -> float:
    return canvas.text_width(label, 12) + 24


def draw_legend(canvas: Canvas, line: Box, legend: Sequence[tuple[str, Colour]]) -> None:
    """As many of the keys as fit."""
    left = line.left
    for label, colour in legend:
        width = _key_width(canvas, label)
        if left + width - 10 <= line.right + 1:
            swatch = Box(left, line.centre[1] - 5, 10, 10)
            canvas.rectangle(swatch, colour, palette.FAINT if min(colour) > 200 else None, 2)
            canvas.text(label, (left + 14, line.centre[1]), 12, palette.MUTED)
        left += width


class Dial(NamedTuple):
    """A setting that moves along a list of usual values."""

    label: str
    value: float
    usual: Sequence[float]
    change: Callable[[float], object]
    form: str = "{:,g}"

    def turn(self, direction: int) -> None:
        if beyond := [value for value in self.usual if (value - self.value) * direction > 1e-9]:
            self.change(min(beyond) if direction > 0 else max(beyond))


class Dials:
    """A card of settings, worked by its buttons or by the arrow keys."""

    def __init__(self) -> None:
        self._chosen = 0

    @staticmethod
    def height(count: int) -> float:
        return count * DIAL_HEIGHT + 38

    def draw(self, canvas: Canvas, box: Box, dials: Sequence[Dial]) -> None:
        rest = draw_card(canvas, box, "Settings (Tab picks, ↑ ↓ change)" if canvas.interactive else "Settings")
        for number, dial in enumerate(dials):
            row, rest = rest.rows(DIAL_HEIGHT - 3, 3)
            label, knobs = row.columns(-112, 0)
            chosen = canvas.interactive and number == self._chosen
            colour = palette.BLUE if chosen else palette.INK
            canvas.text(dial.label, (label.left, label.centre[1]), 13, colour, most=label.width)
            canvas.text(dial.form.format(dial.value), knobs.centre, 13, colour, align=0.5, bold=True)
            if canvas.interactive:
                self._draw_knob(canvas, knobs.columns(24)[0], dial, number, -1)
                self._draw_knob(canvas, knobs.columns(-24)[1], dial, number, 1)
        canvas.keys["tab"] = lambda: setattr(self, "_chosen", (self._chosen + 1) % len(dials))
        canvas.keys["up"] = lambda: dials[self._chosen].turn(1)
        canvas.keys["down"] = lambda: dials[self._chosen].turn(-1)

    def _draw_knob(self, canvas: Canvas, box: Box, dial: Dial, number: int, direction: int) -> None:
        def press() -> None:
            self._chosen = number
            dial.turn(direction)

        _draw_button(canvas, box, press)
        canvas.text("+" if direction > 0 else "\N{MINUS SIGN}", box.centre, 15, align=0.5, bold=True)


def draw_chart(
    canvas: Canvas,
    box: Box,
    title: str,
    series: Sequence[Series],
    x_range: tuple[float, float],
    least_top: float = 0,
    y_form: str = "{:g}",
) -> None:
    """Later series are drawn beneath earlier ones. The x axis counts in whole numbers."""
    body = draw_card(canvas, box, title, [(line.label, line.colour) for line in series if line.label])
    values = np.concatenate([[0, least_top], *(np.ravel(line.ys) for line in series)])
    levels = ticks(values.min(), values.max(), int(np.clip(body.height // 24, 2, 5)))
    labels = [y_form.format(level) for level in levels]
    margin = max(canvas.text_width(label, 11) for label in labels) + 6
    plot = Box(body.left + margin, body.top + 4, body.width - margin - 8, body.height - 18)
    low = np.array([x_range[0], levels[0]])
    stretch = np.array([plot.width, -plot.height]) / (max(x_range[1] - x_range[0], 1e-9), levels[-1] - levels[0])
    for level, label in zip(levels, labels, strict=True):
        y = plot.bottom + (level - low[1]) * stretch[1]
        canvas.pipe([(plot.left, y), (plot.right, y)], palette.PAGE)
        canvas.text(label, (plot.left - 5, y), 11, palette.MUTED, align=1)
    for mark in ticks(*x_range, max(2, int(plot.width // 50)), least_step=1):
        if x_range[0] <= mark <= x_range[1]:
            canvas.text(
                f"{mark:g}", (plot.left + (mark - low[0]) * stretch[0], plot.bottom + 11), 11, palette.MUTED, 0.5
            )
    for line in reversed(series):
        points = (np.column_stack([line.xs, line.ys]) - low) * stretch + (plot.left, plot.bottom)
        if len(points):
            canvas.line(points[:: -(1 + len(points) // MOST_CHART_POINTS)], line.colour, 2)
            canvas.disc(tuple(points[-1]), 3.5, line.colour)
