"""Walks a log's MCAP records, and tells a file that was cut short from one with a changed byte.

The mcap readers cannot: a changed length looks to them like a file that ends early, and the bytes around a chunk's
contents have no checksum until the file is finished. Here every one of those is held against what it repeats.
"""

import io
import struct
import zlib
from collections.abc import Iterator
from compression import zstd
from contextlib import suppress
from typing import NamedTuple

import lz4.frame
from mcap.opcode import Opcode

MAGIC = b"\x89MCAP0\r\n"
MAX_LOG_BYTES = 1_000_000_000  # unpacked; about three days of driving

_RECORD = struct.Struct("<BQ")  # opcode, length
_CHUNK = struct.Struct("<QQQII")  # first and last time, unpacked size, CRC, length of the compression's name
_MESSAGE = struct.Struct("<HIQQ")  # channel, sequence, log time, publish time
_CHANNEL = struct.Struct("<HHI")  # id, schema, length of the topic
_MESSAGE_INDEX = struct.Struct("<HI")  # channel, length of the entries
_FOOTER = struct.Struct("<QQI")  # start of the summary, start of its offsets, its CRC
_SIZE, _CRC = struct.Struct("<Q"), struct.Struct("<I")
_MESSAGE_OPCODE, _CHANNEL_OPCODE = Opcode.MESSAGE.value, Opcode.CHANNEL.value  # plain numbers compare faster
_AMONG_CHUNKS = (Opcode.CHUNK, Opcode.MESSAGE_INDEX, Opcode.DATA_END)
_LONGEST_COMPRESSION_NAME = len("zstd")

Message = tuple[str, int, bytes]  # its topic, its time in nanoseconds, and its contents


class DamageError(Exception):
    def __init__(self, offset: int) -> None:
        super().__init__(f"it has been changed or damaged at or after byte {offset:,}")


class TooLargeError(Exception):
    """It would unpack to more than MAX_LOG_BYTES."""


class _Record(NamedTuple):
    offset: int
    opcode: int
    length: int  # that its body should have
    body: memoryview  # as far as the file goes
    written: memoryview  # the same, less any zeros at the end of the file

    @property
    def end(self) -> int:
        return self.offset + _RECORD.size + self.length


def message_record(channel: int, time_ns: int, data: bytes) -> bytes:
    return _RECORD.pack(_MESSAGE_OPCODE, _MESSAGE.size + len(data)) + _MESSAGE.pack(channel, 0, time_ns, time_ns) + data


def messages(data: bytes) -> Iterator[Message]:
    """The messages of any MCAP file, as far as it goes. Raises DamageError on reaching a change, or TooLargeError."""
    view = memoryview(data)
    written = view[: len(data.rstrip(b"\0"))]  # a power cut can leave zeros
    finished = len(written) > len(MAGIC) and written[-len(MAGIC) :] == MAGIC
    if not MAGIC.startswith(written[: len(MAGIC)]):
        raise DamageError(0)
    if sum(map(_unpacked_size, _records(view, written))) > MAX_LOG_BYTES:
        raise TooLargeError
    topics: dict[int, str] = {}
    chunked, summary_start, record = False, 0, None
    for record in _records(view, written):
        # In an unfinished file, only its place shows that a chunk's opcode has changed.
        out_of_place = chunked and not (finished or summary_start or record.opcode in _AMONG_CHUNKS)
        if out_of_place or not _length_agrees(record):
            raise DamageError(record.offset)
        if len(record.body) < record.length:
            break
        found: list[Message] = []
        try:
            if record.opcode == Opcode.CHUNK:
                chunked, found = True, _chunk_messages(record.body, topics)
            elif record.opcode == Opcode.DATA_END:
                summary_start = record.end
                _check_crc(view[: record.offset], *_CRC.unpack(record.body))
            elif record.opcode == Opcode.FOOTER:
                _check_crc(view[summary_start : record.end - _CRC.size], _FOOTER.unpack(record.body)[-1])
                if not (summary_start and MAGIC.startswith(written[record.end :])):
                    raise DamageError(record.offset)
                return
            elif not summary_start and record.end <= len(written):  # some writers use no chunks
                found = list(_unchunked_messages(data[record.offset : record.end], topics))
        except (struct.error, KeyError, ValueError, RuntimeError, EOFError, zstd.ZstdError) as error:
            if record.end <= len(written):
                raise DamageError(record.offset) from error
        yield from found
    if finished:  # bytes are missing from the middle, or a length has changed
        raise DamageError(record.offset if record else 0)


def _records(view: memoryview, written: memoryview) -> Iterator[_Record]:
    offset = len(MAGIC)
    while offset + _RECORD.size <= len(view) and offset < len(written):
        opcode, length = _RECORD.unpack_from(view, offset)
        body = slice(offset + _RECORD.size, offset + _RECORD.size + length)
        yield _Record(offset, opcode, length, view[body], written[body])
        offset = body.stop


def _unpacked_size(record: _Record) -> int:
    """One chunk that is past the limit by itself has more likely been damaged, and is reported so in its turn."""
    is_chunk = record.opcode == Opcode.CHUNK and len(record.body) >= _CHUNK.size
    size: int = _CHUNK.unpack_from(record.body)[2] if is_chunk else 0
    return size if size <= MAX_LOG_BYTES else 0


def _length_agrees(record: _Record) -> bool:
    """With what the record's own first fields say, if the file goes that far."""
    with suppress(struct.error):
        if record.opcode == Opcode.CHUNK:
            name_length = _CHUNK.unpack_from(record.written)[-1]
            if name_length > _LONGEST_COMPRESSION_NAME:
                return False
            (size,) = _SIZE.unpack_from(record.written, _CHUNK.size + name_length)
            return bool(record.length == _CHUNK.size + name_length + _SIZE.size + size)
        if record.opcode == Opcode.MESSAGE_INDEX:
            return bool(record.length == _MESSAGE_INDEX.size + _MESSAGE_INDEX.unpack_from(record.written)[1])
    return True


def _check_crc(data: bytes | memoryview, crc: int) -> None:
    if crc and zlib.crc32(data) != crc:  # a writer that keeps no checksums gives 0
        raise ValueError("the checksum differs")


def _chunk_messages(body: memoryview, topics: dict[int, str]) -> list[Message]:
    first_ns, last_ns, size, crc, name_length = _CHUNK.unpack_from(body)
    compression, packed = body[_CHUNK.size :][:name_length].tobytes(), body[_CHUNK.size + name_length + _SIZE.size :]
    if size > MAX_LOG_BYTES:
        raise ValueError("the size is impossible")
    unpacker = {b"": io.BufferedReader, b"zstd": zstd.open, b"lz4": lz4.frame.open}[compression]
    with unpacker(io.BytesIO(packed)) as stream:
        contents = stream.read(size + 1)
    _check_crc(contents, crc)
    found = list(_unchunked_messages(contents, topics))
    times_ns = [time_ns for _, time_ns, _ in found]
    if len(contents) != size or (found and (min(times_ns), max(times_ns)) != (first_ns, last_ns)):
        raise ValueError("the contents differ from what the chunk says of them")
    return found


def _unchunked_messages(records: bytes, topics: dict[int, str]) -> Iterator[Message]:
    end = 0
    while end < len(records):
        opcode, length = _RECORD.unpack_from(records, end)
        start = end + _RECORD.size
        end = start + length
        if opcode == _MESSAGE_OPCODE:
            channel, _, time_ns, _ = _MESSAGE.unpack_from(records, start)
            yield topics[channel], time_ns, records[start + _MESSAGE.size : end]
        elif opcode == _CHANNEL_OPCODE:
            channel, _, topic_length = _CHANNEL.unpack_from(records, start)
            topics[channel] = records[start + _CHANNEL.size : end][:topic_length].decode()
