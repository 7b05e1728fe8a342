"""The contracts of a chassis: its driver, which the run loop calls, and all that belongs to its kind."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from firmware_bridge.link import Device, Link
from robot.errors import ChassisError, InputError
from robot.language import NAME
from robot.motion import Motion, Outcome, Reading
from robot.profile import RobotProfile, Sensor
from robot.signals import StopRequest

type Status = dict[str, int | str | list[str]]


class ChassisInfo(NamedTuple):
    name: str
    sensors: tuple[Sensor, ...]
    profile: RobotProfile | None  # None if the chassis does not know its own size and speeds
    can_dock: bool = False
    counts_truly: bool = False  # as a simulated body does, so no robot's calibration applies to it
    # If it is on its dock: how far straight out it goes by itself, to face away from it. No outcome counts that.
    undock_mm: int = 0


class Chassis(ABC):
    """A driver. One thread calls it, and any method but `halt` may raise ChassisError.

    Only `poll` keeps the wheels turning: when the caller dies or hangs, the chassis stops.
    """

    longest_search_s = 900.0  # for its dock. The run shortens it where there are zones to keep out of
    _stop_confirmed: bool | None = None

    @property
    def health(self) -> Counter[str]:
        """Counts of what has happened on the link, such as frames that arrived damaged."""
        return Counter()

    @property
    def status(self) -> Status:
        """What `check` shows beside the readings, by name."""
        return {}

    @property
    def can_drive(self) -> bool:
        """After End.BATTERY or End.OVERCURRENT: whether it takes more motions, to get home."""
        return False

    @property
    def is_docked(self) -> bool:
        """After `halt`: whether it is known to be on its charger."""
        return False

    @abstractmethod
    def connect(self) -> ChassisInfo:
        """Find the chassis, without moving it. From here on `poll` gives readings."""

    @abstractmethod
    def prepare(self, profile: RobotProfile) -> None:
        """Get ready to clean at this profile's speeds and with its calibration, brushes on."""

    @abstractmethod
    def begin(self, motion: Motion) -> None:
        """Start a motion, once the one before has given its outcome."""

    @abstractmethod
    def poll(self) -> list[Reading | Outcome]:
        """Wait at most 0.1 s for news. Each motion gives exactly one outcome."""

    @abstractmethod
    def stop(self) -> bool:
        """Stop the wheels and brushes for good, and say whether the chassis confirmed it. Only `halt` calls it."""

    def halt(self) -> bool:
        """Safe at any time. A second call only repeats the answer."""
        if self._stop_confirmed is None:
            try:
                self._stop_confirmed = bool(self.stop())
            except ChassisError:
                self._stop_confirmed = False
        return self._stop_confirmed

    def dock(self) -> None:
        """After `halt`, send it home to charge. Only for a chassis that `can_dock`."""
        raise NotImplementedError

    def wait_for_dock(self, stop: StopRequest) -> bool | None:
        """After `dock`, wait at most `longest_search_s`, and say whether it is on its charger. None if it cannot tell.

        False means that it was told to stop again, and `halt` then says whether it confirmed that.
        """
        return None


class Fault(NamedTuple):
    meaning: str  # of its rate
    most: float = 1.0


@dataclass(frozen=True)
class ChassisKind:
    """See docs/own-chassis.md."""

    name: str
    driver: Callable[[Link], Chassis]
    emulator: Callable[..., Device] | None = None  # is given an Emulation
    profile: RobotProfile | None = None  # of its emulator, and for `--robot NAME`
    faults: Mapping[str, Fault] | None = None  # of its emulator; by default those of the simulated body
    baud: int = 115_200
    needs_port: bool = True
    needs_floor: bool = False  # its emulator cannot drive in a grid room
    split_frames: Callable[[bytes], list[bytes]] | None = None  # if one frame may overtake another on a bad link

    def __post_init__(self) -> None:
        if not re.fullmatch(NAME, self.name):  # it also names the file of its calibration
            raise InputError(f"chassis {self.name!r:.60}: name it with up to 40 of a to z, digits and _.")

    def open(self, link: Link) -> Chassis:
        """A driver for one connection."""
        if not isinstance(chassis := self.driver(link), Chassis):
            raise InputError(f"chassis {self.name}: its driver is no `evosweep.Chassis`. Derive it from that class.")
        chassis._stop_confirmed = None  # one that has been used before must stop again
        return chassis
