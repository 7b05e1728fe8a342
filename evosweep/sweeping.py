"""Sweeps: a training for each of some settings and seeds, beside random search."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from evosweep import unused_settings
from evosweep.history import PLOT_SUFFIXES, cell, named
from evosweep.searches import Operators
from evosweep.settings import SweepSettings, TrainSettings, merged, nested
from evosweep.sweep_results import Arm, Sweep
from evosweep.training import Trainer, train_settings
from ga.trees import Mutation, Selection
from robot.draws import MAX_SEED
from robot.errors import InputError
from robot.evolution import TrainResult
from robot.file_kinds import Kind
from robot.files import StrPath
from robot.outputs import check_outputs, check_suffix
from robot.records import plain_name
from robot.signals import StopRequest, stopping
from sim.settings import always
from sim.task import Fitness
from sim.threads import run_jobs, usable_cores

MOST_ARMS, MOST_RUNS = 100, 10_000
MOST_WAITING = 256  # trainings that are out on a cluster at once
_OF_ONE_TRAINING = ("history", "checkpoint", "resume")
_NOT_VARIED = {"seed": "--seeds does that", "random_search": "it is the control"} | always(
    ("threads", "scheduler", "out", *_OF_ONE_TRAINING), "it does not shape the result"
)
_BREEDING = ("classic.", "default.", "target.mutation_rate", "target.crossover")  # which random search does without


def _choices(vary: Mapping[str, Any]) -> dict[str, list[Any]]:
    choices = {}
    for written, values in vary.items():
        name = plain_name(written).rstrip("_")
        if name in _NOT_VARIED or name in choices:
            raise InputError(f"vary: `{name}` cannot be varied: {_NOT_VARIED.get(name, 'it is named twice')}.")
        if isinstance(values, str):
            values = filter(None, map(str.strip, values.split(";" if ";" in values else ",")))
        choices[name] = list(values) if isinstance(values, Iterable) else [values]
        if not 0 < len(choices[name]) == len(set(map(str, choices[name]))):
            raise InputError(f"vary: give `{name}` some values, each once, as in population=50,100.")
    if math.prod(map(len, choices.values())) > MOST_ARMS:
        raise InputError(f"vary: past the limit of {MOST_ARMS} combinations. Vary fewer settings at a time.")
    return choices


def _arms(file: StrPath | None, fixed: dict[str, Any], choices: dict[str, list[Any]], control: bool) -> list[Arm]:
    """Settings that differ only in how they breed share a control. Raises InputError."""

    def settings_with(varied: dict[str, Any]) -> TrainSettings:
        given = fixed | {"resume": False}
        for name, value in varied.items():
            given = merged(given, nested(name, value))
        return train_settings(file, given, None).model_copy(update=dict.fromkeys(("out", "history", "checkpoint")))

    arms, controls = list[Arm](), dict[str, Arm]()
    for values in product(*choices.values()):
        varied = dict(zip(choices, values, strict=True))
        settings = settings_with(varied)
        common = {name: value for name, value in varied.items() if not name.startswith(_BREEDING)}
        name, beside = ", ".join(filter(None, ["random search", named(common)])), None
        if control and not settings.random_search:
            beside = controls.setdefault(name, Arm(name, common, settings.model_copy(update={"random_search": True})))
        arms.append(Arm(named(varied) or f"the {settings.algorithm} algorithm", varied, settings, beside))
    return [*arms, *controls.values()]


def _to_its_end(trainer: Trainer, gives_up: Callable[[], object] = bool) -> TrainResult | None:
    while trainer.share_done < 1:
        if gives_up():
            return None
        trainer.step()
    return trainer.finish()


def _train_all(
    plans: Sequence[TrainSettings], own: Operators, stop: StopRequest, on_progress: Callable[[float], object]
) -> dict[int, TrainResult]:
    """By their place in `plans`. Whole trainings are shared out, which wastes less than sharing each generation."""
    results, first = dict[int, TrainResult](), plans[0]
    failed = StopRequest()

    def gives_up() -> object:
        return stop.reason or failed.reason

    with ExitStack() as stack:
        cores = first.threads or usable_cores()
        at_once, threads_each, cluster = min(cores, len(plans)), max(1, cores // len(plans)), None
        if first.scheduler:
            from ga.cluster import cluster_at

            cluster = stack.enter_context(cluster_at(first.scheduler))
            stack.enter_context(cluster.explaining("sweep again"))
            at_once, threads_each = min(2 * len(cluster.seats()), MOST_WAITING), 1

        def job(number: int) -> None:
            if gives_up():
                return
            try:
                trainer = Trainer(plans[number].model_copy(update={"threads": threads_each}), own)
                if cluster:
                    result = cluster.result(cluster.client.submit(partial(_to_its_end, trainer), pure=False), gives_up)
                else:
                    result = _to_its_end(trainer, gives_up)
            except BaseException:
                failed.request()
                raise
            if result:
                results[number] = result
                on_progress(len(results) / len(plans))

        stop.only_once = True
        with stop:
            run_jobs(job, len(plans), at_once)
    return results


def _policy_file(folder: str, number: int, arm: Arm, seed: int) -> Path:
    words = (
        "random-search" * arm.settings.random_search,
        *(f"{name}-{cell(value)}" for name, value in arm.varied.items()),
    )
    return Path(
        folder
    ) / f"{number}-{re.sub(r'[^\w.]+', '-', '-'.join(words))[:80].strip('-')}-seed{seed}.json".replace("--", "-")


def sweep(
    settings_file: StrPath | None = None,
    *,
    vary: Mapping[str, Any] | None = None,
    fitness: Fitness | None = None,
    selection: Selection | None = None,
    mutation: Mutation | None = None,
    on_progress: Callable[[float], object] = lambda _: None,
    stop: StopRequest | None = None,
    **settings: Any,
) -> Sweep:
    """Train with each combination of the values in `vary`, such as `{"population": [50, 100]}`, for several seeds.

    `seeds`, `control`, `csv`, `save` and `out` are the flags of `evosweep sweep`. All else is as for `train`.
    Raises InputError and StorageError.
    """
    given = {plain_name(name): value for name, value in settings.items()}
    asked = SweepSettings.parse(
        merged({}, {name: given.pop(name, None) for name in SweepSettings.model_fields}), "settings"
    )
    unused_settings.refuse(given, always(_OF_ONE_TRAINING, "it is for a single training"))
    choices = _choices(vary or {})
    for name in unused_settings.given_among(choices, given):
        raise InputError(f"settings: `{name}` is both given and varied. Leave out one of the two.")
    arms = _arms(settings_file, given, choices, asked.control)
    if len(arms) * asked.seeds > MOST_RUNS:
        raise InputError(f"settings: past the limit of {MOST_RUNS:,} trainings. Use fewer seeds or values.")
    # Seed by seed, so that a sweep that is stopped has whole comparisons to show.
    seeds = [(arms[0].settings.seed + number) % (MAX_SEED + 1) for number in range(asked.seeds)]
    runs = [(seed, number, arm) for seed in seeds for number, arm in enumerate(arms, 1)]
    files = [asked.out and _policy_file(asked.out, number, arm, seed) for seed, number, arm in runs]
    inputs = {settings_file, *(file for arm in arms for file in arm.settings.map_files)}
    check_suffix(asked.save, Kind.PICTURE, PLOT_SUFFIXES)
    for file in files if asked.out else [None]:
        check_outputs([(asked.csv, Kind.TABLE), (asked.save, Kind.PICTURE), (file, Kind.POLICY)], inputs)
    plans = [
        arm.settings.model_copy(update={"seed": seed, "out": str(file) if file else None})
        for (seed, _, arm), file in zip(runs, files, strict=True)
    ]
    with stopping(stop) as stop:
        results = _train_all(plans, Operators(fitness, selection, mutation), stop, on_progress)
        for place, result in sorted(results.items()):
            seed, _, arm = runs[place]
            arm.results[seed] = result
        swept = Sweep.of(arms, interrupted=len(results) < len(plans))
        swept.write(asked.csv, asked.save)
    return swept
