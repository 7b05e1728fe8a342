"""Training in a window, or into a picture."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

from robot.errors import note
from robot.evolution import Generation, Listener, TrainResult
from robot.files import StrPath
from robot.signals import StopRequest
from sim.drawing.crowd import Tally
from sim.drawing.saving import check_picture_file, save_frames
from sim.drawing.window import Window, display
from sim.task import TreeTask
from sim.views.pacing import PacedTraining, Snapshot, Training
from sim.views.tape_training import TapeTrainingView, tape_frames, target_task
from sim.views.tree_training import TreeTrainingView, tree_frames

FILMED_GENERATIONS = 7  # at most, before the last
TELL_EVERY_S = 5.0


def show_training(
    begin: Callable[[], Training], stop: StopRequest, listen: Listener, film: StrPath | None
) -> TrainResult:
    """Into that file, or else in a window. The training begins only once it is clear that this can be done."""
    if film:
        check_picture_file(film)
    with nullcontext() if film else display():
        trainer = begin()
        of_trees = isinstance(trainer.task, TreeTask)
        if film:
            return _film(trainer, stop, film, listen, not of_trees)
        if of_trees:
            return _watch_trees(PacedTraining(trainer, listen), stop)
        view = TapeTrainingView(trainer, listen)
        with stop:
            Window(view, "train").show(lambda: not stop.reason)
    return trainer.run(stop, listen)  # what remains for the present target


def _watch_trees(training: PacedTraining, stop: StopRequest) -> TrainResult:
    with stop, ThreadPoolExecutor(1) as thread:
        work = thread.submit(training.work)
        try:
            Window(TreeTrainingView(training), "train").show(lambda: not (stop.reason or work.done()))
        finally:
            training.stop()
        return work.result()


def _film(trainer: Training, stop: StopRequest, file: StrPath, on_generation: Listener, is_crowd: bool) -> TrainResult:
    """Most is learnt early, so the generations that are filmed lie ever further apart."""
    kept: list[Snapshot] = []
    tallies: list[Tally] = []
    told_s = trainer.train_s

    def keep(generation: Generation) -> None:
        nonlocal told_s
        on_generation(generation)
        if trainer.train_s >= told_s + TELL_EVERY_S:
            told_s = trainer.train_s
            note("Generation %d: the best scores %.4f.", generation.generation, generation.best_score)
        if not kept or generation.generation >= 1.5 * kept[-1].number:
            kept.append(Snapshot.of(trainer))
        if is_crowd:
            trial = target_task(trainer).course.play(trainer.population.candidates)
            tallies.append(Tally.of(generation.generation, trial))

    result = trainer.run(stop, keep)
    filmed = kept[:: math.ceil(len(kept) / FILMED_GENERATIONS) or 1]
    if is_crowd:
        last = Snapshot.of(trainer)
        save_frames(file, tape_frames([*(shot for shot in filmed if shot.number < last.number), last], tallies))
    else:
        save_frames(file, tree_frames(filmed, trainer, result))
    return result
