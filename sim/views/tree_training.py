"""The view of trees in training: the best so far at work, its tree, charts, and a child beside its parents."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from robot.draws import MAX_SEED
from robot.evolution import Generation, TrainResult
from robot.legs import Limits
from robot.policy import Policy
from sim.drawing import palette
from sim.drawing.axes import Series
from sim.drawing.canvas import GAP, Box, Canvas
from sim.drawing.family import FamilyPicture
from sim.drawing.player import Player
from sim.drawing.saving import Frame
from sim.drawing.trees import policy_title
from sim.drawing.widgets import Control, Dial, Dials, View, draw_card, draw_chart, draw_frame
from sim.scene import Scene
from sim.task import TreeTask
from sim.views.pacing import PacedTraining, Snapshot, Training
from sim.views.recordings import simulate
from sim.worlds import world_named

MOST_STEPS_SHOWN = 10_000
PREVIEW_MINUTES = 8  # of a floor tree that is not yet the champion
PREVIEW_S = 3.0  # on the screen
CHAMPION_S = 15.0
GENERATION_S = 0.7  # the least that each stays on the screen, at a class's pace
FLAT_OUT_DRAWING_SHARE = 0.05
FRAMES_PER_GENERATION = 8
CHAMPION_FRAMES = 40

COUNTS = (1, 2, 4, 8, 16, 24, 32, 50, 100, 200, 400, 1000, 2000, 4000)
GENERATIONS = (1, 2, 5, 10, 20, 30, 45, 60, 100, 200, 500, 1000, 5000)
RATES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1)


def planned_generations(trainer: Training) -> int:
    """With only a limit in minutes, as many as it has made."""
    settings = trainer.settings
    return settings.generations or (len(trainer.history) if settings.minutes else trainer.task.generations)


class Board:
    """Draws what it was last shown."""

    def __init__(self) -> None:
        self.player: Player | None = None
        self.earlier: Sequence[Generation] = ()  # of the training before, to compare with
        self._shown: tuple[Any, int] | None = None
        self._scene: tuple[object, Scene] | None = None
        self._history: list[Generation] = []
        self._result: TrainResult | None = None
        self._dials = Dials()

    def show_generation(self, snapshot: Snapshot) -> None:
        self._trainer, self._history, self._result = snapshot.trainer, snapshot.history, None
        self._play(snapshot.trainer.task.policy(snapshot.population.candidates[snapshot.best]), 0)

    def show_champion(self, trainer: Training, result: TrainResult, room: int = 1) -> None:
        self._trainer, self._history = trainer, list(result.history)
        self._result = result
        self._play(result.policy, room)

    def _play(self, policy: Policy, room: int) -> None:
        """Every generation is seen in room 0, so that they can be compared."""
        if self._shown == (policy.tree, room):
            return
        self._shown, settings = (policy.tree, room), self._trainer.settings
        maps = [settings.maps[room % len(settings.maps)]] if settings.maps else []
        world, where = world_named(policy.world), {"seed": (settings.seed + room) % (MAX_SEED + 1), "map": tuple(maps)}
        if self._scene is None or where != self._scene[0]:  # a map is read, and remarked on, only once
            self._scene = where, world.scene(settings.model_copy(update=where), policy, policy.robot)
        _, scene = self._scene
        steps, seconds = world.episode_limits(policy, scene, policy.robot)
        limits = Limits(steps and min(steps, MOST_STEPS_SHOWN), seconds and (seconds if room else PREVIEW_MINUTES * 60))
        recording, ending = simulate(policy, scene, policy.robot, limits=limits)
        self.player = Player(recording, "", ending)
        self.player.speed = max(4, recording.duration_s / (CHAMPION_S if room else PREVIEW_S))

    def draw(
        self,
        canvas: Canvas,
        controls: Sequence[Control] = (),
        dials: Sequence[Dial] = (),
        notice: str = "",
        family: FamilyPicture | str | None = None,
    ) -> None:
        """`family` takes the place of the room and the tree. As text, it says why there is none."""
        if not self.player:
            draw_frame(canvas, "Breeding the first generation", "", controls, notice)
            return
        latest, result, planned = self._history[-1], self._result, planned_generations(self._trainer)
        title = f"Generation {latest.generation:,}" + f" of {planned:,}" * (planned > latest.generation)
        status = f"best {latest.best_score:.3f}   ·   mean {latest.mean_score:.3f}"
        if result:
            title = f"Champion of {result.generations:,} generations"
            status = f"scores {result.score:.4f} on rooms it has never seen"
        body = draw_frame(canvas, title, status, controls, notice)
        main, lower = body.rows(-max(Dials.height(4), body.height * 0.27))
        if dials:
            lower, settings = lower.columns(-270)
            self._dials.draw(canvas, settings, dials)
        self._draw_charts(canvas, lower, planned)
        if isinstance(family, FamilyPicture):
            family.draw(canvas, main)
        elif family:
            canvas.text(family, draw_card(canvas, main, "A child and its parents").centre, 16, align=0.5)
        else:
            room, tree = main.columns(main.width * 0.42)
            covered = self.player.recording.coverage(np.array([self.player.time_s]))[0]
            share = f"{covered:.0%}".rjust(4, "\N{FIGURE SPACE}")  # of one width, so that the card keeps its layout
            self.player.draw_room(canvas, room, f"{'A fresh room' if result else 'The best so far'} {share}")
            self.player.draw_policy(canvas, tree, policy_title(self.player.recording.policy))

    def _draw_charts(self, canvas: Canvas, box: Box, planned: int) -> None:
        def line(label: str, colour: palette.Colour, history: Sequence[Generation], column: str) -> Series:
            rows = history[:: -(1 + len(history) // 300)][::-1]
            return Series(label, colour, [row.generation for row in rows], [getattr(row, column) for row in rows])

        x_range = 0, max(planned, len(self._history), 2)
        earlier = self.earlier[: x_range[1]]
        places = box.columns((box.width - GAP) / 2)
        for place, title, kind in zip(places, ("Score", "Nodes"), ("score", "nodes"), strict=True):
            series = [
                line("best", palette.GREEN, self._history, f"best_{kind}"),
                line("mean", palette.BLUE, self._history, f"mean_{kind}"),
                *([line("best before", palette.FAINT, earlier, f"best_{kind}")] if earlier else []),
            ]
            draw_chart(canvas, place, f"{title} by generation", series, x_range, 1)


def tree_frames(snapshots: Sequence[Snapshot], trainer: Training, result: TrainResult) -> list[Frame]:
    """The best of each of these generations at work, and then the champion."""
    board = Board()

    def draw(snapshot: Snapshot | None, share: float, canvas: Canvas) -> None:
        if snapshot:
            board.show_generation(snapshot)
        else:
            board.show_champion(trainer, result)
        assert board.player
        board.player.seek(share * board.player.recording.duration_s)
        board.draw(canvas)

    scenes = [*((snapshot, FRAMES_PER_GENERATION) for snapshot in snapshots), (None, CHAMPION_FRAMES)]
    return [partial(draw, snapshot, (frame + 1) / count) for snapshot, count in scenes for frame in range(count)]


class TreeTrainingView(View):
    """Paces a training for a class."""

    def __init__(self, training: PacedTraining) -> None:
        self.flat_out = False
        self._frozen = False  # the robot too, and not only the breeding
        self.board = Board()
        self.child: int | None = None  # its rank in the generation, while a family is shown
        self._training = training
        self._snapshot: Snapshot | None = None
        self._family: tuple[Snapshot, int, FamilyPicture | str] | None = None
        self._changes: dict[str, Any] = {}  # that wait for a new start
        self._shown_s = 0.0
        self._room = 1

    def drawing_share(self) -> float:
        return FLAT_OUT_DRAWING_SHARE if self.flat_out and not self._training.result else 1.0

    def advance(self, elapsed_s: float) -> None:
        training, board = self._training, self.board
        trainer, latest, result = training.trainer, training.latest, training.result
        if training.message:
            self.tell(training.message)
            training.message = ""
        if latest is not self._snapshot:
            if self._snapshot and self._snapshot.trainer is not trainer:
                board.earlier = self._snapshot.history
            self._snapshot, self._shown_s = latest, 0.0
            if latest and not result:
                board.show_generation(latest)
                training.allow(math.inf if self.flat_out else latest.number)
        if result:
            board.show_champion(trainer, result, self._room)
        if board.player and not self._frozen:
            board.player.advance(elapsed_s)
            self._shown_s += elapsed_s
            if latest and not self.paused and board.player.at_end and self._shown_s >= GENERATION_S:
                training.allow(math.inf if self.flat_out else latest.number + 1)

    def _pace(self, paused: bool, flat_out: bool = False, more: int = 0) -> None:
        self.paused, self.flat_out, self._frozen = paused, flat_out, False
        if not paused:
            self.child = None
        latest = self._training.latest
        self._training.allow(math.inf if flat_out else latest.number + more if latest else 0)

    def _toggle_pause(self) -> None:
        self._pace(not self.paused)
        self._frozen = self.paused

    def _show_child(self, rank: int | None) -> None:
        self.child = rank
        self._pace(paused=True)

    def _start_again(self) -> None:
        self._pace(paused=False)
        self._training.start_again(self._changes)
        self._changes, self._room = {}, 1

    def _run_again(self) -> None:
        self._room, self._frozen = self._room + bool(self._training.result), False
        if self.board.player:
            self.board.player.seek(0)

    def _controls(self) -> list[Control]:
        training, child = self._training, self.child
        pace = [
            Control("right", "One generation", lambda: self._pace(True, more=1)),
            Control("f", "Flat out", lambda: self._pace(False, not self.flat_out), self.flat_out),
        ]
        again = Control("n", "New room" if training.result else "Run it again", self._run_again)
        return [
            Control("space", "Pause", self._toggle_pause, self.paused),
            *([] if training.result else pace),
            Control(
                "c", "Child and parents", lambda: self._show_child(0 if child is None else None), child is not None
            ),
            again if child is None else Control("n", "Next child", lambda: self._show_child(child + 1)),
            *([Control("s", "Save", training.save_champion)] if training.trainer.settings.out else []),
            Control("return", "Start again", self._start_again, bool(self._changes)),
            self.close_control(),
        ]

    def _dials(self) -> list[Dial]:
        trainer, changes = self._training.trainer, self._changes
        assert isinstance(trainer.task, TreeTask)
        algorithm, rooms = trainer.settings.algorithm, trainer.task.scorer.episodes
        rate = changes.get(algorithm, {}).get("mutation", trainer.mutation_rate)
        population = trainer.settings.population or len(trainer.population.candidates)

        def change(**values: Any) -> None:
            changes.update(values)
            self.tell("Press Enter to start again with these settings.")

        return [
            Dial("Population", changes.get("population", population), COUNTS[2:], lambda n: change(population=n)),
            Dial("Rooms", changes.get("rooms", rooms), COUNTS, lambda n: change(rooms=n)),
            Dial("Generations", planned_generations(trainer), GENERATIONS, lambda n: self._training.limit(int(n))),
            Dial(
                "Mutation rate",
                100 * rate,
                np.multiply(RATES, 100).tolist(),
                lambda percent: change(**{algorithm: {"mutation": round(percent / 100, 6)}}),
                "{:g}%",
            ),
        ]

    def draw(self, canvas: Canvas) -> None:
        family = None
        if self._snapshot and self.child is not None:
            if not self._family or self._family[0] is not self._snapshot or self._family[1] != self.child:
                self._family = self._snapshot, self.child, family_of(self._snapshot, self.child)
            family = self._family[2]
        self.board.draw(canvas, self._controls(), self._dials(), self.notice, family)


def family_of(snapshot: Snapshot, rank: int) -> FamilyPicture | str:
    """The child with this rank by score, or why there is none."""
    (trees, scores, parents), before, policy = snapshot.population, snapshot.elders, snapshot.trainer.task.policy
    elders = dict(zip(before.candidates, before.scores, strict=True)) if before else {}
    places = np.argsort(-scores, kind="stable").tolist()
    children = [place for place in places if parents[place] and set(parents[place]) <= elders.keys()]
    if not children:
        return "This generation has no children. Press → for the next."
    place = children[rank % len(children)]
    child = policy(trees[place]), scores[place]
    return FamilyPicture(child, [(policy(parent), elders[parent]) for parent in parents[place]])
