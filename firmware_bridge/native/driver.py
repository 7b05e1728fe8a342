"""The host's end of the native protocol."""

from collections import Counter, defaultdict
from random import Random

from firmware_bridge.chassis import Chassis, ChassisInfo
from firmware_bridge.link import Link
from firmware_bridge.native.codec import (
    EMULATOR_NAME,
    LEAVE_BOOTLOADER,
    SENSE_BITS,
    SEQUENCES,
    VERSION,
    Decoder,
    Frame,
    Kind,
    decode_outcome,
    encode,
)
from robot.errors import ChassisError, InputError
from robot.motion import Motion, Outcome, Reading
from robot.profile import RobotProfile

CONNECT_S = 5.0  # many boards restart when the port opens
HELLO_EVERY_S = 0.1
QUIET_FROM_S, QUIET_UNTIL_S = 2.0, 4.0  # no greetings, for a bootloader that stays as long as it hears anything
REPEAT_EVERY_S = 0.025
# Once frames have been lost. At the usual pace, a long run on a noisy link would miss the watchdog sooner or later.
HURRIED_EVERY_S = 0.015
SILENCE_S = 1.0
HALT_S = 0.5
NOISY_FRAMES = 5  # this many damaged frames in a silence put it down to the cable

# A Roomba's commands begin with 7 or with 128 to 173. Any model that has more would number them higher still.
_HARMLESS_BYTES = bytes(byte for byte in range(128) if byte != 7)
# To a Mega's bootloader, the first begins a message, and three of the second open its debugging monitor.
_BOOTLOADER_BYTES = frozenset(b"\x1b!")


def draw_connection(random: Random) -> int:
    """An id whose HELLO and STOP mean nothing to a Roomba or a bootloader, since either may be what is listening."""
    while True:
        connection = int.from_bytes(random.choices(_HARMLESS_BYTES, k=4))
        frames = encode(Kind.HELLO, connection, 0, VERSION), encode(Kind.STOP, connection, 0)
        sent = {byte for frame in frames for byte in frame[1:-1]}
        if connection and sent.issubset(_HARMLESS_BYTES) and sent.isdisjoint(_BOOTLOADER_BYTES):
            return connection


class NativeChassis(Chassis):
    def __init__(self, link: Link, connection: int) -> None:
        self._link = link
        self._connection = connection
        self._decoder = Decoder()
        self._counts: defaultdict[str, int] = defaultdict(int)  # a Counter is slow to add to
        self._sequence = 0
        self._settings = (0, 0, 0)  # speed_mm_s, turn_cdeg_s, brushes
        self._profile = RobotProfile()
        self._command = encode(Kind.HELLO, connection, 0, VERSION)
        self._awaiting_outcome = False
        self._repeat_at_s = 0.0
        self._unacknowledged = False  # no frame has shown yet that the latest motion arrived
        self._begun = False
        self._silent_s = 0.0
        self._damaged_when_heard = 0
        self._latest_reading: Reading | None = None

    @property
    def health(self) -> Counter[str]:
        return Counter(self._counts) + Counter(damaged_frames=self._decoder.damaged)

    @property
    def _repeat_every_s(self) -> float:
        return HURRIED_EVERY_S if self._decoder.damaged or self._counts.get("retries") else REPEAT_EVERY_S

    def connect(self) -> ChassisInfo:
        began_s, hello = self._link.now_s(), self._command
        while (waited_s := self._link.now_s() - began_s) < CONNECT_S:
            if QUIET_FROM_S <= waited_s < QUIET_UNTIL_S:
                self._repeat_at_s = began_s + QUIET_UNTIL_S
            for frame in self._exchange(HELLO_EVERY_S):
                if frame.kind == Kind.WELCOME:
                    self._command = hello
                    # The answer may have come in the quiet time, which would outlast the watchdog.
                    self._repeat_at_s = min(self._repeat_at_s, self._link.now_s() + HELLO_EVERY_S)
                    self._counts.clear()
                    self._decoder.damaged = 0  # boot text is no fault of the link
                    return self._read_welcome(frame)
            self._command = LEAVE_BOOTLOADER + hello  # any other byte holds a Mega in its bootloader for 5 s more
        if self._counts["bytes_received"]:
            cause = "the device sends data, but not the native protocol. Check the baud rate (--baud) and its firmware"
        else:
            cause = f"the device was silent for {CONNECT_S:g} s. Check its power, its cable and its firmware"
        raise ChassisError(f"{self._link.name}: {cause}. For a Roomba, add --chassis roomba.", "no_answer")

    def _read_welcome(self, frame: Frame) -> ChassisInfo:
        if frame.payload[0] != VERSION:
            raise ChassisError(
                f"{self._link.name}: the firmware speaks protocol version {frame.payload[0]}, and this program "
                f"speaks {VERSION}. Upgrade whichever is older.",
                "other_version",
            )
        _, sense_bits, radius_mm, swath_mm, speed_mm_s, turn_cdeg_s, acceleration_mm_s2, _ = frame.fields()
        name = "".join(chr(byte) for byte in frame.payload[-16:] if 32 <= byte < 127)
        sensors = tuple(sense for bit, sense in enumerate(SENSE_BITS) if sense_bits >> bit & 1)
        if not radius_mm:
            return ChassisInfo(name, sensors, None)
        fields = {
            "name": name,
            "radius_m": radius_mm / 1000,
            "swath_m": swath_mm / 1000,
            "speed_m_s": speed_mm_s / 1000,
            "turn_deg_s": turn_cdeg_s / 100,
            "acceleration_m_s2": acceleration_mm_s2 / 1000 or None,
            "senses": sensors,
        }
        try:
            return ChassisInfo(
                name, sensors, RobotProfile.parse(fields, self._link.name), counts_truly=name == EMULATOR_NAME
            )
        except InputError as error:
            raise ChassisError(f"{error} Mend that value in the firmware.", "bad_handshake") from error

    def prepare(self, profile: RobotProfile) -> None:
        self._profile = profile
        speed_mm_s, turn_cdeg_s = profile.speed_m_s * 1000, profile.turn_deg_s * 100
        self._settings = (
            round(speed_mm_s / profile.distance_scale),
            min(round(turn_cdeg_s / profile.turn_scale), 0xFFFF),
            1,
        )

    def begin(self, motion: Motion) -> None:
        distance_scale, turn_scale = self._profile.distance_scale, self._profile.turn_scale
        counted = (
            round(motion.turn_cdeg / turn_scale),
            round(motion.distance_mm / distance_scale),
            round(motion.curve_cdeg_per_m * distance_scale / turn_scale),
        )
        self._sequence = (self._sequence + 1) % SEQUENCES
        self._command = encode(Kind.MOTION, self._connection, self._sequence, *counted, *self._settings)
        self._awaiting_outcome = self._unacknowledged = self._begun = True
        self._send(self._repeat_every_s)

    def poll(self) -> list[Reading | Outcome]:
        began_s = self._link.now_s()
        frames = self._exchange(self._repeat_every_s)
        # Only time spent listening counts, so that a pause of the host is not blamed on the chassis.
        self._silent_s += min(self._link.now_s() - began_s, 2 * REPEAT_EVERY_S)
        news: list[Reading | Outcome] = []
        for frame in frames:
            if frame.kind == Kind.STRANGER:
                if news:  # hand these over first; the chassis will say so again
                    break
                raise self._restarted()
            if frame.sequence == self._sequence:
                self._silent_s, self._damaged_when_heard, self._unacknowledged = 0.0, self._decoder.damaged, False
            news += self._news_in(frame)
        if self._silent_s > SILENCE_S:
            raise self._unheard()
        return news

    def _restarted(self) -> ChassisError:
        self._counts["restarts"] += 1
        return ChassisError(
            f"{self._link.name}: the chassis restarted in mid-run, and has lost its place. "
            "Check its power supply (motors can pull it down), then start a new run.",
            "chassis_restarted",
        )

    def _unheard(self) -> ChassisError:
        if self._decoder.damaged - self._damaged_when_heard >= NOISY_FRAMES:
            return ChassisError(
                f"{self._link.name}: every answer for {SILENCE_S:g} s arrived damaged. "
                "Use a shorter cable, and keep it away from the motors' wires.",
                "link_too_noisy",
            )
        return ChassisError(
            f"{self._link.name}: the chassis has not answered for {SILENCE_S:g} s. Check its cable and power.",
            "chassis_silent",
        )

    def _news_in(self, frame: Frame) -> list[Reading | Outcome]:
        distance_scale, turn_scale = self._profile.distance_scale, self._profile.turn_scale
        if frame.kind == Kind.READING:
            reading, latest = Reading(*frame.fields()), self._latest_reading
            newer_ms = (reading.time_ms - latest.time_ms + 2**31) % 2**32 - 2**31 if latest else 1
            # Until the first motion, a chassis that restarts takes the next HELLO, and only its clock gives it away.
            if not self._begun and newer_ms < -1000 * SILENCE_S:
                raise self._restarted()
            if newer_ms > 0:
                self._latest_reading = reading
                distance_mm, heading_cdeg = reading.distance_mm * distance_scale, reading.heading_cdeg * turn_scale
                return [reading._replace(distance_mm=round(distance_mm), heading_cdeg=round(heading_cdeg))]
        elif frame.kind == Kind.OUTCOME and self._awaiting_outcome and frame.sequence == self._sequence:
            self._awaiting_outcome = False
            counted = decode_outcome(frame)
            turn_cdeg, arc_cdeg = round(counted.turn_cdeg * turn_scale), round(counted.arc_cdeg * turn_scale)
            distance_mm = round(counted.distance_mm * distance_scale)
            return [counted._replace(turn_cdeg=turn_cdeg, distance_mm=distance_mm, arc_cdeg=arc_cdeg)]
        if frame.kind != Kind.WELCOME:
            self._counts["repeated_frames"] += 1
        return []

    def stop(self) -> bool:
        self._command = encode(Kind.STOP, self._connection, self._sequence)
        self._repeat_at_s, self._unacknowledged = 0.0, False
        deadline_s = self._link.now_s() + HALT_S
        while not any(frame.kind == Kind.STOPPED for frame in self._exchange(REPEAT_EVERY_S)):
            if self._link.now_s() > deadline_s:
                return False
        return True

    def _send(self, repeat_every_s: float) -> None:
        self._link.write(self._command)
        self._counts["frames_sent"] += 1
        self._repeat_at_s = self._link.now_s() + repeat_every_s

    def _exchange(self, repeat_every_s: float) -> list[Frame]:
        """Repeat the latest command if that is due, and listen until it next is."""
        if self._link.now_s() >= self._repeat_at_s:
            self._counts["retries"] += self._unacknowledged
            self._send(repeat_every_s)
        data = self._link.read(max(0.0, self._repeat_at_s - self._link.now_s()))
        if not data:
            return []
        decoded = self._decoder.feed(data)
        # Some adapters echo what the host sends, which is no sign of a chassis.
        frames = [frame for frame in decoded if frame.connection == self._connection and frame.kind >= Kind.WELCOME]
        self._counts["bytes_received"] += len(data)
        self._counts["frames_received"] += len(frames)
        return frames
