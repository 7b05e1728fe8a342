"""Comparing policies on the same episodes, or the logged runs of one home."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evosweep.comparison import Comparison
from evosweep.history import PLOT_SUFFIXES
from evosweep.lineup import Entry, Lineup, Sources, check_count, distinct, entries_of
from evosweep.mapping import names_a_log
from evosweep.settings import CompareSettings
from evosweep.unused_settings import in_world, mention, refuse
from robot.errors import InputError
from robot.file_kinds import Kind
from robot.outputs import check_outputs, check_suffix
from sim.controllers import HOW_TO_INSTALL, can_simulate
from sim.settings import MAX_EPISODES, ROOM, always, when
from sim.trials import Progress
from sim.worlds import world_named

if TYPE_CHECKING:
    from evosweep.week import Week

MOST_POLICIES, MOST_LOGS = 20, 1000


def compare(*sources: Sources, on_progress: Progress = lambda done, total: None, **settings: Any) -> Comparison | Week:
    """Run policies on the same episodes, or find what logged runs cleaned and what they miss again and again.

    Give them one by one, as a list, as a pattern such as `*.mcap`, or as a dict by the names to show.
    The settings are the flags of `evosweep compare`. Raises InputError and StorageError.
    """
    entries, checked = entries_of(*sources), CompareSettings.from_arguments(settings)
    logs = [entry for entry in entries if isinstance(entry.source, str | PathLike) and names_a_log(entry.source)]
    check_count(entries, *((MOST_LOGS, "logs") if logs else (MOST_POLICIES, "policies")))
    if logs and (other := next((entry for entry in entries if entry not in logs), None)):
        raise InputError(
            f"{other.name or 'a policy'}: not a log, as {logs[0].name} is. Give only logs, or only policies."
        )
    refuse(checked, always(["paths"], "it is for `evaluate`"))
    check_suffix(checked.save, Kind.PICTURE, PLOT_SUFFIXES)
    inputs = [*(entry.source for entry in entries), *checked.map_files]
    check_outputs([(checked.csv, Kind.TABLE), (checked.save, Kind.PICTURE)], inputs)
    if not can_simulate():
        raise InputError(f"comparing needs numba and scipy. {HOW_TO_INSTALL}")
    result = (_compare_logs if logs else _compare_policies)(entries, checked, on_progress)
    if checked.csv:
        result.save_csv(checked.csv)
    if checked.save:
        result.save_picture(checked.save)
    return result


def _compare_policies(entries: Sequence[Entry], settings: CompareSettings, on_progress: Progress) -> Comparison:
    lineup = Lineup.of(entries, settings.world)
    for name, policy in zip(lineup.names, lineup.policies, strict=True):
        if why := world_named(policy.world).why_not_compared_in(lineup.world) or policy.why_not_runnable():
            raise InputError(f"{name}: {why}")
    world = world_named(lineup.world)
    refuse(settings, in_world(settings, lineup.world) | world.unused_in_evaluation(settings)[0])
    if (count := len(entries) * (settings.episodes or 1) * (len(settings.maps) or 1)) > MAX_EPISODES:
        raise InputError(
            f"settings: policies times episodes is {count:,}, past the limit of {MAX_EPISODES:,}. Lower --episodes."
        )
    policies, duration_s = lineup.on_equal_terms(settings).policies, settings.minutes and 60 * settings.minutes
    return Comparison.of(lineup, settings, world.compare(policies, settings, duration_s, on_progress))


def _compare_logs(entries: Sequence[Entry], settings: CompareSettings, on_progress: Progress) -> Week:
    from evosweep.week import Week
    from firmware_bridge.validation.runs import find_runs, shared_plan

    refuse(settings, always(("robot", "drift", "blind", "steps", "world", *ROOM), "a log says how its run went"))
    if len(settings.maps) > 1:
        raise InputError("settings: logs are compared on the map of one home. Give --map once.")
    files = [str(entry.source) for entry in entries]
    for file in files:
        if not Path(file).is_file():
            raise InputError(f"{file}: no such log. Check the name.")
    plan = shared_plan(files, settings.maps[0] if settings.maps else None)
    refuse(settings, when(not plan, ["save"], "these logs hold no map to draw on, and there is no --map"))
    mention(settings, always(("episodes", "seed"), "nothing is simulated for logs"))
    runs = find_runs(files, plan, settings.minutes and 60 * settings.minutes, settings.threads, on_progress)
    return Week.of(distinct(str(entry.name) for entry in entries), runs, plan)
