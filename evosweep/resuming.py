"""The settings that a checkpoint holds, and those of a training that resumes it."""

import hashlib
import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from evosweep.settings import HOW_IT_RUNS, TrainSettings, in_brief, merged
from ga.checkpoints import Checkpoint, CheckpointFolder
from robot.errors import InputError, note


def checkpoint_path(settings: TrainSettings) -> Path | None:
    if settings.checkpoint:
        return Path(settings.checkpoint)
    return Path(settings.out).parent / f"{Path(settings.out).stem}.checkpoint" if settings.out else None


def _lasting(settings: TrainSettings) -> dict[str, Any]:
    """The settings that a resumed run takes over."""
    maps = {"map": [str(Path(file).resolve()) for file in settings.maps]} if settings.maps else {}
    return settings.recipe() | maps | {"generations": settings.generations, "minutes": settings.minutes}


def fresh_checkpoint(settings: TrainSettings) -> Checkpoint:
    return Checkpoint(settings=_lasting(settings), maps=[_map_digest(file) for file in settings.maps])


def resumed_settings(settings: TrainSettings) -> TrainSettings | None:
    """The checkpoint's settings, under those given. Only the limits and how the run is carried out may differ."""
    path, given = checkpoint_path(settings), settings.model_dump(exclude_unset=True)
    if path is None:
        raise InputError("settings: there is no checkpoint to resume. Give `checkpoint` or `out` as well.")
    saved = CheckpointFolder(path).load()
    if saved is None:
        if not set(given) - (HOW_IT_RUNS - {"generations", "minutes"}):
            raise InputError(f"{path}: there is no checkpoint here. Name its folder with --checkpoint, or train anew.")
        note("%s holds no checkpoint yet, so training starts from the beginning.", path)
        return None
    limits = {"generations": None, "minutes": None} if settings.generations or settings.minutes else {}
    resumed = TrainSettings.parse(merged(saved.settings | limits, given), path)
    if not settings.maps:
        found = (_find_map(file, digest, path) for file, digest in zip(resumed.maps, saved.maps, strict=False))
        resumed = resumed.model_copy(update={"map": tuple(found)})
    before, now = saved.settings, _lasting(resumed)
    for name in sorted({*before, *now} - HOW_IT_RUNS - {"map"}):
        if before.get(name) != now.get(name):
            was, asked = (in_brief(recipe).get(name.rstrip("_")) for recipe in (before, now))
            instead = "as it was then" if was == asked else f"not {'its default' if asked is None else asked}"
            raise InputError(
                f"{path}: it was trained with {name.rstrip('_')} {'at its default' if was is None else was}, "
                f"{instead}. Resume without changing that, or train anew without --resume."
            )
    return resumed


def _map_digest(file: str) -> str:
    from sim.maps.reading import read_map

    data = replace(read_map(file).unmarked(), name="", floor_point_m=None).to_data()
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
