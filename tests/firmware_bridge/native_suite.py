"""The table of what a native chassis does, frame by frame. A class inherits ProtocolSuite and supplies `device`."""

import zlib

import pytest

from firmware_bridge.emulators.suite import Rig
from firmware_bridge.emulators.virtual import VirtualLink
from firmware_bridge.native.codec import VERSION, WATCHDOG_S, Decoder, Kind, decode_outcome, encode
from firmware_bridge.native.driver import NativeChassis
from robot.motion import End

OURS, OTHER = 0xC0DBDCDD, 5  # the first needs escaping


def native_rig(device, true_pose):
    link = VirtualLink(device)

    def wait_s(seconds):
        until_s, unread = link.now_s() + seconds, b""
        while link.now_s() < until_s:
            unread += link.read(until_s - link.now_s())
        link.unread = unread  # as a port would have kept it

    return Rig(NativeChassis(link, 7), link, lambda: true_pose()[:2], lambda: device.moving, wait_s)


def raw_frame(kind, connection, sequence, payload):
    """Written from the protocol's description alone, with any payload."""
    body = bytes([kind]) + connection.to_bytes(4, "little") + sequence.to_bytes(2, "little") + payload
    body += zlib.crc32(body).to_bytes(4, "little")
    escapes = {0xC0: b"\xdb\xdc", 0xDB: b"\xdb\xdd"}
    return b"\xc0" + b"".join(escapes.get(byte, bytes([byte])) for byte in body) + b"\xc0"


def hello(connection=OURS):
    return encode(Kind.HELLO, connection, 0, VERSION)


def motion(sequence, turn_cdeg=0, distance_mm=0, curve=0, connection=OURS, speeds=(300, 9000)):
    return encode(Kind.MOTION, connection, sequence, turn_cdeg, distance_mm, curve, *speeds, 1)


class Host:
    """Sends whatever it is told to."""

    def __init__(self, device):
        self.device, self.now_s, self.readings = device, 0.0, []
        self._decoder = Decoder()

    def send(self, data, listen_s=0.03):
        """The replies, apart from readings."""
        sent = self.device.exchange(data, self.now_s)
        self.now_s += listen_s
        frames = self._decoder.feed(sent + self.device.exchange(b"", self.now_s))
        assert self._decoder.damaged == 0
        self.readings += [frame for frame in frames if frame.kind == Kind.READING]
        return [frame for frame in frames if frame.kind != Kind.READING]

    def kinds(self, data):
        return [frame.kind for frame in self.send(data)]

    def perform(self, data):
        for _ in range(200):
            if replies := self.send(data):
                return decode_outcome(replies[0])
        raise AssertionError("no outcome")


class ProtocolSuite:
    @pytest.fixture
    def host(self, device):
        host = Host(device)
        host.send(b"")
        assert host.kinds(hello()) == [Kind.WELCOME]
        return host

    def test_a_motion_before_any_greeting_is_a_strangers(self, device):
        host = Host(device)
        host.send(b"")
        for connection in (OURS, 0):
            [reply] = host.send(motion(1, 0, 100, connection=connection))
            assert reply[:2] == (Kind.STRANGER, connection)
        assert not device.moving

    def test_a_motion_is_acknowledged_at_once(self, host):
        host.send(motion(1, 0, 100), 0.015)
        assert [(frame.sequence, frame.fields()[-1]) for frame in host.readings] == [(1, 1)]

    def test_a_resent_motion_gets_its_outcome_again_and_is_not_driven(self, host):
        outcome = host.perform(motion(1, 0, 20))
        assert [host.perform(motion(1, 0, 20)) for _ in range(5)] == [outcome] * 5
        assert not host.device.moving
        assert host.readings[-1].fields()[1] == outcome.distance_mm == 20

    def test_only_the_next_motion_is_taken_and_only_at_rest(self, host):
        host.perform(motion(1))
        host.perform(motion(2))
        host.send(b"")
        assert host.send(motion(1, 0, 50)) == host.send(motion(4, 0, 50)) == []
        assert not host.device.moving
        assert host.send(motion(3, 0, 30)) == host.send(motion(4, 0, 50)) == []
        assert host.perform(motion(3, 0, 30)).distance_mm == 30

    def test_a_damaged_or_misshapen_motion_is_ignored(self, host):
        sound = motion(1, 0, 100)
        for index in range(1, len(sound) - 1):
            assert host.send(sound[:index] + bytes([sound[index] ^ 4]) + sound[index + 1 :], 0.005) == []
        for size in (0, 16, 18, 37, 200):
            assert host.send(raw_frame(Kind.MOTION, OURS, 1, b"\x01" * size)) == []
        assert host.send(raw_frame(0x04, OURS, 1, b"")) == host.send(raw_frame(Kind.STOP, OURS, 1, b"x")) == []
        assert not host.device.moving
        assert host.perform(b"junk\xdb" + motion(1, 0, 5)).distance_mm == 5

    def test_after_stop_only_a_new_connection_may_drive(self, host):
        host.send(motion(1, 0, 500), 0.2)
        outcome, stopped = host.send(encode(Kind.STOP, OTHER, 0))
        assert (decode_outcome(outcome).end, *stopped[:3]) == (End.STOPPED, Kind.STOPPED, OTHER, 1)
        assert host.kinds(hello()) == [Kind.WELCOME]
        assert host.kinds(motion(2, 0, 100)) == [Kind.STRANGER]
        assert not host.device.moving
        assert host.kinds(hello(OTHER)) == [Kind.WELCOME]
        assert host.perform(motion(1, 0, 5, connection=OTHER)).end == End.DONE

    def test_a_new_host_stops_it_and_starts_from_zero(self, host):
        host.send(motion(1, 0, 500), 0.2)
        assert host.send(hello(OTHER), 0.1)[-1][:3] == (Kind.WELCOME, OTHER, 0)
        assert not host.device.moving
        assert host.readings[-1].fields()[1:3] == (0, 0)
        assert host.kinds(motion(1, 0, 500)) == [Kind.STRANGER]

    def test_another_version_is_welcomed_but_not_obeyed(self, host):
        [welcome] = host.send(raw_frame(Kind.HELLO, OTHER, 0, b"\x02more"))
        assert (welcome.connection, welcome.payload[0]) == (OTHER, VERSION)
        assert host.kinds(motion(1, connection=OTHER)) == [Kind.STRANGER]
        assert host.perform(motion(1)).end == End.DONE

    def test_noise_and_wrong_motions_do_not_feed_the_watchdog(self, host):
        replies = host.send(motion(1, 0, 500))
        for _ in range(round(WATCHDOG_S / 0.03) + 1):
            replies += host.send(b"\xc0noise" + motion(9) + motion(1, connection=OTHER))
        assert [decode_outcome(frame).end for frame in replies if frame.kind == Kind.OUTCOME] == [End.WATCHDOG]

    @pytest.mark.parametrize("move", [(0, 30, 0), (600, 0, 0), (0, 3, 200_000)])
    def test_it_keeps_to_the_hosts_lower_speeds(self, host, move):
        assert 590 <= host.perform(motion(1, *move, speeds=(50, 1000))).duration_ms <= 720

    @pytest.mark.parametrize("move", [(2**31 - 1, 0, 0), (0, -(2**31), 0), (0, 2**31 - 1, -(2**31))])
    def test_an_absurd_motion_can_still_be_stopped(self, host, move):
        host.send(motion(1, *move), 0.1)
        assert host.device.moving
        assert host.kinds(encode(Kind.STOP, OURS, 1)) == [Kind.OUTCOME, Kind.STOPPED]
