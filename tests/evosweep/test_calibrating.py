import math
import signal
from dataclasses import replace

import pytest

import evosweep
from evosweep.calibrating import calibrate
from firmware_bridge.calibration import measure_scales
from firmware_bridge.emulators.suite import box_scene
from firmware_bridge.kinds import find_kind
from firmware_bridge.roomba.codec import SAFE
from robot.errors import ChassisError, InputError
from robot.motion import Pose
from robot.profile import calibration_file, read_profile
from tests.roomba_rigs import ROOMBA, roomba_rig

AT_THE_BACK = replace(box_scene(), start=Pose(-0.75, 0, 0))


def answering(*answers):
    pending = list(answers)

    def ask(question):
        if not pending:
            raise EOFError
        return pending.pop(0)

    return ask


@pytest.mark.parametrize("kind", ["error", "shortfall"])
def test_a_robot_that_is_8_and_12_percent_out_ends_within_1(kind):
    rig, robot = roomba_rig({f"distance-{kind}": 0.08, f"turn-{kind}": 0.12, "old-firmware": 1}, AT_THE_BACK)
    body, marks = robot.body, []

    def owner(question):
        assert (robot.moving, robot.mode < SAFE) == (False, True)
        rig.wait_s(400)  # long enough for it to fall asleep
        marks.append(body.pose)
        if "How far" in question:
            return f"{100 * math.dist(marks[0][:2], marks[1][:2]):.0f}"
        if "How many" in question:
            return f"{math.degrees(math.remainder(marks[3].heading_rad - marks[2].heading_rad, math.tau)):+.0f}"
        return ""

    profile = measure_scales(rig.link, find_kind("roomba"), ROOMBA, owner)
    rig.chassis.connect()
    rig.chassis.prepare(profile)
    rig.readings, before = [], body.pose
    rig.perform(-36_000, 0)
    assert body.heading_rad - before.heading_rad == pytest.approx(-math.tau, rel=0.01)
    body.heading_rad = math.pi
    rig.perform(0, 800)
    assert before.x_m - body.x_m == pytest.approx(0.8, rel=0.01)


@pytest.mark.parametrize(
    ("distance", "turn"),
    [("105", "+54"), ("1,05 M", "1134"), (" 1050mm", "54°"), ("1.05", "54 deg"), ("41.34 in", "54")],
)
def test_answers_are_read_as_people_write_them(distance, turn):
    rig, _ = roomba_rig(scene=AT_THE_BACK)
    profile = measure_scales(
        rig.link, find_kind("roomba"), ROOMBA, answering("", "nan", "10", distance, "Y", "left", turn)
    )
    assert (profile.distance_scale, profile.turn_scale) == pytest.approx((1.05, 1.05), abs=0.003)


@pytest.mark.parametrize(
    ("answers", "faults", "scene", "error", "message"),
    [
        (["no"], {}, AT_THE_BACK, InputError, "cancelled"),
        (["", "100"], {}, AT_THE_BACK, InputError, "ran out"),
        (["", *["far"] * 5], {}, AT_THE_BACK, InputError, "no usable answer"),
        ([""], {}, box_scene(), ChassisError, "more room"),
        ([""], {"lift": 1}, AT_THE_BACK, ChassisError, "lifted"),
        ([""], {"docked": 1}, box_scene(), ChassisError, "dock"),
    ],
)
def test_every_way_out_leaves_the_robot_idle(answers, faults, scene, error, message):
    rig, robot = roomba_rig(faults, scene)
    with pytest.raises(error, match=message):
        measure_scales(rig.link, find_kind("roomba"), ROOMBA, answering(*answers))
    assert (robot.moving, robot.mode < SAFE) == (False, True)


def test_ctrl_c_in_mid_motion_stops_the_robot():
    rig, robot = roomba_rig(scene=AT_THE_BACK)
    read = rig.link.read

    def interrupting_read(timeout_s):
        if robot.body.x_m > -0.5:
            rig.link.read = read
            signal.raise_signal(signal.SIGINT)
        return read(timeout_s)

    rig.link.read = interrupting_read
    with pytest.raises(KeyboardInterrupt):
        measure_scales(rig.link, find_kind("roomba"), ROOMBA, answering(""))
    assert (robot.moving, robot.mode < SAFE, robot.body.x_m < -0.4) == (False, True, True)


def test_it_saves_the_profile_of_a_native_chassis_where_run_looks_or_elsewhere(tmp_path):
    with evosweep.emulate(tcp=True) as emulator:
        result = calibrate(port=emulator.port, ask=answering("", "98", "", "-27"))
        assert read_profile(calibration_file("native")).distance_scale == result.distance_scale == 0.98
        calibrate(port=emulator.port, ask=answering("", "100", "", "+27"), out=tmp_path / "mine.yaml")
    assert read_profile(calibration_file("native")).turn_scale == 0.975
    assert read_profile(tmp_path / "mine.yaml").turn_scale == 1.025
