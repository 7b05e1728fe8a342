"""The room from above, and a run in it."""

import math
from typing import NamedTuple

import numpy as np
import pygame
from numpy.typing import ArrayLike, NDArray

from robot.maps.plan import Point
from robot.motion import LEFT_BUMPER, RIGHT_BUMPER
from robot.track import Table
from sim.drawing import palette
from sim.drawing.axes import round_step
from sim.drawing.backdrop import KEEP_OUT, NOT_ASKED, Backdrop
from sim.drawing.badges import Badge, place_badges
from sim.drawing.belief import LOST, SEARCHING, UNSURE, Belief
from sim.drawing.canvas import Box, Canvas
from sim.drawing.palette import Colour, paler
from sim.drawing.recording import Recording, points_at
from sim.maps.paths import jumps_in

FRESH_TRAIL_S = 25
LEAST_LINED_CELL_PX = 7
BADGE_HEIGHT = 17
FLASH_S = 0.8  # how long a bumper stays lit
HATCH_PX = 9
RING_SPREADS = 2  # the ring is this many standard deviations clear of the robot's body
NOTICES = {
    SEARCHING: "Finding itself on the map…",
    LOST: "Lost. Finding itself again…",
    UNSURE: "Unsure where it is",
}


def _packed(colours: ArrayLike) -> NDArray[np.uint32]:
    """As the pixels of a canvas."""
    return np.asarray(np.asarray(colours, np.uint32) @ np.array([1 << 16, 1 << 8, 1], np.uint32))


class Viewport:
    """A backdrop fitted into a box."""

    def __init__(self, canvas: Canvas, box: Box, backdrop: Backdrop) -> None:
        self.made_for = canvas, box
        self.backdrop = backdrop
        self.units_per_m = min(box.width / backdrop.size_m[0], box.height / backdrop.size_m[1])
        width, height = (side_m * self.units_per_m for side_m in backdrop.size_m)
        self.box = Box(box.centre[0] - width / 2, box.centre[1] - height / 2, width, height)
        self.area = canvas.pixels(self.box)
        rows, columns = backdrop.kinds.shape
        self._rows = rows - 1 - (2 * np.arange(self.area.height) + 1) * rows // (2 * self.area.height)
        self._columns = (2 * np.arange(self.area.width) + 1) * columns // (2 * self.area.width)
        self.before = self._picture(_packed(backdrop.colours()))
        if backdrop.has(KEEP_OUT):
            stripes = np.add.outer(np.arange(self.area.height), np.arange(self.area.width)) % HATCH_PX < 2
            self.before[stripes & (self.resampled(backdrop.kinds) == KEEP_OUT)] = _packed(palette.HATCHING)

    def resampled(self, table: NDArray[np.generic]) -> NDArray[np.generic]:
        """A table shaped like the backdrop's, with a value for each pixel on the screen."""
        return np.asarray(table.take(self._rows, 0).take(self._columns, 1))

    def _picture(self, colours: NDArray[np.uint32]) -> NDArray[np.uint32]:
        picture = np.asarray(self.resampled(colours), np.uint32)
        if self.backdrop.by_cells and self.area.width >= LEAST_LINED_CELL_PX * colours.shape[1]:
            lines = np.logical_or.outer(np.diff(self._rows, prepend=0) != 0, np.diff(self._columns, prepend=0) != 0)
            picture[lines] -= (picture[lines] >> 4) & 0x0F0F0F  # each colour, less a sixteenth
        return picture

    def swept_picture(self) -> NDArray[np.uint32]:
        return self._picture(np.full(self.backdrop.kinds.shape, _packed(palette.SWEPT)))

    def paint(self, canvas: Canvas, picture: NDArray[np.uint32]) -> None:
        pygame.surfarray.blit_array(canvas.surface.subsurface(self.area), picture.T)

    def to_units(self, points_m: ArrayLike) -> Table:
        offsets = np.subtract(points_m, self.backdrop.origin_m) * (self.units_per_m, -self.units_per_m)
        return np.asarray(np.add(offsets, (self.box.left, self.box.bottom)))

    def to_metres(self, point: Point) -> Point:
        x_m, y_m = self.backdrop.origin_m
        return x_m + (point[0] - self.box.left) / self.units_per_m, y_m + (
            self.box.bottom - point[1]
        ) / self.units_per_m

    def draw_scale(self, canvas: Canvas) -> None:
        length_m = round_step(36 / self.units_per_m)
        label, length = f"{length_m:g} m", length_m * self.units_per_m
        plate = Box(self.box.left + 3, self.box.bottom - 19, length + canvas.text_width(label, 11) + 16, 16)
        canvas.rectangle(plate, palette.CARD, radius=4)
        canvas.rectangle(Box(plate.left + 5, plate.centre[1] - 1, length, 3), palette.INK)
        canvas.text(label, (plate.left + length + 10, plate.centre[1]), 11)

    def draw_goal(self, canvas: Canvas, x_m: float, y_m: float, radius_m: float) -> None:
        centre, radius = tuple(self.to_units((x_m, y_m))), min(radius_m * self.units_per_m, self.box.width)
        for share in (1, 0.62):
            canvas.disc(centre, radius * share, palette.ORANGE, ring=2)
        canvas.disc(centre, radius * 0.25, palette.ORANGE)


def _shows_missed(recording: Recording, time_s: float) -> bool:
    return recording.patches is not None and time_s >= recording.duration_s


def _bump_colour(recording: Recording) -> Colour:
    """Orange would be lost in the floor that was missed."""
    return palette.ORANGE if recording.patches is None else palette.MUTED


def stage_legend(recording: Recording, time_s: float) -> list[tuple[str, Colour]]:
    backdrop = recording.backdrop
    dirt = ("dirt", palette.MOST_DIRT) if backdrop.by_cells else ("unswept", paler(palette.MOST_DIRT, 0.42))
    dirt = ("missed", palette.MISSED) if _shows_missed(recording, time_s) else dirt
    return [
        *([dirt] if backdrop.dirt.any() else [("swept", palette.SWEPT)]),
        *((label, colour) for label, colour, _ in recording.trails),
        ("bump", _bump_colour(recording)),
        *[("keep out", palette.HATCHING)] * backdrop.has(KEEP_OUT),
        *[("not in this job", palette.NOT_ASKED)] * backdrop.has(NOT_ASKED),
        *[("dirt hit", palette.VIOLET)] * bool(len(recording.dirt_hits)),
        *[("not on the map", palette.RED)] * bool(recording.things),
    ]


class _Trail(NamedTuple):
    colour: Colour
    times_s: Table
    points: Table
    jumps: NDArray[np.int64]  # the points that no line leads to

    def pieces(self, from_s: float, to_s: float) -> list[Table]:
        first, last = np.searchsorted(self.times_s, (from_s, to_s), "right")
        first = max(0, first - 1)
        return np.split(self.points[first:last], self.jumps[(self.jumps > first) & (self.jumps < last)] - first)


class Stage(Viewport):
    """Draws any moment of a recording. Going forwards costs the same however long the run has been."""

    def __init__(self, canvas: Canvas, box: Box, recording: Recording) -> None:
        super().__init__(canvas, box, recording.backdrop)
        self.recording = recording
        self._after = self.swept_picture()
        self._missed = np.where(self.resampled(self.backdrop.dirt > 0), _packed(palette.MISSED), self.before)
        self._swept_s = np.asarray(self.resampled(recording.swept_s.astype(np.float32)), np.float32)
        self._scale = canvas.scale
        self._trails = [
            _Trail(colour, path[:, 0].copy(), self.to_units(path[:, 1:]), jumps_in(path))
            for _, colour, path in recording.trails
        ]
        self._bumps = self.to_units(recording.bumps[:, 1:])
        corners = np.array([(self.box.left, self.box.top), (self.box.right, self.box.bottom)])
        self._badges = place_badges(
            recording, self.to_units, corners, lambda text: canvas.text_width(text, 12, bold=True) + 8, BADGE_HEIGHT
        )
        self._marks = pygame.Surface(self.area.size, pygame.SRCALPHA)  # the old trail and the bumps
        self._marked_s = -math.inf

    def draw(self, canvas: Canvas, time_s: float) -> None:
        before = self._missed if _shows_missed(self.recording, time_s) else self.before
        self.paint(canvas, np.where(self._swept_s <= np.float32(time_s), self._after, before))
        self._mark(time_s)
        canvas.surface.blit(self._marks, self.area)
        recording = self.recording
        pose = recording.pose_at(time_s)
        believed = self.to_units(points_at(recording.trails[0][2], np.array([time_s]))[0])
        centre = self.to_units(pose[:2])
        radius_m = 0.44 * self.backdrop.pixel_m if self.backdrop.by_cells else recording.profile.radius_m
        radius = max(4, radius_m * self.units_per_m)
        with canvas.clipped(self.box):
            if recording.goal:
                self.draw_goal(canvas, *recording.goal)
            belief = recording.belief
            has_place = not belief or belief.is_placed(time_s)
            for trail, head, shown in zip(self._trails, (believed, centre), (has_place, True), strict=False):
                if shown:
                    canvas.line(np.vstack([trail.pieces(time_s - FRESH_TRAIL_S, time_s)[-1], head]), trail.colour, 2)
            if not belief and math.dist(believed, centre) > 1:
                canvas.disc(tuple(believed), radius, palette.BLUE, ring=2)
            if recording.is_placed(np.array(time_s)):
                self._draw_robot(canvas, centre, radius, pose.heading_rad, time_s)
            if belief and has_place:
                spread = float(belief.spreads_m[belief.entry_at(time_s)]) * self.units_per_m
                canvas.disc(tuple(believed), radius + max(4, 2 + RING_SPREADS * spread), palette.BLUE, ring=2)
            for badge in self._badges:
                if badge.from_s <= time_s:
                    self._draw_badge(canvas, badge)
            if self.backdrop.by_cells and recording.policy.language.by_cells:
                self._draw_sight(canvas, time_s)
            self.draw_scale(canvas)
        if belief:
            self._draw_notice(canvas, belief, time_s)

    def _draw_notice(self, canvas: Canvas, belief: Belief, time_s: float) -> None:
        if text := NOTICES.get(belief.state_at(time_s)):
            width = canvas.text_width(text, 14, bold=True) + 24
            top = max(self.made_for[1].top, self.box.top - 34)  # clear of the map, where there is room
            plate = Box(self.box.centre[0] - width / 2, top, width, 26)
            canvas.rectangle(plate, palette.LIT, palette.ORANGE, 13)
            canvas.text(text, plate.centre, 14, bold=True, align=0.5)

    def _mark(self, time_s: float) -> None:
        if time_s < self._marked_s:
            self._marks.fill((0, 0, 0, 0))
            self._marked_s = -math.inf
        span_s, self._marked_s = (self._marked_s, time_s), time_s
        # The marks must not hide the swept floor, however small the room is drawn.
        swath_px = self.recording.profile.swath_m * self.units_per_m * self._scale
        opacity = int(np.clip(4 * swath_px, 25, 120))

        def on_marks(points: Table) -> list[tuple[int, int]]:
            xs, ys = (points * self._scale - self.area.topleft).clip(-9999, 9999).astype(int).T.tolist()
            return list(zip(xs, ys, strict=True))

        for trail in self._trails:
            for piece in trail.pieces(*span_s):
                if len(piece) > 1:
                    pygame.draw.lines(self._marks, (*trail.colour, opacity), False, on_marks(piece))
        first, last = np.searchsorted(self.recording.bumps[:, 0], span_s, "right")
        for point in on_marks(self._bumps[first:last]):
            pygame.draw.circle(self._marks, _bump_colour(self.recording), point, min(4, max(1, round(swath_px / 7))))
        first, last = np.searchsorted(self.recording.dirt_hits[:, 0], span_s, "right")
        for point in on_marks(self.to_units(self.recording.dirt_hits[first:last, 1:])):
            pygame.draw.circle(self._marks, palette.VIOLET, point, 4 * self._scale)

    def _draw_badge(self, canvas: Canvas, badge: Badge) -> None:
        (x, y), width = badge.centre, badge.width
        canvas.disc(tuple(badge.anchor), badge.radius or 3, badge.colour, ring=2)
        canvas.line([badge.anchor, badge.centre], badge.colour, 2)
        canvas.rectangle(Box(x - width / 2, y - BADGE_HEIGHT / 2, width, BADGE_HEIGHT), badge.colour, radius=4)
        canvas.text(badge.text, (x, y), 12, palette.CARD, bold=True, align=0.5)

    def _bumpers(self, time_s: float) -> int:
        legs, number = self.recording.legs, self.recording.leg_at(time_s)
        ended = (leg for leg in legs[max(0, number - 3) : number + 1] if 0 <= time_s - leg.time_s < FLASH_S)
        return max((leg.outcome.bumpers for leg in ended), default=0)

    def _draw_robot(self, canvas: Canvas, centre: Table, radius: float, heading_rad: float, time_s: float) -> None:
        def around(angles_rad: ArrayLike, share: float) -> Table:
            bearings_rad = np.add(angles_rad, heading_rad)
            return np.asarray(centre + share * radius * np.column_stack([np.cos(bearings_rad), -np.sin(bearings_rad)]))

        colour, bumpers = palette.RED, self._bumpers(time_s)
        if belief := self.recording.by_belief:
            colour = paler(palette.BLUE, 0.3 if belief.state_at(time_s) == UNSURE else 1)
        canvas.disc(tuple(centre), radius + 1.5, palette.CARD)
        canvas.disc(tuple(centre), radius, colour)
        canvas.disc(tuple(around([0], 0.52)[0]), radius * 0.27, palette.CARD)
        for bumper, side in ((LEFT_BUMPER, 1), (RIGHT_BUMPER, -1)):
            if bumpers & bumper:
                canvas.line(around(np.linspace(0, side * 1.4, 8), 1.25), palette.LIT, 3)

    def _draw_sight(self, canvas: Canvas, time_s: float) -> None:
        """Frame the 3x3 cells that the present step was decided on."""
        recording, cell = self.recording, self.backdrop.pixel_m * self.units_per_m
        step = max(0, int(np.searchsorted(recording.decisions_s[:-1], time_s, "right")) - 1)
        x, y = self.to_units(points_at(recording.path, recording.decisions_s[step : step + 1])[0])
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) * 1.5 * cell + (x, y)
        canvas.pipe(corners.tolist(), paler(palette.INK, 0.85), 2)
