"""The floor world. Only training and evaluation need the compiler."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from robot.draws import EVALUATING, episode_key
from robot.floor.language import MAPLESS, FloorLanguage
from robot.legs import Limits
from robot.policy import Policy
from robot.profile import RobotProfile
from robot.tree import Tree
from sim.floor.scene import FloorScene
from sim.floor.terrain import IDEAL_TIMES, Terrain, make_terrain
from sim.maps.homes import generate_home
from sim.maps.reading import load_map
from sim.scene import Scene
from sim.settings import EpisodeSettings, TaskSettings, Unused, WorldSettings
from sim.task import Fitness, Task
from sim.trials import CUT_SHORT, DONE, TIME_UP, Progress, Trial, Trials
from sim.world import NEEDS_FLOOR, Evaluation, World, write_episode

if TYPE_CHECKING:
    from sim.floor.episodes import Episode
    from sim.floor.simulator import FloorSimulator


def floor_simulator(settings: WorldSettings, robot: RobotProfile, language: FloorLanguage = MAPLESS) -> FloorSimulator:
    from sim.floor.simulator import FloorSimulator
    from sim.navigation.simulator import GuidedSimulator, charted_terrain

    needs_map = language.decider.needs_map
    maps = tuple(
        (charted_terrain if needs_map else make_terrain)(load_map(file, robot), robot) for file in settings.maps
    )
    kind = GuidedSimulator if needs_map else FloorSimulator
    return kind(language, maps, robot, settings.seed, (settings.drift,))


def _ending(episode: Episode, terrain: Terrain) -> str:
    return DONE if episode.finished else CUT_SHORT if episode.duration_s < terrain.duration_s else TIME_UP


class FloorWorld(World):
    name = on_a_plan = "floor"

    def scene(self, settings: WorldSettings, policy: Policy, robot: RobotProfile) -> FloorScene:
        home_seed = episode_key(settings.seed, EVALUATING, 0)
        plan = load_map(settings.maps[0], robot) if settings.maps else generate_home(home_seed)
        return FloorScene(plan, seed=settings.seed, drift=settings.drift)

    def task(self, settings: TaskSettings, fitness: Fitness | None) -> Task[Tree]:
        from sim.floor.task import FloorTask, GuidedTask

        return (GuidedTask if settings.navigates else FloorTask)(settings, fitness)

    def evaluate(self, policy: Policy, settings: EpisodeSettings) -> Evaluation:
        from sim.floor.series import Series

        series = Series([policy], settings)
        coverages, cut_short, floors_m2 = np.empty((3, series.count))

        def take(_: int, number: int, terrain: Terrain, episode: Episode) -> None:
            coverages[number], floors_m2[number] = episode.coverage, terrain.floor_m2
            cut_short[number] = _ending(episode, terrain) == CUT_SHORT
            if settings.paths:
                write_episode(settings.paths, number, episode.path, len(settings.maps) or 1)

        series.run(take, record=bool(settings.paths))
        floor_m2, cut = round(float(floors_m2.mean()), 2), int(cut_short.sum())
        return Evaluation.of(coverages, settings, drift=settings.drift, floor_m2=floor_m2, cut_short=cut)

    def compare(
        self, policies: Sequence[Policy], settings: EpisodeSettings, duration_s: float | None, on_progress: Progress
    ) -> Trials:
        from sim.floor.growth import growth_along
        from sim.floor.series import Series

        series = Series(policies, settings, duration_s)
        trials = Trials(len(policies), series.count, on_progress)

        def take(policy: int, number: int, terrain: Terrain, episode: Episode) -> None:
            ending, growth = _ending(episode, terrain), growth_along(episode.path, terrain)
            trial = Trial(episode.coverage, episode.duration_s, episode.bumps, ending, growth)
            trials.add(policy, number, trial, terrain.duration_s)

        series.run(take, record=True)
        return trials

    def episode_limits(self, policy: Policy, scene: Scene, robot: RobotProfile) -> Limits:
        return Limits(seconds=IDEAL_TIMES * scene.floor_m2(robot) / (robot.swath_m * robot.speed_m_s))

    def usual_start(self, settings: TaskSettings) -> str | None:
        return None if not settings.maps else "navigator" if settings.navigates else "champion"

    def unused_in_training(self, settings: TaskSettings) -> Unused:
        return {name: why for name, why in super().unused_in_training(settings).items() if name not in NEEDS_FLOOR}

    def unused_in_evaluation(self, settings: EpisodeSettings) -> tuple[Unused, Unused]:
        return {"steps": "a floor episode lasts three ideal times"}, {}


WORLD = FloorWorld()
