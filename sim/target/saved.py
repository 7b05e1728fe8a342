"""The course as a policy file carries it, so that a tape can be driven and drawn with no other file."""

import zlib
from typing import Any

from pydantic import Field

from robot.errors import InputError
from robot.maps.plan import FloorPlan, Point
from robot.motion import Pose
from robot.policy import Policy
from robot.records import Record


class SavedCourse(Record):
    start_m: Point
    goal_m: Point
    size_m: float = Field(gt=0, description="The tape has arrived once the robot is this near the goal")
    half_width_m: float = Field(ge=0.0005, description="Of the robot that it was trained for")
    square: bool
    plan: dict[str, Any]


def course_if_any(policy: Policy) -> SavedCourse | None:
    return SavedCourse.parse(policy.course, "the policy's course") if policy.course else None


def saved_course(policy: Policy) -> SavedCourse:
    if (course := course_if_any(policy)) is None:
        raise InputError(
            "the policy has no course, so there is no telling where its tape starts. "
            "Make one with `evosweep train --world target`, or run this one on a --port."
        )
    return course


def arena_plan(policy: Policy) -> FloorPlan:
    """The arena or map that the tape was trained on. Raises InputError."""
    try:
        return FloorPlan.from_data(saved_course(policy).plan)
    except (KeyError, TypeError, ValueError, zlib.error) as error:
        raise InputError("the policy's course: its plan is damaged. Train the policy again.") from error


def start_pose(policy: Policy) -> Pose:
    """In the frame of `arena_plan`. Raises InputError."""
    return Pose(*saved_course(policy).start_m)
