"""The contracts of the two ends of a byte stream."""

from abc import ABC, abstractmethod
from typing import Protocol

from robot.motion import PathKeeper


class Link(Protocol):
    """The host's end: a serial port, or an emulator on a virtual clock. Raises ChassisError once it is lost."""

    name: str
    is_virtual: bool  # there is no port, and every run can pass the same bytes

    def now_s(self) -> float:
        """A monotonic clock. Drivers use no other."""

    def write(self, data: bytes) -> None: ...

    def read(self, timeout_s: float) -> bytes:
        """What has arrived, as soon as there is anything, or nothing after the timeout."""

    def set_wake_line(self, asserted: bool) -> None:
        """Set RTS and DTR, where the port has them."""

    def close(self) -> None: ...


class Device(PathKeeper, ABC):
    """An emulated chassis's end. It does no I/O, and its clock starts at 0.

    Time in its path counts only while the robot is at work, so it agrees with the sum of the outcomes' durations.
    """

    @abstractmethod
    def exchange(self, received: bytes, now_s: float) -> bytes:
        """Run up to `now_s`, take the bytes that arrive at that moment, and return all that it has sent."""

    @abstractmethod
    def next_event_s(self) -> float:
        """When it next needs `exchange` even if nothing arrives. May be infinite."""

    @property
    @abstractmethod
    def moving(self) -> bool: ...

    def set_wake_line(self, asserted: bool, now_s: float) -> None:
        """Usually nothing is wired to it."""

    def restart(self, now_s: float) -> None:
        """Lose power for an instant."""
