"""The real binary, on an Uno under simavr. All but the last test run on the simulated board's own clock."""

import math
from functools import reduce
from random import Random

import numpy as np
import pytest

import evosweep
from firmware_bridge.emulators.link_faults import FaultyLink
from firmware_bridge.emulators.suite import WALL_AHEAD_M, ChassisSuite
from firmware_bridge.logs.reading import read_log
from firmware_bridge.native.codec import split_frames
from robot.errors import ChassisError
from robot.motion import LEFT_BUMPER, RIGHT_BUMPER, End, Motion, Pose
from tests.firmware_bridge.arduino.building import UNO
from tests.firmware_bridge.arduino.simulated_board import CLIFF_SWITCH, M_PER_STEP, RADIUS_M, TRACK_M, on_a_port
from tests.firmware_bridge.native_suite import ProtocolSuite, native_rig

UNO_FLASH_BYTES, UNO_RAM_BYTES = 32_256, 2048


@pytest.fixture
def build(workshop):
    return workshop.example(UNO)


@pytest.fixture
def device(simulate, build):
    return simulate(build)


@pytest.fixture
def rig(device):
    return native_rig(device, lambda: device.pose)


@pytest.fixture
def edited_uno(workshop, simulate):
    def start(old, new):
        uno = simulate(workshop.example(UNO, (old, new)))
        rig = native_rig(uno, lambda: uno.pose)
        rig.start()
        return uno, rig

    return start


class TestSketch(ChassisSuite, ProtocolSuite):
    @pytest.fixture
    def rig(self, device):
        return native_rig(device, lambda: device.pose)


def test_it_takes_at_most_half_of_an_uno(build, device, rig):
    rig.start()
    rig.perform(500, 50, 9000)
    print(f"flash {build.flash_bytes} bytes, RAM {device.ram_bytes} bytes with the stack")
    assert build.warnings == []
    assert build.flash_bytes <= UNO_FLASH_BYTES / 2
    assert device.ram_bytes <= UNO_RAM_BYTES / 2
    assert b"malloc" not in build.elf.read_bytes()


def test_pulses_and_brushes_stop_within_half_a_second_of_silence(device, rig):
    rig.start()
    rig.chassis.begin(Motion(0, 500))
    quiet_from_s = rig.link.now_s()
    rig.wait_s(0.2)
    assert device.pins.brushes_on
    rig.wait_s(0.6)
    print(f"last pulse {device.pins.last_step_s - quiet_from_s:.4f} s after the host's last frame")
    assert 0.29 < device.pins.last_step_s - quiet_from_s < 0.5
    assert not device.pins.brushes_on


def test_pulses_stop_within_20_ms_of_a_bump(device, rig):
    rig.start()
    delays_ms = []
    for trial, bumper in enumerate([LEFT_BUMPER, RIGHT_BUMPER] * 4):
        rig.chassis.begin(Motion(0, 1000, 30_000))
        rig.poll_for(0.3)
        rig.wait_s(trial * 0.0007)
        device.held_switches = bumper
        assert [outcome.end for outcome in rig.poll_for(1)] == [bumper]
        delays_ms.append(1000 * (device.pins.last_step_s - device.bumped_at_s))
        device.held_switches = 0
    print(f"last pulse {min(delays_ms):.1f} to {max(delays_ms):.1f} ms after a bump")
    assert 0 < min(delays_ms) <= max(delays_ms) < 20


def test_a_spike_on_a_bumper_wire_is_no_bump(device, rig):
    rig.start()
    rig.chassis.begin(Motion(0, 50))
    for _ in range(10):
        rig.wait_s(0.0113)
        device.held_switches = LEFT_BUMPER
        rig.wait_s(0.0005)
        device.held_switches = 0
    assert [outcome.end for outcome in rig.poll_for(1)] == [End.DONE]


def test_a_cliff_stops_it_only_going_forwards(edited_uno):
    uno, rig = edited_uno("HAS_CLIFF_SENSOR = false", "HAS_CLIFF_SENSOR = true")
    assert rig.info.sensors == ("bumpers", "cliff")
    rig.chassis.begin(Motion(0, 500))
    rig.poll_for(0.3)
    uno.held_switches = CLIFF_SWITCH
    assert [outcome.end for outcome in rig.poll_for(1)] == [End.CLIFF]
    assert uno.pins.last_step_s - uno.bumped_at_s < 0.02
    assert rig.perform(0, 100)[:3] == (0, 0, 0)
    assert rig.perform(500, -20).end == End.DONE
    assert rig.readings[-1].cliff


def test_the_motors_stop_if_the_sketch_hangs(edited_uno):
    uno, rig = edited_uno("void loop() {", "void loop() { while (millis() > 300) {}")
    rig.chassis.begin(Motion(0, 500))
    rig.poll_for(0.6)
    assert 0.3 < uno.pins.last_step_s < 0.36


def test_a_wheel_that_does_not_turn_is_a_stall(edited_uno):
    uno, rig = edited_uno("pace_ = pace;", "pace_ = stepPin_ == RIGHT_STEP_PIN ? 0 : pace;")
    assert rig.perform(0, 500).end == End.STALL
    assert uno.pins.steps[0] * M_PER_STEP < 0.04


@pytest.mark.parametrize("motion", [(0, 300, 0), (0, 200, 30_000), (0, -60, 150_000), (9000, 0, 0)])
def test_it_ramps_its_wheels_and_keeps_within_its_speeds(device, rig, motion):
    rig.start()
    rig.chassis.begin(Motion(*motion))
    steps, window_s = [(0, 0)], 0.1
    while len(steps) < 3 or steps[-1] != steps[-2]:
        rig.poll_for(window_s / 2)
        rig.wait_s(window_s * len(steps) + 0.01 - rig.link.now_s())
        steps.append(tuple(device.pins.steps))
    speeds = np.diff(steps, axis=0, prepend=[[0, 0]]) * M_PER_STEP / window_s
    used = abs(speeds.mean(axis=1)).max() / 0.3, abs(np.diff(speeds)).max() / TRACK_M / math.radians(90)
    assert max(used) == pytest.approx(1, abs=0.02)
    assert abs(np.diff(speeds, axis=0)).max() / window_s < 1.1


def test_many_short_arcs_add_up_to_where_it_truly_is(device, rig):
    rig.start()
    believed, random = Pose(), Random(1)
    for _ in range(25):
        motion = Motion(
            random.choice([0, random.randint(-300, 300)]), random.randint(-9, 20), random.randint(0, 90_000)
        )
        outcome = rig.perform(*motion)
        assert outcome.end == End.DONE
        assert outcome.turn_cdeg == pytest.approx(motion.turn_cdeg, abs=5)
        assert outcome.distance_mm == pytest.approx(motion.distance_mm, abs=1)
        assert outcome.arc_cdeg == pytest.approx(motion.distance_mm * motion.curve_cdeg_per_m / 1000, abs=5)
        believed = believed.after(outcome)
    assert math.dist(believed[:2], device.pose[:2]) < 0.002
    assert believed.heading_rad == pytest.approx(device.pose.heading_rad, abs=math.radians(0.02))


def test_each_motion_is_driven_once_over_a_bad_cable(device):
    faults = {"corrupt": 0.004, "drop": 0.004, "noise": 0.004, "duplicate": 0.2, "delay": 0.2, "boot-text": 1}
    rig = native_rig(FaultyLink(device, faults, 1, split_frames), lambda: device.pose)
    rig.start()
    assert {rig.perform(0, 5).end for _ in range(20)} == {End.DONE}
    assert device.pose.x_m == pytest.approx(0.1, abs=0.002)
    assert rig.chassis.health["retries"] > 0


def test_the_host_learns_of_a_restart(device):
    rig = native_rig(FaultyLink(device, {"restart": 0.3}, 1), lambda: device.pose)
    rig.start()
    with pytest.raises(ChassisError, match="restarted"):
        rig.perform(0, 500)
    assert not device.moving
    assert device.pose.x_m < 0.06


def test_champion_runs_on_it_through_a_port_and_its_log_validates(device, tmp_path):
    start = device.pose = Pose(WALL_AHEAD_M - RADIUS_M - 0.1)  # near a wall, since this test takes real time
    with on_a_port(device) as port:
        result = evosweep.run("champion", port=port, minutes=0.06, log=tmp_path / "run.mcap")
    assert (result.stop_reason, result.stop_confirmed) == ("minutes", True)
    validation = evosweep.validate(result.log)
    assert (validation.verdict, validation.mismatches) == ("unchecked", 0)
    assert validation.decisions == result.steps > 1
    believed = reduce(Pose.after, (leg.outcome for leg in read_log(result.log).legs), start)
    assert math.dist(believed[:2], device.pose[:2]) < 0.005
    assert result.bumps > 0
