import math
from types import SimpleNamespace

import numpy as np
import pytest

from firmware_bridge.kinds import find_profile
from robot.errors import InputError
from robot.floor.language import MAPLESS
from robot.legs import Limits
from robot.motion import End, Motion, Outcome, Pose
from robot.policy import load_policy
from robot.profile import Drift, RobotProfile
from sim.body import drive
from sim.floor.body import FloorBody
from tests.floor_samples import floor_policy, room

ROBOT = RobotProfile()
CHAMPION = load_policy("champion")
OPEN_ROOM = room(5, 4)


def run(policy, plan, seconds, profile=ROBOT, drift=1, seed=0, **body_options):
    controller, body = policy.controller(profile, seed), FloorBody(plan, profile, drift, seed, **body_options)
    legs, _, path, _ = drive(controller, body, Limits(seconds=seconds))
    return legs, controller, SimpleNamespace(pose=body.pose, path=path)


def test_drive_turns_away_from_the_bump():
    controller = floor_policy({"turn_deg": 40, "distance_m": 1.5, "curve_deg_per_m": -10}).controller(ROBOT, 0)
    assert controller.step(Outcome(end=End.BUMP_RIGHT)) == Motion(4000, 1500, -1000)
    assert controller.step(Outcome(end=End.BUMP_LEFT)) == Motion(-4000, 1500, 1000)
    assert controller.step(Outcome(end=End.VIRTUAL_WALL)) == Motion(4000, 1500, -1000)


def test_senses_report_the_outcome_and_stay_in_range():
    profile = find_profile("roomba")
    controller, body, motion = CHAMPION.controller(profile, 0), FloorBody(OPEN_ROOM, profile, 1, 0), Motion()
    for _ in range(600):
        outcome, steps = body.drive(motion), controller.steps
        motion, senses = controller.step(outcome), controller.senses()
        assert all(least <= senses[name] <= greatest for name, (least, greatest) in MAPLESS.ranges.items())
        if controller.steps > steps:
            sensed = senses["bumped"], senses["wall"], senses["light_bumpers"]
            assert sensed == (outcome.end > 0, outcome.wall, outcome.light_bumpers.bit_count())


def test_following_goes_round_the_walls_with_them_on_its_right():
    _, _, body = run(floor_policy({"do": "follow"}), OPEN_ROOM, 150, start=Pose(2.5, 0.3, -1.0))
    x_m, y_m = np.array(body.path)[:, 1:].T
    assert np.minimum.reduce([x_m, 5 - x_m, y_m, 4 - y_m]).max() < 0.5
    assert np.unwrap(np.arctan2(y_m - 2, x_m - 2.5))[-1] > 1.5 * math.pi


def test_the_compass_holds_the_heading_while_odometry_loses_it():
    veering = RobotProfile(drift=Drift(bias_deg_per_m=0.5))
    believed, counted = [], []
    for seed in range(5):
        legs, controller, body = run(CHAMPION, OPEN_ROOM, 1200, veering, seed=seed, start=Pose(2, 2, 0.3))
        odometry_rad = math.radians(sum(leg.outcome.turn_cdeg + leg.outcome.arc_cdeg for leg in legs) / 100)
        for errors, heading_rad in ((believed, controller.pose.heading_rad), (counted, odometry_rad)):
            errors.append(abs(math.degrees(math.remainder(heading_rad + 0.3 - body.pose.heading_rad, math.tau))))
    assert np.median(believed) < 12
    assert np.median(counted) > 40


@pytest.mark.parametrize("name", ["bounce", "planner", "champion"])
def test_cliffs_are_obstacles_and_it_never_reverses(name):
    legs, _, body = run(load_policy(name), room(3, 3, cliffs=[(2, 0, 3, 3)]), 300)
    assert legs[-1].time_s >= 300
    assert any(leg.outcome.end == End.CLIFF for leg in legs)
    assert min(leg.motion.distance_mm for leg in legs) >= 0
    assert max(x_m for _, x_m, _ in body.path) < 2 - 0.16


def test_a_robot_without_bumpers_is_refused():
    with pytest.raises(InputError, match="Add bumpers"):
        CHAMPION.controller(RobotProfile(senses=("cliff",)), 0)
