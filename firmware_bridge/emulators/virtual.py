"""A link to an emulator in the same process, on a clock that jumps from one event to the next."""

from firmware_bridge.link import Device


class VirtualLink:
    name, is_virtual = "emulator", True

    def __init__(self, device: Device) -> None:
        self.device = device
        self._now_s = 0.0
        self.unread = b""

    def now_s(self) -> float:
        return self._now_s

    def write(self, data: bytes) -> None:
        self.unread += self.device.exchange(data, self._now_s)

    def read(self, timeout_s: float) -> bytes:
        deadline_s = self._now_s + timeout_s
        data, self.unread = self.unread, b""
        while not data:
            event_s = self.device.next_event_s()
            if event_s > deadline_s:
                self._now_s = deadline_s + 1e-9  # so that rounding never leaves a wait just short of its end
                break
            if event_s > self._now_s:
                self._now_s = event_s
            data = self.device.exchange(b"", self._now_s)
        return data

    def set_wake_line(self, asserted: bool) -> None:
        self.device.set_wake_line(asserted, self._now_s)

    def close(self) -> None:
        """There is nothing to release."""
