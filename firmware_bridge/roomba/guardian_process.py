"""Stops the robot when the process that drives it dies or hangs. A script, so that it starts fast.

Its arguments are the stop commands in hex, and then either a file descriptor, or a port's name and baud rate.
It says READY, and then TRIPPED if it has to act. It hears one byte for each turn of the control loop.
"""

import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

READY, TRIPPED = b"r", b"t"
MOVING, RESTING, DISMISSED = b"m", b"s", b"d"
# How long the control loop may be away. It decides at rest, which can take a while on a small computer.
PATIENCE_S = {MOVING: 0.25, RESTING: 5.0}

_REPEATS = 3
_PAUSE_S = 0.025  # a robot needs 20 ms after a change of mode
_REOPEN_S = 2.0


def send_stop(write: Callable[[bytes], object], commands: list[bytes]) -> None:
    """Nothing confirms these commands, so they are repeated."""
    for command in commands * _REPEATS:
        with suppress(OSError):
            write(command)
        time.sleep(_PAUSE_S)


def _is_dismissed() -> bool:
    """Wait until the control loop signs off, or fails."""
    heard: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:  # a thread, since Windows cannot wait on a pipe with a timeout
        while data := os.read(0, 4096):
            heard.put(data[-1:])
        heard.put(b"")

    threading.Thread(target=listen, daemon=True).start()
    word = RESTING
    os.write(1, READY)
    with suppress(queue.Empty):
        while word in PATIENCE_S:
            word = heard.get(timeout=PATIENCE_S[word])
    return word == DISMISSED


def _reopen_and_stop(name: str, baud: int, commands: list[bytes]) -> None:
    import serial

    deadline_s = time.monotonic() + _REOPEN_S
    while time.monotonic() < deadline_s:
        with suppress(OSError), serial.serial_for_url(name, baud) as port:
            send_stop(port.write, commands)
            return
        time.sleep(_PAUSE_S)


def main(commands_hex: str, port: str, baud: str | None = None) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a service manager signals every process at once
    commands = [bytes.fromhex(command) for command in commands_hex.split(",")]
    if _is_dismissed():
        return
    with suppress(OSError):
        os.write(1, TRIPPED)
    if baud:
        _reopen_and_stop(port, int(baud), commands)
    else:
        send_stop(lambda command: os.write(int(port), command), commands)


if __name__ == "__main__":
    main(*sys.argv[1:])
