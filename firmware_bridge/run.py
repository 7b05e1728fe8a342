"""The control loop: decide, drive, log, and stop the robot on every way out."""

from collections.abc import Callable
from dataclasses import dataclass

from firmware_bridge.chassis import Chassis
from firmware_bridge.link import Link
from firmware_bridge.logs.records import RunEnd, RunHeader
from firmware_bridge.logs.writing import LogWriter
from firmware_bridge.signals import StopRequest
from firmware_bridge.swept import SweptMap, Track
from robot.controller import Finish
from robot.controllers import make_controller
from robot.errors import ChassisError, StorageError
from robot.files import StrPath
from robot.legs import Journey, Leg
from robot.motion import Motion, Outcome, Reading

TruePath = list[tuple[float, float, float]]

# A motion is overdue after this many times its time at the profile's speeds, plus the grace.
OVERDUE_FACTOR = 4
OVERDUE_GRACE_S = 10.0
MAX_PUSH_MM = 100  # forwards, with a bumper pressed or a cliff in sight

REMEDIES = {
    "stall": "The wheels stalled. Free the robot",
    "lifted": "The robot was lifted, or a wheel dropped. Set it on level floor",
    "battery": "The battery is low. Charge it",
    "button": "A button on the robot was pressed. Leave the buttons alone",
    "watchdog": "The chassis stopped because the host went quiet. Check the cable and the host's load",
    "overcurrent": "A motor drew too much current. Clear the brushes and wheels",
    "stopped": "The chassis stopped by itself. Check that no other program talks to it",
}


@dataclass
class RunProgress:
    """Kept up to date by the control loop, for any thread to read."""

    steps: int = 0
    time_s: float = 0.0
    swept_m2: float = 0.0
    bumps: int = 0
    reading: Reading | None = None


def new_journey(header: RunHeader) -> Journey:
    controller = make_controller(header.policy, header.profile, header.blind, header.seed)
    return Journey(controller, header.max_steps, header.max_s)


class Run:
    """One run of a connected chassis."""

    def __init__(
        self,
        chassis: Chassis,
        link: Link,
        header: RunHeader,
        stop: StopRequest,
        take_true_path: Callable[[], TruePath] = list,
        on_leg: Callable[[Leg], object] | None = None,
    ) -> None:
        self.progress = RunProgress()
        self._chassis, self._link, self._header, self._stop = chassis, link, header, stop
        self._take_true_path, self._on_leg = take_true_path, on_leg
        self._journey = new_journey(header)
        self._swept = SweptMap(header.policy, header.profile)
        self._latest_leg: Leg | None = None
        self._pushing_from_mm: int | None = None

    def drive(self, log_path: StrPath) -> RunEnd:
        """Run to the end. Once the log exists, a fault of the chassis or the disk is reported in the result."""
        self._log = LogWriter(log_path, self._header)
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
            outcome = self._perform(journey.next)
            if outcome is None:
                return Finish(self._stop.reason or "", cut_short=True)
            leg = self._latest_leg = journey.record(outcome)
            self._log.add_leg(leg, self._take_true_path())
            journey.decide(leg)
        return journey.next

    def _perform(self, motion: Motion) -> Outcome | None:
        """The motion's outcome, or None if a stop was asked for first."""
        if self._stop.reason:
            return None
        self._chassis.begin(motion)
        overdue_s = self._link.now_s() + OVERDUE_GRACE_S + OVERDUE_FACTOR * self._expected_s(motion)
        # The chassis is busy now, so this costs the robot no time.
        self._account()
        self._log.add_coverage(self._swept, self.progress.time_s)
        self._pushing_from_mm = None
        outcome = None
        while not self._stop.reason:
            for news in self._chassis.poll():
                if isinstance(news, Outcome):
                    outcome = news
                else:
                    self._take_reading(news)
            if outcome:
                break
            if self._link.now_s() > overdue_s:
                raise ChassisError(
                    f"{self._link.name}: a motion took far too long. Check that the wheels turn freely, "
                    "and that the robot profile's speeds are true.",
                    "motion_overdue",
                )
        return outcome

    def _expected_s(self, motion: Motion) -> float:
        profile, distance_m = self._header.profile, abs(motion.distance_mm) / 1000
        turning_deg = (abs(motion.turn_cdeg) + abs(motion.curve_cdeg_per_m) * distance_m) / 100
        return turning_deg / profile.turn_deg_s + distance_m / profile.speed_m_s

    def _take_reading(self, reading: Reading) -> None:
        self.progress.reading = reading
        self._log.add_reading(reading)
        if not (reading.bumpers or reading.cliff):
            self._pushing_from_mm = None
        elif self._pushing_from_mm is None:
            self._pushing_from_mm = reading.distance_mm
        elif reading.distance_mm - self._pushing_from_mm > MAX_PUSH_MM:
            raise ChassisError(
                f"{self._link.name}: the chassis drove on against a bump or cliff that it reported. "
                "Its firmware must end the motion there: see docs/protocol.md.",
                "obstacle_ignored",
            )

    def _account(self) -> None:
        """Add the latest leg to the progress."""
        if leg := self._latest_leg:
            self._latest_leg = None
            self._swept.add(Track.of([leg]))
            self.progress.steps, self.progress.time_s = leg.step, leg.time_s
            self.progress.swept_m2 = self._swept.area_m2
            self.progress.bumps += leg.bumped
            if self._on_leg:
                self._on_leg(leg)
