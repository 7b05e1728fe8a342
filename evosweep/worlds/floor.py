"""Training and evaluation in the floor world."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from evosweep.map_loading import load_map
from evosweep.settings import EvaluateSettings, TrainSettings, WorldSettings
from evosweep.worlds.training import Evaluation, Operators, Result
from ga.classic import ClassicSearch
from ga.default import choose_champion
from ga.floor_default import BlendingSearch
from ga.floor_genes import FloorGenes
from ga.search import Scorer, Scores, Search
from robot.draws import CHOOSING, EVALUATING, SCORING, episode_key
from robot.policy import Policy, load_policy
from robot.profile import RobotProfile
from robot.tree import Tree, count_nodes
from sim.floor.episodes import run_episodes
from sim.floor.terrain import survey
from sim.floor.world import FloorWorld
from sim.maps.paths import write_path
from sim.threads import run_jobs

BASELINES = ("bounce", "planner")
EPISODES_PER_MAP = 24
# Training episodes take turns at these multiples of the drift, so that no tree comes to rely on one level.
DRIFT_MULTIPLES = (1, 3, 1, 2)
FINALISTS = 8
# Picking the champion, and then scoring it, take this many times the episodes of one generation, up to 12.
CHOOSING_EFFORT, SCORING_EFFORT, MOST_EPISODES = 48, 8, 12


def _world(settings: WorldSettings, profile: RobotProfile) -> FloorWorld:
    return FloorWorld(tuple(survey(load_map(file, profile), profile) for file in settings.maps), profile, settings.seed)


@dataclass(frozen=True)
class FloorScorer:
    world: FloorWorld
    episodes: int
    drift: float
    threads: int | None
    operators: Operators

    def __call__(self, trees: Sequence[Tree], generation: int) -> Scores:
        turns = range(generation, generation + self.episodes)
        drifts = [self.drift * DRIFT_MULTIPLES[turn % len(DRIFT_MULTIPLES)] for turn in turns]
        return self.operators.scores(trees, self.world.coverage(trees, generation, drifts, self.threads))


class FloorTraining:
    def __init__(self, settings: TrainSettings, operators: Operators) -> None:
        self._settings = settings
        self._world = _world(settings, settings.robot or RobotProfile())
        genes, own = FloorGenes(self._world.profile.senses), (operators.selection, operators.mutation)
        self.search: Search
        if settings.algorithm == "classic":
            self.search = ClassicSearch(genes, settings.population or 100, settings.classic, *own)
        else:
            self.search = BlendingSearch(genes, settings.population or 128, settings.default, *own)
        self.generations = 60
        self._scorer = FloorScorer(self._world, settings.rooms or 8, settings.drift, settings.threads, operators)
        self.scorer: Scorer = self._scorer
        self._world.coverage([load_policy("bounce").tree], 0, [0], 1)  # compile now, not on the training's clock

    def size(self, candidate: Tree) -> int:
        return count_nodes(candidate)

    def policy(self, candidate: Tree) -> Policy:
        return Policy(world="floor", tree=candidate, robot=self._world.profile)

    def finish(self, finalists: Sequence[Tree]) -> Result:
        settings, champion = self._settings, finalists[0]
        episodes = min(self._scorer.episodes, MOST_EPISODES)
        if settings.algorithm == "default":
            judge = replace(self._scorer, episodes=CHOOSING_EFFORT * episodes)
            node_cost = settings.default.node_cost
            champion = choose_champion(finalists[:FINALISTS], lambda trees: judge(trees, CHOOSING), node_cost)
        trees = [champion, *(load_policy(name).tree for name in BASELINES)]
        drifts = [settings.drift] * (SCORING_EFFORT * episodes)
        table = self._world.coverage(trees, SCORING, drifts, settings.threads)
        score, *baselines = table.mean(axis=1).tolist()
        return Result(self.policy(champion), score, {"baselines": dict(zip(BASELINES, baselines, strict=True))})


def evaluate(policy: Policy, settings: EvaluateSettings) -> Evaluation:
    world = _world(settings, settings.robot_over(policy.robot))
    maps = len(world.maps) or 1
    count = (settings.episodes or EPISODES_PER_MAP) * maps
    figures = np.empty((count, 3))

    def run(number: int) -> None:
        terrain, seeds = world.terrain(EVALUATING, number, count), [episode_key(world.seed, EVALUATING, number)]
        record = settings.paths is not None
        (episode,) = run_episodes(policy.tree, terrain, world.profile, settings.drift, seeds, record=record, threads=1)
        figures[number] = episode.coverage, episode.duration_s < terrain.duration_s, terrain.floor_m2
        if settings.paths is not None:
            name = f"map-{number % maps + 1}-episode-{number // maps:04}" if maps > 1 else f"episode-{number:04}"
            write_path(Path(settings.paths) / f"{name}.csv", episode.path)

    run_jobs(run, count, settings.threads)
    coverages, cut_short, floors_m2 = figures.T
    details: dict[str, object] = {
        "drift": settings.drift,
        "floor_m2": round(float(floors_m2.mean()), 2),
        "cut_short": int(cut_short.sum()),
    }
    if world.maps:
        details["maps"] = dict(zip(settings.maps, coverages.reshape(-1, maps).mean(axis=0).tolist(), strict=True))
    return Evaluation.of(coverages, details)
