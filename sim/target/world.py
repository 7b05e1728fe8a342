"""The target world."""

import math

import numpy as np

from robot.draws import EVALUATING, episode_key
from robot.errors import InputError
from robot.legs import Limits
from robot.policy import Policy, WorldName
from robot.profile import RobotProfile
from sim.body import drive
from sim.floor.scene import FloorScene
from sim.maps.reading import load_map
from sim.settings import EpisodeSettings, TaskSettings, Unused, WorldSettings, always, when
from sim.target.course import course_of
from sim.target.saved import arena_plan, start_pose
from sim.target.task import TargetTask
from sim.task import Fitness
from sim.world import NEEDS_TARGET, USUAL_EPISODES, Evaluation, World, write_episode


class TargetWorld(World):
    name = on_a_plan = "target"
    conditions = ("robot", "course")

    def scene(self, settings: WorldSettings, policy: Policy, robot: RobotProfile) -> FloorScene:
        if policy.world != self.name:
            raise InputError("--world target: only a target policy has an arena. Choose grid or floor.")
        plan = load_map(settings.maps[0], robot) if settings.maps else arena_plan(policy)
        return FloorScene(plan, seed=settings.seed, drift=settings.drift, start=start_pose(policy))

    def task(self, settings: TaskSettings, fitness: Fitness | None) -> TargetTask:
        return TargetTask(settings)

    def evaluate(self, policy: Policy, settings: EpisodeSettings) -> Evaluation:
        """Drive the tape on a drifting chassis. Coverage is the share of the walk to the goal that it truly makes."""
        course, robot, start = course_of(policy), settings.robot_over(policy.robot), start_pose(policy)
        plans = [load_map(file, robot) for file in settings.maps] or [course.ground.plan]
        covered, misses_m, bumped = np.empty((3, (settings.episodes or USUAL_EPISODES) * len(plans)))
        for number in range(len(covered)):
            seed = episode_key(settings.seed, EVALUATING, number)
            scene = FloorScene(plans[number % len(plans)], seed=seed, drift=settings.drift, start=start)
            body = scene.body(robot)
            driven, end_m = drive(policy.controller(robot), body, Limits(settings.steps)), body.pose[:2]
            covered[number], misses_m[number] = course.share_covered(end_m), math.dist(end_m, course.goal_m)
            bumped[number] = any(leg.bumped for leg in driven.legs)
            if settings.paths:
                write_episode(settings.paths, number, driven.path)
        return Evaluation.of(covered, settings, bumped=float(bumped.mean()), goal_distance_m=float(np.median(misses_m)))

    def why_not_compared_in(self, place: WorldName) -> str:
        return "a tape drives to a goal, so it has no coverage to compare. `evaluate` each tape, or `watch` them."

    def unused_in_training(self, settings: TaskSettings) -> Unused:
        is_classic = settings.algorithm == "classic"
        return (
            {name: why for name, why in super().unused_in_training(settings).items() if name not in NEEDS_TARGET}
            | always(("senses", "leaves"), "a tape has none")
            | always(["drift"], "a tape is trained with no drift")
            | always(("classic", "default"), "the rates of tapes are in the group `target`")
            | when(not is_classic, ["target.crossover"], "it needs --algorithm classic")
            | when(is_classic, ["target.margin"], "the classic algorithm leaves no margin")
            | when(settings.maps, ("target.width", "target.height"), "the map takes the place of the arena")
        )


WORLD = TargetWorld()
