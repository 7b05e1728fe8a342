"""Which settings would have no effect on a command. None is dropped without a word.

One is refused where the result would be taken for something that it is not, and otherwise only mentioned.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from evosweep.settings import RunSettings, TrainSettings, WorldSettings
from robot.errors import InputError
from robot.grid.room import RoomKind
from robot.notes import note
from robot.records import plain_name

# For each setting that would have no effect, why not. A setting in a group is `group.name`.
Unused = dict[str, str]

ROOM = tuple(RoomKind.model_fields)


def always(names: Iterable[str], why: str) -> Unused:
    return dict.fromkeys(names, why)


def when(condition: object, names: Iterable[str], why: str) -> Unused:
    return always(names, why) if condition else {}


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


def in_world(settings: WorldSettings, world: str, policy_world: str | None = None) -> Unused:
    """For a policy that drives in `world`, which is by default its own."""
    return (
        when(world != "grid", ROOM, f"it describes a grid room, and this is the {world} world")
        | when(world == "grid" and settings.maps, ("width", "height"), "the map sets the room's size")
        | when(world == "grid", ["drift"], "nothing drifts in the grid world")
        | without_grid_tree(policy_world or world)
    )


def without_grid_tree(policy_world: str) -> Unused:
    return when(policy_world != "grid", ["blind"], "only a grid tree has a dirt sensor to go without")


def without_running(settings: RunSettings, uses_robot: bool) -> Unused:
    """For a command that talks to a chassis, but runs no policy."""
    of_emulator = ("map", "seed", "blind", *(() if uses_robot else ["robot"]))
    return always(("steps", "minutes", "log", "dock", "truth"), "it is for `run`") | when(
        settings.port, of_emulator, "it would describe an emulator"
    )


def in_training(settings: TrainSettings) -> Unused:
    world, algorithm = settings.world, settings.algorithm
    other_algorithm = "classic" if algorithm == "default" else "default"
    return (
        in_world(settings, world)
        | when(world != "grid", ("steps", "cell_m"), f"it is for the grid world, and this is the {world} world")
        | when(world != "target", ["target"], "--start, --goal and `target` need --world target")
        | always([other_algorithm], f"it needs --algorithm {other_algorithm}")
        | when(world == "target", ["drift"], "a tape is trained with no drift")
        | when(world == "target", ("classic", "default"), "the rates of tapes are in the group `target`")
        | when(algorithm != "classic", ["target.crossover"], "it needs --algorithm classic")
        | when(algorithm == "classic", ["target.margin"], "the classic algorithm leaves no margin")
        | when(settings.maps, ("target.width", "target.height"), "the map takes the place of the arena")
    )


def beside_picture(save: object) -> Unused:
    is_film = save and Path(str(save)).suffix.lower() == ".gif"
    return when(not is_film, ["frames"], "it is for --save FILE.gif") | when(
        save, ["watch"], "`save` draws in place of the window"
    )
