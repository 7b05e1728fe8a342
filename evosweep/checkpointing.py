"""When a training run is saved, how a saved one is resumed, and how an earlier one is kept."""

import hashlib
import json
import shutil
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from evosweep.settings import HOW_IT_RUNS, TrainSettings, merged
from ga.checkpoints import Checkpoint, CheckpointFolder
from ga.loop import Evolution
from robot.errors import InputError
from robot.files import StrPath, storing
from robot.notes import note
from robot.outputs import free_old_names, note_kept

SAVE_EVERY_S = 2.0


def checkpoint_path(settings: TrainSettings) -> Path | None:
    if settings.checkpoint:
        return Path(settings.checkpoint)
    return Path(settings.out).parent / f"{Path(settings.out).stem}.checkpoint" if settings.out else None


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
    if not settings.maps:
        found = (_find_map(file, digest, path) for file, digest in zip(resumed.maps, saved.maps, strict=False))
        resumed = resumed.model_copy(update={"map": tuple(found)})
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

    data = replace(read_map(file), name="", floor_point_m=None).to_data()
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:16]


def _find_map(file: str, digest: str, checkpoint: Path) -> str:
    """The same map where it was, or where it is now if it moved along with the checkpoint."""
    parts = Path(file.replace("\\", "/")).parts
    folders = [*checkpoint.resolve().parents, checkpoint.resolve()]
    moved = (str(folder.joinpath(*parts[first:])) for first in range(1, len(parts)) for folder in folders)
    for place in dict.fromkeys([file, *moved]):
        with suppress(InputError):
            if _map_digest(place) == digest:
                return place
    raise InputError(
        f"{checkpoint}: its map {file} is missing or has changed. Put it back, say where it is now with --map, "
        "or train anew without --resume."
    )


class Keeper:
    """Keeps one run's checkpoint, and locks its folder. With no folder to keep it in, it does nothing."""

    def __init__(self, settings: TrainSettings, folder: CheckpointFolder | None) -> None:
        self._folder = folder
        self._due_s = 0.0
        if not folder:
            return
        maps = [_map_digest(file) for file in settings.maps]
        folder.lock()
        saved = folder.load() if settings.resume else None
        if saved is None:
            _keep_earlier(folder, settings.out)
            self._state = Checkpoint(settings=_lasting(settings), maps=maps)
            return
        if saved.maps != maps:
            raise InputError(f"{folder.path}: its maps have changed. Put them back, or train anew without --resume.")
        if settings.generations and saved.generations > settings.generations:
            raise InputError(
                f"{folder.path}: it is already at generation {saved.generations}. Ask for at least that many."
            )
        self._state = saved.model_copy(update={"settings": _lasting(settings)})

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


def _keep_earlier(folder: CheckpointFolder, policy_file: str | None) -> None:
    """The two get one number, so that they can be resumed together. The policy also stays until there is a new one."""
    if not folder.holds_work:
        return
    *old_policy, old_folder = free_old_names([policy_file, folder.path] if policy_file else [folder.path])
    folder.copy_to(old_folder)
    kept: dict[StrPath, Path] = {}
    if policy_file and Path(policy_file).is_file():
        with storing(old_policy[0]):
            kept[policy_file] = Path(shutil.copy2(policy_file, old_policy[0]))
    note_kept(kept | {folder.path: old_folder})
