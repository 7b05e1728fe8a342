"""Recordings of logged and simulated runs. Needs no pygame."""

import cmath
from collections.abc import Sequence

import numpy as np

from evosweep.running import default_limits
from evosweep.scenes import robot_in_scene
from evosweep.validating import Evidence
from firmware_bridge.logs.reading import RunLog
from firmware_bridge.logs.records import RunHeader
from firmware_bridge.run import new_journey
from robot.grid.language import FULL_DIRT, LOOKS
from robot.legs import Leg
from robot.motion import Motion, Pose
from robot.policy import Policy
from robot.profile import RobotProfile
from sim.drawing.backdrop import Backdrop, Table
from sim.drawing.recording import Recording, placed
from sim.grid.room import Room
from sim.maps.paths import travelled_m
from sim.scene import Scene

ALIGNING_M = 1.5  # so much of the true path shows which way the robot faced at the start
PIXELS_PER_SWATH = 8  # of an unknown room


class Retracing:
    """Feeds a log's outcomes back through its policy, to learn what each decision sensed."""

    def __init__(self, header: RunHeader) -> None:
        self.journey = new_journey(header)
        self.senses: list[dict[str, float]] = []

    def catch_up(self, legs: Sequence[Leg]) -> list[dict[str, float]]:
        journey = self.journey
        for leg in legs[len(self.senses) :]:
            if journey.next != leg.motion:
                break
            self.senses.append(journey.controller.senses())
            journey.decide(journey.record(leg.outcome))
        return self.senses


def _aligned_start(odometry: Table, truth: Table) -> Pose:
    """The start that best lays the first stretch of odometry over the true path."""
    marks_m = np.linspace(0, ALIGNING_M, 30)
    believed, true = (
        np.interp(marks_m, travelled_m(path), (path - path[0]) @ (0, 1, 1j)) for path in (odometry, truth)
    )
    return Pose(truth[0, 1], truth[0, 2], cmath.phase((true * believed.conj()).sum()))


def _on_robot_time(truth: Table, log: RunLog) -> Table:
    """An emulated Roomba's clock also runs between motions."""
    times_s = truth[:, 0] - truth[0, 0]
    if log.complete and times_s[-1] > log.duration_s:
        times_s = (times_s * (log.duration_s / times_s[-1])).clip(max=log.duration_s)
    return np.column_stack([times_s, truth[:, 1:]]).compress(times_s <= log.duration_s + 1e-6, axis=0)


def _unknown_room(log: RunLog, start: Pose, points_m: Table) -> Backdrop:
    """With the dirt that its sensor saw, if it has one."""
    policy = log.header.policy
    if policy.world != "grid":
        return Backdrop.around(points_m, log.header.profile.swath_m / PIXELS_PER_SWATH, by_cells=False)
    backdrop = Backdrop.around(points_m, policy.cell_m, by_cells=True)
    ends_m = np.array([leg.pose.after(leg.outcome)[:2] for leg in log.legs])
    seen_m = (ends_m[:, None] + np.array(LOOKS) * (policy.cell_m, -policy.cell_m)).reshape(-1, 2)
    levels = np.ravel([leg.outcome.dirt for leg in log.legs]).clip(max=FULL_DIRT) / FULL_DIRT
    np.maximum.at(backdrop.dirt, backdrop.pixels_at(placed(seen_m, start)), levels)
    return backdrop


def recording_of(evidence: Evidence, senses: Sequence[dict[str, float]] = (), start: Pose | None = None) -> Recording:
    """The log has at least one leg. The room is shown only if it is known where in it the robot started."""
    log, scene, examples = evidence.log, evidence.scene, evidence.examples
    policy, profile = log.header.policy, log.header.profile
    odometry = log.odometry_path(min(0.04, profile.swath_m / 6, policy.cell_m / 3))
    truth = None if evidence.truth is None else _on_robot_time(evidence.truth, log)
    place = scene.place if scene else None
    if isinstance(place, Room):
        if all(np.array_equal(room.floor, place.floor) for room in examples):
            start = place.start_pose if all(room.start == place.start for room in examples) else None
        else:
            place = None
    elif scene:
        start = start or scene.start
    if start is None and truth is not None:
        start = _aligned_start(odometry, truth)
    if start is None:
        place, start = None, Pose()
    odometry[:, 1:] = placed(odometry[:, 1:], start)
    if place is None:
        backdrop = _unknown_room(log, start, (odometry if truth is None else np.vstack([odometry, truth]))[:, 1:])
    elif isinstance(place, Room):
        backdrop = Backdrop.of_room(place, dirt_known=not examples)
    else:
        backdrop = Backdrop.of_plan(place, profile)
    goal = None
    if policy.course and scene and scene.start:
        from sim.target.saved import saved_course

        course = saved_course(policy)
        goal = (*course.goal_m, course.size_m)
    return Recording(policy, profile, log.legs, senses, backdrop, start, odometry, truth, goal)


def simulate(
    policy: Policy,
    scene: Scene,
    profile: RobotProfile,
    blind: bool = False,
    steps: int | None = None,
    minutes: float | None = None,
) -> tuple[Recording, str]:
    """A run in the simulator, and why it ended. A floor tree has by default as long as `evaluate` gives it."""
    profile = robot_in_scene(profile, scene, blind)
    max_steps, max_s = default_limits(policy, steps, minutes)
    if policy.world == "floor" and not (steps or minutes):
        from sim.floor.terrain import IDEAL_TIMES

        max_s = IDEAL_TIMES * scene.floor_m2(profile) / (profile.swath_m * profile.speed_m_s)
    header = RunHeader(
        started_ns=0,
        policy=policy,
        profile=profile,
        blind=policy.blind or "dirt_grid" not in profile.senses,
        seed=scene.seed,
        chassis="simulated",
        chassis_name="",
        port="",
        max_steps=max_steps,
        max_s=max_s,
    )
    log, journey, body, senses = RunLog("", header), new_journey(header), scene.body(profile), []
    start = body.pose
    while isinstance(journey.next, Motion):
        senses.append(journey.controller.senses())
        log.legs.append(journey.record(body.drive(journey.next)))
        journey.decide(log.legs[-1])
    # With no drift in a grid room, odometry is the truth.
    truth = None if isinstance(scene.place, Room) else np.array(body.take_path())
    return recording_of(Evidence(log, scene, [], truth), senses, start), ending_of(journey.next.reason)


def ending_of(stop_reason: str) -> str:
    plain = {
        "steps": "its steps are used up",
        "minutes": "its time is up",
        "tree_loops": "the tree only repeats itself from here",
        "tape_ended": "the tape is at its end",
    }
    return f"Ended: {plain.get(stop_reason, stop_reason.replace('_', ' '))}."


def log_ending(log: RunLog) -> str:
    if log.damage:
        return "The log is damaged from here on."
    return ending_of(log.end.stop_reason) if log.end else "The log was cut short here."
