import math
from random import Random

import pytest

from firmware_bridge.emulators.suite import box_scene
from firmware_bridge.emulators.virtual import VirtualLink
from firmware_bridge.kinds import find_kind
from firmware_bridge.native.codec import LEAVE_BOOTLOADER, VERSION, WATCHDOG_S, Decoder, Kind, encode, encode_outcome
from firmware_bridge.native.driver import QUIET_FROM_S, NativeChassis, draw_connection
from firmware_bridge.native.emulator import NativeEmulator
from firmware_bridge.roomba.codec import PASSIVE
from robot.errors import ChassisError
from robot.motion import End, Motion, Outcome, Reading
from robot.profile import RobotProfile
from tests.firmware_bridge.native_suite import native_rig, raw_frame
from tests.roomba_rigs import roomba_rig

OURS = 7


def welcome(radius_mm=170, speed_mm_s=300, name=b"test"):
    return encode(Kind.WELCOME, OURS, 0, 1, 0b1000001, radius_mm, 250, speed_mm_s, 9000, 0, name)


def reading(sequence, time_ms):
    return encode(Kind.READING, OURS, sequence, *Reading(time_ms))


class Scripted:
    """A Device that answers each frame with the next of its replies, and then with `ever_after`."""

    def __init__(self, replies, ever_after):
        self.heard = []
        self._replies, self._ever_after = iter(replies), ever_after

    def exchange(self, received, now_s):
        self.heard += Decoder().feed(received)
        return next(self._replies, received if self._ever_after == "echo" else self._ever_after)

    def next_event_s(self):
        return math.inf


def scripted(*replies, ever_after=b""):
    link = VirtualLink(Scripted(replies, ever_after))
    return NativeChassis(link, OURS), link


def driving(*replies, ever_after=b""):
    chassis, link = scripted(welcome(), *replies, ever_after=ever_after)
    chassis.prepare(chassis.connect().profile)
    chassis.begin(Motion(0, 100))
    return chassis, link


def poll(chassis, times):
    return [news for _ in range(times) for news in chassis.poll()]


def test_the_welcome_describes_the_chassis():
    chassis, _ = scripted(b"booting\r\n", welcome(name=b"bot\x1b[2J\xff"))
    info = chassis.connect()
    assert (info.name, info.sensors) == ("bot[2J", ("bumpers", "battery"))
    assert (info.profile.radius_m, info.profile.turn_deg_s, info.profile.acceleration_m_s2) == (0.17, 90, None)
    assert not chassis.health
    assert scripted(welcome(radius_mm=0))[0].connect().profile is None


def test_a_chassis_that_answers_at_once_hears_only_greetings():
    chassis, link = scripted(welcome())
    sent, write = [], link.write
    link.write = lambda data: (sent.append(data), write(data))
    chassis.connect()
    assert link.now_s() == 0
    poll(chassis, 3)
    assert set(sent) == {encode(Kind.HELLO, OURS, 0, VERSION)}


def test_a_bootloader_that_only_leaves_in_silence_is_given_it():
    class Stubborn(Scripted):
        leaves_at_s = 1.5

        def exchange(self, received, now_s):
            if now_s >= self.leaves_at_s:
                return super().exchange(received, now_s)
            self.leaves_at_s = now_s + 1.5
            return b""

    assert NativeChassis(VirtualLink(Stubborn([], welcome())), OURS).connect().name == "test"


def test_a_welcome_in_the_quiet_time_ends_it():
    class Slow(Scripted):
        answers_at_s = QUIET_FROM_S + 0.5

        def next_event_s(self):
            return self.answers_at_s

        def exchange(self, received, now_s):
            if now_s < self.answers_at_s < math.inf:
                return b""
            self.answers_at_s = math.inf
            return super().exchange(received, now_s)

    link = VirtualLink(Slow([welcome()], b""))
    chassis = NativeChassis(link, OURS)
    chassis.connect()
    connected_s = link.now_s()
    poll(chassis, 2)
    assert link.device.heard
    assert link.now_s() - connected_s < WATCHDOG_S


def test_a_greeting_means_nothing_to_a_megas_bootloader():
    random = Random(1)
    sent = b"".join(encode(Kind.HELLO, draw_connection(random), 0, VERSION) for _ in range(20))
    assert not set(sent) & {LEAVE_BOOTLOADER[0], ord("!")}


@pytest.mark.parametrize(
    ("answer", "reason", "words"),
    [
        (b"", "no_answer", "silent"),
        (b"\x80\xf8\x00", "no_answer", "baud rate"),
        ("echo", "no_answer", "not the native protocol"),
        (raw_frame(Kind.WELCOME, OURS, 0, b"\x02"), "other_version", "version 2"),
        (welcome(speed_mm_s=0), "bad_handshake", "speed_m_s"),
    ],
)
def test_a_failed_handshake_says_why(answer, reason, words):
    chassis, link = scripted(ever_after=answer)
    with pytest.raises(ChassisError, match=words) as raised:
        chassis.connect()
    assert raised.value.reason == reason
    assert link.now_s() < 5.2
    assert {frame.kind for frame in link.device.heard} == {Kind.HELLO}


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (b"", "chassis_silent"),
        ("echo", "chassis_silent"),
        (reading(0, 5), "chassis_silent"),  # it never takes the motion
        (encode_outcome(OURS + 1, 1, Outcome()), "chassis_silent"),
        (encode_outcome(OURS, 1, Outcome()).replace(b"\x83", b"\x82"), "link_too_noisy"),
        (encode(Kind.STRANGER, OURS, 0), "chassis_restarted"),
    ],
)
def test_it_gives_up_in_about_a_second_and_says_why(answer, reason):
    chassis, link = driving(ever_after=answer)
    with pytest.raises(ChassisError) as raised:
        poll(chassis, 200)
    assert raised.value.reason == reason
    assert link.now_s() < 1.1
    assert not chassis.halt()
    assert link.now_s() < 1.7


def test_a_lost_motion_is_sent_again_unchanged_and_counted():
    chassis, link = driving(b"", b"", reading(1, 5), b"", encode_outcome(OURS, 1, Outcome(0, 100)))
    assert poll(chassis, 12) == [Reading(5), Outcome(0, 100)]
    assert len(set(link.device.heard[1:])) == 1
    assert chassis.health["retries"] == 2


def test_it_repeats_itself_sooner_once_frames_are_damaged():
    sent = []
    for junk in (b"", b"junk\xc0"):
        chassis, link = driving(junk + reading(1, 5))
        while link.now_s() < WATCHDOG_S:
            chassis.poll()
        sent.append(chassis.health["frames_sent"])
    assert sent == [12, 20]


def test_old_and_repeated_frames_are_counted_and_not_passed_on():
    outcome = encode_outcome(OURS, 1, Outcome(0, 100))
    stale = encode_outcome(OURS, 0, Outcome(0, 999))
    chassis, _ = driving(stale + reading(1, 20) + reading(1, 10) + reading(1, 20) + outcome + outcome)
    assert chassis.poll() == [Reading(20), Outcome(0, 100)]
    assert chassis.health["repeated_frames"] == 4


def test_readings_go_on_when_the_chassis_clock_wraps():
    chassis, _ = driving(reading(1, 2**32 - 30) + reading(1, 50))
    assert len(chassis.poll()) == 2


def test_an_outcome_just_before_a_restart_is_not_lost():
    stranger = encode(Kind.STRANGER, OURS, 0)
    chassis, _ = driving(encode_outcome(OURS, 1, Outcome(0, 100)) + stranger, ever_after=stranger)
    assert chassis.poll() == [Outcome(0, 100)]
    with pytest.raises(ChassisError, match="restarted"):
        poll(chassis, 2)
    assert chassis.health["restarts"] == 1


def test_a_calibration_scales_both_ways():
    chassis, link = scripted(welcome(), encode_outcome(OURS, 1, Outcome(4500, 80, 400)))
    chassis.connect()
    chassis.prepare(RobotProfile(distance_scale=1.25, turn_scale=2))
    chassis.begin(Motion(9000, 100, 8000))
    assert link.device.heard[-1].fields() == (4500, 80, 5000, 240, 4500, 1)
    assert chassis.poll() == [Outcome(9000, 100, 800)]


@pytest.fixture
def rig():
    emulator = NativeEmulator(box_scene().body(RobotProfile()), realtime=True)
    return native_rig(emulator, lambda: emulator.body.pose)


def test_sequence_numbers_wrap(rig):
    rig.start()
    rig.chassis._sequence = rig.link.device._sequence = 65_533
    assert [rig.perform(0, 10 + number).distance_mm for number in range(5)] == [10, 11, 12, 13, 14]
    assert rig.true_place_m()[0] == pytest.approx(0.06)
    assert rig.chassis.health["retries"] == 0


def test_a_pause_between_motions_is_no_fault(rig):
    rig.start()
    rig.perform(0, 10)
    rig.wait_s(5)
    assert rig.perform(0, 10).end == End.DONE


def test_a_restart_is_noticed_before_any_motion(rig):
    rig.start()
    rig.poll_for(2)
    rig.link.device.restart(rig.link.now_s())
    with pytest.raises(ChassisError, match="restarted"):
        rig.poll_for(1)


@pytest.mark.parametrize("attempt", range(25))
def test_nothing_sent_before_an_answer_means_anything_to_a_roomba(attempt, monkeypatch):
    monkeypatch.setattr("firmware_bridge.native.kind.Random", lambda _: Random(attempt))
    monkeypatch.setattr("firmware_bridge.native.driver.CONNECT_S", 0.3)
    rig, robot = roomba_rig()
    rig.link.write(bytes([128]))
    rig.link.read(0.1)
    sent, write = bytearray(), rig.link.write
    rig.link.write = lambda data: (sent.extend(data), write(data))
    chassis = find_kind("native").driver(rig.link)
    with pytest.raises(ChassisError, match="--chassis roomba"):
        chassis.connect()
    chassis.halt()
    assert {Kind.HELLO, Kind.STOP} == {frame.kind for frame in Decoder().feed(bytes(sent))}
    assert not set(sent) & {7, *range(128, 192), *range(193, 256)}
    assert (robot.mode, robot.moving) == (PASSIVE, False)
