"""Several policies that are to meet the same episodes: their names, their world and their conditions."""

import glob
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from evosweep.settings import CompareSettings, WatchSettings
from robot.errors import InputError, note
from robot.policy import Policy, PolicySource, WorldName, load_policy
from sim.worlds import world_named

# One policy or log, several, or several by the names to show for them.
type Sources = PolicySource | Iterable[PolicySource] | Mapping[str, PolicySource]


class Entry(NamedTuple):
    source: PolicySource
    name: str | None  # None leaves it to the policy


def _matches(source: PolicySource) -> Sequence[PolicySource]:
    """Windows shells and Python leave a pattern such as `*.mcap` as it is."""
    if not isinstance(source, str | os.PathLike) or os.path.lexists(source) or not {*"*?["} & {*str(source)}:
        return [source]
    if files := sorted(glob.glob(str(Path(source).expanduser()), recursive=True)):  # noqa: PTH207 (it may be absolute)
        return files
    raise InputError(f"{source}: no file fits this pattern. Check the folder and the name.")


def entries_of(*given: Sources) -> list[Entry]:
    """Raises InputError."""
    entries: list[Entry] = []
    for group in given:
        sources: Any = group
        if isinstance(group, Mapping):
            entries += (Entry(source, str(name)) for name, source in sources.items())
            continue
        is_one = isinstance(group, str | Policy) or callable(getattr(group, "decide", group))
        for source in sources if isinstance(group, Iterable) and not is_one else [sources]:
            for match in _matches(source):
                entries.append(Entry(match, os.fspath(match) if isinstance(match, str | os.PathLike) else None))
    return entries


def check_count(entries: Sequence[Entry], most: int, what: str) -> None:
    if not entries:
        raise InputError(f"there are no {what}. Give at least one.")
    if len(entries) > most:
        raise InputError(f"{len(entries):,} {what} are past the limit of {most:,}. Give fewer at a time.")


def distinct(names: Iterable[str]) -> list[str]:
    """A name that comes again gets a number."""
    counts, taken = Counter[str](), dict[str, None]()
    for name in names:
        label = name
        while label in taken:
            counts[name] += 1
            label = f"{name} ({counts[name] + 1})"
        taken[label] = None
    return list(taken)


def _conditions(policy: Policy, settings: CompareSettings | WatchSettings) -> dict[str, object]:
    """What its file would ask for, once the settings have had their say."""
    room = settings.room(policy.room)
    return dict(policy) | {
        "robot": settings.robot_over(policy.robot),
        "room": room.dirt if settings.maps else room,
        "steps": settings.steps or settings.minutes or policy.steps,
    }


class Lineup(NamedTuple):
    names: list[str]
    policies: list[Policy]
    world: WorldName

    @classmethod
    def of(cls, entries: Sequence[Entry], asked: WorldName | None) -> Self:
        """Policies of different worlds meet on a floor plan. Raises InputError."""
        policies = [load_policy(entry.source) for entry in entries]
        names = distinct(
            entry.name or policy.own.controller or policy.title for entry, policy in zip(entries, policies, strict=True)
        )
        own_worlds = {policy.world for policy in policies}
        on_plans = {world_named(policy.world).on_a_plan: name for name, policy in zip(names, policies, strict=True)}
        if len(on_plans) > 1:
            raise InputError(
                f"{' and '.join(on_plans.values())}: a tape drives to a goal and a tree cleans, so they share no "
                "episode. Give only trees, or only tapes."
            )
        return cls(names, policies, asked or next(iter(on_plans if len(own_worlds) > 1 else own_worlds)))

    def on_equal_terms(self, settings: CompareSettings | WatchSettings) -> Self:
        """Where the policies' files ask for different robots or rooms, the first one's count for all."""
        first, parts = self.policies[0], world_named(self.world).conditions
        usual, *others = (_conditions(policy, settings) for policy in self.policies)
        for name, own in zip(self.names[1:], others, strict=True):
            if differing := " and ".join(f"`{part}`" for part in parts if own[part] != usual[part]):
                note("%s has another %s than %s, whose own is used for both.", name, differing, self.names[0])
        shared = {part: getattr(first, part) for part in parts}
        return self._replace(policies=[policy.model_copy(update=shared) for policy in self.policies])
