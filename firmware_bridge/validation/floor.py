"""Holds a run on a floor plan against the range of simulated runs of the same length.

Without the true path, only like can be compared with like: what the robot's own odometry and bumpers say, against what
simulated robots' say.
"""

from collections.abc import Iterator
from functools import cache, cached_property
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from firmware_bridge.logs.reading import RunLog
from firmware_bridge.logs.records import RunHeader
from firmware_bridge.swept import SweptMap, Table, Track
from firmware_bridge.validation.checks import NO_TRUTH, Check, Coverage, at_least
from firmware_bridge.validation.troubles import MODEL_ERROR, SLIPS, TROUBLES, check_trouble, pens
from robot.controllers import make_controller
from robot.draws import VALIDATING, episode_key
from robot.motion import LAST_OBSTACLE, End
from robot.policy import Policy, load_policy
from sim.driving import drive
from sim.floor.terrain import Terrain, survey
from sim.maps.plan import FloorPlan
from sim.maps.reach import Reach
from sim.scene import Scene

if TYPE_CHECKING:
    from sim.floor.episodes import Episode

# How many runs are simulated: as many as fit in so many seconds of the robot's time, within these bounds.
COMPILED_RUNS = 720_000, 100, 400
PLAIN_RUNS = 20_000, 8, 24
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
    ends, times_s = track.outcomes[:, 4], track.outcomes[:, 3].cumsum() / 1000
    left, right = np.count_nonzero(ends == End.BUMP_LEFT), np.count_nonzero(ends == End.BUMP_RIGHT)
    # Over a short time drift has little say, so this tells a large home from one room even where odometry is poor.
    later = np.searchsorted(times_s, times_s + ROAMING_S).clip(max=len(times_s) - 1)
    return [
        swept.area_m2 / floor_m2,
        np.count_nonzero((ends > 0) & (ends <= LAST_OBSTACLE)) / max(times_s[-1], 1) * 60,
        np.abs(track.outcomes[:, 1]).sum() / 1000,
        (left + 1) / (left + right + 2),
        np.hypot(*(track.poses[later] - track.poses)[:, :2].T).max(),
    ]


class Simulator:
    """Runs policies as the logged robot would, in the scene's plan."""

    def __init__(self, header: RunHeader, scene: Scene) -> None:
        assert isinstance(scene.place, FloorPlan)
        self.header, self.scene = header, scene
        self.reach = Reach(scene.place, header.profile.radius_m, header.profile.swath_m)

    def runs(self, policy: Policy, duration_s: float, count: int) -> Iterator[tuple[Track, float]]:
        """The legs and true coverage of each run."""
        if policy.world == "floor":
            for first in range(0, count, RUNS_AT_ONCE):
                seeds = _seeds(count)[first : first + RUNS_AT_ONCE]
                for episode in self._episodes(policy, self._terrain, duration_s, seeds, record=True):
                    yield Track(episode.poses, episode.outcomes), episode.coverage
        else:
            for seed in _seeds(count):
                track, path = self._plain_run(policy, duration_s, seed)
                yield track, self.reach.coverage(path)

    def troubled_runs(self, duration_s: float) -> Iterator[tuple[str, Track]]:
        """Runs of a floor policy with each trouble, by its name."""
        penned = (("confinement", pen, 0.0, RUNS_IN_A_PEN) for pen in pens(self.reach, self.header.profile))
        slipping = (("wheel_slip", self._terrain, slip, RUNS_AT_A_SLIP) for slip in SLIPS)
        for number, (name, terrain, slip, count) in enumerate(chain(penned, slipping)):
            seeds = _seeds((number + 1) * count)[-count:]
            for episode in self._episodes(self.header.policy, terrain, duration_s, seeds, record=True, wheel_slip=slip):
                yield name, Track(episode.poses, episode.outcomes)

    def coverage_over_time(self, policy: Policy, times_s: Table) -> Table:
        """True coverage, with a row for each time and a column for each of a few runs."""
        if policy.world == "floor":
            episodes = (self._episodes(policy, self._terrain, time_s, _seeds(24), record=False) for time_s in times_s)
            return np.array([[episode.coverage for episode in row] for row in episodes])
        paths = [self._plain_run(policy, times_s[-1], seed)[1] for seed in _seeds(8)]
        return np.array([[self.reach.coverage(path, time_s) for path in paths] for time_s in times_s])

    @cached_property
    def _terrain(self) -> Terrain:
        return survey(self.reach.plan, self.header.profile)

    def _episodes(
        self,
        policy: Policy,
        terrain: Terrain,
        duration_s: float,
        seeds: list[int],
        record: bool,
        wheel_slip: float = 0.0,
    ) -> list["Episode"]:
        from sim.floor.episodes import run_episodes

        profile, drift = self.header.profile, self.scene.drift
        return run_episodes(
            policy.tree, terrain, profile, drift, seeds, duration_s=duration_s, record=record, wheel_slip=wheel_slip
        )

    def _plain_run(self, policy: Policy, duration_s: float, seed: int) -> tuple[Track, Table]:
        profile = self.header.profile
        body = self.scene._replace(seed=seed).body(profile)
        legs = drive(make_controller(policy, profile, self.header.blind, seed), body, max_s=duration_s)
        return Track.of(legs), np.array(body.take_path())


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

    def __init__(self, simulator: Simulator, duration_s: float) -> None:
        self._header, self._reach = simulator.header, simulator.reach
        budget_s, least, most = COMPILED_RUNS if self._header.policy.world == "floor" else PLAIN_RUNS
        count = int(np.clip(budget_s // max(duration_s, 1), least, most))
        runs = simulator.runs(self._header.policy, duration_s, count)
        table = np.array([[coverage, *measure(track, self._header, self._reach.floor_m2)] for track, coverage in runs])
        self.coverages, self.measures = table[:, 0], table[:, 1:]
        self.troubled: dict[str, list[list[float]]] = {}
        if self._header.policy.world == "floor":  # other policies are too slow to simulate so often
            self.troubled = {name: [] for name in TROUBLES}
            for name, track in simulator.troubled_runs(duration_s):
                self.troubled[name].append(measure(track, self._header, self._reach.floor_m2))

    def assess(self, track: Track, truth: Table | None) -> Coverage:
        values, checks = measure(track, self._header, self._reach.floor_m2), []
        for (name, (what, form, slack)), value, simulated in zip(
            MEASURES.items(), values, self.measures.T, strict=True
        ):
            low, high = allowed_range(simulated, slack)
            reason = f"{what} is {form.format(value)}; a healthy robot gives {form.format(low)} to {form.format(high)}"
            checks.append(Check.of(name, low <= value <= high, reason))
        for name, troubled in self.troubled.items():
            checks.append(check_trouble(name, np.array(values), self.measures, np.array(troubled)))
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


def coverage_on_floor(log: RunLog, scene: Scene, truth: Table | None) -> Coverage:
    return Prediction(Simulator(log.header, scene), log.duration_s).assess(log.track, truth)


class Curves(NamedTuple):
    """True coverage over time, as simulated."""

    times_s: Table
    low: Table  # 5th percentile
    mean: Table
    high: Table  # 95th
    baselines: dict[str, Table]  # their means


def coverage_curves(log: RunLog, scene: Scene, points: int = 12) -> Curves:
    simulator, times_s = Simulator(log.header, scene), np.linspace(0, log.duration_s, points + 1)
    tables = {name: simulator.coverage_over_time(load_policy(name), times_s) for name in ("bounce", "planner")}
    own = simulator.coverage_over_time(log.header.policy, times_s)
    low, high = np.percentile(own, (5, 95), axis=1)
    return Curves(times_s, low, own.mean(axis=1), high, {name: table.mean(axis=1) for name, table in tables.items()})
