"""The run's end of a live window. It imports no pygame, and the control loop never waits for it.

The window is another process, which reads the log as it grows. A thread sends it the log's name and then the latest
reading, a line of JSON each, and the line "stop" coming back asks for a stop.
"""

import json
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

from firmware_bridge.run import Run
from robot.errors import note
from robot.signals import REASONS, StopRequest

READING_EVERY_S = 0.1


class LiveWindow:
    """Enter it before the run and call `begin` as that starts. Leaving waits until the user closes the window."""

    def __init__(self, stop: StopRequest) -> None:
        self._stop = stop

    def __enter__(self) -> Self:
        command = [sys.executable, "-P", "-m", "evosweep.cli.live_window"]
        self._process = subprocess.Popen(command, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        threading.Thread(target=self._listen, daemon=True).start()
        return self

    def begin(self, run: Run) -> None:
        threading.Thread(target=self._send, args=[run], daemon=True).start()

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            if b"stop" in map(bytes.strip, lines):
                self._stop.request()

    def _send(self, run: Run) -> None:
        assert self._process.stdin
        message: object = str(Path(run.log_path).absolute())
        with suppress(OSError), self._process.stdin as pipe:  # the window may close at any time
            while True:
                pipe.write(json.dumps(message).encode() + b"\n")
                time.sleep(READING_EVERY_S)
                message = run.progress.reading

    def __exit__(self, error: object, *details: object) -> None:
        with suppress(KeyboardInterrupt):
            if error is None and self._stop.reason not in REASONS.values():
                try:
                    self._process.wait(1)
                except subprocess.TimeoutExpired:
                    note("The run is over. Close its window to finish.")
                    self._process.wait()
        self._process.kill()
        self._process.wait()
