"""The robot's side of the wire format: where commands end, and how sensor values are laid out. No I/O."""

import struct
from functools import lru_cache
from operator import itemgetter

from firmware_bridge.roomba.codec import FRAME_HEADER, PACKET_CODES


class Packet:
    """The id of each packet, or a slice for a row of them. Not an enum, whose members are slow to look up."""

    CONTACTS = 7
    WALL = 8
    CLIFFS = slice(9, 13)
    VIRTUAL_WALL = 13
    OVERCURRENTS = 14
    DIRT = 15
    INFRARED = 17
    BUTTONS = 18
    DISTANCE = 19
    ANGLE = 20
    CHARGING = 21
    VOLTAGE = 22
    CURRENT = 23
    TEMPERATURE = 24
    CHARGE = 25
    CAPACITY = 26
    WALL_SIGNAL = 27
    CLIFF_SIGNALS = slice(28, 32)
    CHARGERS = 34
    MODE = 35
    SONG = 36
    PLAYING = 37
    STREAMED = 38
    SPEED = 39
    RADIUS = 40
    WHEEL_SPEEDS = slice(41, 43)
    LEFT_COUNTS = 43
    RIGHT_COUNTS = 44
    LIGHT_BUMPERS = 45
    LIGHT_SIGNALS = slice(46, 52)
    MOTOR_CURRENTS = slice(54, 58)
    STASIS = 58


_GROUP_ENDS = {0: (7, 26), 1: (7, 16), 2: (17, 20), 3: (21, 26), 4: (27, 34), 5: (35, 42), 6: (7, 42)}
_GROUP_ENDS |= {100: (7, 58), 101: (43, 58), 106: (46, 51), 107: (54, 58)}
_UNASSIGNED = range(66, 128)  # each gives two zeros

_OPCODES_BY_DATA_BYTES = {
    0: (7, 128, 130, 131, 132, 133, 134, 135, 136, 143, 153, 154, 173),
    1: (129, 138, 141, 142, 147, 150, 151, 155, 158, 165),
    2: (156, 157, 162),
    3: (139, 144, 168),
    4: (137, 145, 146, 163, 164),
    15: (167,),
}
_DATA_BYTES = {opcode: size for size, opcodes in _OPCODES_BY_DATA_BYTES.items() for opcode in opcodes}
# For these, the place of a count among the data, and how many bytes each counted item has.
_COUNTED = {140: (2, 2), 148: (1, 1), 149: (1, 1), 152: (1, 1)}


@lru_cache(1024)  # a host sends the same few over and over
def first_command(heard: bytes, hears_data: bool) -> tuple[int, bytes, bytes] | None:
    """Its opcode, its data and what follows, unless it still lacks bytes. While Off, every byte stands alone."""
    opcode = heard[0]
    size = _DATA_BYTES.get(opcode, 0)
    if opcode in _COUNTED:
        place, item_bytes = _COUNTED[opcode]
        size = place + (heard[place] * item_bytes if place < len(heard) else 0)
    end = 1 + size * hears_data
    return (opcode, heard[1:end], heard[end:]) if end <= len(heard) else None


def _members(packet: int) -> range:
    first, last = _GROUP_ENDS.get(packet, (packet, packet))
    return range(first, last + 1) if first in PACKET_CODES or first in _UNASSIGNED else range(0)


class Layout:
    """The bytes of a query's reply, or of a stream's frame without its checksum."""

    def __init__(self, packets: bytes, streamed: bool) -> None:
        places, codes, marks = [], "", b""  # `marks` has a frame's header and ids, and 0 wherever a value goes
        for packet in packets:
            own_codes = "".join(PACKET_CODES.get(member, "H") for member in _members(packet))
            places += list(_members(packet))
            codes += "x" * streamed + own_codes
            marks += bytes([packet] * streamed) + bytes(struct.calcsize(">" + own_codes))
        if streamed:
            codes, marks = "xx" + codes, bytes([FRAME_HEADER, len(marks) % 256]) + marks
        self.cleared = [packet for packet in (Packet.DISTANCE, Packet.ANGLE) if packet in places]  # by being read
        self._marks, self._size = int.from_bytes(marks), len(marks)
        # Two spare zeros in front keep the picked values a tuple, however few they are.
        self._pick, self._pack = itemgetter(0, 0, *places), struct.Struct(">BB" + codes).pack

    def pack(self, values: list[int]) -> bytes:
        return (int.from_bytes(self._pack(*self._pick(values))) | self._marks).to_bytes(self._size)


layout_of = lru_cache(64)(Layout)
