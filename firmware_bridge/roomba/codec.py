"""The Open Interface's commands and its sensor stream. No I/O."""

import re
import struct
import zlib
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

FRAME_MS = 15
FRAME_S = FRAME_MS / 1000
FRAME_HEADER = 19

AXLE_MM = 235.0
HALF_AXLE_MM = AXLE_MM / 2
MM_PER_COUNT = 0.44456
TOP_SPEED_MM_S = 500
SPEED_STEP_MM_S = 28.5


class Opcode(IntEnum):
    RESET = 7
    START = 128
    BAUD = 129
    CONTROL = 130
    SAFE = 131
    FULL = 132
    POWER = 133
    SPOT = 134
    CLEAN = 135
    MAX = 136
    DRIVE = 137
    MOTORS = 138
    LEDS = 139
    SONG = 140
    PLAY = 141
    SENSORS = 142
    DOCK = 143
    MOTORS_PWM = 144
    DRIVE_DIRECT = 145
    DRIVE_PWM = 146
    STREAM = 148
    QUERY = 149
    RESUME_STREAM = 150
    SCHEDULE_LEDS = 162
    DIGITS_RAW = 163
    DIGITS_ASCII = 164
    BUTTONS = 165
    SCHEDULE = 167
    CLOCK = 168
    STOP = 173


OFF, PASSIVE, SAFE, FULL = range(4)

# The struct code of each sensor packet, by its id.
PACKET_CODES = (
    dict.fromkeys(range(7, 59), "B")
    | dict.fromkeys((22, 25, 26, *range(27, 32), 33, 43, 44, *range(46, 52)), "H")
    | dict.fromkeys((19, 20, 23, *range(39, 43), *range(54, 58)), "h")
    | {24: "b"}
)

BUMP_RIGHT, BUMP_LEFT, DROP_RIGHT, DROP_LEFT = 0b1, 0b10, 0b100, 0b1000  # in packet 7
WHEEL_DROPS = DROP_RIGHT | DROP_LEFT
SIDE_BRUSH, MAIN_BRUSH, RIGHT_WHEEL, LEFT_WHEEL = 0b1, 0b100, 0b1000, 0b10000  # in packet 14
ON_JACK, ON_DOCK = 0b1, 0b10  # in packet 34
ADVANCING, STASIS_DIRTY = 0b1, 0b10  # in packet 58
# In packet 17: alone or with either buoy, from docks of the 600 series and of older ones.
FORCE_FIELD_CODES = frozenset((161, 165, 169, 173, 242, 246, 250, 254))


class Sample(NamedTuple):
    """One frame of the stream that the driver asks for."""

    contacts: int
    wall: int
    cliff_left: int
    cliff_front_left: int
    cliff_front_right: int
    cliff_right: int
    virtual_wall: int
    overcurrents: int
    dirt: int
    infrared: int
    buttons: int
    battery_mv: int
    current_ma: int  # negative while it drains
    charge_mah: int
    capacity_mah: int
    chargers: int
    mode: int
    asked_right_mm_s: int
    asked_left_mm_s: int
    left_counts: int
    right_counts: int
    light_bumpers: int
    stasis: int


# The fields of a sample before its speeds: the switches, the battery and the mode. Most frames only repeat these.
STATE_FIELDS = Sample._fields.index("asked_right_mm_s")

# A frame of these has 57 bytes. Real robots damage frames of much more than 70.
SAMPLE_PACKETS = (*range(7, 16), 17, 18, 22, 23, 25, 26, 34, 35, 41, 42, 43, 44, 45, 58)

_DRIVE_DIRECT = struct.Struct(">Bhh")


@lru_cache(1024)
def drive_direct(right_mm_s: int, left_mm_s: int) -> bytes:
    return _DRIVE_DIRECT.pack(Opcode.DRIVE_DIRECT, right_mm_s, left_mm_s)


START = bytes([Opcode.START])
ENTER_SAFE = bytes([Opcode.SAFE])
ENTER_FULL = bytes([Opcode.FULL])
SEEK_DOCK = bytes([Opcode.DOCK])
STOP_WHEELS = drive_direct(0, 0)
# A 7 that a robot misses the opcode for resets it. So the brushes are not switched on with MOTORS and its three bits,
# and the list of packets comes right behind START, which is all that a robot that is Off would hear first.
BRUSHES_ON = bytes([Opcode.MOTORS_PWM, 127, 127, 127])
BRUSHES_OFF = bytes([Opcode.MOTORS, 0])
START_STREAM = START + bytes([Opcode.STREAM, len(SAMPLE_PACKETS), *SAMPLE_PACKETS, Opcode.RESUME_STREAM, 1])
# Some of the 500 series lack the STOP opcode, and would stream on.
SIGN_OFF = bytes([Opcode.RESUME_STREAM, 0, Opcode.STOP])
# A robot waits for ever for the rest of a damaged command. Zeros complete it, and are no opcode themselves.
PADDING = bytes(64)


def byte_sum(frame: bytes) -> int:
    """Modulo 256. The low half of Adler-32 is a plain sum for up to 256 bytes, and is quicker than `sum`."""
    return zlib.adler32(frame, 0) & 0xFF


def count_change(new: int, old: int) -> int:
    """How far a 16-bit encoder has moved, in either direction across its wrap."""
    return (new - old + 0x8000) % 0x10000 - 0x8000


_TEXT = re.compile(rb"[ -~\r\n]{16,}")
_MOST_KEPT_BYTES = 1024


class StreamDecoder:
    """Finds the frames of one list of packets among text, noise and frames of other lists."""

    def __init__(self, packets: Sequence[int] = SAMPLE_PACKETS) -> None:
        self.damaged = 0
        self._layout = struct.Struct(">2x" + "".join("x" + PACKET_CODES[packet] for packet in packets) + "x")
        pattern = re.escape(bytes([FRAME_HEADER, self._layout.size - 3]))
        for packet in packets:
            pattern += re.escape(bytes([packet])) + b"." * struct.calcsize(PACKET_CODES[packet])
        self._frame = re.compile(pattern + b".", re.DOTALL)
        self._pending = b""

    def feed(self, data: bytes) -> list[tuple[int, tuple[int, ...]]]:
        """For each sound frame, how many frames were lost just before it, and its values."""
        buffer, frames, searched = self._pending + data, [], 0
        while buffer and (match := self._frame.search(buffer, searched)) is not None:
            start, end = match.span()
            if byte_sum(frame := match[0]):
                searched = start + 1
                continue
            lost = 0
            if start:
                lost = round(len(_TEXT.sub(b"", buffer[:start])) / len(frame))
                self.damaged += lost
            frames.append((lost, self._layout.unpack(frame)))
            buffer, searched = buffer[end:], 0
        self._pending = buffer and buffer[-_MOST_KEPT_BYTES:]
        return frames
