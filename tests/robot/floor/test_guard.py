import numpy as np
import pytest

import evosweep
from robot.controller import Finish
from robot.legs import Limits
from robot.motion import End, Outcome, Pose
from robot.policy import load_policy
from robot.profile import RobotProfile
from sim.body import drive
from sim.floor.body import FloorBody
from tests.floor_samples import floor_policy, room

ROBOT = RobotProfile()
CHAMPION = load_policy("champion")
OPEN_ROOM = room(5, 4)
TWO_ROOMS = room(7, 4, boxes=[(4, 0, 4.1, 2.6), (0, 3, 1.5, 4), (5.5, 0, 7, 0.6)])


def run(policy, plan, seconds, seed=0, **body_options):
    body = FloorBody(plan, ROBOT, 1, seed, **body_options)
    return drive(policy.controller(ROBOT, seed), body, Limits(seconds=seconds))


@pytest.mark.parametrize(
    "leaf",
    [{}, {"distance_m": 0}, {"turn_deg": 90, "distance_m": 0}, {"distance_m": 1, "curve_deg_per_m": 360}],
    ids=["pushes", "stands", "spins", "circles"],
)
def test_it_frees_a_robot_that_makes_no_headway(leaf):
    legs, _, path, _ = run(floor_policy(leaf), OPEN_ROOM, 600)
    assert any(leg.leaf == -1 for leg in legs[1:])
    for start_s in range(0, 600, 120):
        part = path[(path[:, 0] >= start_s) & (path[:, 0] < start_s + 120), 1:]
        assert np.hypot(*np.ptp(part, axis=0)) > 0.5


def test_it_turns_a_robot_whose_wheels_slip_against_a_wall():
    legs = run(floor_policy({}), OPEN_ROOM, 200, dead_bumper=3).legs
    assert any(leg.leaf == -1 and leg.motion.turn_cdeg for leg in legs)


def test_it_finds_a_gap_2_cm_wider_than_the_robot():
    pocket = room(3, 0.6, 0.02, boxes=[(0.6, 0, 0.7, 0.12), (0.6, 0.48, 0.7, 0.6)])
    for seed in range(3):
        assert (
            run(floor_policy({"distance_m": 0}), pocket, 330, seed, start=Pose(0.3, 0.3, 2.0)).path[:, 1].max() > 0.75
        )


@pytest.mark.parametrize("name", ["champion", "bounce", "planner", "surveyor"])
@pytest.mark.parametrize(("gap_m", "most_left"), [(0.44, 0), (0.38, 3)])
def test_any_policy_is_out_of_a_pocket_in_two_minutes_unless_its_gap_is_very_tight(name, gap_m, most_left):
    pocket = room(4, 1.1, 0.02, boxes=[(1.3, 0, 1.5, 0.36), (1.3, 0.36 + gap_m, 1.5, 1.1)])
    paths = [run(load_policy(name), pocket, 120, seed, start=Pose(0.6, 0.5, seed)).path for seed in range(10)]
    assert sum(path[:, 1].max() < 1.6 for path in paths) <= most_left


def test_a_small_room_with_no_way_out_is_still_cleaned_by_the_tree():
    legs, _, _, reason = run(CHAMPION, room(1.5, 1.3), 900)
    assert reason == "minutes"
    assert sum(leg.outcome.duration_ms for leg in legs if leg.leaf >= 0) > 150_000


def test_a_robot_shut_in_is_given_up():
    legs, _, _, reason = run(CHAMPION, room(0.6, 0.6), 3600)
    assert (reason, legs[-1].time_s < 360) == ("stuck", True)


def test_a_wedged_robot_is_given_up_sooner():
    controller, jammed = CHAMPION.controller(ROBOT, 0), Outcome(duration_ms=1000, end=End.BUMP_BOTH)
    assert [isinstance(controller.step(jammed), Finish) for _ in range(70)].index(True) > 30


@pytest.mark.parametrize("name", ["champion", "bounce", "planner"])
def test_a_robot_whose_wheels_spin_freely_backs_off_and_is_given_up_in_about_a_minute(name):
    took_s = []
    for seed in range(8):
        legs, _, _, reason = run(load_policy(name), TWO_ROOMS, 900, seed, beach_s=150)
        beached = [leg for leg in legs if leg.time_s > 150]
        assert (reason, any(leg.motion.distance_mm < 0 for leg in beached)) == ("stuck", True)
        took_s.append(beached[-1].time_s - beached[0].time_s)
    assert np.median(took_s) < 60 and max(took_s) < 75


@pytest.mark.parametrize("name", ["champion", "bounce", "surveyor"])
def test_crossing_an_empty_hall_is_not_taken_for_that(name):
    hall = room(20, 20, 0.1)
    assert "stuck" not in [run(load_policy(name), hall, 600, seed).stop_reason for seed in range(4)]


def test_nor_is_any_way_that_another_sensor_vouches_for():
    def is_given_up(headway):
        controller, far = (
            CHAMPION.controller(ROBOT, 0),
            Outcome(distance_mm=10_000, duration_ms=33_000, headway=headway),
        )
        return any(isinstance(controller.step(far), Finish) for _ in range(40))

    assert (is_given_up(0), is_given_up(1)) == (True, False)


def test_nor_is_a_dead_bumper():
    assert {run(CHAMPION, TWO_ROOMS, 600, seed, dead_bumper=1).stop_reason for seed in range(4)} == {"minutes"}


def test_a_beached_native_chassis_is_reported(cli, tmp_path):
    ran = cli("run", "champion", "--emulated", "--fault", "beach=100", "--log", "a.mcap", "--json")
    assert (ran.code, ran.json["stop_reason"], "aground" in ran.err) == (1, "stuck", True)
    assert evosweep.read_log(tmp_path / "a.mcap").duration_s < 200
