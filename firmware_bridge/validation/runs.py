"""Finds each of several logged runs on the map of one home. A log that is of no use spoils only its own entry."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from firmware_bridge.logs.reading import RunLog, read_log
from firmware_bridge.validation.ending import stop_reason
from firmware_bridge.validation.evidence import Evidence
from robot.errors import InputError, note
from robot.maps.plan import FloorPlan, look_up
from robot.profile import RobotProfile
from sim.floor.scene import FloorScene
from sim.maps.misses import Job, Lattice
from sim.maps.reading import load_map
from sim.threads import usable_cores
from sim.trials import Progress

LEAST_PLACED_SHARE = 0.8  # of a run's time. With less, floor that it cleaned would count as missed
LEAST_TELLING_S = 300  # a shorter run often cannot be found on the right map


@dataclass(frozen=True)
class Run:
    """All but the first are None or empty where they are unknown."""

    remark: str = ""
    started: str | None = None
    duration_s: float | None = None
    bumps_per_min: float | None = None
    ending: str | None = None
    coverage: float | None = None
    interval: tuple[float, float] | None = None
    job_coverage: float | None = None  # where it was asked for only a part of the floor
    job: Job | None = None  # None unless it tells what was missed
    identity: object = None  # which a copy of its log shares


def _sound_logs(files: Sequence[str]) -> Iterator[RunLog]:
    for file in files:
        with suppress(InputError):
            yield read_log(file)


class _Holders(NamedTuple):
    plan: FloorPlan
    files: list[object]


def shared_plan(files: Sequence[str], map_file: str | None) -> FloorPlan | None:
    """The map that is given, or else the one that most of the logs hold. Raises InputError if there is a tie."""
    if map_file:
        return load_map(map_file, next((log.header.profile for log in _sound_logs(files)), RobotProfile()))
    groups: list[_Holders] = []
    for log in _sound_logs(files):
        with suppress(InputError):
            if reach := Evidence.of(log).reach:
                if not (same := [group for group in groups if group.plan.has_walls_of(reach.plan)]):
                    groups += (same := [_Holders(reach.plan, [])])
                same[0].files.append(log.path)
    groups.sort(key=lambda group: -len(group.files))
    if len(groups) > 1 and len(groups[0].files) == len(groups[1].files):
        raise InputError(
            f"{groups[0].files[0]} and {groups[1].files[0]}: they hold different maps. Say which home it is with --map."
        )
    if len(groups) > 1:
        note("The logs hold different maps. This uses the commonest, as in %s.", groups[0].files[0])
    return groups[0].plan if groups else None


def find_runs(
    files: Sequence[str], plan: FloorPlan | None, until_s: float | None, threads: int | None, on_progress: Progress
) -> list[Run]:
    """With `until_s`, each is judged on that much of its time."""
    lattice, runs = Lattice.over(plan) if plan else None, []
    # The search for a robot uses the shared threads itself.
    with ThreadPoolExecutor(threads or usable_cores()) as pool:
        for run in pool.map(lambda file: _read_run(file, lattice, until_s or np.inf), files):
            runs.append(run)
            on_progress(len(runs), len(files))
    return runs


def _read_run(file: str, lattice: Lattice | None, until_s: float) -> Run:
    run = Run()
    try:
        log = read_log(file)
        duration_s, bumps = min(log.duration_s, until_s), sum(leg.bumped for leg in log.legs if leg.time_s <= until_s)
        run = Run("", log.started, duration_s, 60 * bumps / duration_s if duration_s else None, stop_reason(log))
        if log.damage:
            return replace(run, remark=f"the log is damaged: {log.damage}")
        if "dirt_grid" in log.header.profile.senses:
            return replace(run, remark="it ran in a grid room, and not on a floor plan")
        return _placed(run, log, lattice, until_s) if lattice else run
    except InputError as error:
        return replace(run, remark=str(error).removeprefix(f"{file}: ").rstrip("."))


def _placed(run: Run, log: RunLog, lattice: Lattice, until_s: float) -> Run:
    evidence = Evidence(log, FloorScene(lattice.plan), None)
    cleaning, mission = evidence.cleaning, log.header.mission
    if not (cleaning and cleaning.coverage is not None and cleaning.coverage_range):
        why = "too short to be" if log.duration_s < LEAST_TELLING_S else "of another home, or faulty: it could not be"
        return replace(run, remark=f"{why} found on the map")
    sweep, coverage = cleaning.sweep, cleaning.sweep.coverage(until_s)
    low, high = np.add(cleaning.coverage_range, coverage - cleaning.coverage).clip(0, 1).tolist()
    identity = log.header.started_ns, log.header.seed, len(log.legs)
    run = replace(run, coverage=coverage, interval=(low, high), identity=identity)
    asked, swept = (
        look_up(mask, sweep.pixel_m, sweep.origin_m, lattice.centres_m)
        for mask in (sweep.floor, np.isfinite(sweep.first_s) & (sweep.first_s <= until_s))
    )
    if mission and not mission.is_whole_floor:
        if not evidence.mission:
            return replace(run, remark="its zones were on another map")
        only, avoid, earlier = mission.masks_at(lattice.centres_m)
        asked &= (True if only is None else only) & (True if avoid is None else ~avoid)
        swept |= False if earlier is None else earlier
        run = replace(run, job_coverage=float(swept[asked].mean()) if asked.any() else None)
        asked &= True if earlier is None else ~earlier
    if (share := cleaning.placed_share()) < LEAST_PLACED_SHARE:
        return replace(run, remark=f"only {share:.0%} of its time could be placed on the map")
    remark = "it fits another place on the map as well" * bool(cleaning.twins)
    return replace(run, remark=remark, job=Job.of(asked & lattice.allowed, swept, run.duration_s or 0.0))
