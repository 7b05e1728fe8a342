"""The program behind `run --watch`, which `firmware_bridge.live` starts and feeds."""

import json
import os
import signal
import sys
import threading
import time
from contextlib import suppress

from firmware_bridge.validation.tail import LogTail
from robot.errors import InputError, note
from robot.motion import Reading
from sim.drawing.window import NoDisplayError, Window, display
from sim.views.live import LiveView

LOOK_EVERY_S = 0.1
LOOKING_SHARE = 0.25  # of the time, however long the log grows


class Feed:
    """Takes the run's messages, and keeps a view's news fresh."""

    def __init__(self, view: LiveView) -> None:
        self._view = view
        self._reading: Reading | None = None

    def listen(self) -> None:
        # Unbuffered, because a thread that waits on `sys.stdin` holds a lock that Python needs in order to exit.
        with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as lines:
            for message in map(json.loads, lines):
                if isinstance(message, str):
                    threading.Thread(target=self._keep_looking, args=[LogTail(message)], daemon=True).start()
                elif message:
                    self._reading = Reading(*message)
        self._view.closed = True

    def _keep_looking(self, tail: LogTail) -> None:
        while not (self._view.news and self._view.news[1]):
            began_s = time.monotonic()
            with suppress(InputError, OSError):
                self._view.news = tail.look(self._reading)
            time.sleep(max(LOOK_EVERY_S, (time.monotonic() - began_s) * (1 / LOOKING_SHARE - 1)))


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the run, which then closes this window
    if sys.platform != "win32":
        os.nice(10)
    view = LiveView()
    threading.Thread(target=Feed(view).listen, daemon=True).start()
    try:
        with display():
            Window(view, "run").show()
    except NoDisplayError:
        note(
            "There is no display, so --watch shows nothing. Draw the run later with `evosweep replay LOG --save FILE`."
        )


if __name__ == "__main__":
    main()
