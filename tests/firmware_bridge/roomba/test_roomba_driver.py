import math
from dataclasses import replace
from types import SimpleNamespace

import pytest

import evosweep
from firmware_bridge.emulators.suite import box_scene
from firmware_bridge.ports import SerialLink
from firmware_bridge.roomba import guardian
from firmware_bridge.roomba.codec import OFF, PASSIVE, SAFE, Opcode
from firmware_bridge.validation.decisions import check_decisions
from robot.errors import ChassisError
from robot.motion import End, Motion, Pose
from tests.roomba_rigs import roomba_rig, stairs_scene, started


def failure(action):
    with pytest.raises(ChassisError) as caught:
        action()
    return caught.value


def assert_left_idle(rig, robot):
    assert rig.chassis.halt()
    assert (robot.moving, any(robot.sensors.brushes)) == (False, False)
    assert robot.mode < SAFE
    rig.wait_s(0.1)
    assert rig.link.read(0.1) == b""


@pytest.mark.parametrize("faults", [{}, {"old-firmware": 1, "mode-offset": 1}])
def test_it_cleans_in_safe_mode_and_leaves_the_robot_idle(faults):
    rig, robot = started(faults)
    rig.perform(0, 200)
    assert (robot.mode, robot.sensors.brushes) == (SAFE, (1, 1, 1))
    assert_left_idle(rig, robot)
    assert robot.mode == (PASSIVE if faults else OFF)


@pytest.mark.parametrize("heading_deg", [0, 30, -50, 65])
@pytest.mark.parametrize("faults", [{}, {"quirks": 1, "sensor-corrupt": 0.002}])
def test_it_backs_away_from_a_cliff_and_goes_on(heading_deg, faults):
    rig, robot = started(faults, stairs_scene(heading_deg))
    outcome = rig.perform(0, 2000)
    assert (outcome.end, robot.cliffs_met, robot.body.fell) == (End.CLIFF, 1, False)
    assert robot.body.x_m < 0.5 - 0.15
    assert outcome.distance_mm / 1000 == pytest.approx(math.hypot(*rig.true_place_m()), abs=0.005)
    assert any(reading.cliff for reading in rig.readings)
    assert rig.perform(int(math.copysign(12_000, heading_deg)), 100).end == End.DONE
    assert all(robot.sensors.brushes)


def test_a_cliff_that_comes_into_sight_in_a_spin_ends_the_motion():
    rig, robot = started(scene=stairs_scene())
    robot.body.x_m, robot.body.heading_rad = 0.345, math.pi / 2
    outcome = rig.perform(-9000, 500)
    assert (outcome.end, robot.body.fell, any(robot.body.cliffs)) == (End.CLIFF, False, False)
    assert -3000 < outcome.turn_cdeg < 0
    assert -105 < outcome.distance_mm < 0


def test_it_does_not_reverse_far_over_unknown_ground():
    rig, robot = started(scene=stairs_scene())
    robot.body.x_m = 0.48
    assert failure(lambda: rig.perform(0, 100)).reason == "cornered"
    assert robot.body.x_m > 0.48 - 0.11
    assert_left_idle(rig, robot)


def test_the_run_ends_if_safe_mode_is_refused_at_a_cliff():
    rig, robot = started({"cliff-refuses-safe": 1}, stairs_scene())
    assert failure(lambda: rig.perform(0, 2000)).reason == "safe_refused"
    assert not robot.body.fell
    assert_left_idle(rig, robot)


def test_a_virtual_wall_is_an_obstacle():
    rig, robot = started({"virtual-wall": 0.4})
    for _ in range(3):
        assert rig.perform(0, 2000).end == End.VIRTUAL_WALL
        assert 0.1 < robot.body.x_m < 0.25


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("lift", "lifted"),
        ("stall", "stall"),
        ("overcurrent", "overcurrent"),
        ("button", "button"),
        ("low-battery", "battery"),
    ],
)
def test_trouble_ends_the_motion_by_name(fault, reason):
    rig, robot = started({fault: 0.5})
    assert End(rig.perform(72_000, 0).end).name.lower() == reason
    assert_left_idle(rig, robot)


def test_a_stale_stream_stops_the_wheels_and_then_ends_the_run():
    rig, robot = started({"mute": 1.0})
    rig.chassis.begin(Motion(360_000, 0))
    rig.poll_for(0.9)
    assert robot.moving
    rig.poll_for(0.45)
    assert not robot.moving
    assert failure(lambda: rig.poll_for(10)).reason == "chassis_silent"
    assert not rig.chassis.halt()
    assert (robot.mode, robot.moving) == (OFF, False)


@pytest.mark.parametrize(
    "noise",
    [[Opcode.FULL], [Opcode.CLEAN], [Opcode.STOP], [Opcode.RESET], [Opcode.SONG, 0, 255], [Opcode.STREAM, 1, 8]],
    ids=lambda noise: noise[0].name,
)
def test_it_recovers_from_noise_that_reads_as_a_command(noise):
    rig, robot = started()
    rig.chassis.begin(Motion(0, 400))
    rig.poll_for(1.4)
    rig.link.write(bytes(noise))
    [outcome] = rig.poll_for(10)
    assert outcome.end == End.DONE
    assert robot.body.x_m == pytest.approx(0.4, abs=0.07)
    assert (robot.mode, robot.moving) == (SAFE, False)


def test_halt_ends_a_cleaning_cycle_that_noise_began():
    rig, robot = started()
    rig.perform(0, 0)
    rig.link.write(bytes([Opcode.CLEAN]))
    rig.wait_s(0.3)
    assert robot.moving
    assert_left_idle(rig, robot)


def test_a_robot_that_stops_taking_commands_ends_the_run():
    rig, _ = started()
    rig.perform(0, 0)
    rig.link.write(bytes([Opcode.DRIVE_DIRECT, 0, 100, 0, 100]))
    rig.link.write = lambda data: None
    assert failure(lambda: rig.poll_for(5)).reason == "not_obeyed"
    assert not rig.chassis.halt()


def test_odometry_and_the_clock_survive_wild_samples_lost_frames_and_the_wrap():
    # With this much noise, about one seed in six loses more than the tolerance.
    faults = {"implausible": 10, "encoder-wrap": 1, "sensor-corrupt": 0.004, "text": 5}
    rig, robot = started(faults, box_scene())
    began_s, pose, duration_ms = rig.link.now_s(), Pose(), 0
    for motion in [(-9000, 300, 0), (0, -200, 0), (-27_000, 300, 9000), (0, -300, 9000)] * 2:
        outcome = rig.perform(*motion)
        pose, duration_ms = pose.after(outcome), duration_ms + outcome.duration_ms
    assert pose == pytest.approx(robot.body.pose, abs=0.015)
    assert duration_ms / 1000 == pytest.approx(rig.link.now_s() - began_s, rel=0.01)
    assert min(rig.chassis.health["implausible_samples"], rig.chassis.health["damaged_frames"]) > 20


def test_it_learns_how_slowly_the_wheels_answer():
    rig, _ = started({"sluggish": 2})
    overshoots_cdeg = [rig.perform(18_000, 0).turn_cdeg - 18_000 for _ in range(8)]
    assert overshoots_cdeg[0] > 400
    assert abs(overshoots_cdeg[-1]) < 150


def test_a_pause_of_the_host_at_rest_is_no_stall():
    rig, _ = started()
    rig.perform(0, 0)
    rig.link._now_s += 3
    assert rig.perform(0, 200).end == End.DONE


def test_it_wakes_a_sleeping_robot_and_keeps_it_awake():
    rig, robot = roomba_rig({"asleep": 1})
    rig.chassis.connect()
    rig.readings = []
    rig.poll_for(310)
    assert not robot.asleep


@pytest.mark.parametrize(
    ("faults", "reason", "remedy"),
    [({"asleep": 1, "no-brc": 1}, "no_answer", "CLEAN button"), ({"wrong-baud": 1}, "wrong_baud", "--baud")],
)
def test_a_robot_that_does_not_answer_gets_a_remedy(faults, reason, remedy):
    error = failure(roomba_rig(faults)[0].chassis.connect)
    assert error.reason == reason
    assert remedy in str(error)


def test_it_leaves_the_dock_and_can_be_sent_back():
    rig, robot = started({"docked": 1, "text": 1})
    assert rig.perform(0, 0)[:3] == (0, 0, 0)
    assert robot.body.pose == pytest.approx((0.25, 0, math.tau), abs=0.02)
    rig.perform(4000, 300)
    assert rig.chassis.halt()
    rig.chassis.dock()
    rig.wait_s(30)
    assert (robot.moving, robot.sensors.values[21]) == (False, 2)


@pytest.mark.parametrize("seconds", [0.1, 0.125, 0.15])
def test_a_link_that_delivers_in_bursts_will_do(seconds):
    rig, robot = started({"bursts": seconds})
    pose = Pose()
    for motion in [(9000, 400, 0), (18_000, 400, 9000), (-9000, 300, 0)] * 2:
        pose = pose.after(rig.perform(*motion))
    assert pose[:2] == pytest.approx(robot.body.pose[:2], abs=0.04)
    rig.chassis.begin(Motion(36_000, 0))
    rig.poll_for(0.7)
    assert (rig.chassis.halt(), robot.moving, rig.chassis.health["stale_streams"]) == (True, False, 0)


def test_a_robot_that_does_not_echo_its_speeds_is_judged_by_its_wheels():
    rig, robot = started({"no-echo": 1})
    assert rig.perform(72_000, 300).end == End.DONE
    assert robot.body.x_m == pytest.approx(0.3, abs=0.01)
    rig.link.write(bytes([Opcode.DRIVE_DIRECT, 0, 30, 0, 30]))
    rig.link.write = lambda data: None
    assert failure(lambda: rig.poll_for(5)).reason == "not_obeyed"


def test_on_windows_the_guardian_gets_no_console(monkeypatch):
    def popen(*_, creationflags, **__):
        flags.append(creationflags)
        raise OSError

    flags, link = [], SerialLink("loop://", 115_200)
    monkeypatch.setattr(guardian, "sys", SimpleNamespace(platform="win32", executable="python"))
    monkeypatch.setattr(guardian.subprocess, "Popen", popen)
    assert failure(lambda: guardian.Guardian(link)).reason == "no_guardian"
    create_no_window, detached_process = 0x0800_0000, 0x8
    assert flags[0] & (create_no_window | detached_process) == create_no_window


def test_a_robot_that_refuses_to_leave_its_dock_gets_a_remedy():
    rig, robot = started({"docked": 1, "dock-refuses-safe": 1})
    del robot._handlers[PASSIVE][Opcode.FULL]
    assert "Lift it off the dock" in str(failure(lambda: rig.perform(0, 0)))


def test_the_wall_sensor_and_light_bumpers_see_walls():
    rig, _ = started(scene=replace(box_scene(), start=Pose(0.54, 0, 0)))
    facing = [rig.perform(0, 0) for _ in range(100)]
    rig.perform(9000, 0)
    alongside = [rig.perform(0, 0) for _ in range(100)]
    assert 60 < sum(outcome.light_bumpers >> 2 & 1 for outcome in facing) < 100
    assert sum(outcome.wall for outcome in facing) < 15 < 60 < sum(outcome.wall for outcome in alongside)


def test_a_whole_run_on_a_noisy_cable_logs_dirt_and_validates(tmp_path):
    faults = ["quirks", "corrupt=0.001"]
    result = evosweep.run("champion", emulated=True, chassis="roomba", minutes=2, fault=faults, log=tmp_path / "a.mcap")
    assert (result.stop_reason, result.stop_confirmed) == ("minutes", True)
    log = evosweep.read_log(result.log)
    assert log.readings[-1].dirt_hits > 0
    assert log.truth[-1, 0] == pytest.approx(result.duration_s, rel=0.05)
    assert check_decisions(log, log.header.policy).mismatches == 0
