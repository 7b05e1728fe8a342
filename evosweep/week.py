"""The result of comparing the logs of one home: its figures, and how it is shown and saved."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, Self

from evosweep.comparison import coverage_text
from evosweep.history import PLOT_SUFFIXES
from firmware_bridge.validation.ending import BLAMELESS, KILLED
from firmware_bridge.validation.runs import Run
from robot.clock import clock_text
from robot.display import Tabled
from robot.errors import InputError
from robot.file_kinds import Kind
from robot.files import StrPath
from robot.maps.plan import FloorPlan
from robot.outputs import check_suffix, save_table
from sim.maps.findings import place_text
from sim.maps.misses import LEAST_RUNS, Lattice, Misses, Place, ZoneRow, too_short
from sim.views.recordings import ending_words
from sim.world import Interval


class RunRow(NamedTuple):
    """A figure is None where it is unknown."""

    name: str
    started: str | None  # in UTC
    coverage: float | None  # of the whole floor, as `validate` estimates it
    interval: Interval | None  # the range of that estimate
    job_coverage: float | None  # where it was asked for only a part of the floor
    bumps_per_min: float | None
    duration_s: float | None
    ending: str | None  # its stop reason
    counted: bool  # among the runs that tell what is missed
    remark: str  # what is amiss, if anything

    def date(self, form: str) -> str:
        """By this computer's clock."""
        return format(datetime.fromisoformat(self.started).astimezone(), form) if self.started else ""


def _without_idle_jobs(names: Sequence[str], runs: Sequence[Run]) -> list[Run]:
    """Only those runs keep their job that tell what is missed, each of them once."""
    kept, firsts = list(runs), dict[object, int]()
    for place, run in enumerate(runs):
        if run.job and (first := firsts.setdefault(run.identity, place)) != place:
            kept[place] = replace(run, job=None, remark=f"the same run as {names[first]}")
    jobs = {place: run.job for place, run in enumerate(kept) if run.job}
    for place, is_short in zip(jobs, too_short(list(jobs.values())), strict=True):
        if is_short:
            kept[place] = replace(runs[place], job=None, remark="too short to tell what is missed")
    return kept


def _ending_text(reason: str | None) -> str:
    return "the log has no end" if reason == KILLED else BLAMELESS.get(reason or "") or ending_words(reason or "")


@dataclass(frozen=True, repr=False, eq=False)
class Week(Tabled):
    """The runs in one home, over any length of time. `print` gives its tables."""

    rows: list[RunRow]
    map: str | None
    counted_runs: int
    missed_m2: float | None  # again and again, with the narrow strips that make no place. None if there is no telling
    missed: list[Place]  # the largest first
    zones: list[ZoneRow]
    _misses: Misses | None = field(repr=False)

    @classmethod
    def of(cls, names: Sequence[str], runs: Sequence[Run], plan: FloorPlan | None) -> Self:
        runs = _without_idle_jobs(names, runs)
        rows = [
            RunRow(
                *(name, run.started, run.coverage, run.interval, run.job_coverage),
                *(run.bumps_per_min, run.duration_s, run.ending, bool(run.job), run.remark),
            )
            for name, run in zip(names, runs, strict=True)
        ]
        if not plan:
            return cls(rows, None, 0, None, [], [], None)
        misses = Misses(Lattice.over(plan), [run.job for run in runs if run.job])
        missed_m2 = misses.area_m2(misses.often) if misses.runs >= LEAST_RUNS else None
        return cls(rows, plan.name, misses.runs, missed_m2, misses.places, misses.zone_rows(), misses)

    def to_data(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def save_csv(self, file: StrPath) -> None:
        """A row for each run."""
        header = (*RunRow._fields[:3], "coverage_low", "coverage_high", *RunRow._fields[4:])
        rows = ((*row[:3], *(row.interval or (None, None)), *row[4:]) for row in self.rows)
        save_table(
            file, header, ([round(cell, 6) if isinstance(cell, float) else cell for cell in row] for row in rows)
        )

    def save_picture(self, file: StrPath) -> None:
        """The map with what is missed, and each run's coverage. Raises InputError and StorageError."""
        check_suffix(file, Kind.PICTURE, PLOT_SUFFIXES)
        if not self._misses:
            raise InputError(f"{file}: there is no map to draw on. Compare the logs with `map`.")
        from sim.drawing.week_plot import Bar, save_week_plot

        rows = sorted(self.rows, key=lambda row: (row.started is None, row.started))
        days = [row.date("%a %d %b") for row in rows if row.started]
        by_day = len(set(days)) == len(days) or len(rows) > 30  # names tell several runs in a day apart
        labels = ((by_day and row.date("%a %d %b")) or Path(row.name).name for row in rows)
        bars = [
            Bar(label, row.coverage, row.job_coverage, row.counted) for label, row in zip(labels, rows, strict=True)
        ]
        save_week_plot(file, self._misses, bars)

    def _tables(self) -> Iterator[tuple[str, list[list[str]], list[str]]]:
        table = [["Log", "Started", "Time", "Coverage", "Of its job", "Bumps/min", "Ending"]]
        for row in self.rows:
            table.append(
                [
                    *(row.name, row.date("%a %Y-%m-%d %H:%M")),
                    "" if row.duration_s is None else clock_text(row.duration_s),
                    coverage_text(row.coverage, row.interval),
                    "" if row.job_coverage is None else f"{row.job_coverage:.1%}",
                    "" if row.bumps_per_min is None else f"{row.bumps_per_min:.1f}",
                    _ending_text(row.ending),
                ]
            )
        if all(row.job_coverage is None for row in self.rows):
            table = [line[:4] + line[5:] for line in table]
        notes = [f"{row.name}{' is left out' * (not row.counted)}: {row.remark}." for row in self.rows if row.remark]
        if not self.map:
            notes.append("Give --map to see what they cleaned and missed. `evosweep map` makes one from logs.")
        elif self.missed_m2 is None:
            notes.append(
                f"It takes {LEAST_RUNS} runs that are found on the map to tell what is missed again and again."
            )
        elif not self.missed:
            notes.append(f"Missed again and again: {self.missed_m2:.1f} m2, with no patch large enough to name.")
        yield self._title, table, notes
        if self.missed:
            yield self._places()
        if self.zones:
            zones = [
                [zone.name, f"{zone.floor_m2:.1f} m2", f"{zone.coverage:.1%}", f"{zone.missed_m2:.1f} m2"]
                for zone in self.zones
            ]
            yield "By zone", [["Zone", "Floor", "Mean coverage", "Missed again and again"], *zones], []

    def _places(self) -> tuple[str, list[list[str]], list[str]]:
        table = [["Place", "Area", "Missed in", "Where"]]
        for number, place in enumerate(self.missed, 1):
            where = f"{' and '.join(place.zones)}, " * bool(place.zones) + f"around {place_text(place.x_m, place.y_m)}"
            runs = f"{place.missed_runs} of {place.asked_runs} runs"
            table.append([str(number), f"{place.area_m2:.1f} m2", runs, where])
        rest_m2 = (self.missed_m2 or 0) - sum(place.area_m2 for place in self.missed)
        notes = [f"The other {rest_m2:.1f} m2 is in smaller places and narrow strips."] * (rest_m2 >= 0.05)
        return f"Missed again and again: {self.missed_m2:.1f} m2", table, notes

    @property
    def _title(self) -> str:
        return f"{len(self.rows):,} run{'s' * (len(self.rows) > 1)}" + f" on {self.map}" * bool(self.map)

    def __repr__(self) -> str:
        missed = "" if self.missed_m2 is None else f": {self.missed_m2:.1f} m2 missed again and again"
        return f"<{self._title}{missed}>"
