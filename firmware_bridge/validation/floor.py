"""Holds a run on a floor plan against the range of simulated runs of the same length.

Without the true path, only like can be compared with like: what the robot's own odometry and bumpers say, against what
simulated robots' say.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache, cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from firmware_bridge.logs.reading import RunLog
from firmware_bridge.logs.records import RunHeader
from firmware_bridge.validation.checks import NO_TRUTH, Check, Coverage, at_least, believed_curve, predicted_curves
from firmware_bridge.validation.faults import FAULTS, MODEL_ERROR, SLIPS, check_fault, pens
from robot.draws import VALIDATING, episode_key
from robot.floor.language import Program
from robot.legs import Limits
from robot.maps.swept import SweptMap
from robot.motion import LAST_OBSTACLE, End
from robot.policy import Policy
from robot.track import Table, Track
from sim.body import Driven, drive
from sim.drawing.axes import Curves
from sim.drawing.recording import Recording
from sim.floor.scene import FloorScene
from sim.floor.terrain import Terrain, make_terrain
from sim.maps.reach import Reach
from sim.scene import Scene

if TYPE_CHECKING:
    from sim.floor.episodes import Episode

RUNS_AT_ONCE = 20
RUNS_IN_A_PEN = 4
RUNS_AT_A_SLIP = 12
ROAMING_S = 300


class Measure(NamedTuple):
    what: str
    form: str
    slack: float  # allowed beyond the simulated range, however narrow that is


MEASURES = {
    "coverage": Measure("area swept by odometry, as a share of the floor,", "{:.0%}", 0.02),
    "bump_rate": Measure("the number of bumps a minute", "{:.1f}", 0.5),
    "distance": Measure("distance", "{:.0f} m", 0.5),
    "bump_sides": Measure("the left bumper's share of one-sided bumps", "{:.0%}", 0.04),
    "roaming": Measure(f"the furthest it got in {ROAMING_S // 60} minutes", "{:.1f} m", 0.1),
}


def measure(track: Track, header: RunHeader, floor_m2: float) -> list[float]:
    """One value for each of MEASURES."""
    swept = SweptMap(header.policy, header.profile)
    swept.add(track)
    ends, times_s = track.end, track.duration_ms.cumsum() / 1000
    left, right = np.count_nonzero(ends == End.BUMP_LEFT), np.count_nonzero(ends == End.BUMP_RIGHT)
    # Over a short time drift has little say, so this tells a large home from one room even where odometry is poor.
    later = np.searchsorted(times_s, times_s + ROAMING_S).clip(max=len(times_s) - 1)
    return [
        swept.area_m2 / floor_m2,
        np.count_nonzero((ends > 0) & (ends <= LAST_OBSTACLE)) / max(times_s[-1], 1) * 60,
        np.abs(track.distance_mm).sum() / 1000,
        (left + 1) / (left + right + 2),
        np.hypot(track.x_m[later] - track.x_m, track.y_m[later] - track.y_m).max(),
    ]


class Runs:
    """Runs a policy as the logged robot would, in the scene's plan. Plain Python is too slow to add faulty ones."""

    # How many are simulated: as many as fit in so many seconds of the robot's time, within these bounds.
    budget_s, least, most = 20_000, 8, 24
    faults: Collection[str] = ()

    def __init__(self, policy: Policy, header: RunHeader, scene: FloorScene) -> None:
        self.policy, self.header, self.scene = policy, header, scene
        self.reach = Reach(scene.plan, header.profile.radius_m, header.profile.swath_m)

    def _drive(self, duration_s: float, seed: int) -> Driven:
        profile, scene = self.header.profile, replace(self.scene, seed=seed)
        return drive(
            self.policy.controller(profile, seed, self.header.blind), scene.body(profile), Limits(None, duration_s)
        )

    def healthy(self, duration_s: float, count: int) -> Iterator[tuple[Track, float]]:
        """The legs and true coverage of each."""
        runs = (self._drive(duration_s, seed) for seed in _seeds(count))
        return ((Track.of(run.legs), self.reach.coverage(run.path)) for run in runs)

    def faulty(self, duration_s: float) -> Iterator[tuple[str, Track]]:
        """With each fault, by its name."""
        return iter(())

    def coverage_over_time(self, times_s: Table) -> Table:
        """True coverage, with a row for each time and a column for each of a few runs."""
        paths = [self._drive(times_s[-1], seed).path for seed in _seeds(8)]
        return np.array([[self.reach.coverage(path, time_s) for path in paths] for time_s in times_s])


class CompiledRuns(Runs):
    budget_s, least, most = 720_000, 100, 400
    faults = FAULTS

    @cached_property
    def _terrain(self) -> Terrain:
        return make_terrain(self.scene.plan, self.header.profile)

    @cached_property
    def _program(self) -> Program:
        from sim.floor.episodes import program_of

        return program_of(self.policy)

    def _episodes(self, terrain: Terrain, duration_s: float, seeds: list[int], **options: Any) -> list["Episode"]:
        from sim.floor.episodes import run_episodes

        profile, drift = self.header.profile, self.scene.drift
        return run_episodes(self._program, terrain, profile, drift, seeds, duration_s=duration_s, **options)

    def healthy(self, duration_s: float, count: int) -> Iterator[tuple[Track, float]]:
        for first in range(0, count, RUNS_AT_ONCE):
            for episode in self._episodes(self._terrain, duration_s, _seeds(count)[first:][:RUNS_AT_ONCE], record=True):
                yield episode.track, episode.coverage

    def faulty(self, duration_s: float) -> Iterator[tuple[str, Track]]:
        penned = (("confinement", pen, 0.0, RUNS_IN_A_PEN) for pen in pens(self.reach, self.header.profile))
        slipping = (("wheel_slip", self._terrain, slip, RUNS_AT_A_SLIP) for slip in SLIPS)
        for number, (name, terrain, slip, count) in enumerate(chain(penned, slipping)):
            seeds = _seeds((number + 1) * count)[-count:]
            for episode in self._episodes(terrain, duration_s, seeds, record=True, wheel_slip=slip):
                yield name, episode.track

    def coverage_over_time(self, times_s: Table) -> Table:
        episodes = (self._episodes(self._terrain, time_s, _seeds(24)) for time_s in times_s)
        return np.array([[episode.coverage for episode in row] for row in episodes])


def runs_of(policy: Policy, header: RunHeader, scene: FloorScene) -> Runs:
    return (CompiledRuns if policy.world == "floor" else Runs)(policy, header, scene)


@cache
def _seeds(count: int) -> list[int]:
    return [episode_key(0, VALIDATING, number) for number in range(count)]


def allowed_range(values: Table, slack: float) -> tuple[float, float]:
    """The simulated range, widened so that a healthy run seldom falls outside. Fewer runs show less of their tails."""
    margin = slack + MODEL_ERROR * float(np.median(values))
    margin += float(np.ptp(values)) * max(0.01, 16 / len(values) - 0.04)
    return max(0.0, float(values.min()) - margin), float(values.max()) + margin


class Prediction:
    """What runs of one length should look like."""

    def __init__(self, runs: Runs, duration_s: float) -> None:
        header, reach = self._header, self._reach = runs.header, runs.reach
        count = int(np.clip(runs.budget_s // max(duration_s, 1), runs.least, runs.most))
        healthy = [(measure(track, header, reach.floor_m2), true) for track, true in runs.healthy(duration_s, count)]
        self.measures, self.coverages = map(np.array, zip(*healthy, strict=True))
        self.faulty: dict[str, list[list[float]]] = {name: [] for name in runs.faults}
        for name, track in runs.faulty(duration_s):
            self.faulty[name].append(measure(track, header, reach.floor_m2))

    def assess(self, track: Track, truth: Table | None) -> Coverage:
        values, checks = measure(track, self._header, self._reach.floor_m2), []
        for (name, (what, form, slack)), value, simulated in zip(
            MEASURES.items(), values, self.measures.T, strict=True
        ):
            low, high = allowed_range(simulated, slack)
            reason = f"{what} is {form.format(value)}; a healthy robot gives {form.format(low)} to {form.format(high)}"
            checks.append(Check.of(name, low <= value <= high, reason))
        for name, faulty in self.faulty.items():
            checks.append(check_fault(name, np.array(values), self.measures, np.array(faulty)))
        predicted, true = float(self.coverages.mean()), None
        if truth is None:
            checks.append(NO_TRUTH)
        else:
            true = self._reach.coverage(truth)
            checks.append(
                at_least("true_coverage", "floor truly swept", true, predicted, allowed_range(self.coverages, 0.02)[0])
            )
        low, high = np.percentile(self.coverages, (5, 95)).tolist()
        return Coverage(checks, min(1.0, values[0]), true, predicted, (low, high))


class FloorModel:
    def __init__(self, log: RunLog, scene: Scene) -> None:
        assert isinstance(scene, FloorScene)
        self._log, self._runs = log, runs_of(log.header.policy, log.header, scene)

    def assess(self, truth: Table | None) -> Coverage:
        return Prediction(self._runs, self._log.duration_s).assess(self._log.track, truth)

    def curves(self, recording: Recording) -> Curves:
        log, runs, times_s = self._log, self._runs, np.linspace(0, self._log.duration_s, 13)
        believed = believed_curve(log, floor_m2=runs.reach.floor_m2)
        return predicted_curves(
            recording, believed, times_s, lambda of: runs_of(of, log.header, runs.scene).coverage_over_time(times_s).T
        )
