"""The emulator in real time: other people's clients, and the guardian."""

import math
import signal
import subprocess
import sys
import time

import pytest

import evosweep
from firmware_bridge.ports import SerialLink
from firmware_bridge.roomba import guardian
from firmware_bridge.roomba.codec import OFF, SAFE
from firmware_bridge.roomba.driver import open_roomba
from robot.motion import End, Motion, Outcome
from tests.roomba_rigs import ROOMBA

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs pseudo-terminals and POSIX signals")


def wait_until(condition):
    deadline_s = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline_s
        time.sleep(0.005)


@pytest.fixture
def emulator(tmp_path):
    (tmp_path / "hall.txt").write_text("\n".join(["#" * 14, *["#" + "." * 12 + "#"] * 12, "#" * 14]))
    with evosweep.emulate(chassis="roomba", map=tmp_path / "hall.txt", drift=0) as served:
        yield served


def test_pyroombaadapter(emulator):
    from pyroombaadapter import PyRoombaAdapter

    body, client = emulator.device.body, PyRoombaAdapter(emulator.port)
    assert (client.request_oi_mode(), client.request_capacity(), client.request_temperature()) == (2, 2696, 25)
    assert 15_000 < client.request_voltage() < 17_000
    heading_rad = body.heading_rad
    client.move(0, 1.0)
    wait_until(lambda: body.heading_rad > heading_rad + 0.5)
    client.data_stream_start(["OI Mode", "Requested Velocity", "Requested Radius"])
    assert [client.data_stream_read() for _ in range(5)] == [[2, 117, 1]] * 5
    client.data_stream_stop()
    client.move(0, 0)
    wait_until(lambda: not emulator.moving)
    time.sleep(0.1)
    client.serial_con.reset_input_buffer()
    assert client.request_angle() == pytest.approx(body.heading_rad - heading_rad, abs=0.05)
    del client
    wait_until(lambda: emulator.device.mode < SAFE)


def test_pycreate2(emulator):
    from pycreate2 import Create2

    body, client = emulator.device.body, Create2(emulator.port)
    client.sleep_timer = 0.02
    client.start()
    client.safe()
    before, start = client.get_sensors(), body.pose
    assert (before.open_interface_mode, before.battery_capacity, any(before.bumps_wheeldrops)) == (2, 2696, False)
    client.drive_direct(400, 400)
    wait_until(lambda: body.held_fast or body.bumps)
    client.drive_stop()
    wait_until(lambda: not emulator.moving)
    after = client.get_sensors()
    driven_mm = 1000 * math.dist(start[:2], body.pose[:2])
    assert driven_mm - 2 < after.distance < driven_mm + 100  # the wheels slip against the wall
    assert (after.encoder_counts_left - before.encoder_counts_left) % 65_536 * 0.44456 == pytest.approx(
        after.distance, abs=2
    )
    assert after.bumps_wheeldrops.bump_left | after.bumps_wheeldrops.bump_right << 1 == body.bumps != 0  # it swaps them
    del client
    wait_until(lambda: emulator.device.mode == OFF)


SPINNER = """
import sys
from firmware_bridge.ports import SerialLink
from firmware_bridge.roomba import guardian
from firmware_bridge.roomba.driver import open_roomba
from robot.motion import Motion

if sys.argv[2] == "reopened":  # as on Windows
    guardian._shareable_descriptor = lambda link: None
chassis = open_roomba(SerialLink(sys.argv[1], 115_200))
chassis.prepare(chassis.connect().profile)
chassis.begin(Motion(3_600_000))
while True:
    chassis.poll()
"""


@pytest.mark.parametrize(
    ("tcp", "port", "signal_name"),
    [
        (False, "shared", "SIGKILL"),
        (False, "shared", "SIGSTOP"),
        (True, "shared", "SIGKILL"),
        (True, "reopened", "SIGKILL"),
    ],
)
def test_the_guardian_stops_the_robot_when_its_host_cannot(tcp, port, signal_name):
    with (
        evosweep.emulate(chassis="roomba", tcp=tcp) as emulator,
        subprocess.Popen([sys.executable, "-c", SPINNER, emulator.port, port]) as host,
    ):
        try:
            wait_until(lambda: emulator.moving)
            host.send_signal(getattr(signal, signal_name))
            wait_until(lambda: emulator.device.mode == OFF and not emulator.moving)
        finally:
            host.kill()


@pytest.mark.parametrize("shared", [True, False])
def test_a_hang_ends_the_motion_as_a_watchdog_does(emulator, monkeypatch, shared):
    if not shared:
        monkeypatch.setattr(guardian, "_shareable_descriptor", lambda link: None)
    link = SerialLink(emulator.port, 115_200)
    chassis = open_roomba(link)
    chassis.connect()
    chassis.prepare(ROOMBA)
    chassis.begin(Motion(3_600_000))
    wait_until(lambda: chassis.poll() is None or emulator.moving)
    wait_until(lambda: not emulator.moving)
    while not (outcomes := [news for news in chassis.poll() if isinstance(news, Outcome)]):
        pass
    assert outcomes[0].end == End.WATCHDOG
    assert chassis.halt()
    link.close()
    SerialLink(emulator.port, 115_200).close()  # the guardian has let go of the lock
