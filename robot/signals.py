"""Turns the signals that would end the process into a request to stop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, Self

REASONS = {
    "SIGINT": "interrupted",
    "SIGBREAK": "interrupted",
    "SIGQUIT": "interrupted",
    "SIGTERM": "terminated",
    "SIGHUP": "hung_up",
}


class StopRequest:
    """While entered on the main thread, it catches those signals. Any thread may call `request`."""

    def __init__(self) -> None:
        self.reason: str | None = None
        self.only_once = False  # let a second signal end the process; never while a robot can move
        self._caught: int | None = None
        self._earlier_handlers: dict[int, Any] = {}

    def request(self, reason: str = "stop_requested") -> None:
        self.reason = self.reason or reason

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for name in REASONS:
                number = getattr(signal, name, None)
                under_nohup = name == "SIGHUP" and number and signal.getsignal(number) == signal.SIG_IGN
                if number and not under_nohup:
                    self._earlier_handlers[number] = signal.signal(number, self._catch)
        return self

    def _catch(self, number: int, frame: FrameType | None) -> None:
        self._caught = self._caught or number
        self.request(REASONS[signal.Signals(number).name])
        if self.only_once:
            self.__exit__()

    def __exit__(self, *error: object) -> None:
        while self._earlier_handlers:
            signal.signal(*self._earlier_handlers.popitem())

    def pass_on(self) -> None:
        """Give the signal that was caught, if any, to the program's own handler."""
        if self._caught:
            signal.raise_signal(self._caught)


@contextmanager
def stopping(callers: StopRequest | None) -> Iterator[StopRequest]:
    """The caller's own request, or else one that passes its signal on once all is wound up."""
    stop = callers or StopRequest()
    yield stop
    if not callers:
        stop.pass_on()
