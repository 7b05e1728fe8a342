"""Writes a log so that whatever kills the process, every finished leg is in the file."""

import math
import os
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from mcap.data_stream import RecordBuilder
from mcap.exceptions import McapError
from mcap.records import Chunk, DataEnd, Footer, Header, McapRecord

from firmware_bridge.logs import foxglove
from firmware_bridge.logs.channels import CHANNELS, LIBRARY, READING_JSON, SCHEMAS, encode
from firmware_bridge.logs.compacting import compact
from firmware_bridge.logs.integrity import MAGIC, message_record
from firmware_bridge.logs.records import END_TOPIC, LEG_TOPIC, READING_TOPIC, RUN_TOPIC, TRUTH_TOPIC, RunEnd, RunHeader
from robot.errors import StorageError, note
from robot.files import StrPath, replacing, storage_error
from robot.legs import Leg
from robot.maps.swept import SweptMap
from robot.motion import PathPoint, Reading

SYNC_EVERY_S = 1.0
COVERAGE_EVERY_S = 60.0


def _packed(*records: McapRecord) -> bytes:
    builder = RecordBuilder()
    for record in records:
        record.write(builder)
    return bytes(builder.end())


class LogWriter:
    """Every method raises StorageError. After one has, the file is a log that was cut short, and stays so.

    Each leg is a chunk of its own. mcap's Writer would hold an index of them all, so it is used only at the end.
    """

    def __init__(self, path: StrPath, header: RunHeader) -> None:
        self._path = path
        self._started_ns = self._first_ns = self._time_ns = header.started_ns
        self.coverage_due_s = COVERAGE_EVERY_S
        self._pending = bytearray()  # the messages of the next chunk
        self._readings: list[Reading] = []  # that follow those. They are quicker to encode together
        self._crc = 0
        self._error: OSError | None = None
        self._closing = threading.Event()
        with self._storing():
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            self._file = Path(path).open("xb")  # noqa: SIM115 (open until `close`)
        self._syncer = threading.Thread(target=self._keep_syncing, daemon=True)
        self._syncer.start()
        try:
            with self._storing():
                self._write(MAGIC + _packed(Header("", LIBRARY)))
                self._add(RUN_TOPIC, header.model_dump(mode="json"))
                self._write_chunk(*SCHEMAS, *CHANNELS.values())
        except StorageError:
            self._close_file()
            Path(path).unlink()
            raise

    @contextmanager
    def _storing(self) -> Iterator[None]:
        try:
            if self._error:
                raise self._error
            yield
        except OSError as error:
            self._error = error
            raise storage_error(self._path, error) from error

    def _keep_syncing(self) -> None:
        """Survive a power cut too, without making the control loop wait for the disk."""
        while not self._closing.wait(SYNC_EVERY_S):
            try:
                os.fsync(self._file.fileno())
            except OSError as error:
                self._error = error

    def _add_readings(self) -> None:
        readings, self._readings = self._readings, []
        for reading in readings:
            self._add_encoded(READING_TOPIC, READING_JSON % reading, reading.time_ms / 1000)

    def _add(self, topic: str, message: dict[str, Any], time_s: float = 0.0) -> None:
        self._add_encoded(topic, encode(message).encode(), time_s)

    def _add_encoded(self, topic: str, data: bytes, time_s: float) -> None:
        time_ns = self._time_ns = max(self._time_ns, self._started_ns + round(time_s * 1e9))
        if not self._pending:
            self._first_ns = time_ns
        self._pending += message_record(CHANNELS[topic].id, time_ns, data)

    def _write_chunk(self, *declarations: McapRecord) -> None:
        data = _packed(*declarations) + self._pending
        self._pending.clear()
        self._write(_packed(Chunk("", data, self._time_ns, self._first_ns, zlib.crc32(data), len(data))))

    def _write(self, data: bytes) -> None:
        self._crc = zlib.crc32(data, self._crc)
        self._file.write(data)
        self._file.flush()

    def add_reading(self, reading: Reading) -> None:
        if self._error:
            raise storage_error(self._path, self._error) from self._error
        self._readings.append(reading)

    def add_leg(self, leg: Leg, true_path: list[PathPoint]) -> None:
        parts = {"pose": leg.pose._asdict(), "motion": leg.motion._asdict(), "outcome": leg.outcome._asdict()}
        with self._storing():
            self._add_readings()
            self._add(LEG_TOPIC, leg._asdict() | parts, leg.time_s)
            self._add(foxglove.POSE_TOPIC, foxglove.pose_message(leg.pose.after(leg.outcome), self._time_ns))
            if true_path:
                self._add(TRUTH_TOPIC, {"path": [[round(value, 4) for value in point] for point in true_path]})
            self._write_chunk()

    def add_coverage(self, swept: SweptMap, time_s: float) -> None:
        """It is due ever less often, so that a long run's log is not mostly pictures."""
        self.coverage_due_s = max(time_s + COVERAGE_EVERY_S, time_s * 1.05)
        with self._storing():
            self._add_readings()
            self._add(foxglove.COVERAGE_TOPIC, foxglove.coverage_message(swept, self._time_ns))

    def close(self, end: RunEnd, swept: SweptMap) -> None:
        try:
            self.add_coverage(swept, math.inf)
            with self._storing():
                self._add(END_TOPIC, end.model_dump(mode="json"))
                self._write_chunk()
                self._write(_packed(DataEnd(self._crc)))
                footer = _packed(Footer(0, 0, 0))[:-4]
                self._write(_packed(Footer(0, 0, zlib.crc32(footer))) + MAGIC)
                os.fsync(self._file.fileno())
                written = os.fstat(self._file.fileno())
        finally:
            self._close_file()
        self._compact(written)

    def _compact(self, written: os.stat_result) -> None:
        """The log is whole already, and stays so if this fails or is killed."""
        try:
            with replacing(self._path) as scratch, Path(self._path).open("rb") as source, scratch.open("wb") as target:
                if not os.path.samestat(written, os.fstat(source.fileno())):
                    raise FileNotFoundError("it was moved during the run")
                compact(source, target)
        except (StorageError, McapError, ValueError) as error:
            cause = getattr(error.__cause__, "strerror", None) or error.__cause__ or error
            note("%s is left as it was written, with no compression or index: %s.", self._path, cause)

    def _close_file(self) -> None:
        self._closing.set()
        self._syncer.join()
        with suppress(OSError):  # it only repeats an error that has been raised
            self._file.close()
