"""A crowd that learns its way to a goal. Its goal and settings can change between generations."""

from random import Random
from typing import Any, ClassVar

import numpy as np

from robot.errors import InputError, note
from robot.grid.cells import MOVE_NAMES
from robot.legs import Limits
from robot.maps.plan import FloorPlan, Point
from robot.policy import Policy
from robot.tape import MAX_TAPE_MOVES, runs_of
from sim.body import drive
from sim.floor.body import FloorBody
from sim.maps.reach import Reach
from sim.maps.reading import load_map
from sim.settings import TaskSettings
from sim.target.course import Course, course_data
from sim.target.ground import Ground, walled_arena
from sim.target.saved import start_pose
from sim.target.scoring import Closeness, RouteCost, TapeScorer
from sim.target.settings import TargetSettings
from sim.task import Result, Task

USUAL_CROWD = 100
USUAL_LIFESPAN = 300
CLASSIC_GENERATIONS = 300
MAX_GENES = 20_000_000  # the crowd's size times its lifespan


class TargetTask(Task[bytes]):
    """In the arena a robot is a square. On a map it is the round chassis, so that its route can be driven.

    Methods that raise InputError change nothing.
    """

    scorer: TapeScorer
    unused: ClassVar = {"rooms": "a tape has one course"}

    def __init__(self, settings: TaskSettings) -> None:
        super().__init__(settings)
        if len(settings.maps) > 1:
            raise InputError("a tape is a route through one place. Give one --map.")
        self._plan, target = load_map(settings.maps[0], self.robot) if settings.maps else None, settings.target
        if self._plan and target.obstacles:
            raise InputError(
                f"{self._plan.name}: obstacles are for the arena. Leave them out, and draw them on the map."
            )
        self._random, self._is_classic, ground = (
            Random(settings.seed),
            settings.algorithm == "classic",
            self._ground(target),
        )
        goal_m = self._in_metres(target.goal, target) if target.goal else self._draw_goal(ground, target)
        self._adopt(target, settings.population or USUAL_CROWD, ground, goal_m)
        if self.lifespan < (shortest := self.course.shortest_moves):
            raise InputError(
                f"the shortest route to the goal takes {shortest} moves. Give a lifespan of at least that."
            )
        self.generations = CLASSIC_GENERATIONS if self._is_classic else 100 + shortest // 2

    @property
    def course(self) -> Course:
        return self.scorer.course

    @property
    def must_arrive(self) -> int:
        return min(self.target.must_arrive or (self.crowd_size + 1) // 2, self.crowd_size)

    def move_goal(self, goal_m: Point | None = None) -> None:
        """To this place in the plan's frame, or else to a random one. Raises InputError if no route leads there."""
        ground = self.course.ground
        self._adopt(self.target, self.crowd_size, ground, goal_m or self._draw_goal(ground, self.target))

    def change(self, size: int | None = None, **changes: Any) -> None:
        """Set the crowd's size and any of the TargetSettings, from the next generation on. Raises InputError."""
        settings = TargetSettings.parse(dict(self.target) | changes, "the target's settings")
        goal_m = self._in_metres(settings.goal, settings) if "goal" in changes and settings.goal else self.course.goal_m
        self._adopt(settings, self.crowd_size if size is None else size, self._ground(settings), goal_m)

    def useful_part(self, tape: bytes) -> bytes:
        return self.scorer.useful_part(tape)

    def size(self, tape: bytes) -> int:
        return len(self.useful_part(tape))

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

    def result(self, champion: bytes) -> Result:
        """The score is the share of the way that the tape covers, times the share of its moves that this needs."""
        course, policy, moves = self.course, self.policy(champion), self.size(champion)
        moves_left = int(course.moves_left[course.play([champion]).places[0, moves]])
        gained = max(0, course.shortest_moves - moves_left)
        if moves_left:
            note(
                "The tape stops %d moves short of the goal. Train for longer, or with the default algorithm.",
                moves_left,
            )
        elif not self._chassis_fits(policy):
            note(
                "A chassis %g m wide would bump on this route. Train with a larger robot_size.",
                2 * policy.robot.radius_m,
            )
        details = {
            "arrived": moves_left == 0,
            "moves": moves,
            "shortest_moves": course.shortest_moves,
            "turns": len(runs_of(policy.genome)) - 1,
            "length_m": round(moves * policy.cell_m, 3),
        }
        return Result(policy, gained / course.shortest_moves * gained / max(1, moves), details)

    def _chassis_fits(self, policy: Policy) -> bool:
        try:
            body = FloorBody(self.course.ground.plan, self.robot, drift=0, seed=0, start=start_pose(policy))
        except InputError:  # not even at the start
            return False
        return not any(leg.bumped for leg in drive(policy.controller(self.robot), body, Limits()).legs)

    def _adopt(self, settings: TargetSettings, size: int, ground: Ground, goal_m: Point) -> None:
        course = Course(ground, goal_m, settings.robot_size * settings.unit_m)
        lifespan = settings.lifespan or min(max(USUAL_LIFESPAN, course.shortest_moves * 3 // 2), MAX_TAPE_MOVES)
        if not 1 <= size <= MAX_GENES // lifespan:
            raise InputError(
                f"a crowd of {size:,} with a lifespan of {lifespan:,} must have from 1 to {MAX_GENES:,} genes in all. "
                "Change the population or the lifespan."
            )
        self.target, self.crowd_size, self.lifespan = settings, size, lifespan
        margin_m = settings.margin * settings.unit_m
        self.scorer = Closeness(course) if self._is_classic else RouteCost(course, self.robot.radius_m, margin_m)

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
