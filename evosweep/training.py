"""Training: from settings to a policy."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from evosweep import unused_settings
from evosweep.resuming import checkpoint_path, fresh_checkpoint, resumed_settings
from evosweep.searches import Operators, make_search, with_checked_choices
from evosweep.settings import TrainSettings, in_brief, merged, read_settings
from evosweep.starting import following_start, read_start
from ga.checkpoints import Checkpointer, CheckpointFolder
from ga.loop import Evolution
from ga.trees import Mutation, Selection
from robot.evolution import Generation, Listener, Population, TrainResult
from robot.file_kinds import Kind
from robot.files import StrPath
from robot.outputs import check_outputs, save_table
from robot.records import plain_name
from robot.signals import StopRequest, stopping
from sim.task import Fitness
from sim.worlds import world_named


def train_settings(
    file: StrPath | None, arguments: dict[str, Any], picture: StrPath | None, default_out: str | None = None
) -> TrainSettings:
    """Arguments over the file, over the checkpoint if it is resumed, over the defaults.

    Raises InputError, or StorageError if one of the training's files could not be written.
    """
    from_file = read_settings(file) if file else {}
    arguments = {plain_name(name): value for name, value in arguments.items()}
    given = merged(from_file, arguments)
    start = given.get("from_")
    settings = TrainSettings.parse(merged({"out": default_out}, given | {"from_": read_start(start)}), "settings")
    resumed = resumed_settings(settings) if settings.resume else None
    settings = resumed or following_start(settings)
    unused = unused_settings.in_training(settings)
    unused_settings.refuse(merged({}, arguments), unused)
    unused_settings.mention(from_file, unused, file)  # one file may serve several worlds or algorithms
    settings = with_checked_choices(settings, add_declared=not resumed)
    checkpoint = checkpoint_path(settings)
    outputs = [(settings.out, Kind.POLICY), (settings.history, Kind.TABLE), (picture, Kind.PICTURE)]
    of_checkpoint = [(path, Kind.CHECKPOINT) for path in CheckpointFolder(checkpoint).files] if checkpoint else []
    check_outputs([*outputs, *of_checkpoint], [file, start, *settings.map_files])
    return settings


class Trainer:
    """One training, a generation at a time. It locks its checkpoint's folder, which the caller unlocks."""

    def __init__(
        self, settings: TrainSettings, operators: Operators | None = None, folder: CheckpointFolder | None = None
    ) -> None:
        self.settings, self._operators, self._folder = settings, operators or Operators(), folder
        self._remarks: dict[str, Any] = {}  # for the policy's `made`
        self.task = world_named(settings.world).task(settings, self._operators.fitness)
        unused_settings.mention(settings, self.task.unused)
        search = make_search(settings, self.task, self._operators)
        self._evolution = Evolution(search, self.task.scorer, self.task.size, settings.seed)
        self._checkpointer = folder and Checkpointer(folder, fresh_checkpoint(settings), settings.resume, settings.out)
        self.train_s = self._checkpointer.begin(self._evolution) if self._checkpointer else 0.0
        self.history = self._evolution.history

    @property
    def population(self) -> Population:
        return self._evolution.search.population

    @property
    def mutation_rate(self) -> float:
        return float(getattr(self.settings, self.settings.algorithm).mutation)

    @property
    def share_done(self) -> float:
        """1 or more once the generations or the minutes are used up."""
        settings, done = self.settings, len(self.history)
        generations = settings.generations or (math.inf if settings.minutes else self.task.generations)
        return done and max(done / generations, self.train_s / 60 / (settings.minutes or math.inf))

    def _changed(self, changes: dict[str, Any]) -> TrainSettings:
        return TrainSettings.parse(merged(self.settings.model_dump(exclude_unset=True), changes), "settings")

    def limit(self, generations: int) -> None:
        self.settings = self._changed({"generations": generations})

    def again(self, changes: dict[str, Any]) -> Trainer:
        """A new training with the same files. Raises InputError."""
        return Trainer(self._changed(changes | {"resume": False}), self._operators, self._folder)

    def follow_task(self) -> None:
        """After its task has been changed. Parents are then chosen by how they would do at the new one."""
        search = make_search(self.settings, self.task, self._operators)
        search.restore(self._evolution.search.save())
        search.tell(self.task.scorer(search.candidates, len(self.history)))
        self._evolution.search, self._evolution.scorer = search, self.task.scorer
        self._remarks["steered"] = True  # its settings no longer make its policy

    def step(self) -> Generation:
        began_s = time.perf_counter()
        generation = self._evolution.step()
        self.train_s += time.perf_counter() - began_s
        if self._checkpointer:
            self._checkpointer.save_if_due(self._evolution, self.train_s)
        return generation

    def run(self, stop: StopRequest, on_generation: Listener | None = None) -> TrainResult:
        """A signal ends it after the present generation, with the best policy so far. A second ends it at once."""
        with ExitStack() as stack:
            if self.settings.scheduler:
                from ga.cluster import ClusterScorer, cluster_at

                cluster = stack.enter_context(cluster_at(self.settings.scheduler))
                self._evolution.scorer = ClusterScorer(cluster, self.task.workers_scorer())
            stop.only_once = True
            with stop:
                while self.share_done < 1 and not (stop.reason and self.history):
                    generation = self.step()
                    if on_generation:
                        on_generation(generation)
                return self.finish()

    def finish(self) -> TrainResult:
        """Pick the champion so far, and write the files that the settings name."""
        settings, history, interrupted = self.settings, self.history, self.share_done < 1
        if self._checkpointer:
            self._checkpointer.save(self._evolution, self.train_s, finished=not interrupted)
        judge = self.task.judge(len(history))
        policy, score, details = self.task.result(self._evolution.search.champion(judge))
        recipe = in_brief(settings.recipe()) | {"generations": len(history)}
        recipe.pop("robot", None)  # the policy holds it already
        made = {"seed": recipe.pop("seed"), "settings": recipe, "score": round(score, 5), "checksum": policy.checksum}
        if own := [name for name, operator in self._operators._asdict().items() if operator]:
            made["own_operators"] = own
        policy = policy.model_copy(update={"made": made | self._remarks})
        if settings.out:
            policy.save(settings.out)
        if settings.history:
            save_table(settings.history, Generation._fields, history)
        return TrainResult(policy, score, policy.nodes, len(history), self.train_s, interrupted, details, history)


def train(
    settings_file: StrPath | None = None,
    *,
    fitness: Fitness | None = None,
    selection: Selection | None = None,
    mutation: Mutation | None = None,
    on_start: Callable[[Trainer], object] | None = None,
    on_generation: Listener | None = None,
    watch: bool = False,
    save: StrPath | None = None,
    default_out: str | None = None,
    stop: StopRequest | None = None,
    **settings: Any,
) -> TrainResult:
    """Evolve a policy. The settings are those of docs/training.md. Raises InputError and StorageError.

    `fitness(tree, coverages)` scores a tree from its coverage in each of a generation's episodes.
    With a third parameter, it is also given their `bumps`, `distance_m` and `duration_s`.
    `selection(scores, count, random)` returns the places of `count` parents. `mutation(tree, random)` returns a child.
    `watch` shows the training in a window, and `save` draws that view to a PNG or GIF file.
    The flag `--from` is `from_` here, and also takes a Policy.
    `default_out` is written if neither the arguments nor the settings file name a policy file.
    """
    unused_settings.mention({"watch": watch}, unused_settings.beside_picture(save))
    checked, listener = train_settings(settings_file, settings, save, default_out), on_generation or (lambda _: None)
    with stopping(stop) as stop, ExitStack() as stack:
        if folder := CheckpointFolder(path) if (path := checkpoint_path(checked)) else None:
            stack.callback(folder.unlock)

        def begin() -> Trainer:
            trainer = Trainer(checked, Operators(fitness, selection, mutation), folder)
            if on_start:
                on_start(trainer)
            return trainer

        if not (watch or save):
            return begin().run(stop, listener)
        from sim.views.training import show_training

        return show_training(begin, stop, listener, save)
