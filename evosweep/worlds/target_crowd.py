"""A crowd that learns its way to a goal. Its goal and settings can change between generations."""

from random import Random
from typing import Any

import numpy as np

from evosweep.worlds.target_settings import TargetSettings
from ga.tapes import ClassicTapeSearch, TapePopulation
from ga.tapes_default import DefaultTapeSearch
from robot.errors import InputError
from robot.grid.language import MOVE_NAMES
from robot.policy import MAX_TAPE_MOVES, Policy
from robot.profile import RobotProfile
from sim.maps.plan import FloorPlan, Point
from sim.maps.reach import Reach
from sim.target.course import Course
from sim.target.ground import Ground, walled_arena
from sim.target.saved import course_data
from sim.target.scoring import Closeness, RouteCost, TapeScorer

USUAL_LIFESPAN = 300
MAX_GENES = 20_000_000  # the crowd's size times its lifespan


class Crowd:
    """In the arena a robot is a square. On a map it is the round chassis, so that its route can be driven.

    Methods that raise InputError change nothing.
    """

    def __init__(
        self,
        settings: TargetSettings,
        size: int = 100,
        classic: bool = False,
        seed: int = 0,
        plan: FloorPlan | None = None,
        robot: RobotProfile | None = None,
    ) -> None:
        self.settings = settings
        self.robot = robot or RobotProfile()
        self._plan = plan
        self._random = Random(seed)
        self.search: TapePopulation = (
            ClassicTapeSearch(size, USUAL_LIFESPAN, settings.mutation_rate, settings.crossover)
            if classic
            else DefaultTapeSearch(size, USUAL_LIFESPAN, settings.mutation_rate, self.useful_part)
        )
        ground = self._ground(settings)
        goal_m = self._in_metres(settings.goal, settings) if settings.goal else self._draw_goal(ground, settings)
        self._adopt(settings, size, ground, goal_m)

    @property
    def course(self) -> Course:
        return self.scorer.course

    @property
    def must_arrive(self) -> int:
        return min(self.settings.must_arrive or (self.search.size + 1) // 2, self.search.size)

    def move_goal(self, goal_m: Point | None = None) -> None:
        """To this place in the plan's frame, or else to a random one. Raises InputError if no route leads there."""
        ground = self.course.ground
        self._adopt(self.settings, self.search.size, ground, goal_m or self._draw_goal(ground, self.settings))

    def change(self, size: int | None = None, **changes: Any) -> None:
        """Set the crowd's size and any of the TargetSettings, from the next generation on. Raises InputError."""
        settings = TargetSettings.parse(dict(self.settings) | changes, "the target's settings")
        goal_m = self._in_metres(settings.goal, settings) if "goal" in changes and settings.goal else self.course.goal_m
        self._adopt(settings, self.search.size if size is None else size, self._ground(settings), goal_m)

    def useful_part(self, tape: bytes) -> bytes:
        return self.scorer.useful_part(tape)

    def policy(self, tape: bytes) -> Policy:
        """The tape up to where it arrives, or else up to its best moment."""
        moves = tuple(MOVE_NAMES[move] for move in self.useful_part(tape)) or ("stay",)
        return Policy(
            world="target",
            tape=moves,
            steps=len(moves),
            cell_m=self.course.ground.move_m,
            course=course_data(self.course),
            robot=self.robot,
        )

    def _adopt(self, settings: TargetSettings, size: int, ground: Ground, goal_m: Point) -> None:
        course = Course(ground, goal_m, settings.robot_size * settings.unit_m)
        lifespan = settings.lifespan or min(max(USUAL_LIFESPAN, course.shortest_moves * 3 // 2), MAX_TAPE_MOVES)
        if not 1 <= size <= MAX_GENES // lifespan:
            raise InputError(
                f"a crowd of {size:,} with a lifespan of {lifespan:,} must have from 1 to {MAX_GENES:,} genes in all. "
                "Change the population or the lifespan."
            )
        self.settings = settings
        self.search.size, self.search.lifespan, self.search.mutation_rate = size, lifespan, settings.mutation_rate
        self.scorer: TapeScorer
        if isinstance(self.search, ClassicTapeSearch):
            self.search.crossover = settings.crossover
            self.scorer = Closeness(course)
        else:
            self.scorer = RouteCost(course, self.robot.radius_m, settings.margin * settings.unit_m)
        if self.search.tapes:  # parents are chosen by how they would do on this course
            self.search.tell(self.scorer(self.search.tapes))

    def _ground(self, settings: TargetSettings) -> Ground:
        # Policy files give a move in whole millimetres, as a chassis does.
        move_m = round(settings.move * settings.unit_m, 3)
        if self._plan is None:
            arena = walled_arena(settings.width, settings.height, settings.obstacles, settings.unit_m)
            start_m = self._in_metres(settings.start or (settings.width / 2, settings.height / 2), settings)
            return Ground(arena, start_m, move_m, settings.robot_size * settings.unit_m / 2, square=True)
        return Ground(
            self._plan, settings.start or self._roomiest(self._plan), move_m, self.robot.radius_m, square=False
        )

    def _roomiest(self, plan: FloorPlan) -> Point:
        reach = Reach(plan, self.robot.radius_m, self.robot.swath_m)
        x_m, y_m = plan.centres_m(np.unravel_index((reach.clearance_m * reach.fits).argmax(), plan.free.shape))
        return round(float(x_m), 4), round(float(y_m), 4)

    def _in_metres(self, point: Point, settings: TargetSettings) -> Point:
        x, y = point
        return (
            point if self._plan else (round(x * settings.unit_m, 6), round((settings.height - y) * settings.unit_m, 6))
        )

    def _draw_goal(self, ground: Ground, settings: TargetSettings) -> Point:
        """A place in the open, and in the farther half of such places by walking."""
        away_m = np.hypot(*(ground.points_m - ground.start_m).T)
        places = np.flatnonzero(
            np.isfinite(ground.moves_from_start) & (away_m > settings.robot_size * settings.unit_m * 1.01)
        )
        if not len(places):
            raise InputError(f"{ground.plan.name}: the robot has nowhere to go from its start. Make it smaller.")
        clearance_m = ground.clearance_m(ground.points_m[places], 3 * ground.half_width_m)
        places = places[clearance_m >= 0.9 * clearance_m.max()]
        moves = ground.moves_from_start[places]
        x_m, y_m = ground.points_m[self._random.choice(places[moves >= np.median(moves)].tolist())]
        return round(float(x_m), 4), round(float(y_m), 4)
