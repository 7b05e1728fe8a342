"""The control loop: decide, drive, log, and stop the robot on every way out."""

from collections.abc import Callable
from dataclasses import dataclass

from firmware_bridge.chassis import Chassis
from firmware_bridge.link import Link
from firmware_bridge.logs.records import RunEnd, RunHeader
from firmware_bridge.logs.writing import LogWriter
from firmware_bridge.motions import REMEDIES, BumperWatch, perform
from robot.controller import Controller, Finish
from robot.errors import ChassisError, StorageError
from robot.files import StrPath
from robot.legs import Leg
from robot.maps.swept import SweptMap
from robot.motion import LAST_OBSTACLE, End, Motion, PathPoint, Reading
from robot.signals import StopRequest
from robot.track import Track

VIRTUAL_LEGS_AT_ONCE = 32


@dataclass
class RunProgress:
    """Kept up to date by the control loop, for any thread to read."""

    steps: int = 0
    time_s: float = 0.0
    swept_m2: float = 0.0
    bumps: int = 0
    reading: Reading | None = None
    # Of a policy that uses a map.
    found: bool = False
    coverage: float | None = None
    is_home: bool = False  # it has driven back to its start


class Run:
    """One run of a connected chassis."""

    def __init__(
        self,
        chassis: Chassis,
        link: Link,
        header: RunHeader,
        log_path: StrPath,
        stop: StopRequest,
        take_true_path: Callable[[], list[PathPoint]] = list,
        on_leg: Callable[[Leg], object] | None = None,
        controller: Controller | None = None,
    ) -> None:
        self.progress, self.log_path = RunProgress(), log_path
        self._chassis, self._link, self._header, self._stop = chassis, link, header, stop
        self._take_true_path, self._on_leg = take_true_path, on_leg
        self._journey = header.new_journey(controller)
        self._swept = SweptMap(header.policy, header.profile)
        self._bumpers = BumperWatch(link.name)
        self._latest_leg: Leg | None = None
        self._unswept: list[Leg] = []

    def drive(self) -> RunEnd:
        """Run to the end. Once the log exists, a fault of the chassis or the disk is reported in the result."""
        self._log = LogWriter(self.log_path, self._header)
        finish, message = Finish("error", cut_short=True), "The program failed."
        try:
            self._chassis.prepare(self._header.profile)
            finish = self._control()
            remedy = REMEDIES.get(finish.reason)
            message = f"{self._link.name}: {remedy}, then start a new run." if remedy else ""
        except ChassisError as error:
            finish, message = Finish(error.reason, cut_short=True), str(error)
        except StorageError as error:
            finish, message = Finish("log_not_written", cut_short=True), str(error)
        finally:
            confirmed = self._chassis.halt()
            end = self._close_log(finish, message, confirmed)
        return end

    def _close_log(self, finish: Finish, message: str, stop_confirmed: bool) -> RunEnd:
        self._account()
        self._sweep()
        end = RunEnd(
            stop_reason=finish.reason,
            cut_short=finish.cut_short,
            message=message,
            stop_confirmed=stop_confirmed,
            steps=self.progress.steps,
            health=dict(self._chassis.health),
        )
        try:
            self._log.close(end, self._swept)
        except StorageError as error:
            return end.model_copy(update={"stop_reason": "log_not_written", "cut_short": True, "message": str(error)})
        return end

    def _control(self) -> Finish:
        journey = self._journey
        while isinstance(journey.next, Motion):
            outcome = perform(
                self._chassis,
                self._link,
                self._header.profile,
                journey.next,
                self._stop,
                self._meanwhile,
                self._take_reading,
            )
            if outcome is None:
                return Finish(self._stop.reason or "", cut_short=True)
            leg = self._latest_leg = journey.record(outcome)
            self._log.add_leg(leg, self._take_true_path())
            if outcome.end > LAST_OBSTACLE and not self._chassis.can_drive:
                return Finish(End(outcome.end).reason, cut_short=True)
            self._bumpers.check(outcome)
            journey.decide(leg)
            self.progress.is_home = journey.controller.is_home
            self.progress.found = bool(journey.controller.pose_on_map)
            self.progress.coverage = journey.controller.coverage
        return journey.next

    def _meanwhile(self) -> None:
        """The chassis is busy now, so this costs the robot no time."""
        self._account()
        if self.progress.time_s >= self._log.coverage_due_s:
            self._sweep()
            self._log.add_coverage(self._swept, self.progress.time_s)

    def _take_reading(self, reading: Reading) -> None:
        self.progress.reading = reading
        self._bumpers.see(reading.bumpers)
        self._log.add_reading(reading)

    def _account(self) -> None:
        """Add the latest leg to the progress."""
        if leg := self._latest_leg:
            self._latest_leg = None
            self._unswept.append(leg)
            # On a virtual clock the host's time is all that passes, and legs are swept far quicker together.
            if not self._link.is_virtual or len(self._unswept) == VIRTUAL_LEGS_AT_ONCE:
                self._sweep()
            self.progress.steps, self.progress.time_s = leg.step, leg.time_s
            self.progress.bumps += leg.bumped
            if self._on_leg:
                self._on_leg(leg)

    def _sweep(self) -> None:
        if self._unswept:
            self._swept.add(Track.of(self._unswept))
            self._unswept.clear()
            self.progress.swept_m2 = self._swept.area_m2
