"""The emulator against the Open Interface's own numbers, with none of the driver's code."""

import math
import struct

import pytest

from firmware_bridge.emulators.suite import box_scene
from firmware_bridge.roomba.emulator.device import RoombaEmulator
from robot.errors import InputError
from tests.roomba_rigs import ROOMBA, roomba_rig, stairs_scene


class Wire:
    def __init__(self, faults=None, scene=None):
        self.robot, self.now_s = RoombaEmulator(scene or box_scene(), ROOMBA, faults or {}), 0.0

    def send(self, *data, wait_s=0.0):
        heard = self.robot.exchange(bytes(data), self.now_s)
        self.now_s += wait_s
        return heard + self.robot.exchange(b"", self.now_s)

    def drive(self, opcode, first, second, wait_s):
        self.send(opcode, *struct.pack(">hh", first, second), wait_s=wait_s)

    def ask(self, packet, signed=False):
        return int.from_bytes(self.send(142, packet), signed=signed)


def safe(faults=None, scene=None):
    wire = Wire(faults, scene)
    wire.send(128, 131)
    return wire


def test_modes():
    wire = Wire()
    assert wire.send(131, 142, 35) == b""
    for opcode, mode in [(128, 1), (131, 2), (132, 3), (130, 2), (133, 1), (132, 3), (128, 1)]:
        wire.send(opcode)
        assert wire.ask(35) == mode
    wire.drive(145, 200, 200, 0.5)
    assert not wire.robot.moving
    assert wire.send(173, 142, 35) == b""


def test_the_size_of_every_packet_and_group():
    wire = safe()
    groups = {0: 26, 1: 10, 2: 6, 3: 10, 4: 14, 5: 12, 6: 52, 100: 80, 101: 28, 106: 12, 107: 9, 70: 2}
    assert {group: len(wire.send(142, group)) for group in groups} == groups
    assert wire.send(149, 52, *range(7, 59)) == wire.send(142, 100)


@pytest.mark.parametrize(
    "command",
    [
        [129, 11],
        [139, 128, 128, 128],
        [162, 128, 128],
        [163, *[128] * 4],
        [164, *[128] * 4],
        [167, *[128] * 15],
        [168, 128, 128, 128],
        [140, 0, 2, *[128] * 4],
        [152, 3, 128, 128, 128],
        [156, 128, 128],
        [200],
    ],
)
def test_a_command_takes_just_its_own_bytes_however_slowly_they_come(command):
    wire = safe()
    for byte in command:
        wire.send(byte, wait_s=0.1)
    assert wire.ask(35) == 2


def test_the_stream_keeps_time_and_can_be_paused_and_replaced():
    wire = safe()
    assert wire.send(148, 2, 7, 35, wait_s=0.151) == bytes([19, 4, 7, 0, 35, 2, 189]) * 10
    assert wire.send(150, 0, wait_s=0.1) == b""
    assert wire.ask(38) == 2
    assert wire.send(150, 1, wait_s=0.015)
    assert len(wire.send(148, 1, 100, wait_s=0.015)) == 84
    assert len(wire.send(148, 3, 100, 100, 100, wait_s=0.015)) == 172
    assert wire.send(148, 0, wait_s=0.1) == b""


@pytest.mark.parametrize(
    ("command", "right_mm_s", "left_mm_s"),
    [
        ((145, 290, 50), 285, 57),
        ((145, 10, -11), 0, -28.5),
        ((137, 200, -0x8000), 199.5, 199.5),
        ((137, 200, 0x7FFF), 199.5, 199.5),
        ((137, 114, 1), 114, -114),
        ((137, 114, -1), -114, 114),
        ((137, 114, 235), 171, 57),
        ((146, 255, -255), 500, -500),
    ],
)
def test_wheel_speeds(command, right_mm_s, left_mm_s):
    wire = safe()
    wire.drive(*command, wait_s=0.016)
    assert abs(wire.robot.body.right_mm_s) <= 30
    wire.send(wait_s=0.4)
    assert (wire.robot.body.right_mm_s, wire.robot.body.left_mm_s) == (right_mm_s, left_mm_s)


def test_odometry_packets_and_encoders_that_cannot_sense_direction():
    wire = safe()
    before = wire.ask(43)
    wire.drive(145, -285, -285, 1.0)
    backwards_mm = wire.robot.body.x_m * 1000
    assert wire.ask(19, signed=True) == pytest.approx(backwards_mm, abs=1)
    assert wire.ask(19) == 0
    assert (before - wire.ask(43)) % 65_536 == pytest.approx(-backwards_mm / 0.44456, abs=1)
    wire.drive(145, 0, 0, 0.5)
    assert wire.ask(19, signed=True) == pytest.approx(backwards_mm - wire.robot.body.x_m * 1000, abs=2)
    wire.drive(137, 114, 1, 1.0)
    assert wire.ask(20) == pytest.approx(math.degrees(wire.robot.body.heading_rad), abs=1)


def test_it_drives_on_without_a_host_and_a_bump_does_not_stop_its_wheels():
    wire = safe()
    wire.drive(145, 300, 300, 20)
    assert (wire.robot.moving, wire.ask(7), wire.ask(35), wire.ask(58)) == (True, 3, 2, 0)
    assert wire.robot.body.x_m == pytest.approx(0.75 - 0.165, abs=0.001)


@pytest.mark.parametrize("between", [[128, 131], [137, 0, 0, 0, 0], [173, 128, 131]])
def test_a_drive_command_is_obeyed_again_after_anything_has_undone_it(between):
    wire = safe()
    wire.drive(145, 100, 100, 0.2)
    wire.send(*between, wait_s=0.2)
    assert not wire.robot.moving
    wire.drive(145, 100, 100, 0.2)
    assert wire.robot.moving


def test_a_repeated_drive_command_completes_one_that_was_cut_short():
    wire = safe()
    wire.drive(145, 100, 100, 0.2)
    wire.send(145, 0, 0, 0)
    wire.drive(145, 100, 100, 0.2)
    assert (wire.ask(41), wire.ask(42)) == (0, 145)


def test_safe_mode_stops_at_a_cliff_and_full_mode_goes_over():
    wire = safe(scene=stairs_scene())
    wire.drive(145, 300, 300, 3)
    assert (wire.ask(35), wire.ask(10), wire.robot.moving, wire.robot.body.fell) == (1, 1, False, False)
    wire.send(131)
    wire.drive(145, 100, -100, 0.1)
    assert wire.ask(35) == 1
    wire.send(132)
    wire.drive(145, 300, 300, 3)
    assert (wire.ask(7), wire.robot.body.fell) == (0b1100, True)
    assert wire.send(128, 131, 142, 35) == b"\x01"


def test_brushes_drain_the_battery():
    wire = safe()
    idle_ma, charge_mah = wire.ask(23, signed=True), wire.ask(25)
    wire.send(138, 7, wait_s=60)
    assert wire.ask(23, signed=True) < idle_ma - 500 < 0
    assert charge_mah - wire.ask(25) == pytest.approx(-wire.ask(23, signed=True) / 60, abs=2)


def test_it_sleeps_when_passive_and_wakes_on_its_wake_line():
    wire = Wire()
    wire.send(128, wait_s=301)
    assert wire.send(128, 142, 35) == b""
    wire.robot.set_wake_line(True, wire.now_s)
    assert wire.send(128, 142, 35).endswith(b"seconds\r\n\x01")


def test_a_reset_prints_a_banner_and_takes_a_while():
    wire = safe()
    assert b"Roomba by iRobot!" in wire.send(7, 128, 142, 35, wait_s=4)
    assert wire.send(142, 35, 128, 142, 35) == b"\x01"


def test_a_song_plays_for_its_length():
    wire = safe()
    wire.send(140, 2, 2, 60, 32, 62, 32, 141, 2, wait_s=0.9)
    assert (wire.ask(36), wire.ask(37)) == (2, 1)
    wire.send(wait_s=0.2)
    assert wire.ask(37) == 0


@pytest.mark.parametrize("command", [[134], [135], [136], [165, 1]])
def test_its_own_cycles_move_it_and_keep_it_off_the_stairs(command):
    wire = Wire(scene=stairs_scene())
    wire.send(128, *command, wait_s=25)
    assert (wire.ask(35), wire.robot.body.fell) == (1, False)
    assert len(wire.robot.take_path()) > 30


def test_quirks_show_on_the_wire():
    assert safe({"mode-offset": 1}).send(148, 1, 35, wait_s=0.016)[3] == 3
    assert b"Flash CRC successful" in safe({"text": 10}).send(wait_s=1)
    assert b"bat:   min 0  sec 1 " in Wire({"docked": 1, "text": 1}).send(wait_s=2)
    assert len(safe({"split": 1}).send(148, 1, 100, wait_s=0.016)) < 84
    assert len(safe({"long-frames": 1}).send(148, 1, 100, wait_s=0.016)) == 83
    wire = safe({"old-frames": 1})
    wire.send(148, 1, 35, wait_s=0.016)
    assert wire.send(148, 1, 8, wait_s=0.03)[2::5] == bytes([35, 8])


def test_a_rate_past_its_limit_is_refused():
    with pytest.raises(InputError, match="split is 2"):
        roomba_rig({"split": 2})
