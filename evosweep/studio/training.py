"""Training in a window, or into a picture."""

import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from evosweep.settings import TrainSettings
from evosweep.studio.breeding import BreedingView, breeding_frames
from evosweep.studio.crowding import CrowdView, crowd_frames, crowd_of
from evosweep.studio.pacing import Listener, PacedTraining, Snapshot
from evosweep.training import Trainer, TrainResult
from evosweep.worlds.training import Operators
from firmware_bridge.signals import StopRequest
from ga.loop import Generation
from robot.files import StrPath
from robot.notes import note
from sim.drawing.crowd import Tally
from sim.drawing.saving import check_picture_file, save_frames
from sim.drawing.window import Window, display

FILMED_GENERATIONS = 7  # at most, before the last
TELL_EVERY_S = 5.0


def watch_training(
    settings: TrainSettings,
    operators: Operators,
    stop: StopRequest,
    save: StrPath | None = None,
    on_generation: Listener | None = None,
) -> TrainResult:
    """With `save`, it opens no window. Raises InputError, StorageError or NoDisplayError."""
    listener = on_generation or (lambda _: None)
    if save:
        check_picture_file(save)
        with Trainer(settings, operators) as trainer:
            return _film(trainer, stop, save, listener)
    with ExitStack() as lock:
        with display():
            trainer = lock.enter_context(Trainer(settings, operators))
            if settings.world != "target":
                return _watch_trees(PacedTraining(trainer, listener), stop)
            view = CrowdView(trainer, listener)
            with stop:
                Window(view, "train").show(lambda: not stop.reason)
        return view.finish(stop)


def _watch_trees(training: PacedTraining, stop: StopRequest) -> TrainResult:
    with stop, ThreadPoolExecutor(1) as thread:
        work = thread.submit(training.work)
        try:
            Window(BreedingView(training), "train").show(lambda: not (stop.reason or work.done()))
        finally:
            training.stop()
        return work.result()


def _film(trainer: Trainer, stop: StopRequest, file: StrPath, on_generation: Listener) -> TrainResult:
    """Most is learnt early, so the generations that are filmed lie ever further apart."""
    kept: list[Snapshot] = []
    tallies: list[Tally] = []
    is_crowd, told_s = trainer.settings.world == "target", trainer.train_s

    def keep(generation: Generation) -> None:
        nonlocal told_s
        on_generation(generation)
        if trainer.train_s >= told_s + TELL_EVERY_S:
            told_s = trainer.train_s
            note("Generation %d: the best scores %.4f.", generation.generation, generation.best_score)
        if not kept or generation.generation >= 1.5 * kept[-1].number:
            kept.append(Snapshot.of(trainer))
        if is_crowd:
            tallies.append(Tally.of(generation.generation, crowd_of(trainer).course.play(trainer.evolution.candidates)))

    result = trainer.run(stop, keep)
    filmed = kept[:: math.ceil(len(kept) / FILMED_GENERATIONS) or 1]
    if is_crowd:
        search = crowd_of(trainer).search
        last = Snapshot(trainer, result.generations, search.tapes, search.scores, [], ((), ()))
        save_frames(file, crowd_frames([*(shot for shot in filmed if shot.number < last.number), last], tallies))
    else:
        save_frames(file, breeding_frames(filmed, trainer, result))
    return result
