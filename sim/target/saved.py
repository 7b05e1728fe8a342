"""The course as a policy file carries it, so that a tape can be driven and drawn with no other file."""

import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import Field

from robot.errors import InputError
from robot.motion import Pose
from robot.policy import Policy
from robot.records import Record
from sim.maps.plan import FloorPlan, Point
from sim.target.course import Course
from sim.target.ground import Ground


class SavedCourse(Record):
    start_m: Point
    goal_m: Point
    size_m: float = Field(gt=0, description="The tape has arrived once the robot is this near the goal")
    half_width_m: float = Field(ge=0.0005, description="Of the robot that it was trained for")
    square: bool
    plan: dict[str, Any]


def course_data(course: Course) -> dict[str, Any]:
    ground = course.ground
    return SavedCourse(
        start_m=ground.start_m,
        goal_m=course.goal_m,
        size_m=course.size_m,
        half_width_m=ground.half_width_m,
        square=ground.square,
        plan=replace(ground.plan, name=Path(ground.plan.name).name).to_data(),
    ).model_dump(mode="json")


def saved_course(policy: Policy) -> SavedCourse:
    if policy.course is None:
        raise InputError(
            "the policy has no course, so there is no telling where its tape starts. "
            "Make one with `evosweep train --world target`, or run this one on a --port."
        )
    return SavedCourse.parse(policy.course, "the policy's course")


def arena_plan(policy: Policy) -> FloorPlan:
    """The arena or map that the tape was trained on. Raises InputError."""
    try:
        return FloorPlan.from_data(saved_course(policy).plan)
    except (KeyError, TypeError, ValueError, zlib.error) as error:
        raise InputError("the policy's course: its plan is damaged. Train the policy again.") from error


def course_of(policy: Policy) -> Course:
    """Raises InputError."""
    saved = saved_course(policy)
    ground = Ground(arena_plan(policy), saved.start_m, policy.cell_m, saved.half_width_m, saved.square)
    return Course(ground, saved.goal_m, saved.size_m)


def start_pose(policy: Policy) -> Pose:
    """In the frame of `arena_plan`. Raises InputError."""
    return Pose(*saved_course(policy).start_m)
