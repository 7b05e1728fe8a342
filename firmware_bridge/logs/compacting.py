"""Rewrites a finished log compressed and indexed, which cannot be done a motion at a time."""

from typing import IO

from mcap.records import Message
from mcap.stream_reader import StreamReader
from mcap.writer import Writer

from firmware_bridge.logs.channels import CHANNELS, LIBRARY, SCHEMAS
from firmware_bridge.logs.records import RUN_TOPIC

CHUNK_BYTES = 32_768  # some ten seconds of a run, which is all that a damaged or missing end of a copy then costs


def compact(source: IO[bytes], target: IO[bytes]) -> None:
    writer = Writer(target, chunk_size=CHUNK_BYTES, enable_data_crcs=True)
    writer.start(library=LIBRARY)
    for schema, channel in zip(SCHEMAS, CHANNELS.values(), strict=True):
        schema_id = writer.register_schema(schema.name, schema.encoding, schema.data)
        writer.register_channel(channel.topic, channel.message_encoding, schema_id)
    for record in StreamReader(source, validate_crcs=True).records:
        if isinstance(record, Message):
            writer.add_message(record.channel_id, record.log_time, record.data, record.publish_time)
            if record.channel_id == CHANNELS[RUN_TOPIC].id:
                writer.flush()  # type: ignore[no-untyped-call]
    writer.finish()  # type: ignore[no-untyped-call]
