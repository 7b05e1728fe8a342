"""What a sweep found, as figures, a table and a plot."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, NamedTuple, Self

import numpy as np

from evosweep.history import Run, save_runs
from evosweep.settings import TrainSettings
from robot.display import as_columns, as_html_table
from robot.evolution import TrainResult
from robot.files import StrPath
from sim.world import Interval, interval_of_mean


@dataclass(eq=False)
class Arm:
    """One combination of the varied settings, or a control."""

    name: str
    varied: dict[str, Any]
    settings: TrainSettings
    control: Arm | None = None
    results: dict[int, TrainResult] = field(default_factory=dict)  # by seed


def _lead(scores: dict[int, float], other: Arm | None) -> tuple[float | None, Interval | None]:
    theirs = other.results if other else {}
    leads = [score - theirs[seed].score for seed, score in scores.items() if seed in theirs]
    return fmean(leads) if leads else None, interval_of_mean(np.array(leads), -1.0, 1.0)


class SweepRow(NamedTuple):
    """Means over the seeds. Intervals have 95% confidence, and are None for a single seed."""

    name: str
    settings: dict[str, Any]  # those that were varied
    random_search: bool
    score: float  # of the champions, on unseen episodes
    interval: Interval | None
    gain: float | None  # over its control, seed by seed
    gain_interval: Interval | None
    difference: float | None  # from the first row, seed by seed
    difference_interval: Interval | None
    nodes: float
    train_s: float
    scores: dict[int, float]  # by seed

    @classmethod
    def of(cls, arm: Arm, first: Arm) -> Self:
        scores = {seed: result.score for seed, result in arm.results.items()}
        return cls(
            arm.name,
            arm.varied,
            arm.settings.random_search,
            fmean(scores.values()),
            interval_of_mean(np.array(list(scores.values())), 0.0, 1.0),
            *_lead(scores, arm.control),
            *_lead(scores, None if arm is first or arm.settings.random_search else first),
            fmean(result.nodes for result in arm.results.values()),
            fmean(result.train_s for result in arm.results.values()),
            scores,
        )


def _with_interval(mean: float | None, interval: Interval | None, form: str) -> str:
    if mean is None:
        return ""
    return f"{mean:{form}}" + (f" ({interval[0]:{form}} to {interval[1]:{form}})" if interval else "")


@dataclass(frozen=True, repr=False)
class Sweep:
    rows: list[SweepRow]  # the controls come last
    interrupted: bool  # then it holds only the trainings that had ended
    _arms: Sequence[Arm]

    @classmethod
    def of(cls, arms: Sequence[Arm], interrupted: bool) -> Self:
        begun = [arm for arm in arms if arm.results]
        return cls([SweepRow.of(arm, begun[0]) for arm in begun], interrupted, begun)

    @property
    def results(self) -> dict[str, dict[int, TrainResult]]:
        """Each training's policy and history, by its row's name and its seed."""
        return {arm.name: arm.results for arm in self._arms}

    def _table(self) -> list[list[str]]:
        table = [["Setting", "Seeds", "Score (95% confidence)", "Gain over random search", "Against the first", "Size"]]
        for row in self.rows:
            leads = (row.gain, row.gain_interval), (row.difference, row.difference_interval)
            score, *gaps = (
                _with_interval(row.score, row.interval, ".3f"),
                *(_with_interval(*lead, "+z.3f") for lead in leads),
            )
            table.append([row.name, str(len(row.scores)), score, *gaps, f"{row.nodes:.1f}"])
        return [
            list(cells)
            for cells in zip(*(column for column in zip(*table, strict=True) if any(column[1:])), strict=True)
        ]

    def __repr__(self) -> str:
        return "\n".join(as_columns(self._table())) or "No training had ended."

    def _repr_html_(self) -> str:
        return as_html_table("Sweep", self._table())

    def write(self, csv: StrPath | None, plot: StrPath | None) -> None:
        """Raises StorageError."""
        arms = self._arms
        if csv and arms:
            blank = {name: None for arm in arms for name in arm.varied}
            runs = []
            for arm in arms:
                settings = blank | arm.varied | {"random_search": arm.settings.random_search}
                for seed, result in arm.results.items():
                    runs.append(
                        Run(arm.name, settings | {"seed": seed, "final_score": round(result.score, 6)}, result.history)
                    )
            save_runs(csv, runs)
        if plot and arms:
            from sim.drawing.history_plot import Curve, save_history_plot

            curves = [
                Curve(
                    arm.name,
                    [result.history for result in arm.results.values()],
                    [result.score for result in arm.results.values()],
                    [other.name for other in arms if other.control is arm],
                )
                for arm in arms
            ]
            save_history_plot(plot, curves)
