"""When a training run is saved, and whether a saved one may be resumed or replaced."""

import hashlib
import json
import time
from pathlib import Path
from typing import Any

from evosweep.notes import note
from evosweep.settings import HOW_IT_RUNS, TrainSettings, merged
from ga.checkpoints import Checkpoint, CheckpointFolder
from ga.loop import Evolution
from robot.errors import InputError

SAVE_EVERY_S = 2.0
PRECIOUS_S = 60.0  # a new run does not replace this much unfinished training


def checkpoint_path(settings: TrainSettings) -> Path | None:
    if settings.checkpoint:
        return Path(settings.checkpoint)
    return Path(settings.out).with_suffix(".checkpoint") if settings.out else None


def _lasting(settings: TrainSettings) -> dict[str, Any]:
    """The settings that a resumed run takes over."""
    maps = {"map": [str(Path(file).resolve()) for file in settings.maps]} if settings.maps else {}
    return settings.recipe() | maps | {"generations": settings.generations, "minutes": settings.minutes}


def resumed_settings(settings: TrainSettings) -> TrainSettings:
    """The checkpoint's settings, under those given. Only the limits and how the run is carried out may differ."""
    path, given = checkpoint_path(settings), settings.model_dump(exclude_unset=True)
    if path is None:
        raise InputError("settings: there is no checkpoint to resume. Give `checkpoint` or `out` as well.")
    saved = CheckpointFolder(path).load()
    if saved is None:
        if not set(given) - (HOW_IT_RUNS - {"generations", "minutes"}):
            raise InputError(f"{path}: there is no checkpoint here. Name its folder with --checkpoint, or train anew.")
        note("%s holds no checkpoint yet, so training starts from the beginning.", path)
        return settings
    limits = {"generations": None, "minutes": None} if settings.generations or settings.minutes else {}
    resumed = TrainSettings.parse(merged(saved.settings | limits, given), path)
    before, now = saved.settings, _lasting(resumed)
    for name in sorted({*before, *now} - HOW_IT_RUNS - {"map"}):
        if before.get(name) != now.get(name):
            raise InputError(
                f"{path}: it was trained with {name} {before.get(name, 'at its default')}, not "
                f"{now.get(name, 'its default')}. Resume without changing that, or train anew without --resume."
            )
    return resumed


def _map_digest(file: str) -> str:
    from sim.maps.reading import read_map

    return hashlib.sha256(json.dumps(read_map(file).to_data() | {"name": ""}).encode()).hexdigest()[:16]


class Keeper:
    """Keeps one run's checkpoint. With no folder to keep it in, it does nothing."""

    def __init__(self, settings: TrainSettings) -> None:
        path = checkpoint_path(settings)
        self._folder = CheckpointFolder(path) if path else None
        self._due_s = 0.0
        if not self._folder:
            return
        saved = self._folder.load()
        maps = [_map_digest(file) for file in settings.maps]
        if saved and settings.resume:
            if saved.maps != maps:
                raise InputError(f"{path}: its maps have changed. Put them back, or train anew without --resume.")
            if settings.generations and saved.generations > settings.generations:
                raise InputError(
                    f"{path}: it is already at generation {saved.generations}. Ask for at least that many."
                )
            self._state = saved.model_copy(update={"settings": _lasting(settings)})
        elif saved and not saved.finished and saved.train_s >= PRECIOUS_S:
            raise InputError(
                f"{path}: holds {saved.train_s / 60:.0f} min of unfinished training. "
                "Add --resume to go on with it, or delete that folder to start anew."
            )
        else:
            self._state = Checkpoint(settings=_lasting(settings), maps=maps)

    def begin(self, evolution: Evolution) -> float:
        """Bring the evolution to where the checkpoint is, and return the seconds of training so far."""
        if not self._folder:
            return 0.0
        state = self._state
        evolution.history = self._folder.history(state)
        if state.search is not None:
            try:
                evolution.search.restore(state.search)
            except (KeyError, TypeError, ValueError) as error:
                raise InputError(f"{self._folder.path}: it is damaged ({error}). Delete it and train again.") from error
            note("Resuming %s after generation %d.", self._folder.path, state.generations)
        self.save(evolution, state.train_s)
        return state.train_s

    def save_if_due(self, evolution: Evolution, train_s: float) -> None:
        if time.monotonic() >= self._due_s:
            self.save(evolution, train_s)

    def save(self, evolution: Evolution, train_s: float, finished: bool = False) -> None:
        if self._folder:
            began_s, history = time.monotonic(), evolution.history
            search = evolution.search.save() if history else None
            now = {"generations": len(history), "train_s": train_s, "finished": finished, "search": search}
            self._folder.save(self._state.model_copy(update=now), history)
            # However large the population or slow the disk, saving takes at most a tenth of the time.
            self._due_s = time.monotonic() + max(SAVE_EVERY_S, 10 * (time.monotonic() - began_s))
