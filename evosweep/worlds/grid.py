"""Training and evaluation in the grid world."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from evosweep.settings import EvaluateSettings, TrainSettings
from evosweep.worlds.grid_rooms import policy_rooms, room_source
from evosweep.worlds.training import Evaluation, Operators, Result
from ga.classic import ClassicSearch
from ga.default import DefaultSearch, choose_champion
from ga.grid_genes import GridGenes, UsefulGridGenes
from ga.search import Scorer, Scores, Search
from robot.controllers import make_controller
from robot.draws import CHOOSING, EVALUATING, SCORING
from robot.grid.room import RoomKind
from robot.policy import Policy
from robot.profile import RobotProfile
from robot.tree import Tree, count_nodes
from sim.grid.batch import GridWorld
from sim.grid.layouts import RoomSource

FINALISTS = 50
TIME_FOR_TURNS = 1.5  # times the steps


@dataclass(frozen=True)
class GridScorer:
    world: GridWorld
    rooms: int
    threads: int | None
    operators: Operators

    def __call__(self, trees: Sequence[Tree], generation: int) -> Scores:
        return self.operators.scores(trees, self.world.coverage(trees, generation, self.rooms, self.threads))


def _enough_rooms(usual: int, source: RoomSource) -> int:
    """Fewer of larger rooms, whose scores vary less."""
    return max(usual // 25, len(source.maps), min(usual, usual * 1600 // source.floor_cells))


class GridTraining:
    def __init__(self, settings: TrainSettings, operators: Operators) -> None:
        self._settings = settings
        self._robot = settings.robot or RobotProfile()
        source = room_source(settings, RoomKind(), settings.cell_m, self._robot)
        self._world = GridWorld(source, settings.steps or source.floor_cells, settings.blind, settings.seed)
        own = operators.selection, operators.mutation
        self.search: Search
        trained_in = self._world
        if settings.algorithm == "classic":
            self.search = ClassicSearch(GridGenes(), settings.population or 100, settings.classic, *own)
            rooms, self.generations = 100, 100
        else:
            self.search = DefaultSearch(
                UsefulGridGenes(settings.blind), settings.population or 400, settings.default, *own
            )
            # An empty room has a perfect tree, which is soon found. Other layouts repay a longer search.
            is_empty = not (source.maps or source.kind.furniture or source.kind.walls)
            rooms, self.generations = (8, 25) if is_empty and source.kind.dirt != "clumped" else (32, 60)
            if settings.blind and not is_empty:
                # This tree is meant for a real home, where a turn takes as long as a move and lanes beat zigzags.
                turn_steps = 90 / self._robot.turn_deg_s / (settings.cell_m / self._robot.speed_m_s)
                trained_in = trained_in._replace(steps=round(trained_in.steps * TIME_FOR_TURNS), turn_steps=turn_steps)
        self._scorer = GridScorer(trained_in, settings.rooms or rooms, settings.threads, operators)
        self.scorer: Scorer = self._scorer
        self._world.coverage(["stay"], 0, 1, 1)  # compile now, not on the training's clock

    def size(self, candidate: Tree) -> int:
        return count_nodes(candidate)

    def policy(self, candidate: Tree) -> Policy:
        world = self._world
        return Policy(
            world="grid",
            tree=candidate,
            blind=world.blind,
            cell_m=self._settings.cell_m,
            steps=world.steps,
            room=world.source.kind,
            robot=self._robot,
        )

    def finish(self, finalists: Sequence[Tree]) -> Result:
        champion, source = finalists[0], self._world.source
        if self._settings.algorithm == "default":
            judge = replace(self._scorer, rooms=_enough_rooms(250, source))
            node_cost = self._settings.default.node_cost
            champion = choose_champion(finalists[:FINALISTS], lambda trees: judge(trees, CHOOSING), node_cost)
        score = self._world.coverage([champion], SCORING, _enough_rooms(1000, source), self._settings.threads).mean()
        return Result(self.policy(champion), float(score), {})


def evaluate(policy: Policy, settings: EvaluateSettings) -> Evaluation:
    source = policy_rooms(policy, settings, settings.robot_over(policy.robot))
    world = GridWorld(source, settings.steps or policy.steps, policy.blind or settings.blind, settings.seed)
    maps = len(source.maps) or 1
    each = settings.episodes or (24 if settings.paths else _enough_rooms(1000, source))
    coverages = world.coverage([policy.tree], EVALUATING, each * maps, settings.threads)[0]
    if settings.paths:
        _write_paths(policy, world, settings, each * maps)
    details: dict[str, object] = {"steps": world.steps, "blind": world.blind}
    if source.maps:
        details["maps"] = dict(zip(settings.maps, coverages.reshape(each, maps).mean(axis=0).tolist(), strict=True))
    return Evaluation.of(coverages, details)


def _write_paths(policy: Policy, world: GridWorld, settings: EvaluateSettings, episodes: int) -> None:
    from sim.driving import drive
    from sim.grid.body import GridBody
    from sim.maps.paths import write_path

    profile = settings.robot_over(policy.robot).model_copy(update={"senses": ("bumpers", "dirt_grid")})
    for episode in range(episodes):
        body = GridBody(world.source.room(world.seed, EVALUATING, episode), profile)
        drive(make_controller(policy, profile, world.blind, world.seed), body, max_steps=world.steps)
        write_path(Path(settings.paths or "") / f"episode-{episode:04}.csv", np.array(body.take_path()))
