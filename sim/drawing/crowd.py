"""Draws a crowd of tapes on its way to the target."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from robot.maps.plan import FloorPlan
from sim.drawing import palette
from sim.drawing.axes import Series
from sim.drawing.backdrop import Backdrop
from sim.drawing.canvas import GAP, Box, Canvas
from sim.drawing.palette import paler
from sim.drawing.stage import Viewport
from sim.drawing.widgets import draw_card, draw_chart
from sim.target.course import State, Trial

COLOURS = {State.MOVING: palette.BLUE, State.CRASHED: palette.RED, State.ARRIVED: palette.GREEN}
MOST_DRAWN = 1500


class Tally(NamedTuple):
    """How a generation ended. Distances go straight to the target."""

    generation: int
    least_m: float
    mean_m: float
    crashed: int
    arrived: int

    @classmethod
    def of(cls, generation: int, trial: Trial) -> Self:
        distances_m, crashed, arrived = trial.distances_m, int(trial.crashed.sum()), int(trial.arrived.sum())
        return cls(generation, float(distances_m.min()), float(distances_m.mean()), crashed, arrived)


class Arena:
    def __init__(self) -> None:
        self._plan: FloorPlan | None = None

    def draw(self, canvas: Canvas, box: Box, title: str, trial: Trial, step: int, best: int) -> Viewport:
        """`best` is the robot whose route is traced."""
        course, ground, states = trial.course, trial.course.ground, trial.states(step)
        counts = np.bincount(states, minlength=len(State))
        legend = [(f"{state.name.lower()} {counts[state]:\N{FIGURE SPACE}>3}", COLOURS[state]) for state in State]
        inner = draw_card(canvas, box, title, legend)
        if self._plan is not ground.plan or self._viewport.made_for != (canvas, inner):
            self._plan = ground.plan
            self._viewport: Viewport = Viewport(canvas, inner, Backdrop.of_plan(ground.plan))
        viewport = self._viewport
        viewport.paint(canvas, viewport.before)
        half = max(2, ground.half_width_m * viewport.units_per_m)
        centres = viewport.to_units(trial.positions_m(step)).tolist()
        with canvas.clipped(viewport.box):
            for robot in [*range(min(len(centres), MOST_DRAWN)), best]:
                (x, y), colour = centres[robot], COLOURS[State(states[robot])]
                square = Box(x - half, y - half, 2 * half, 2 * half)
                canvas.rectangle(
                    square, paler(colour, 1 if robot == best else 0.4), colour, 0 if ground.square else half
                )
            canvas.line(viewport.to_units(trial.route_m(best)[: step + 1]), palette.INK, 1)
            canvas.disc(tuple(viewport.to_units(ground.start_m)), 3.5, palette.INK)
            viewport.draw_goal(canvas, *course.goal_m, course.size_m)
            viewport.draw_scale(canvas)
        canvas.rectangle(viewport.box, None, palette.WALL)
        return viewport


def draw_tallies(canvas: Canvas, box: Box, tallies: Sequence[Tally], length: int, crowd_size: int) -> None:
    """Two charts, one above the other, of the latest `length` generations."""
    numbers, least_m, mean_m, crashed, arrived = np.reshape(tallies[-length:], (-1, len(Tally._fields))).T
    first = numbers[0] if len(numbers) else 1
    upper, lower = box.rows((box.height - GAP) / 2)
    distances = [Series("least", palette.ORANGE, numbers, least_m), Series("mean", palette.BLUE, numbers, mean_m)]
    ends = [Series("arrived", palette.GREEN, numbers, arrived), Series("crashed", palette.RED, numbers, crashed)]
    draw_chart(canvas, upper, "Distance (m)", distances, (first, first + length - 1), 1)
    draw_chart(canvas, lower, "Robots", ends, (first, first + length - 1), crowd_size)
