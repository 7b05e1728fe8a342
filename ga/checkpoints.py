"""A training run on disk: a folder with the search's state and the history. Plain JSON, replaced atomically."""

import json
import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import Field

from ga.loop import Generation
from robot.errors import InputError, StorageError
from robot.files import StrPath, read_bytes, read_json, replace_text, storing
from robot.records import Record

FORMAT = "evosweep-checkpoint"
VERSION = 1
MAX_CHECKPOINT_BYTES = 1_000_000_000
STATE_FILE = "checkpoint.json"
HISTORY_FILE = "history.jsonl"
LOCK_FILE = "checkpoint.lock"


class Checkpoint(Record):
    format: str = FORMAT
    version: int = VERSION
    settings: dict[str, Any]
    maps: list[str]  # a digest of each
    generations: int = Field(0, ge=0)
    train_s: float = Field(0.0, ge=0)
    finished: bool = False
    search: dict[str, Any] | None = None  # None before the first generation


class CheckpointFolder:
    """The history is only added to, so a save costs the same however long the run. The state says how much counts."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        self.files = [self.path / STATE_FILE, self.path / HISTORY_FILE]
        self._saved_rows = self._saved_bytes = 0
        self._lock: FileLock | None = None

    def lock(self) -> None:
        """Keep other trainings out until `unlock`, or until this process ends in any way. Raises StorageError."""
        with storing(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            self._lock = self._lock or FileLock(self.path / LOCK_FILE, thread_local=False)
            try:
                self._lock.acquire(blocking=False)
            except Timeout:
                raise StorageError(
                    f"{self.path}: another training is using this checkpoint. Wait for it to end, "
                    "or give this one another --out or --checkpoint."
                ) from None

    def unlock(self) -> None:
        if self._lock:
            self._lock.release(force=True)

    @property
    def holds_work(self) -> bool:
        history = self.path / HISTORY_FILE
        return history.is_file() and history.stat().st_size > 0

    def copy_to(self, folder: Path) -> None:
        with storing(folder):
            folder.mkdir()
            for file in filter(Path.exists, self.files):
                shutil.copy2(file, folder)

    def load(self) -> Checkpoint | None:
        file = self.path / STATE_FILE
        if not file.exists():
            return None
        data = read_json(file, MAX_CHECKPOINT_BYTES)
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise InputError(f"{file}: not an evosweep checkpoint. Choose another folder with --checkpoint.")
        if data.get("version") != VERSION:
            raise InputError(f"{file}: checkpoint version {data.get('version')} is not {VERSION}. Upgrade evosweep.")
        return Checkpoint.parse(data, file)

    def history(self, checkpoint: Checkpoint) -> list[Generation]:
        """The rows that the checkpoint counts. Later saves go on from them."""
        file = self.path / HISTORY_FILE
        count = checkpoint.generations
        lines = read_bytes(file, MAX_CHECKPOINT_BYTES).splitlines(keepends=True)[:count] if count else []
        try:
            rows = [Generation(*json.loads(line)) for line in lines]
        except (ValueError, TypeError):
            rows = []
        if len(rows) != count:
            raise InputError(f"{file}: the history is damaged. Delete {self.path} and train again.")
        self._saved_rows, self._saved_bytes = count, sum(map(len, lines))
        return rows

    def save(self, checkpoint: Checkpoint, history: Sequence[Generation]) -> None:
        if new_rows := history[self._saved_rows :]:
            lines = "".join(json.dumps(row) + "\n" for row in new_rows).encode()
            with storing(self.path / HISTORY_FILE), (self.path / HISTORY_FILE).open("ab") as file:
                file.truncate(self._saved_bytes)
                file.write(lines)
                file.flush()
                os.fsync(file.fileno())
            self._saved_rows, self._saved_bytes = len(history), self._saved_bytes + len(lines)
        replace_text(self.path / STATE_FILE, json.dumps(dict(checkpoint), separators=(",", ":")))
