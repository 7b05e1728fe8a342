"""Thresholds, stalled brushes, traps and furniture."""

from dataclasses import replace

import numpy as np
import pytest

from firmware_bridge.emulators.suite import box_scene
from firmware_bridge.roomba.codec import SAFE
from robot.motion import End, Motion, Pose
from sim.floor.body import FloorBody
from sim.floor.scene import FloorScene
from tests.floor_samples import room
from tests.roomba_rigs import ROOMBA, roomba_run, started

HALL = FloorScene(room(8, 2), drift=0.0, start=Pose(0.5, 1, 0))
ROOM = FloorScene(room(4, 3, boxes=[(1.5, 1, 2, 2)]), start=Pose(0.6, 0.5, 1))


def under_way(faults=None):
    rig, robot = started(faults, HALL)
    rig.chassis.begin(Motion(0, 2000))
    rig.poll_for(2)
    return rig, robot


@pytest.mark.parametrize("faults", [{}, {"bursts": 0.15}])
@pytest.mark.parametrize("frames", [2, 20])
def test_a_wheel_that_hangs_is_waited_for(frames, faults):
    rig, robot = under_way(faults)
    robot.body.hang_wheel(frames)
    [outcome] = rig.poll_for(20)
    assert (outcome.end, robot.mode, all(robot.sensors.brushes)) == (End.DONE, SAFE, True)
    assert robot.body.x_m == pytest.approx(2.5, abs=0.05)


def test_a_robot_that_was_lifted_stays_stopped_when_it_is_set_down():
    rig, robot = under_way()
    robot.body.hang_wheel(60)
    rig.poll_for(0.2)
    assert not robot.moving
    place, [outcome] = robot.body.pose, rig.poll_for(1)
    rig.poll_for(3)
    assert (outcome.end, rig.chassis.can_drive, robot.body.wheel_drops, robot.body.pose) == (
        End.LIFTED,
        False,
        0,
        place,
    )


def test_a_floor_that_is_all_thresholds_is_first_turned_from_and_then_given_up():
    rig, _ = started({"thresholds": 400}, HALL)
    ends = [rig.perform(0, 500).end]
    while ends[-1] != End.LIFTED and len(ends) < 12:
        ends.append(rig.perform(0, 500).end)
    assert (End.VIRTUAL_WALL in ends, ends[-1]) == (True, End.LIFTED)


def test_a_brush_that_stalls_is_rested_while_the_robot_backs_off():
    rig, robot = under_way()
    robot.sensors.side_brush_stall_s = 0.6
    rig.poll_for(0.7)
    stopped_m = robot.body.x_m
    rig.poll_for(1)
    assert (any(robot.sensors.brushes), robot.body.x_m < stopped_m - 0.07) == (False, True)
    [outcome] = rig.poll_for(20)
    assert (outcome.end, outcome.distance_mm, all(robot.sensors.brushes)) == (
        End.DONE,
        pytest.approx(2000, abs=8),
        True,
    )


def test_a_robot_whose_brush_is_jammed_goes_no_farther_but_may_be_driven_home():
    rig, robot = under_way()
    jammed_m, robot.sensors.brush_jammed = robot.body.x_m, True
    [outcome] = rig.poll_for(12)
    assert (outcome.end, rig.chassis.can_drive) == (End.OVERCURRENT, True)
    assert max(x_m for _, x_m, _ in robot.take_path()) < jammed_m + 0.2
    assert (rig.perform(0, 300).end, any(robot.sensors.brushes)) == (End.DONE, False)


def test_wheels_that_stall_only_forwards_are_backed_off():
    rig, robot = under_way()
    jammed_m, robot.body.jammed = robot.body.x_m, True
    rig.poll_for(1.15)
    robot.body.jammed = False
    [outcome] = rig.poll_for(5)
    assert (outcome.end, robot.body.x_m) == (End.VIRTUAL_WALL, pytest.approx(jammed_m - 0.1, abs=0.02))


def test_it_backs_off_a_snag_and_counts_none_of_the_slip():
    rig, robot = started({"snag": 3}, HALL)
    outcome = rig.perform(0, 5000)
    assert (outcome.end, robot.body.beached) == (End.VIRTUAL_WALL, False)
    assert outcome.distance_mm / 1000 == pytest.approx(robot.body.x_m - 0.5, abs=0.07)


@pytest.mark.parametrize("stasis", [{}, {"dirty-stasis": 1}, {"dead-stasis": 0.01}], ids=str)
def test_a_beached_robot_ends_as_stuck_within_a_minute(stasis):
    run = roomba_run("bounce", {"beach": 60} | stasis, ROOM, seconds=600)
    assert (run.end.stop_reason, run.end.cut_short, run.robot.moving) == ("stuck", True, False)
    assert run.now_s < 120


@pytest.mark.parametrize("faults", [{"dead-stasis": 20}, {"snag": 45, "dirty-stasis": 1}], ids=str)
def test_one_that_can_go_on_does(faults):
    run = roomba_run("bounce", faults, ROOM, seconds=130)
    assert (run.end.stop_reason, run.robot.body.beached) == ("minutes", False)


def test_a_bumper_that_is_held_on_is_named():
    run = roomba_run("champion", {"lint": 10}, ROOM, seconds=600)
    assert (run.end.stop_reason, "left side of the bumper" in run.end.message) == ("bumper_stuck", True)
    assert run.now_s < 25


@pytest.mark.parametrize(("approach_m_s", "is_gentle"), [(ROOMBA.approach_m_s, True), (None, False)])
def test_it_slows_down_for_what_its_light_bumpers_see(approach_m_s, is_gentle):
    profile = ROOMBA.model_copy(update={"approach_m_s": approach_m_s})
    impacts_m_s = roomba_run("champion", {}, ROOM, 90, profile).robot.body.impacts_m_s
    assert (len(impacts_m_s) > 10, np.quantile(impacts_m_s, 0.75) < 0.17) == (True, is_gentle)


def test_a_light_that_carpet_keeps_lit_slows_it_only_at_first():
    bare_ms, carpet_ms = (started(faults, HALL)[0].perform(0, 5000).duration_ms for faults in ({}, {"carpet": 1}))
    assert 1000 < carpet_ms - bare_ms < 2000


def test_the_simulator_loses_as_much_time_at_a_wall_as_the_driver_does():
    def lost_ms(drive):
        return drive(ROOMBA) - drive(ROOMBA.model_copy(update={"approach_m_s": None}))

    def driven_ms(profile, scene):
        rig, _ = started(scene=scene)
        rig.chassis.prepare(profile)
        return rig.perform(0, 2000).duration_ms

    def simulated_ms(profile, scene):
        return FloorBody(scene.plan, profile, 0, 0, scene.start).drive(Motion(0, 2000)).duration_ms

    scenes = [replace(box_scene(), seed=seed, start=Pose(0, 0, seed / 16)) for seed in range(12)]
    driven, simulated = (
        np.mean([lost_ms(lambda profile, scene=scene, way=way: way(profile, scene)) for scene in scenes])
        for way in (driven_ms, simulated_ms)
    )
    assert simulated == pytest.approx(driven, rel=0.25)
    assert driven > 100
