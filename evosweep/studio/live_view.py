"""The window of `run --watch`. It is a process of its own: see `live`."""

import json
import os
import signal
import sys
import threading
import time
from contextlib import suppress

from evosweep.studio.following import Follower
from robot.errors import InputError
from robot.motion import Reading
from robot.notes import note
from sim.drawing.canvas import Canvas
from sim.drawing.player import Player
from sim.drawing.recording import Recording
from sim.drawing.widgets import Control, draw_frame
from sim.drawing.window import NoDisplayError, Window, display

LOOK_EVERY_S = 0.1
LOOKING_SHARE = 0.25  # of the time, however long the log grows
CATCH_UP_S = 0.3


class LiveView:
    drawing_share = 0.3  # the control loop may share a core with it

    def __init__(self) -> None:
        self.closed = False
        self.news: tuple[Recording, str] | None = None
        self.player: Player | None = None
        self._following = True
        self._shown_s = 0.0
        self._stop = Control("s", "Stop the robot", lambda: print("stop", flush=True), on=True)

    def advance(self, elapsed_s: float) -> None:
        if self.news is None:
            return
        recording, ending = self.news
        if self.player is None:
            self.player, self._following = Player(recording, ""), not ending
        player = self.player
        self._following = player.at_end or (self._following and player.time_s >= self._shown_s)
        player.recording, player.ending, player.title = recording, ending, "The run is over" if ending else "Live"
        player.more_controls = [] if ending else [self._stop]
        if self._following and not player.paused:
            player.seek(player.time_s + elapsed_s * max(1, (recording.duration_s - player.time_s) / CATCH_UP_S))
        else:
            player.advance(elapsed_s)
        self._shown_s = player.time_s
        self.closed |= player.closed

    def draw(self, canvas: Canvas) -> None:
        if self.player:
            self.player.draw(canvas)
        else:
            close = Control("escape", "Close", lambda: setattr(self, "closed", True))
            draw_frame(canvas, "Waiting for the robot's first motion", "", [self._stop, close])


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
                    threading.Thread(target=self._follow, args=[Follower(message)], daemon=True).start()
                elif message:
                    self._reading = Reading(*message)
        self._view.closed = True

    def _follow(self, follower: Follower) -> None:
        while not (self._view.news and self._view.news[1]):
            began_s = time.monotonic()
            with suppress(InputError, OSError):
                self._view.news = follower.look(self._reading)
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
