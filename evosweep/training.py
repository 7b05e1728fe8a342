"""Training: from settings to a policy."""

import gc
import math
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from evosweep import unused_settings
from evosweep.checkpointing import Keeper, checkpoint_path, resumed_settings
from evosweep.history import write_history
from evosweep.settings import TrainSettings, merged, read_settings
from evosweep.worlds.training import Fitness, Operators, Training
from firmware_bridge.signals import StopRequest
from ga.checkpoints import CheckpointFolder
from ga.loop import Evolution, Generation
from ga.population import Mutation, Selection
from robot.file_kinds import Kind
from robot.files import StrPath
from robot.outputs import check_outputs
from robot.policy import Policy


@dataclass(frozen=True)
class TrainResult:
    policy: Policy
    score: float  # from 0 to 1, on episodes that had no part in training or in choosing the champion
    nodes: int
    generations: int
    train_s: float  # all generations, without imports, compiling or the final scoring
    interrupted: bool
    details: dict[str, Any]
    history: list[Generation]


def train_settings(
    file: StrPath | None, arguments: dict[str, Any], picture: StrPath | None, default_out: str | None = None
) -> TrainSettings:
    """Arguments over the file, over the checkpoint if it is resumed, over the defaults.

    Raises InputError, or StorageError if one of the training's files could not be written.
    """
    from_file = read_settings(file) if file else {}
    given = merged(from_file, arguments)
    settings = TrainSettings.parse(merged({"out": default_out}, given), "settings")
    if settings.resume:
        settings = resumed_settings(settings)
    unused = unused_settings.in_training(settings)
    unused_settings.refuse(merged({}, arguments), unused)
    unused_settings.mention(from_file, unused, file)  # one file may serve several worlds or algorithms
    unused_settings.mention(given, unused_settings.when(settings.world == "target", ["rooms"], "a tape has one course"))
    checkpoint = checkpoint_path(settings)
    outputs = [(settings.out, Kind.POLICY), (settings.history, Kind.TABLE), (picture, Kind.PICTURE)]
    of_checkpoint = [(path, Kind.CHECKPOINT) for path in CheckpointFolder(checkpoint).files] if checkpoint else []
    check_outputs([*outputs, *of_checkpoint], [file, *settings.map_files])
    return settings


def make_training(settings: TrainSettings, operators: Operators) -> Training:
    if settings.world == "floor":
        from evosweep.worlds.floor import FloorTraining

        return FloorTraining(settings, operators)
    if settings.world == "target":
        from evosweep.worlds.target import TargetTraining

        return TargetTraining(settings, operators)
    from evosweep.worlds.grid import GridTraining

    return GridTraining(settings, operators)


class Trainer:
    """One training run, a generation at a time. It holds its checkpoint's lock until its `with` ends."""

    def __init__(
        self, settings: TrainSettings, operators: Operators | None = None, folder: CheckpointFolder | None = None
    ) -> None:
        self.settings, self._operators = settings, operators or Operators()
        self.remarks: dict[str, Any] = {}  # for the policy's `made`
        self.training = make_training(settings, self._operators)
        self.evolution = Evolution(self.training.search, self.training.scorer, self.training.size, settings.seed)
        path = checkpoint_path(settings)
        self._folder = folder or (CheckpointFolder(path) if path else None)
        with ExitStack() as on_failure:
            if not folder:
                on_failure.push(self)
            self._keeper = Keeper(settings, self._folder)
            self.train_s = self._keeper.begin(self.evolution)
            on_failure.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._folder:
            self._folder.unlock()

    def again(self, settings: TrainSettings) -> "Trainer":
        """A new run with the same files, under this one's lock."""
        return Trainer(settings, self._operators, self._folder)

    @property
    def share_done(self) -> float:
        """1 or more once the generations or the minutes are used up."""
        settings, done = self.settings, len(self.evolution.history)
        generations = settings.generations or (math.inf if settings.minutes else self.training.generations)
        return done and max(done / generations, self.train_s / 60 / (settings.minutes or math.inf))

    def step(self) -> Generation:
        began_s = time.perf_counter()
        # Trees hold no cycles, and searching a large population for them can take as long as breeding it.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            generation = self.evolution.step()
        finally:
            if was_collecting:
                gc.collect(0)
                gc.enable()
        self.train_s += time.perf_counter() - began_s
        self._keeper.save_if_due(self.evolution, self.train_s)
        return generation

    def run(self, stop: StopRequest, on_generation: Callable[[Generation], object] | None = None) -> TrainResult:
        """A signal ends it after the present generation, with the best policy so far. A second ends it at once."""
        with ExitStack() as stack:
            if self.settings.scheduler:
                from evosweep.cluster import cluster_scorer

                self.evolution.scorer = stack.enter_context(
                    cluster_scorer(self.settings.scheduler, self.training.scorer)
                )
            stop.only_once = True
            with stop:
                while self.share_done < 1 and not (stop.reason and self.evolution.history):
                    generation = self.step()
                    if on_generation:
                        on_generation(generation)
                return self.finish()

    def finish(self) -> TrainResult:
        """Pick the champion so far, and write the files that the settings name."""
        settings, history, interrupted = self.settings, self.evolution.history, self.share_done < 1
        self._keeper.save(self.evolution, self.train_s, finished=not interrupted)
        policy, score, details = self.training.finish(self.training.search.finalists())
        recipe = settings.recipe() | {"generations": len(history)}
        recipe.pop("robot", None)  # the policy holds it already
        if settings.maps:
            recipe["map"] = [Path(file).name for file in settings.maps]
        made = {"seed": recipe.pop("seed"), "settings": recipe, "score": round(score, 5), "checksum": policy.checksum}
        if own := [name for name, operator in self._operators._asdict().items() if operator]:
            made["own_operators"] = own
        policy = policy.model_copy(update={"made": made | self.remarks})
        if settings.out:
            policy.save(settings.out)
        if settings.history:
            write_history(settings.history, history)
        return TrainResult(policy, score, policy.nodes, len(history), self.train_s, interrupted, details, history)


def train(
    settings_file: StrPath | None = None,
    *,
    fitness: Fitness | None = None,
    selection: Selection | None = None,
    mutation: Mutation | None = None,
    on_generation: Callable[[Generation], object] | None = None,
    watch: bool = False,
    save: StrPath | None = None,
    **settings: Any,
) -> TrainResult:
    """Evolve a policy. The settings are those of docs/training.md. Raises InputError and StorageError.

    `fitness(tree, coverages)` scores a tree from its coverage in each of a generation's episodes.
    `selection(scores, count, random)` returns the places of `count` parents. `mutation(tree, random)` returns a child.
    `watch` shows the training in a window, and `save` draws that view to a PNG or GIF file.
    """
    unused_settings.mention({"watch": watch}, unused_settings.beside_picture(save))
    stop = StopRequest()
    checked, operators = train_settings(settings_file, settings, save), Operators(fitness, selection, mutation)
    if watch or save:
        from evosweep.studio.training import watch_training

        result = watch_training(checked, operators, stop, save, on_generation)
    else:
        with Trainer(checked, operators) as trainer:
            result = trainer.run(stop, on_generation)
    stop.pass_on()
    return result
