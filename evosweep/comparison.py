"""The result of comparing policies: its figures, and how it is shown and saved."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from evosweep.history import PLOT_SUFFIXES
from evosweep.lineup import Lineup
from evosweep.settings import CompareSettings
from robot.clock import clock_text
from robot.display import Tabled
from robot.file_kinds import Kind
from robot.files import StrPath
from robot.outputs import check_suffix, save_table
from robot.track import Table
from sim.trials import ENDINGS, Trials
from sim.world import Interval, interval_of_mean, means_by_map

COLUMNS = (
    *("name", "episode", "map", "coverage", "bumps", "bumps_per_min"),
    *("time_to_80_s", "time_to_90_s", "duration_s", "allowed_s", "ending"),
)


class Difference(NamedTuple):
    """A policy's figure less the first policy's, episode by episode."""

    mean: float
    interval: Interval | None  # 95% confidence; None for a single episode

    @classmethod
    def of(cls, table: Table, place: int) -> Self:
        gaps = table[place] - table[0]
        return cls(float(gaps.mean()), interval_of_mean(gaps))

    @property
    def is_clear(self) -> bool:
        return self.interval is not None and not self.interval[0] <= 0 <= self.interval[1]

    def text(self, factor: float = 1) -> str:
        span = " ({:+z.1f} to {:+z.1f})".format(*np.multiply(self.interval, factor)) if self.interval else ""
        return f"{self.mean * factor:+z.1f}{span}"


class PolicyRow(NamedTuple):
    name: str
    coverage: float  # the mean
    interval: Interval | None  # 95% confidence in that mean; None for a single episode
    bumps_per_min: float
    time_to_80_s: float | None  # by when half of all the episodes had got there; None if fewer ever did
    reached_80: float  # the share of the episodes
    time_to_90_s: float | None
    reached_90: float
    done: int  # episodes that it ended early, as it had finished
    cut_short: int  # and those that ended early for any other reason
    maps: dict[str, float]  # the coverage on each
    differences: dict[str, Difference | None]  # by the name of the figure; empty for the first policy


def _bumps_per_min(trials: Trials) -> Table:
    return np.asarray(60 * trials.bumps / trials.durations_s.clip(1e-9))


def _milestone(times_s: Table) -> tuple[float | None, float]:
    """An episode that never gets there counts as slower than any that does."""
    median_s = float(np.quantile(times_s, 0.5, method="inverted_cdf"))
    return median_s if math.isfinite(median_s) else None, float(np.isfinite(times_s).mean())


def _rows(names: Sequence[str], trials: Trials, maps: Sequence[str]) -> Iterator[PolicyRow]:
    bumps_per_min, capped_s = _bumps_per_min(trials), np.minimum(trials.milestones_s, trials.allowed_s)
    reached = np.isfinite(trials.milestones_s).any(axis=2)
    for place, (name, coverages) in enumerate(zip(names, trials.coverages, strict=True)):
        differences: dict[str, Difference | None] = {}
        if place:
            differences["coverage"] = Difference.of(trials.coverages, place)
            differences["bumps_per_min"] = Difference.of(bumps_per_min, place)
            for key, times_s, ever in zip(("time_to_80_s", "time_to_90_s"), capped_s, reached, strict=True):
                differences[key] = Difference.of(times_s, place) if ever[0] and ever[place] else None
        to_80, to_90 = map(_milestone, trials.milestones_s[:, place])
        _, done, cut_short = np.bincount(trials.endings[place], minlength=len(ENDINGS)).tolist()
        figures = float(coverages.mean()), interval_of_mean(coverages, 0.0, 1.0), float(bumps_per_min[place].mean())
        yield PolicyRow(name, *figures, *to_80, *to_90, done, cut_short, means_by_map(coverages, maps), differences)


def coverage_text(coverage: float | None, interval: Interval | None) -> str:
    if coverage is None:
        return "unknown"
    return f"{coverage:.1%}" + (f" ({100 * interval[0]:.1f} to {100 * interval[1]:.1f})" if interval else "")


def _milestone_text(median_s: float | None, share: float) -> str:
    percent = min(max(round(100 * share), 1), 100 if share == 1 else 99)
    return f"{'-' if median_s is None else clock_text(median_s)} ({percent}%)" if share else "never"


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Tabled):
    """Policies on the same episodes. `print` gives its tables."""

    rows: list[PolicyRow]
    episodes: int  # of each policy
    world: str
    seed: int
    maps: tuple[str, ...]
    _trials: Trials = field(repr=False)

    @classmethod
    def of(cls, lineup: Lineup, settings: CompareSettings, trials: Trials) -> Self:
        rows = list(_rows(lineup.names, trials, settings.maps))
        return cls(rows, len(trials.allowed_s), lineup.world, settings.seed, settings.maps, trials)

    def to_data(self) -> dict[str, Any]:
        figures = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return figures | {"mean_allowed_s": float(self._trials.allowed_s.mean())}

    def curves(self) -> tuple[Table, Table]:
        """Times in seconds, and a row for each policy with its mean coverage at them."""
        return self._trials.curves()

    def episode_rows(self) -> Iterator[dict[str, Any]]:
        """The rows of the CSV file, as `pandas.DataFrame` takes them."""
        trials, bumps_per_min, maps = self._trials, _bumps_per_min(self._trials), self.maps or (None,)
        for place, row in enumerate(self.rows):
            tables = trials.coverages, trials.bumps, bumps_per_min, *trials.milestones_s, trials.durations_s
            figures = np.column_stack([*(table[place] for table in tables), trials.allowed_s]).round(6)
            for number, (values, ending) in enumerate(zip(figures, trials.endings[place], strict=True)):
                coverage, bumps, *rest = (value if math.isfinite(value) else None for value in values.tolist())
                cells = row.name, number, maps[number % len(maps)], coverage, int(bumps or 0), *rest, ENDINGS[ending]
                yield dict(zip(COLUMNS, cells, strict=True))

    def save_csv(self, file: StrPath) -> None:
        save_table(file, COLUMNS, (list(row.values()) for row in self.episode_rows()))

    def save_picture(self, file: StrPath) -> None:
        """The curves, and the differences in coverage. Raises InputError and StorageError."""
        check_suffix(file, Kind.PICTURE, PLOT_SUFFIXES)
        from sim.drawing.comparison_plot import save_comparison_plot

        gaps = [gap for row in self.rows if (gap := row.differences.get("coverage"))]
        names, stretched = [row.name for row in self.rows], self._trials.lengths_differ
        save_comparison_plot(file, self._title, names, *self.curves(), stretched, gaps)

    @property
    def _title(self) -> str:
        maps, allowed_s = self.maps, self._trials.allowed_s
        where = f"on {maps[0] if len(maps) == 1 else f'{len(maps)} maps'}" if maps else f"in the {self.world} world"
        length = clock_text(allowed_s.mean()) + " on average" * bool(np.ptp(allowed_s) > 1)
        return f"{self.episodes:,} episode{'s' * (self.episodes > 1)} of {length} {where}, seed {self.seed}"

    def _tables(self) -> Iterator[tuple[str, list[list[str]], list[str]]]:
        table = [["Policy", "Coverage", "Bumps/min", "To 80%", "To 90%", "Ended early"]]
        for row in self.rows:
            early = [f"{count:,} {how}" for count, how in ((row.done, "done"), (row.cut_short, "cut short")) if count]
            times = _milestone_text(row.time_to_80_s, row.reached_80), _milestone_text(row.time_to_90_s, row.reached_90)
            coverage = coverage_text(row.coverage, row.interval)
            table.append([row.name, coverage, f"{row.bumps_per_min:.1f}", *times, ", ".join(early)])
        notes = [
            "Ranges are 95% confidence intervals."
            if self.episodes > 1
            else "One episode gives no confidence interval.",
            "To 80%: when half of the episodes had got there (and how many ever did).",
        ]
        yield self._title, [line[: None if any(line[-1] for line in table[1:]) else -1] for line in table], notes
        if len(self.maps) > 1:
            by_map = [[name, *(f"{row.maps[name]:.1%}" for row in self.rows)] for name in self.rows[0].maps]
            yield "Coverage on each map", [["Map", *(row.name for row in self.rows)], *by_map], []
        if len(self.rows) > 1:
            yield self._differences()

    def _differences(self) -> tuple[str, list[list[str]], list[str]]:
        table = [["Policy", "Coverage, points", "Bumps/min", "To 80%, minutes", "To 90%, minutes"]]
        first, verdicts = self.rows[0].name, dict[str, list[str]]()
        for row in self.rows[1:]:
            gaps = zip(row.differences.values(), (100, 1, 1 / 60, 1 / 60), strict=True)
            table.append([row.name, *(gap.text(factor) if gap else "-" for gap, factor in gaps)])
            if (gap := row.differences["coverage"]) and gap.interval:
                way = "More coverage than" if gap.mean > 0 else "Less coverage than"
                verdicts.setdefault(way if gap.is_clear else "No clear difference from", []).append(row.name)
        is_capped = any(row.reached_90 < 1 for row in self.rows)
        notes = ["An episode that never gets to 80% or 90% counts here with all its time."] * is_capped
        notes += [f"{way} {first}: {', '.join(names)}." for way, names in verdicts.items()]
        return f"Difference from {first}, episode by episode", table, notes

    def __repr__(self) -> str:
        shown = ", ".join(f"{row.name} {row.coverage:.1%}" for row in self.rows[:8]) + ", ..." * (len(self.rows) > 8)
        return f"<comparison over {self.episodes:,} episode{'s' * (self.episodes > 1)}: {shown}>"
