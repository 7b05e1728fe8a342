"""Messages of the native protocol to bytes and back. No I/O."""

import re
import struct
import zlib
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from robot.motion import End, Outcome
from robot.profile import Sensor

VERSION = 1
EMULATOR_NAME = "emulator"  # in its welcome
BAUD = 115_200
WATCHDOG_S = 0.3
MAX_FRAME_BYTES = 48  # before escaping
SEQUENCES = 1 << 16

# STK500v2's "leave programming mode", at which a Mega's bootloader starts the sketch. To a chassis it is noise.
LEAVE_BOOTLOADER = bytes.fromhex("1b 01 00 03 0e 11 01 01 06")

# In the order of their bits in WELCOME.
SENSE_BITS: tuple[Sensor, ...] = ("bumpers", "cliff", "wall", "light_bumpers", "dirt_grid", "dirt_hits", "battery")

_END, _ESCAPE, _ESCAPED_END, _ESCAPED_ESCAPE = b"\xc0", b"\xdb", b"\xdb\xdc", b"\xdb\xdd"
_HEADER = struct.Struct("<BIH")
_CRC_BYTES = 4
_CRC_RESIDUE = 0x2144DF1C  # the CRC-32 of any bytes followed by their own


class Kind(IntEnum):
    HELLO = 0x01
    MOTION = 0x02
    STOP = 0x03
    WELCOME = 0x81
    READING = 0x82
    OUTCOME = 0x83
    STOPPED = 0x84
    STRANGER = 0x85


PAYLOADS: dict[int, struct.Struct] = {
    Kind.HELLO: struct.Struct("<B"),  # version
    Kind.MOTION: struct.Struct("<iiiHHB"),  # Motion, speed_mm_s, turn_cdeg_s, brushes
    Kind.STOP: struct.Struct("<"),
    # version, senses, radius_mm, swath_mm, speed_mm_s, turn_cdeg_s, acceleration_mm_s2, name
    Kind.WELCOME: struct.Struct("<BBHHHHH16s"),
    Kind.READING: struct.Struct("<IiiBBHHB"),  # Reading
    Kind.OUTCOME: struct.Struct("<iiiIBBBB9B"),  # Outcome
    Kind.STOPPED: struct.Struct("<"),
    Kind.STRANGER: struct.Struct("<"),
}


class Frame(NamedTuple):
    kind: int
    connection: int
    sequence: int
    payload: bytes = b""

    def fields(self) -> tuple[int, ...]:
        return PAYLOADS[self.kind].unpack(self.payload)


def encode(kind: Kind, connection: int, sequence: int, *fields: int | bytes) -> bytes:
    body = _HEADER.pack(kind, connection, sequence) + PAYLOADS[kind].pack(*fields)
    body += zlib.crc32(body).to_bytes(_CRC_BYTES, "little")
    return _END + body.replace(_ESCAPE, _ESCAPED_ESCAPE).replace(_END, _ESCAPED_END) + _END


def encode_outcome(connection: int, sequence: int, outcome: Outcome) -> bytes:
    *numbers, dirt, _battery_s, _headway = outcome  # the protocol has neither
    return encode(Kind.OUTCOME, connection, sequence, *numbers, *dirt)


def decode_outcome(frame: Frame) -> Outcome:
    turn, distance, arc, duration, end, bumpers, wall, light_bumpers, *dirt = frame.fields()
    known_end = end if end <= max(End) else End.STOPPED.value
    return Outcome(turn, distance, arc, duration, known_end, bumpers, wall, light_bumpers, tuple(dirt))


def split_frames(data: bytes) -> list[bytes]:
    """The frames in a burst, each as it goes on the wire."""
    return re.findall(rb"\xc0?[^\xc0]+\xc0?|\xc0", data)


class Decoder:
    """Finds whole, undamaged frames in a stream. It holds at most two frames' worth of bytes."""

    def __init__(self) -> None:
        self.damaged = 0
        self._pending = b""

    def feed(self, data: bytes) -> list[Frame]:
        *pieces, pending = (self._pending + data).split(_END)
        self._pending = pending[: 2 * MAX_FRAME_BYTES + 1]  # already too long to be a frame
        frames = []
        for piece in pieces:
            if piece:
                if frame := _parse(piece):
                    frames.append(frame)
                else:
                    self.damaged += 1
        return frames


@lru_cache(8)  # a host repeats its command several times between two answers
def _parse(piece: bytes) -> Frame | None:
    body = piece.replace(_ESCAPED_END, _END).replace(_ESCAPED_ESCAPE, _ESCAPE)
    if not _HEADER.size + _CRC_BYTES <= len(body) <= MAX_FRAME_BYTES or zlib.crc32(body) != _CRC_RESIDUE:
        return None
    kind, connection, sequence = _HEADER.unpack_from(body)
    payload = body[_HEADER.size : -_CRC_BYTES]
    if kind in PAYLOADS and PAYLOADS[kind].size == len(payload):
        return Frame(kind, connection, sequence, payload)
    # Another version's greeting may have another length, and must still be told from noise.
    other_version = kind in (Kind.HELLO, Kind.WELCOME) and payload[:1] not in (b"", bytes([VERSION]))
    return Frame(kind, connection, sequence, payload) if other_version else None
