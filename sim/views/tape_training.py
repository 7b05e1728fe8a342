"""The view of a crowd of tapes in training."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from robot.errors import EvosweepError
from robot.evolution import Listener
from robot.maps.plan import Point
from sim.drawing.canvas import Canvas, Spot
from sim.drawing.crowd import Arena, Tally, draw_tallies
from sim.drawing.saving import Frame
from sim.drawing.widgets import Control, Dial, Dials, View, draw_frame
from sim.target.task import TargetTask
from sim.views.pacing import Snapshot, Training

USUAL_MOVES_PER_S = 120
LINGER_S = 0.4  # on the end of each generation
FRAMES_PER_GENERATION = 12
# With a limit on generations, the target stays put after this share of them, so that the last one can be reached.
ROAMING_SHARE = 2 / 3

SIZES = (2, 5, 10, 20, 30, 50, 75, 100, 150, 200, 300, 500, 1000)
LIFESPANS = (25, 50, 100, 150, 200, 250, 300, 400, 500, 750, 1000, 2000, 5000)
PERCENTS = (0, 0.1, 0.2, 0.5, 1, 2, 3, 5, 7.5, 10, 15, 20, 30, 50, 100)
ROBOT_SIZES = (5, 10, 15, 20, 25, 30, 40, 50, 75, 100)
CHART_LENGTHS = (10, 20, 30, 50, 100, 200, 500, 1000)


def target_task(trainer: Training) -> TargetTask:
    assert isinstance(trainer.task, TargetTask)
    return trainer.task


def tape_frames(snapshots: Sequence[Snapshot], tallies: Sequence[Tally]) -> list[Frame]:
    """The life of each of these generations."""
    arena = Arena()

    def draw(snapshot: Snapshot, share: float, canvas: Canvas) -> None:
        trial = target_task(snapshot.trainer).course.play(snapshot.population.candidates)
        step = math.ceil(share * trial.last_step)
        body = draw_frame(canvas, f"Generation {snapshot.number:,}", f"move {step} of {trial.lifespan}", ())
        left, charts = body.columns(body.width * 0.7)
        arena.draw(canvas, left, "The crowd", trial, step, snapshot.best)
        past = [tally for tally in tallies if tally.generation < snapshot.number + (share == 1)]
        draw_tallies(canvas, charts, past, max(len(past), 10), len(snapshot.population.candidates))

    shares = [(frame + 1) / FRAMES_PER_GENERATION for frame in range(FRAMES_PER_GENERATION)]
    return [partial(draw, snapshot, share) for snapshot in snapshots for share in [*shares, 1]]


class TapeTrainingView(View):
    """Without a limit on generations or minutes, it goes on until it is closed."""

    def __init__(self, trainer: Training, on_generation: Listener) -> None:
        self.flat_out = False
        self.task = target_task(trainer)
        self.roaming = trainer.settings.target.goal is None
        self.tallies: list[Tally] = []
        self.chart_length = 50
        self.moves_per_s: float = USUAL_MOVES_PER_S
        self.trainer, self._on_generation = trainer, on_generation
        self._limited = bool(trainer.settings.generations or trainer.settings.minutes)
        self._arena, self._dials = Arena(), Dials()
        self._breed()

    @property
    def _done(self) -> bool:
        return self._limited and self.trainer.share_done >= 1

    def _breed(self) -> None:
        if not (self._done and self.trainer.history):
            self._on_generation(self.trainer.step())
        tapes, scores, _ = self.trainer.population
        self.trial, self._best, self._move = self.task.course.play(tapes), int(scores.argmax()), 0.0

    def _tally(self) -> None:
        number = len(self.trainer.history)
        if not self.tallies or self.tallies[-1].generation != number:
            self.tallies.append(Tally.of(number, self.trial))

    def next_generation(self) -> None:
        self._tally()
        if self._done:
            return
        may_roam = self.roaming and not (self._limited and self.trainer.share_done > ROAMING_SHARE)
        if may_roam and self.trial.course is self.task.course and self.trial.arrived.sum() >= self.task.must_arrive:
            self._steer(self.task.move_goal)
        self._breed()

    def advance(self, elapsed_s: float) -> None:
        if not self.paused:
            self._move += elapsed_s * self.moves_per_s
            if self.flat_out or self._move >= self.trial.last_step + LINGER_S * min(self.moves_per_s, 300):
                self.next_generation()
                self._move = self.trial.last_step if self.flat_out or self._done else 0
        if self._move >= self.trial.last_step:
            self._tally()

    def _attempt(self, action: Callable[[], object]) -> bool:
        try:
            action()
        except EvosweepError as error:
            self.tell(str(error))
            return False
        return True

    def _steer(self, change: Callable[[], object]) -> bool:
        """Change the crowd's task, and have the trainer score by the new one."""
        if not self._attempt(change):
            return False
        self.trainer.follow_task()
        if not self._limited:
            self.trainer.limit(len(self.trainer.history) + self.task.generations)
        return True

    def move_target(self, goal_m: Point) -> None:
        if self._done:
            self.tell("The generations that were asked for are used up.")
        elif self._steer(partial(self.task.move_goal, (round(goal_m[0], 3), round(goal_m[1], 3)))):
            self.next_generation()
        else:
            self.tell("The target cannot go there. Click on floor that the crowd can reach, away from its start.")

    def _one_generation(self) -> None:
        if self._move >= self.trial.last_step:
            self.next_generation()
        self.paused, self._move = True, self.trial.last_step

    def _save(self) -> None:
        result = self.trainer.finish()
        arrives = "arrives" if result.details["arrived"] else "does not arrive yet"
        self.tell(f"Saved {self.trainer.settings.out}: a tape of {result.nodes} moves that {arrives}.")

    def _change_speed(self, factor: float) -> None:
        self.moves_per_s = min(3840, max(7.5, self.moves_per_s * factor))

    def _controls(self) -> list[Control]:
        return [
            self.switch("space", "Pause", "paused"),
            Control("right", "One generation", self._one_generation),
            Control("-", "Slower", partial(self._change_speed, 0.5)),
            Control("+", "Faster", partial(self._change_speed, 2)),
            self.switch("f", "Flat out", "flat_out"),
            self.switch("r", "Roaming target", "roaming"),
            *([Control("s", "Save", partial(self._attempt, self._save))] if self.trainer.settings.out else []),
            self.close_control(),
        ]

    def _settings(self) -> list[Dial]:
        task, size = self.task, self.task.crowd_size

        def change(**values: Any) -> None:
            self._steer(partial(task.change, **values))

        arrivals = sorted({max(1, round(size * tenths / 10)) for tenths in range(11)})
        rate = 100 * task.target.mutation_rate
        return [
            Dial("Crowd size", size, SIZES, lambda count: change(size=count)),
            Dial("Lifespan", task.lifespan, LIFESPANS, lambda moves: change(lifespan=moves)),
            Dial("Mutation rate", rate, PERCENTS, lambda percent: change(mutation_rate=percent / 100), "{:g}%"),
            Dial("Robot size", task.target.robot_size, ROBOT_SIZES, lambda units: change(robot_size=units)),
            Dial("Must arrive", task.must_arrive, arrivals, lambda count: change(must_arrive=count)),
            Dial("Chart length", self.chart_length, CHART_LENGTHS, partial(setattr, self, "chart_length")),
        ]

    def draw(self, canvas: Canvas) -> None:
        step, dials = min(int(self._move), self.trial.last_step), self._settings()
        title = f"Generation {len(self.trainer.history):,}" + ", the last" * self._done
        status = f"move {step} of {self.trial.lifespan}   ·   {self.moves_per_s:g} moves a second"
        body = draw_frame(canvas, title, status, self._controls(), self.notice)
        left, side = body.columns(-290)
        charts, settings = side.rows(-Dials.height(len(dials)))
        viewport = self._arena.draw(canvas, left, "Click to move the target", self.trial, step, self._best)
        canvas.spots.append(Spot(viewport.box, lambda point: self.move_target(viewport.to_metres(point))))
        draw_tallies(canvas, charts, self.tallies, self.chart_length, self.task.crowd_size)
        self._dials.draw(canvas, settings, dials)
