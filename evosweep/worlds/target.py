"""Training and evaluation in the target world."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from evosweep.map_loading import load_map
from evosweep.settings import EvaluateSettings, TrainSettings
from evosweep.worlds.target_crowd import Crowd
from evosweep.worlds.training import Evaluation, Operators, Result
from ga.search import Scorer, Search
from robot.draws import EVALUATING, episode_key
from robot.errors import InputError
from robot.notes import note
from robot.policy import Policy
from robot.profile import RobotProfile
from robot.tape import TapeController, runs_of
from sim.body import PathPoint
from sim.driving import drive
from sim.floor.body import FloorBody
from sim.maps.paths import write_path
from sim.maps.plan import FloorPlan
from sim.target.saved import arena_plan, course_of, start_pose

USUAL_CROWD = 100
USUAL_EPISODES = 24
CLASSIC_GENERATIONS = 300


class TargetTraining:
    def __init__(self, settings: TrainSettings, operators: Operators) -> None:
        if any(operators):
            raise InputError("the target world breeds tapes, and takes no fitness, selection or mutation of your own.")
        if len(settings.maps) > 1:
            raise InputError("a tape is a route through one place. Give one --map.")
        plan = load_map(settings.maps[0], settings.robot or RobotProfile()) if settings.maps else None
        if plan and settings.target.obstacles:
            raise InputError(f"{plan.name}: obstacles are for the arena. Leave them out, and draw them on the map.")
        classic, size = settings.algorithm == "classic", settings.population or USUAL_CROWD
        self.crowd = Crowd(settings.target, size, classic, settings.seed, plan, settings.robot)
        shortest = self.crowd.course.shortest_moves
        if self.crowd.search.lifespan < shortest:
            raise InputError(
                f"the shortest route to the goal takes {shortest} moves. Give a lifespan of at least that."
            )
        self.search: Search = self.crowd.search
        self.scorer: Scorer = self.crowd.scorer
        self.generations = CLASSIC_GENERATIONS if classic else 100 + shortest // 2

    def size(self, candidate: bytes) -> int:
        return len(self.crowd.useful_part(candidate))

    def policy(self, candidate: bytes) -> Policy:
        return self.crowd.policy(candidate)

    def finish(self, finalists: Sequence[bytes]) -> Result:
        """The score is the share of the way that the tape covers, times the share of its moves that this needs."""
        course, scores = self.crowd.course, self.crowd.scorer(finalists)
        champion = min(
            (tape for tape, score in zip(finalists, scores, strict=True) if score == scores.max()), key=self.size
        )
        policy = self.policy(champion)
        moves = self.size(champion)
        moves_left = int(course.moves_left[course.play([champion]).places[0, moves]])
        gained = max(0, course.shortest_moves - moves_left)
        if moves_left:
            note(
                "The tape stops %d moves short of the goal. Train for longer, or with the default algorithm.",
                moves_left,
            )
        elif not _chassis_fits(policy):
            note(
                "A chassis %g m wide would bump on this route. Train with a larger robot_size.",
                2 * policy.robot.radius_m,
            )
        details = {
            "arrived": moves_left == 0,
            "moves": moves,
            "shortest_moves": course.shortest_moves,
            "turns": len(runs_of(policy.tape or ())) - 1,
            "length_m": round(moves * policy.cell_m, 3),
        }
        return Result(policy, gained / course.shortest_moves * gained / max(1, moves), details)


class Attempt(NamedTuple):
    path: list[PathPoint]
    bumped: bool


def _attempt(
    policy: Policy, plan: FloorPlan, robot: RobotProfile, drift: float, seed: int, steps: int | None = None
) -> Attempt:
    body = FloorBody(plan, robot, drift, seed, start_pose(policy))
    legs = drive(TapeController(policy), body, steps)
    return Attempt(body.take_path(), any(leg.bumped for leg in legs))


def _chassis_fits(policy: Policy) -> bool:
    try:
        return not _attempt(policy, arena_plan(policy), policy.robot, drift=0, seed=0).bumped
    except InputError:  # not even at the start
        return False


def evaluate(policy: Policy, settings: EvaluateSettings) -> Evaluation:
    """Drive the tape on a drifting chassis. Coverage is the share of the walk to the goal that it truly makes."""
    course, robot = course_of(policy), settings.robot_over(policy.robot)
    plans = [load_map(file, robot) for file in settings.maps] or [course.ground.plan]
    shares, misses_m, bumps = [], [], []
    for episode in range((settings.episodes or USUAL_EPISODES) * len(plans)):
        seed = episode_key(settings.seed, EVALUATING, episode)
        path, bumped = _attempt(policy, plans[episode % len(plans)], robot, settings.drift, seed, settings.steps)
        shares.append(course.share_covered(path[-1][1:]))
        misses_m.append(math.dist(path[-1][1:], course.goal_m))
        bumps.append(bumped)
        if settings.paths:
            write_path(Path(settings.paths) / f"episode-{episode:04}.csv", path)
    details: dict[str, object] = {"bumped": float(np.mean(bumps)), "goal_distance_m": float(np.median(misses_m))}
    if settings.maps:
        means = np.reshape(shares, (-1, len(plans))).mean(axis=0)
        details["maps"] = dict(zip(settings.maps, means.tolist(), strict=True))
    return Evaluation.of(np.array(shares), details)
