"""The contracts of the two ends of a byte stream."""

from typing import Protocol


class Link(Protocol):
    """The host's end: a serial port, or an emulator on a virtual clock. Raises ChassisError once it is lost."""

    @property
    def name(self) -> str: ...

    def now_s(self) -> float:
        """A monotonic clock. Drivers use no other."""

    def write(self, data: bytes) -> None: ...

    def read(self, timeout_s: float) -> bytes:
        """What has arrived, as soon as there is anything, or nothing after the timeout."""

    def set_wake_line(self, asserted: bool) -> None:
        """Set RTS and DTR, where the port has them."""

    def close(self) -> None: ...


class Device(Protocol):
    """An emulated chassis's end. It does no I/O, and its clock starts at 0."""

    def exchange(self, received: bytes, now_s: float) -> bytes:
        """Run up to `now_s`, take the bytes that arrive at that moment, and return all that it has sent."""

    def next_event_s(self) -> float:
        """When it next needs `exchange` even if nothing arrives. May be infinite."""

    def set_wake_line(self, asserted: bool, now_s: float) -> None: ...

    def take_path(self) -> list[tuple[float, float, float]]:
        """The true (time_s, x_m, y_m) since the last call, in the map's frame and at most 5 cm apart.

        Time counts only while the robot is at work, so it agrees with the sum of the outcomes' durations.
        """

    @property
    def moving(self) -> bool: ...
