"""Recordings of logged and simulated runs. Needs no pygame."""

import cmath
from collections.abc import Sequence

import numpy as np

from robot.grid.cells import FULL_DIRT, LOOKS
from robot.legs import Leg, Limits
from robot.motion import Pose
from robot.navigation.mission import Mission
from robot.policy import Policy
from robot.profile import RobotProfile
from robot.track import Table, Track
from sim.body import drive
from sim.controllers import make_controller
from sim.drawing.backdrop import Backdrop
from sim.drawing.belief import Belief, Fix
from sim.drawing.recording import Recording, placed
from sim.maps.paths import travelled_m
from sim.scene import Scene
from sim.target.saved import course_if_any
from sim.worlds import world_named

ALIGNING_M = 1.5  # so much of the true path shows which way the robot faced at the start
PIXELS_PER_SWATH = 8  # of an unknown room


def _aligned_start(believed: Table, truth: Table) -> Pose:
    """The start that best lays the first stretch of the believed path over the true one."""
    marks_m = np.linspace(0, ALIGNING_M, 30)
    ours, true = (np.interp(marks_m, travelled_m(path), (path - path[0]) @ (0, 1, 1j)) for path in (believed, truth))
    return Pose(truth[0, 1], truth[0, 2], cmath.phase((true * ours.conj()).sum()))


def _unknown_room(policy: Policy, profile: RobotProfile, legs: Sequence[Leg], start: Pose, points_m: Table) -> Backdrop:
    """With the dirt that its sensor saw, if it has one."""
    if not policy.language.by_cells:
        return Backdrop.around(points_m, profile.swath_m / PIXELS_PER_SWATH, by_cells=False)
    backdrop = Backdrop.around(points_m, policy.cell_m, by_cells=True)
    ends_m = np.array([leg.pose.after(leg.outcome)[:2] for leg in legs])
    seen_m = (ends_m[:, None] + np.array(LOOKS) * (policy.cell_m, -policy.cell_m)).reshape(-1, 2)
    levels = np.ravel([leg.outcome.dirt for leg in legs]).clip(max=FULL_DIRT) / FULL_DIRT
    np.maximum.at(backdrop.dirt, backdrop.pixels_at(placed(seen_m, start)), levels)
    return backdrop


def backdrop_of(scene: Scene | None, profile: RobotProfile, mission: Mission | None) -> Backdrop | None:
    backdrop = scene.backdrop(profile) if scene else None
    return backdrop.with_zones(mission) if backdrop and mission else backdrop


def record(
    policy: Policy,
    profile: RobotProfile,
    legs: Sequence[Leg],
    senses: Sequence[dict[str, float]],
    scene: Scene | None,
    truth: Table | None,
    start: Pose | None,
    backdrop: Backdrop | None,
    fixes: Sequence[Fix] = (),
) -> Recording:
    """Of at least one leg. The scene's `backdrop` is shown only if the robot's start is known, or it has `fixes`."""
    gap_m = min(0.04, profile.swath_m / 6, policy.cell_m / 3)
    believed = Track.of(legs).path(profile, gap_m)
    # They end early if the log cannot be replayed.
    belief = Belief.of(legs, fixes, profile, gap_m) if fixes and len(fixes) >= len(legs) - 1 else None
    start = (
        start or (scene.known_start if scene else None) or (None if truth is None else _aligned_start(believed, truth))
    )
    backdrop, start, goal = backdrop if start or belief else None, start or Pose(), None
    believed[:, 1:] = placed(believed[:, 1:], start)
    if backdrop is None:
        points_m = (believed if truth is None else np.vstack([believed, truth]))[:, 1:]
        backdrop = _unknown_room(policy, profile, legs, start, points_m)
    if scene and scene.start and (course := course_if_any(policy)):
        goal = (*course.goal_m, course.size_m)
    unplaced = belief.losses if belief and truth is None else []
    return Recording(
        policy, profile, legs, senses, backdrop, start, believed, truth, goal, unplaced=unplaced, belief=belief
    )


def simulate(
    policy: Policy, scene: Scene, profile: RobotProfile, blind: bool = False, limits: Limits | None = None
) -> tuple[Recording, str]:
    """A run in the simulator, and why it ended. By default it has as long as `evaluate` gives it."""
    profile = scene.equip(profile, blind)
    body, mission = scene.body(profile), scene.mission() if policy.needs_map else None
    controller = make_controller(policy, profile, scene.seed, policy.runs_blind(profile.senses), mission)
    start, limits = body.pose, limits or world_named(policy.world).episode_limits(policy, scene, profile)
    fixes: list[Fix] = []
    note_fix = (lambda: fixes.append(Fix.of(controller))) if mission else None
    legs, senses, path, stop_reason = drive(controller, body, limits, note_fix)
    truth, backdrop = path if scene.can_drift else None, backdrop_of(scene, profile, mission)
    return record(policy, profile, legs, senses, scene, truth, start, backdrop, fixes), ending_of(stop_reason)


def ending_of(stop_reason: str) -> str:
    return f"Ended: {ending_words(stop_reason)}."


def ending_words(stop_reason: str) -> str:
    plain = {
        "steps": "its steps are used up",
        "minutes": "its time is up",
        "done": "its job is done",
        "back_at_start": "it is back at its start",
        "lost": "it got lost, and there are keep-out zones",
        "no_way_back": "it found no way back to its start",
        "tree_loops": "the tree only repeats itself from here",
        "tape_ended": "the tape is at its end",
    }
    return plain.get(stop_reason, stop_reason.replace("_", " "))
