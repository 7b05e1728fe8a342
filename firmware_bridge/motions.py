"""Carries out one motion, and watches that the chassis neither pushes an obstacle, jams a bumper nor takes for ever."""

from collections.abc import Callable

from firmware_bridge.chassis import Chassis
from firmware_bridge.link import Link
from robot.errors import ChassisError
from robot.motion import BOTH_BUMPERS, FULL_TURN_CDEG, LEFT_BUMPER, RIGHT_BUMPER, Motion, Outcome, Reading
from robot.profile import RobotProfile
from robot.signals import StopRequest

# A motion is overdue after this many times its time at the profile's speeds, plus the grace.
OVERDUE_FACTOR = 4
OVERDUE_GRACE_S = 10.0
MAX_PUSH_MM = 100  # forwards, with a bumper pressed or a cliff in sight
MOST_HELD_CDEG = 3 * FULL_TURN_CDEG // 2  # of turning, with a bumper pressed all the while
MOST_HELD_MM = 10  # of a drive that such a bumper ends

REMEDIES = {
    "stuck": "The robot is wedged, shut in or aground, and could not get free. Set it on open floor",
    "stall": "The wheels stalled. Free the robot",
    "lifted": "The robot was lifted, or a wheel dropped. Set it on level floor",
    "battery": "The battery is low. Charge it",
    "button": "A button on the robot was pressed. Leave the buttons alone",
    "watchdog": "The chassis stopped because the host went quiet. Check the cable and the host's load",
    "overcurrent": "A motor drew too much current. Clear the brushes and wheels",
    "stopped": "The chassis stopped by itself. Check that no other program talks to it",
    "lost": "The robot was no longer sure where it was, so it stopped before it could enter a keep-out zone. "
    "Check the map, put the robot at its start",
    "no_way_back": "The robot found no way back to its start. Carry it there, and check for a shut door",
}


class BumperWatch:
    """No wall presses one bumper of a robot that turns right round on the spot."""

    def __init__(self, port: str) -> None:
        self._port, self._held = port, 0
        self._turned_cdeg = self._least_cdeg = self._most_cdeg = 0

    def see(self, bumpers: int) -> None:
        self._held &= bumpers

    def check(self, outcome: Outcome) -> None:
        """Raises ChassisError."""
        self.see(outcome.bumpers)
        if not self._held or outcome.distance_mm > MOST_HELD_MM:
            self._held, self._turned_cdeg, self._least_cdeg, self._most_cdeg = outcome.bumpers & BOTH_BUMPERS, 0, 0, 0
            return
        self._turned_cdeg += outcome.turn_cdeg
        self._least_cdeg, self._most_cdeg = (
            min(self._least_cdeg, self._turned_cdeg),
            max(self._most_cdeg, self._turned_cdeg),
        )
        if self._most_cdeg - self._least_cdeg > MOST_HELD_CDEG:
            side = {LEFT_BUMPER: "left side of the ", RIGHT_BUMPER: "right side of the "}.get(self._held, "")
            raise ChassisError(
                f"{self._port}: the {side}bumper stays pressed, whichever way the robot turns. "
                "Clear the lint from behind it, and tap it until `evosweep check` shows it clear.",
                "bumper_stuck",
            )


def perform(
    chassis: Chassis,
    link: Link,
    profile: RobotProfile,
    motion: Motion,
    stop: StopRequest,
    once_begun: Callable[[], object] = list,
    on_reading: Callable[[Reading], object] = list,
) -> Outcome | None:
    """The motion's outcome, or None if a stop was asked for first. Raises ChassisError."""
    if stop.reason:
        return None
    chassis.begin(motion)
    distance_m = abs(motion.distance_mm) / 1000
    turning_deg = (abs(motion.turn_cdeg) + abs(motion.curve_cdeg_per_m) * distance_m) / 100
    expected_s = turning_deg / profile.turn_deg_s + distance_m / profile.speed_m_s
    overdue_s = link.now_s() + OVERDUE_GRACE_S + OVERDUE_FACTOR * expected_s
    once_begun()
    outcome = pushing_from_mm = None
    while not (outcome or stop.reason):
        for news in chassis.poll():
            if isinstance(news, Outcome):
                outcome = news
                continue
            on_reading(news)
            if not (news.bumpers or news.cliff):
                pushing_from_mm = None
            elif pushing_from_mm is None:
                pushing_from_mm = news.distance_mm
            elif news.distance_mm - pushing_from_mm > MAX_PUSH_MM:
                raise ChassisError(
                    f"{link.name}: the chassis drove on against a bump or cliff that it reported. "
                    "Its firmware must end the motion there: see docs/protocol.md.",
                    "obstacle_ignored",
                )
        if not outcome and link.now_s() > overdue_s:
            raise ChassisError(
                f"{link.name}: a motion took far too long. Check that the wheels turn freely, "
                "and that the robot profile's speeds are true.",
                "motion_overdue",
            )
    return outcome
