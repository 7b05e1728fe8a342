"""Writes a log so that whatever kills the process, every finished leg is in the file."""

import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from mcap.writer import CompressionType, IndexType, Writer

from firmware_bridge.logs import foxglove
from firmware_bridge.logs.records import (
    END_TOPIC,
    LEG_TOPIC,
    READING_TOPIC,
    RUN_TOPIC,
    TRUTH_TOPIC,
    RunEnd,
    RunHeader,
)
from firmware_bridge.swept import SweptMap
from robot.errors import StorageError
from robot.files import StrPath, storage_error
from robot.legs import Leg
from robot.motion import Motion, Outcome, Pose, Reading

LIBRARY = "evosweep"
SYNC_EVERY_S = 1.0
COVERAGE_EVERY_S = 60.0

_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False).encode


def _schema(record: type[NamedTuple]) -> dict[str, Any]:
    plain: dict[Any, Any] = {int: {"type": "integer"}, float: {"type": "number"}}
    nested: dict[Any, Any] = {kind: _schema(kind) for kind in (Pose, Motion, Outcome) if record is Leg}
    integers = {"type": "array", "items": plain[int]}
    kinds = record.__annotations__.items()
    return {"type": "object", "properties": {name: (plain | nested).get(kind, integers) for name, kind in kinds}}


SCHEMAS: dict[str, tuple[str, dict[str, Any]]] = {
    RUN_TOPIC: ("evosweep.Run", {"type": "object"}),
    LEG_TOPIC: ("evosweep.Leg", _schema(Leg)),
    READING_TOPIC: ("evosweep.Reading", _schema(Reading)),
    TRUTH_TOPIC: ("evosweep.Truth", {"type": "object"}),
    END_TOPIC: ("evosweep.End", {"type": "object"}),
    **foxglove.SCHEMAS,
}


def check_new_log(path: StrPath) -> None:
    if os.path.lexists(path):
        raise StorageError(f"{path}: already exists, and a log never overwrites a file. Choose another name.")


class LogWriter:
    """Every method raises StorageError. After one has, the file is a log that was cut short, and stays so."""

    def __init__(self, path: StrPath, header: RunHeader) -> None:
        self._path = path
        self._started_ns = header.started_ns
        self._time_ns = header.started_ns
        self._coverage_due_s = COVERAGE_EVERY_S
        self._error: OSError | None = None
        self._closing = threading.Event()
        with self._storing():
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            self._file = Path(path).open("xb")  # noqa: SIM115 (open until `close`)
        # An index would grow in memory with every leg.
        self._writer = Writer(
            self._file, compression=CompressionType.NONE, index_types=IndexType.NONE, enable_data_crcs=True
        )
        self._syncer = threading.Thread(target=self._keep_syncing, daemon=True)
        self._syncer.start()
        try:
            self._begin(header)
        except StorageError:
            self._close_file()
            Path(path).unlink()
            raise

    def _begin(self, header: RunHeader) -> None:
        with self._storing():
            self._writer.start(library=LIBRARY)
            self._channels = {
                topic: self._writer.register_channel(
                    topic, "json", self._writer.register_schema(name, "jsonschema", _encode(schema).encode())
                )
                for topic, (name, schema) in SCHEMAS.items()
            }
            self._add(RUN_TOPIC, header.model_dump(mode="json"))
            self._writer.flush()  # type: ignore[no-untyped-call]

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

    def _add(self, topic: str, message: dict[str, Any], time_s: float = 0.0) -> None:
        self._time_ns = max(self._time_ns, self._started_ns + round(time_s * 1e9))
        self._writer.add_message(self._channels[topic], self._time_ns, _encode(message).encode(), self._time_ns)

    def add_reading(self, reading: Reading) -> None:
        with self._storing():
            self._add(READING_TOPIC, reading._asdict(), reading.time_ms / 1000)

    def add_leg(self, leg: Leg, true_path: list[tuple[float, float, float]]) -> None:
        parts = {"pose": leg.pose._asdict(), "motion": leg.motion._asdict(), "outcome": leg.outcome._asdict()}
        with self._storing():
            self._add(LEG_TOPIC, leg._asdict() | parts, leg.time_s)
            self._add(foxglove.POSE_TOPIC, foxglove.pose_message(leg.pose.after(leg.outcome), self._time_ns))
            if true_path:
                self._add(TRUTH_TOPIC, {"path": [[round(value, 4) for value in point] for point in true_path]})
            self._writer.flush()  # type: ignore[no-untyped-call]
        # The writer lists every chunk even with no index to write, and offers no public way to drop that list.
        getattr(self._writer, "_Writer__chunk_indices", []).clear()

    def add_coverage(self, swept: SweptMap, time_s: float) -> None:
        """Logged ever less often, so that a long run's log is not mostly pictures."""
        if time_s >= self._coverage_due_s:
            self._coverage_due_s = max(time_s + COVERAGE_EVERY_S, time_s * 1.05)
            with self._storing():
                self._add(foxglove.COVERAGE_TOPIC, foxglove.coverage_message(swept, self._time_ns))

    def close(self, end: RunEnd, swept: SweptMap) -> None:
        try:
            with self._storing():
                self._add(foxglove.COVERAGE_TOPIC, foxglove.coverage_message(swept, self._time_ns))
                self._add(END_TOPIC, end.model_dump(mode="json"))
                self._writer.finish()  # type: ignore[no-untyped-call]
                self._file.flush()
                os.fsync(self._file.fileno())
        finally:
            self._close_file()

    def _close_file(self) -> None:
        self._closing.set()
        self._syncer.join()
        with suppress(OSError):  # it only repeats an error that has been raised
            self._file.close()
