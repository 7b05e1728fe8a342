"""The episodes of `evaluate` and `compare` in the floor world. Each has one home, start and drift for all policies."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from robot.draws import EVALUATING, episode_key
from robot.legs import Limits
from robot.maps.plan import FloorPlan
from robot.policy import Policy
from robot.profile import RobotProfile
from robot.track import Track
from sim.body import drive
from sim.floor.episodes import Episode, program_of, run_episodes
from sim.floor.growth import growth_along
from sim.floor.scene import FloorScene
from sim.floor.simulator import home_seed
from sim.floor.terrain import Terrain, make_terrain
from sim.maps.homes import generate_home
from sim.maps.reading import load_map
from sim.navigation.simulator import charted_terrain
from sim.settings import EpisodeSettings
from sim.threads import run_jobs, usable_cores
from sim.world import USUAL_EPISODES

HOMES_PER_THREAD = 8  # that wait for users' own controllers

# Is given the numbers of a policy and an episode, the terrain, and what came of it.
Taker = Callable[[int, int, Terrain, Episode], object]


class _Home(NamedTuple):
    plan: FloorPlan
    terrain: Terrain


class Series:
    """The robot is the first policy's. Raises InputError."""

    def __init__(self, policies: Sequence[Policy], settings: EpisodeSettings, duration_s: float | None = None) -> None:
        self._policies, self._settings, self._duration_s = policies, settings, duration_s
        self._programs = [None if policy.language.by_cells else program_of(policy) for policy in policies]
        self._robot = settings.robot_over(policies[0].robot)
        self._make_terrain = charted_terrain if any(policy.needs_map for policy in policies) else make_terrain
        self._maps = [self._home(load_map(file, self._robot)) for file in settings.maps]
        self.count = (settings.episodes or USUAL_EPISODES) * (len(self._maps) or 1)

    def _home(self, plan: FloorPlan) -> _Home:
        terrain = self._make_terrain(plan, self._robot)
        return _Home(plan, terrain._replace(duration_s=self._duration_s or terrain.duration_s))

    def _home_of(self, number: int) -> _Home:
        if self._maps:
            return self._maps[number % len(self._maps)]
        return self._home(generate_home(home_seed(self._settings.seed, EVALUATING, number)))

    def run(self, take: Taker, record: bool) -> None:
        """Any thread may call `take`. A user's own controller has state, so it meets its episodes here, in order."""
        own = [place for place, program in enumerate(self._programs) if program and program.own_controller is not None]
        others = [place for place in range(len(self._policies)) if place not in own]
        threads, waiting = self._settings.threads or usable_cores(), dict[int, _Home]()
        size = HOMES_PER_THREAD * threads if own else self.count

        def run_each(places: list[int], number: int, home: _Home) -> None:
            for place in places:
                take(place, number, home.terrain, self._episode(place, number, home, record))

        def run_others(first: int, job: int) -> None:
            run_each(others, first + job, home := self._home_of(first + job))
            if own:
                waiting[first + job] = home

        for first in range(0, self.count, size):
            run_jobs(partial(run_others, first), min(size, self.count - first), threads)
            for number in sorted(waiting):
                run_each(own, number, waiting.pop(number))

    def _episode(self, place: int, number: int, home: _Home, record: bool) -> Episode:
        policy, drift = self._policies[place], self._settings.drift
        seed = episode_key(self._settings.seed, EVALUATING, number)
        if (program := self._programs[place]) is None:
            return _driven(policy, FloorScene(home.plan, seed=seed, drift=drift), home.terrain, self._robot)
        terrain = home.terrain if program.language.decider.needs_map else home.terrain._replace(chart=None)
        return run_episodes(program, terrain, self._robot, drift, [seed], record=record)[0]


def _driven(policy: Policy, scene: FloorScene, terrain: Terrain, robot: RobotProfile) -> Episode:
    """A grid tree has no compiled form on a floor plan, so it goes a motion at a time."""
    robot = scene.equip(robot, blind=True)
    controller = policy.controller(robot, scene.seed, blind=True)
    legs, _, path, _ = drive(controller, scene.body(robot), Limits(seconds=terrain.duration_s))
    path, track = path[path[:, 0] <= terrain.duration_s], Track.of(legs)
    coverage, distance_m = growth_along(path, terrain).coverages[-1], np.abs(track.distance_mm).sum() / 1000
    return Episode(coverage, legs[-1].time_s, distance_m, sum(leg.bumped for leg in legs), False, path, track)
