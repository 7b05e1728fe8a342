"""A view that plays through time: its timeline, its controls and its frames."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import partial

import numpy as np

from robot.clock import clock_text
from robot.maps.plan import Point
from robot.track import Table
from sim.drawing import palette
from sim.drawing.canvas import Box, Canvas, Spot
from sim.drawing.saving import Frame
from sim.drawing.widgets import Control, View

SLOWEST, FASTEST = 0.25, 1024.0
USUAL_PLAY_S = 60


class Playback(View):
    title: str
    time_s: float

    def __init__(self) -> None:
        self.speed = min(16.0, 2.0 ** max(0, round(math.log2(max(self.duration_s, 1) / USUAL_PLAY_S))))
        self.more_controls: Sequence[Control] = ()

    @property
    @abstractmethod
    def decisions_s(self) -> Table:
        """When each step begins, and then when it all ends."""

    @property
    def duration_s(self) -> float:
        return float(self.decisions_s[-1])

    @property
    def still_grows(self) -> bool:
        return False

    @property
    def at_end(self) -> bool:
        return self.time_s >= self.duration_s

    def advance(self, elapsed_s: float) -> None:
        if not self.paused:
            self.seek(self.time_s + elapsed_s * self.speed)

    def seek(self, time_s: float) -> None:
        self.time_s = min(max(0.0, time_s), self.duration_s)

    def step(self, direction: int) -> None:
        """Pause at the next decision, or the one before."""
        times_s = self.decisions_s
        place = np.searchsorted(times_s, self.time_s, "right" if direction > 0 else "left") - (direction < 0)
        self.paused = True
        self.seek(float(times_s[np.clip(place, 0, len(times_s) - 1)]))

    def _toggle_pause(self) -> None:
        if self.at_end and not self.still_grows:
            self.paused, self.time_s = False, 0.0
        else:
            self.paused = not self.paused

    def _change_speed(self, factor: float) -> None:
        self.speed = min(FASTEST, max(SLOWEST, self.speed * factor))

    def controls(self, *own: Control) -> list[Control]:
        return [
            Control("space", "Pause", self._toggle_pause, self.paused),
            Control("left", "Back", partial(self.step, -1)),
            Control("right", "Step", partial(self.step, 1)),
            Control("-", "Slower", partial(self._change_speed, 0.5)),
            Control("+", "Faster", partial(self._change_speed, 2)),
            Control("home", "Start", partial(self.seek, 0)),
            Control("end", "End", partial(self.seek, math.inf)),
            *own,
            *self.more_controls,
            self.close_control(),
        ]

    def frames(self, count: int) -> list[Frame]:
        """The whole run, in so many frames."""

        def draw_at(time_s: float, canvas: Canvas) -> None:
            self.seek(time_s)
            self.draw(canvas)

        first_s = float(self.decisions_s[0])
        return [partial(draw_at, time_s) for time_s in np.linspace(first_s, self.duration_s, count).tolist()]

    def draw_timeline(self, canvas: Canvas, box: Box) -> None:
        duration_s, middle = self.duration_s, box.centre[1]
        speed = f"   {self.speed:g}\N{MULTIPLICATION SIGN}" * canvas.interactive
        rest = f" / {clock_text(duration_s)}{speed}"
        track, label = box.columns(-canvas.text_width(clock_text(duration_s) + rest, 14) - 8)
        canvas.text(clock_text(self.time_s) + rest, (label.right - 2, middle), align=1)
        rail = Box(track.left + 8, middle - 3, track.width - 16, 6)
        played = rail._replace(width=rail.width * self.time_s / (duration_s or 1))
        canvas.rectangle(rail, palette.RULE, radius=3)
        canvas.rectangle(played, palette.BLUE, radius=3)
        canvas.disc((played.right, middle), 8, palette.BLUE)

        def drag(point: Point) -> None:
            self.seek((point[0] - rail.left) / rail.width * duration_s)

        canvas.spots.append(Spot(track.inset(-4), drag, drags=True))
