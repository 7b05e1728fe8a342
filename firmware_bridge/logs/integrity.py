"""Walks a log's MCAP records, and tells a file that was cut short from one with a changed byte.

The mcap readers cannot: a changed length looks to them like a file that ends early, and the bytes around a chunk's
contents have no checksum until the file is finished. Here every one of those is held against what it repeats.
"""

import struct
import zlib
from collections.abc import Iterator

from mcap.opcode import Opcode

MAGIC = b"\x89MCAP0\r\n"
OPENING = MAGIC + struct.pack("<BQII8s", Opcode.HEADER, 16, 0, 8, b"evosweep")

_RECORD = struct.Struct("<BQ")  # opcode, length
_CHUNK = struct.Struct("<BQQQQIIQ")  # the same, first and last time, size, CRC, length of the compression's name, size
_MESSAGE = struct.Struct("<HIQQ")  # channel, sequence, log time, publish time
_CHANNEL = struct.Struct("<HHI")  # id, schema, length of the topic
_DATA_END = struct.Struct("<BQI")
_FOOTER_START = _RECORD.pack(Opcode.FOOTER, 20)
_FOOTER_BYTES = _RECORD.size + 20


class DamageError(Exception):
    def __init__(self, offset: int) -> None:
        super().__init__(f"it has been changed or damaged at or after byte {offset:,}")


def messages(data: bytes) -> Iterator[tuple[str, bytes]]:
    """The topic and contents of each message in a whole chunk. Raises DamageError on reaching a changed one."""
    if not OPENING.startswith(data[: len(OPENING)]):
        raise DamageError(0)
    topics: dict[int, str] = {}
    offset = len(OPENING)
    while data[offset : offset + 1] == bytes([Opcode.CHUNK]):
        if offset + _CHUNK.size > len(data):
            return
        _, length, first_ns, last_ns, size, crc, name_length, stored_size = _CHUNK.unpack_from(data, offset)
        if name_length or size != stored_size or length != size + _CHUNK.size - _RECORD.size:
            raise DamageError(offset)
        contents = data[offset + _CHUNK.size : offset + _RECORD.size + length]
        if len(contents) < size:
            if data.endswith(MAGIC):  # bytes are missing from the middle
                raise DamageError(offset)
            return
        try:
            found = list(_chunk_messages(contents, topics)) if zlib.crc32(contents) == crc else []
        except (struct.error, KeyError, ValueError):
            found = []
        if not found or (found[0][0], found[-1][0]) != (first_ns, last_ns):
            raise DamageError(offset)
        for _, topic, message in found:
            yield topic, message
        offset += _RECORD.size + length
    if not _ending_is_sound(data, offset):
        raise DamageError(offset)


def _chunk_messages(contents: bytes, topics: dict[int, str]) -> Iterator[tuple[int, str, bytes]]:
    end = 0
    while end < len(contents):
        opcode, length = _RECORD.unpack_from(contents, end)
        start = end + _RECORD.size
        end = start + length
        if opcode == Opcode.MESSAGE:
            channel, _, time_ns, _ = _MESSAGE.unpack_from(contents, start)
            yield time_ns, topics[channel], contents[start + _MESSAGE.size : end]
        elif opcode == Opcode.CHANNEL:
            channel, _, topic_length = _CHANNEL.unpack_from(contents, start)
            topics[channel] = contents[start + _CHANNEL.size :][:topic_length].decode()


def _ending_is_sound(data: bytes, offset: int) -> bool:
    ending = data[offset:]
    if not ending.strip(b"\0"):  # a power cut can leave zeros
        return True
    if not _DATA_END.pack(Opcode.DATA_END, 4, zlib.crc32(memoryview(data)[:offset])).startswith(
        ending[: _DATA_END.size]
    ):
        return False
    footer = _DATA_END.size
    while footer + _RECORD.size <= len(ending) and not ending.startswith(_FOOTER_START, footer):
        footer += _RECORD.size + _RECORD.unpack_from(ending, footer)[1]
    if footer + _FOOTER_BYTES > len(ending):
        return not ending.endswith(MAGIC)
    crc_at = footer + _FOOTER_BYTES - 4
    return (struct.pack("<I", zlib.crc32(ending[_DATA_END.size : crc_at])) + MAGIC).startswith(ending[crc_at:])
