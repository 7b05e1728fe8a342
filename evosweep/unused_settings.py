"""Which settings would have no effect on a command. None is dropped without a word.

One is refused where the result would be taken for something that it is not, and otherwise only mentioned.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from evosweep.settings import RunSettings, TrainSettings
from robot.errors import InputError, note
from robot.policy import LANGUAGES, WorldName
from robot.records import plain_name
from sim.settings import Unused, WorldSettings, always, when
from sim.worlds import world_named

MISSION = ("start", "only", "avoid", "resume")


def given_among(names: Iterable[str], given: WorldSettings | Mapping[str, Any]) -> list[str]:
    """A switch that is off, or an empty list, asks for nothing."""
    values = given if isinstance(given, Mapping) else given.model_dump(exclude_unset=True)

    def is_given(name: str) -> bool:
        value: Any = values
        for part in name.split("."):
            group = value if isinstance(value, dict) else {}
            value = {plain_name(key): item for key, item in group.items()}.get(part)
        return not (value is None or value is False or value in ((), [], {}))

    return list(filter(is_given, names))


def refuse(given: WorldSettings | Mapping[str, Any], unused: Unused) -> None:
    """Raises InputError if any of these was given."""
    for name in given_among(unused, given):
        raise InputError(f"settings: `{name}` has no effect here: {unused[name]}. Leave it out.")


def mention(given: WorldSettings | Mapping[str, Any], unused: Unused, source: object = "settings") -> None:
    for name in given_among(unused, given):
        note("%s: `%s` has no effect here: %s.", source, name, unused[name])


def in_world(settings: WorldSettings, world: WorldName, policy_world: WorldName | None = None) -> Unused:
    """For a policy that drives in `world`, which is by default its own."""
    return world_named(world).unused(settings) | without_grid_tree(policy_world or world)


def without_grid_tree(world: WorldName) -> Unused:
    return when(not LANGUAGES[world].by_cells, ["blind"], "only a grid tree has a dirt sensor to go without")


def without_running(settings: RunSettings, uses_robot: bool) -> Unused:
    """For a command that talks to a chassis, but runs no policy."""
    of_emulator = ("map", "seed", "blind", *(() if uses_robot else ["robot"]))
    return always(("steps", "minutes", "log", "dock", "truth", "true_map", *MISSION), "it is for `run`") | when(
        not settings.emulated, of_emulator, "it would describe an emulator"
    )


def in_training(settings: TrainSettings) -> Unused:
    other = "classic" if settings.algorithm == "default" else "default"
    of_world = in_world(settings, settings.world) | world_named(settings.world).unused_in_training(settings)
    return always([other], f"it needs --algorithm {other}") | of_world


def beside_picture(save: object) -> Unused:
    is_film = save and Path(str(save)).suffix.lower() == ".gif"
    return when(not is_film, ["frames"], "it is for --save FILE.gif") | when(
        save, ["watch"], "`save` draws in place of the window"
    )
