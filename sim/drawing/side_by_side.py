"""Plays several policies in the same episode, side by side on one timeline."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from robot.clock import clock_text
from robot.track import Table
from sim.drawing import palette
from sim.drawing.axes import Series, time_unit
from sim.drawing.canvas import GAP, Box, Canvas
from sim.drawing.playback import Playback
from sim.drawing.player import CHART_POINTS, progress_of
from sim.drawing.recording import Recording
from sim.drawing.stage import Stage, stage_legend
from sim.drawing.widgets import draw_chart, draw_frame, draw_legend

LEAST_CHART_HEIGHT = 130
TEXT_HEIGHT = 60  # of a card, above and below its room


class Side(NamedTuple):
    name: str
    recording: Recording
    ending: str


class SideBySide(Playback):
    """A run that ends before the others stays as it ended."""

    def __init__(self, sides: Sequence[Side], title: str) -> None:
        self.load(sides, title)
        super().__init__()

    def load(self, sides: Sequence[Side], title: str) -> None:
        self.sides, self.title, self.time_s = sides, title, 0.0
        self._decisions_s = np.unique(np.concatenate([side.recording.decisions_s for side in sides]))
        self._stages: dict[int, Stage] = {}

    @property
    def decisions_s(self) -> Table:
        return self._decisions_s

    def draw(self, canvas: Canvas) -> None:
        body, timeline = draw_frame(canvas, self.title, "", self.controls()).rows(-20, 8)
        self.draw_timeline(canvas, timeline)
        legend, body = body.rows(14, 6)
        draw_legend(canvas, legend, self._legend())
        cards, chart = self._layout(body)
        for place, card in enumerate(cards):
            self._draw_side(canvas, card, place)
        self._draw_progress(canvas, chart)

    def _legend(self) -> list[tuple[str, palette.Colour]]:
        """A key for each colour, which may stand for something else in another room."""
        keys = dict(key for side in self.sides for key in stage_legend(side.recording, 0))
        return [
            (" or ".join(label for label in keys if keys[label] == colour), colour)
            for colour in dict.fromkeys(keys.values())
        ]

    def _layout(self, box: Box) -> tuple[list[Box], Box]:
        """The grid that shows the rooms largest. The chart takes its spare cells, or else goes below."""
        count, (width_m, height_m) = len(self.sides), self.sides[0].recording.backdrop.size_m

        def grid(columns: int) -> tuple[float, list[Box], Box]:
            rows = math.ceil(count / columns)
            has_spare = count < rows * columns
            height = (box.height + GAP - (0 if has_spare else LEAST_CHART_HEIGHT + GAP)) / rows - GAP
            width = (box.width + GAP) / columns - GAP
            units_per_m = min((width - 2 * GAP) / width_m, (height - TEXT_HEIGHT) / height_m)
            height = height if has_spare else min(height, units_per_m * height_m + TEXT_HEIGHT)
            *cards, spare = (
                Box(
                    box.left + place % columns * (width + GAP),
                    box.top + place // columns * (height + GAP),
                    width,
                    height,
                )
                for place in range(count + 1)
            )
            return units_per_m, cards, spare._replace(width=box.right - spare.left, height=box.bottom - spare.top)

        return max(map(grid, range(2, min(count, 5) + 1)), key=lambda choice: choice[0])[1:]

    def _draw_side(self, canvas: Canvas, box: Box, place: int) -> None:
        name, recording, ending = self.sides[place]
        time_s, (measure, _, form, _) = min(self.time_s, recording.duration_s), progress_of(recording)
        canvas.rectangle(box, palette.CARD, palette.RULE, 8)
        heading, body = box.inset(GAP).rows(14, 6)
        room, caption = body.rows(-14, 6)
        figure = form.format(measure(np.array([time_s]))[0])
        figure = (
            figure if canvas.text_width(name + figure, 14, True) + 30 < heading.width else figure.partition(" of")[0]
        )
        middle = heading.centre[1]
        taken = canvas.text(figure, (heading.right, middle), 14, align=1, most=heading.width * 0.6)
        canvas.text(name, (heading.left, middle), 14, palette.RIVALS[place], bold=True, most=heading.width - taken - 8)
        words = f"bumps {recording.bumps_by(time_s):,}"
        if time_s >= recording.duration_s:
            words += "   ·   " + ending.replace("Ended", clock_text(time_s), 1).rstrip(".")
        canvas.text(words, (caption.left, caption.centre[1]), 12, palette.MUTED, most=caption.width)
        if place not in self._stages or self._stages[place].made_for != (canvas, room):
            self._stages[place] = Stage(canvas, room, recording)
        self._stages[place].draw(canvas, time_s)

    def _draw_progress(self, canvas: Canvas, box: Box) -> None:
        all_times_s, (unit, unit_s) = np.linspace(0, self.duration_s, CHART_POINTS), time_unit(self.duration_s)
        lines, top = [], 1.0
        for side, colour in zip(self.sides, palette.RIVALS, strict=False):
            measure, name, _, form = progress_of(side.recording)
            times_s = np.minimum(all_times_s, min(self.time_s, side.recording.duration_s))
            lines.append(Series("", colour, times_s / unit_s, measure(times_s)))
            top = max(top, round(measure(all_times_s).max(), 6))
        draw_chart(canvas, box, f"{name}, by {unit}", lines, (0, self.duration_s / unit_s), top, form)
