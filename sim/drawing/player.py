"""Plays a recording: the room, the tree, what is sensed, and a timeline."""

from collections.abc import Callable

import numpy as np

from robot.motion import End
from robot.track import Table
from robot.tree import Branch
from sim.drawing import palette
from sim.drawing.axes import Series, time_unit
from sim.drawing.backdrop import NOT_ASKED
from sim.drawing.canvas import Box, Canvas
from sim.drawing.playback import Playback
from sim.drawing.recording import Recording
from sim.drawing.stage import Stage, stage_legend
from sim.drawing.trees import PICTURES, TreePicture, policy_title
from sim.drawing.widgets import draw_card, draw_chart, draw_frame

CHART_POINTS = 120


def progress_of(recording: Recording) -> tuple[Callable[[Table], Table], str, str, str]:
    """What the run is judged by over time: the function, its name, and its form in the heading and on an axis."""
    if recording.goal:
        return recording.goal_distance_m, "Metres to the target", "{:.2f} m from the target", "{:g}"
    if not recording.backdrop.known:
        return recording.coverage, "m² swept", "{:.1f} m² swept", "{:g}"
    what = "dirt" if recording.backdrop.by_cells else "floor"
    what = "job" if recording.backdrop.has(NOT_ASKED) else what
    how = ", it believes" if recording.by_belief else ", estimated" * recording.estimated
    return recording.coverage, "Cleaned", f"{{:.1%}} of the {what}{how}", "{:.0%}"


class Player(Playback):
    def __init__(self, recording: Recording, title: str, ending: str = "") -> None:
        self.large_tree = False
        self._stage: Stage | None = None
        self.load(recording, title, ending)
        super().__init__()

    def load(self, recording: Recording, title: str, ending: str = "") -> None:
        """Start on this recording. `ending` says how it ends, and is empty while the run goes on."""
        self.recording, self.title, self.ending, self.time_s = recording, title, ending, 0.0
        genome, senses = PICTURES[recording.policy.world]
        self._picture, self._senses = genome(recording.policy), senses(recording.policy) if senses else None

    @property
    def decisions_s(self) -> Table:
        return self.recording.decisions_s

    @property
    def still_grows(self) -> bool:
        return not self.ending

    def _status(self) -> str:
        recording, (measure, _, form, _) = self.recording, progress_of(self.recording)
        parts = [
            f"step {recording.legs[recording.leg_at(self.time_s)].step:,}",
            f"bumps {recording.bumps_by(self.time_s):,}",
            form.format(measure(np.array([self.time_s]))[0]),
        ]
        return "   ·   ".join(parts)

    def draw(self, canvas: Canvas) -> None:
        controls = self.controls(self.switch("t", "Large tree", "large_tree"))
        body, timeline = draw_frame(canvas, self.title, self._status(), controls).rows(-20, 8)
        self.draw_timeline(canvas, timeline)
        if self.large_tree:
            side, tree = body.columns(body.width * 0.2)
            room, senses = side.rows(-170)
        else:
            width_m, height_m = self.recording.backdrop.size_m
            fitting = (body.height - 42) * width_m / height_m + 20
            widest = 0.58 if self._senses else 0.7
            room, side = body.columns(min(max(fitting, body.width * 0.42), body.width * widest))
            tree, lower = side.rows(-max(140, side.height * 0.27))
            senses, chart = lower.columns(self._senses.width(lower)) if self._senses else (lower, lower)
            self._draw_progress(canvas, chart)
        self.draw_room(canvas, room, "Room" if self.recording.backdrop.known else "Unknown room")
        self.draw_policy(canvas, tree, policy_title(self.recording.policy))
        self._draw_senses(canvas, senses)

    def draw_room(self, canvas: Canvas, box: Box, title: str) -> None:
        inner = draw_card(canvas, box, title, stage_legend(self.recording, self.time_s))
        if not self._stage or self._stage.made_for != (canvas, inner) or self._stage.recording is not self.recording:
            self._stage = Stage(canvas, inner, self.recording)
        self._stage.draw(canvas, self.time_s)

    def draw_policy(self, canvas: Canvas, box: Box, title: str) -> None:
        picture, caption = draw_card(canvas, box, title).rows(-14, 6)
        leg = self.recording.legs[self.recording.leg_at(self.time_s)]
        if self.at_end and self.ending:
            words = self.ending
        elif self.recording.estimated and not self.recording.is_placed(np.array(self.time_s)):
            words = "It could not be placed on the map at this time."
        elif leg.leaf < 0:
            words = "The guard has taken over from the tree." if leg.step else "Reading the senses."
        else:
            words = f"Turn {leg.motion.turn_cdeg / 100:.0f}°, drive {leg.motion.distance_mm / 1000:.2f} m"
            words += f", curving {leg.motion.curve_cdeg_per_m / 100:.0f}°/m" * bool(leg.motion.curve_cdeg_per_m)
            if leg.outcome.end:
                words += f": {End(leg.outcome.end).name.lower().replace('_', ' ')}"
        canvas.text(words, (caption.left, caption.centre[1]), 13, most=caption.width)
        self._picture.draw(canvas, picture, leg.leaf, self.large_tree)

    def _draw_senses(self, canvas: Canvas, box: Box) -> None:
        if self._senses:
            assert isinstance(self._picture, TreePicture)
            number, outline = self.recording.leg_at(self.time_s), self._picture.outline
            way = (outline.subtrees[node] for node in outline.way_to(self.recording.legs[number].leaf))
            values = self.recording.senses[number] if number < len(self.recording.senses) else {}
            asked = [node.sense for node in way if type(node) is Branch]
            self._senses.draw(canvas, draw_card(canvas, box, "Sensed"), values, asked)

    def _draw_progress(self, canvas: Canvas, box: Box) -> None:
        duration_s, (measure, name, _, form) = self.recording.duration_s, progress_of(self.recording)
        all_times_s, (unit, unit_s) = np.linspace(0, duration_s, CHART_POINTS), time_unit(duration_s)
        times_s = np.minimum(all_times_s, self.time_s)
        line = Series("", palette.GREEN, times_s / unit_s, measure(times_s))
        top = max(1, round(measure(all_times_s).max(), 6))
        draw_chart(canvas, box, f"{name}, by {unit}", [line], (0, duration_s / unit_s), top, form)
