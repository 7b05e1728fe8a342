"""A bad cable and a shaky power supply, round any emulated chassis. No I/O."""

import heapq
import itertools
import math
from collections.abc import Callable
from random import Random

from firmware_bridge.chassis import Fault
from firmware_bridge.link import Device
from robot.errors import ChassisError
from robot.motion import PathPoint

LONGEST_DELAY_S = 0.1
BOOT_S = 0.2  # after a restart in mid-run
CLOSED_AFTER_S = 2.0  # a pseudo-terminal does not tell when it is opened, so a line idle this long counts as closed
RUN_ON_S = 1.0  # how long an unplugged chassis is left to itself
BOOT_TEXT = b"\x00\xfe\xc0\x80bootloader 2.1\r\nreset cause: power-on\r\n\xdbstarting\r\n"

LINK_FAULTS = {
    "corrupt": Fault("the chance that a byte is changed"),
    "drop": Fault("the chance that a byte is lost"),
    "noise": Fault("the chance that a stray byte follows a byte"),
    "duplicate": Fault("the chance that a frame arrives twice"),
    "delay": Fault(f"the chance that a frame is up to {LONGEST_DELAY_S:g} s late"),
    "bursts": Fault("the seconds for which the chassis's bytes are held, to arrive together"),
    "boot-text": Fault("1 for text whenever the chassis starts"),
    "restart-on-open": Fault("the seconds for which the chassis is deaf once the port opens", 3),
    "restart": Fault("the seconds of driving after which the chassis restarts", math.inf),
    "unplug": Fault("the seconds of driving after which the port is lost", math.inf),
}

SplitFrames = Callable[[bytes], list[bytes]]


class _ByteFault:
    """Strikes each byte with a chance. It draws the gaps between strikes, so sound bytes cost nothing."""

    def __init__(self, chance: float, random: Random, strike: Callable[[int], list[int]]) -> None:
        self._random, self._strike = random, strike
        self._strikes_per_byte = -math.log1p(-chance) if chance < 1 else math.inf
        self._gap = self._draw_gap()

    def _draw_gap(self) -> int:
        return int(min(self._random.expovariate(self._strikes_per_byte), 1e18))

    def apply(self, data: bytes) -> bytes:
        result, start = b"", 0
        while (struck := start + self._gap) < len(data):
            result += data[start:struck] + bytes(self._strike(data[struck]))
            start, self._gap = struck + 1, self._draw_gap()
        self._gap -= len(data) - start
        return result + data[start:]


class Wire:
    """One direction of a link. With `split`, frames overtake a late one. Without, each burst is a frame, in order."""

    def __init__(
        self, faults: dict[str, float], random: Random, split: SplitFrames | None, burst_s: float = 0.0
    ) -> None:
        strikes: dict[str, Callable[[int], list[int]]] = {
            "corrupt": lambda byte: [byte ^ random.randrange(1, 256)],
            "drop": lambda byte: [],
            "noise": lambda byte: [byte, random.randrange(256)],
        }
        self._byte_faults = [_ByteFault(faults[name], random, strikes[name]) for name in strikes if faults.get(name)]
        self._duplicate, self._delay = faults.get("duplicate", 0.0), faults.get("delay", 0.0)
        self._random, self._split, self._burst_s = random, split, burst_s
        self._in_flight: list[tuple[float, int, bytes]] = []  # a heap, by when each is due
        self._order = itertools.count()
        self._blocked_until_s = 0.0

    def next_due_s(self) -> float:
        return self._in_flight[0][0] if self._in_flight else math.inf

    def carry(self, data: bytes, now_s: float) -> bytes:
        """Put bytes in at one end, and take what comes out at the other by now."""
        if self._duplicate or self._delay or self._burst_s:
            if data:
                self._launch(data, now_s)
            data = b""
            while self.next_due_s() <= now_s:
                data += heapq.heappop(self._in_flight)[2]
        for fault in self._byte_faults if data else ():
            data = fault.apply(data)
        return data

    def _launch(self, data: bytes, now_s: float) -> None:
        draw = self._random.random
        for frame in self._split(data) if self._split else [data]:
            for _ in range(2 if draw() < self._duplicate else 1):
                due_s = now_s + (draw() * LONGEST_DELAY_S if draw() < self._delay else 0.0)
                if self._burst_s:
                    due_s = math.ceil(due_s / self._burst_s) * self._burst_s
                if not self._split:
                    due_s = self._blocked_until_s = max(due_s, self._blocked_until_s)
                heapq.heappush(self._in_flight, (due_s, next(self._order), frame))


class FaultyLink(Device):
    """`device` as a host sees it through the LINK_FAULTS among `faults`. A rate of 0 is no fault."""

    def __init__(self, device: Device, faults: dict[str, float], seed: int, split: SplitFrames | None = None) -> None:
        self.device = device
        self._inward = Wire(faults, Random(f"{seed} in"), split)
        self._outward = Wire(faults, Random(f"{seed} out"), split, faults.get("bursts", 0.0))
        self._boot_text = BOOT_TEXT if faults.get("boot-text") else b""
        self._deaf_on_open_s = faults.get("restart-on-open", 0.0)
        self._restart_after_s = faults.get("restart") or math.inf
        self._unplug_after_s = faults.get("unplug") or math.inf
        self._now_s = self._driven_s = 0.0
        self._closed_at_s = 0.0
        self._boots_at_s = math.inf  # finite while it is starting up
        self._unplugged = False
        self._path: list[PathPoint] = []

    @property
    def moving(self) -> bool:
        return self.device.moving

    def set_wake_line(self, asserted: bool, now_s: float) -> None:
        if not self._unplugged:
            self.device.set_wake_line(asserted, now_s)

    def take_path(self) -> list[PathPoint]:
        self._note_path()
        return super().take_path()

    def next_event_s(self) -> float:
        if self._unplugged:
            return self._now_s
        due_s = min(self.device.next_event_s(), self._inward.next_due_s(), self._outward.next_due_s(), self._boots_at_s)
        left_s = min(self._restart_after_s, self._unplug_after_s) - self._driven_s
        return min(due_s, self._now_s + max(left_s, 1e-6)) if self.device.moving else due_s

    def exchange(self, received: bytes, now_s: float) -> bytes:
        if self._unplugged:
            raise _unplugged_error()
        if self.device.moving:
            self._driven_s += now_s - self._now_s
        self._now_s = now_s
        sent = self._open(now_s) if received and now_s >= self._closed_at_s else b""
        if now_s >= self._boots_at_s:
            self._boots_at_s, sent = math.inf, self._boot_text
        arrived = self._inward.carry(received, now_s)
        sent += self.device.exchange(arrived if self._boots_at_s == math.inf else b"", now_s)
        self._note_path()
        if self._driven_s >= self._unplug_after_s:
            self._unplugged = True
            self.device.exchange(b"", now_s + RUN_ON_S)
            raise _unplugged_error()
        if self._driven_s >= self._restart_after_s:
            self._restart_after_s, sent = math.inf, b""
            self.restart(now_s)
        if received or sent:
            self._closed_at_s = now_s + CLOSED_AFTER_S
        return self._outward.carry(sent, now_s)

    def _open(self, now_s: float) -> bytes:
        if not self._deaf_on_open_s:
            return self._boot_text
        self.restart(now_s, self._deaf_on_open_s)
        return b""

    def restart(self, now_s: float, deaf_s: float = BOOT_S) -> None:
        self.device.restart(now_s)
        self._boots_at_s = now_s + deaf_s

    def _note_path(self) -> None:
        """A chassis that answers at once is never seen moving, so its path tells how long it has driven."""
        if path := self.device.take_path():
            self._path += path
            self._driven_s = max(self._driven_s, path[-1][0])


def _unplugged_error() -> ChassisError:
    return ChassisError(
        "emulator: the port was lost (the unplug fault pulled the cable). Start a new run.", "port_lost"
    )
