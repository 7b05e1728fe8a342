"""The policy that a training begins with, and the settings that follow from it."""

import os
from pathlib import Path
from typing import Any

from evosweep.settings import TrainSettings
from robot.errors import InputError
from robot.floor.language import names_in
from robot.policy import BUILT_IN_FOLDER, load_policy, read_policy
from sim.settings import Start
from sim.worlds import world_named

NOTHING = "nothing"


def read_start(source: Any) -> Any:
    """From a name, a file or a Policy. Raises InputError."""
    if isinstance(source, Start | dict | None):
        return source
    is_named = isinstance(source, str | os.PathLike)
    if is_named and str(source).strip().lower() in (NOTHING, "none") and not Path(source).is_file():
        return NOTHING
    policy = load_policy(source)
    name = "the start" if not is_named else Path(source).name if Path(source).is_file() else str(source).lower()
    if not policy.tree or policy.own.controller:
        raise InputError(f"{name}: training can only begin with a tree. Leave out --from.")
    if why_not := policy.why_not_runnable():
        raise InputError(f"{name}: {why_not}")
    return Start(name=name, policy=policy.model_copy(update={"made": {}}))


def following_start(settings: TrainSettings) -> TrainSettings:
    """With what was not given taken from its start, which on a floor map is a built-in. Raises InputError."""
    if settings.from_ is None and (usual := world_named(settings.world).usual_start(settings)):
        return settings.model_copy(update={"from_": _if_allowed(usual, settings)})
    if not (start := settings.start):
        return settings
    policy, given = start.policy, settings.model_fields_set
    if "world" in given and settings.world != policy.world:
        raise InputError(
            f"{start.name}: it is a {policy.world} policy, and this training is in the {settings.world} world. "
            "Leave out --world, or begin with another."
        )
    own = policy.model_dump(exclude_defaults=True, include={"world", "blind", "cell_m", "robot"})
    room = {} if settings.maps else policy.room.model_dump(exclude_defaults=True)
    return TrainSettings.parse(own | room | settings.model_dump(exclude_unset=True), "settings")


def _if_allowed(name: str, settings: TrainSettings) -> Start | None:
    """None if the trees may not use all that it does."""
    policy = read_policy(BUILT_IN_FOLDER / f"{name}.json")  # never a user's file of that name
    senses, leaves = names_in(policy.genome)
    if senses <= set(settings.senses or senses) and leaves <= set(settings.leaves or leaves):
        return Start(name=name, policy=policy.model_copy(update={"made": {}}))
    return None
