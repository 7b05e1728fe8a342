"""Measures how far a robot truly drives and turns, with its owner's help."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from firmware_bridge.chassis import Chassis, ChassisKind
from firmware_bridge.link import Link
from firmware_bridge.motions import REMEDIES, perform
from robot.errors import ChassisError, InputError, note
from robot.motion import FULL_TURN_CDEG, End, Motion, Outcome
from robot.profile import RobotProfile
from robot.signals import StopRequest

Ask = Callable[[str], str]

STRAIGHT_MM = 1000
SPINS = 3  # enough to average out the wheels' slip, and too few for any doubt about how many it made
MOST_ERROR = 0.3  # an answer farther than this share from the robot's own count is a slip of the finger
MOST_TRIES = 5
LONGEST_REST_MS = 2000  # standing still takes longer only if it includes leaving a dock

_MM_BY_UNIT = {"cm": 10.0, "mm": 1.0, "m": 1000.0, "in": 25.4, "ft": 304.8}
_NUMBER = re.compile(r"([+-]?)\s*(\d*[.,]?\d+)\s*([a-z°]*)")
_CONSENT = ("", "y", "yes", "ok")

_STRAIGHT_SET_UP = (
    f"1 of 2. Set the robot on the floor, off any dock, with {STRAIGHT_MM * 1.5 / 1000:g} m clear ahead.\n"
    f"Mark the floor at its back edge. Press Enter, and it drives about {STRAIGHT_MM / 1000:g} m: "
)
_STRAIGHT_QUESTION = "How far is its back edge from the mark, in cm (or add mm, m or in)? "
_SPIN_SET_UP = (
    "2 of 2. Mark the way that the robot faces, and hold any cable clear of it.\n"
    f"Press Enter, and it spins left about {SPINS} times: "
)
_SPIN_QUESTION = "How many degrees past the mark does it face? Write +20 for past it, and -20 for short of it: "


def _read_distance_mm(answer: str) -> float | None:
    """The distance is about a metre, so the size of a bare number tells its unit."""
    match = _NUMBER.fullmatch(answer)
    if not match or match[1] == "-":
        return None
    number = float(match[2].replace(",", "."))
    unit = match[3] or ("m" if number < 3 else "cm" if number < 300 else "mm")
    return number * _MM_BY_UNIT[unit] if unit in _MM_BY_UNIT else None


def _read_turn_cdeg(answer: str) -> float | None:
    """From the degrees past the mark, or from the whole turn: the two cannot be mistaken for each other."""
    match = _NUMBER.fullmatch(answer)
    if not match or match[3] not in ("", "°", "deg", "degree", "degrees"):
        return None
    turn_cdeg = float(match[1] + match[2].replace(",", ".")) * 100
    return turn_cdeg if turn_cdeg > FULL_TURN_CDEG else SPINS * FULL_TURN_CDEG + turn_cdeg


@dataclass
class _Measuring:
    link: Link
    kind: ChassisKind
    profile: RobotProfile
    ask: Ask

    def _answer(self, question: str) -> str:
        try:
            return self.ask(question).strip().lower()
        except EOFError:
            raise InputError(
                "calibrate: the answers ran out, so nothing was saved. "
                "It needs four lines: an empty one, the distance, an empty one, and the degrees."
            ) from None

    def drive(self, set_up: str, motion: Motion) -> Outcome:
        """The robot is under control only for the motion, so it is idle and can sleep while its owner measures."""
        if (answer := self._answer(set_up)) not in _CONSENT:
            raise InputError(f"calibrate: cancelled by the answer {answer!r:.40}. Press Enter alone to let it move.")
        chassis, stop = self.kind.open(self.link), StopRequest()
        try:
            with stop:
                try:
                    chassis.connect()
                    chassis.prepare(self.profile)
                    if self._perform(chassis, Motion(), stop).duration_ms > LONGEST_REST_MS:
                        raise self._cut_short(
                            "The robot had to leave its dock first. Mark it where it is now", "docked"
                        )
                    return self._perform(chassis, motion, stop)
                finally:
                    if not chassis.halt():
                        note("The chassis did not confirm the stop. Check that it is standing still.")
        finally:
            stop.pass_on()

    def _perform(self, chassis: Chassis, motion: Motion, stop: StopRequest) -> Outcome:
        outcome = perform(chassis, self.link, self.profile, motion, stop)
        if outcome is None:
            raise self._cut_short("It was told to stop. Set the robot on its mark", stop.reason or "")
        if outcome.end:
            reason = End(outcome.end).reason
            raise self._cut_short(REMEDIES.get(reason, "The robot met an obstacle. Give it more room"), reason)
        return outcome

    def _cut_short(self, remedy: str, reason: str) -> ChassisError:
        return ChassisError(f"{self.link.name}: {remedy}, then calibrate again. Nothing was saved.", reason)

    def scale(self, question: str, read: Callable[[str], float | None], counted: int) -> float:
        for _ in range(MOST_TRIES):
            true = read(self._answer(question))
            if true is not None and abs(true / counted - 1) <= MOST_ERROR:
                return round(true / counted, 4)
            note("That is no number with a known unit." if true is None else "That is too far from what it counted.")
        raise InputError(f"calibrate: no usable answer in {MOST_TRIES} tries. Check the unit, and measure again.")


def measure_scales(link: Link, kind: ChassisKind, profile: RobotProfile, ask: Ask) -> RobotProfile:
    """The profile with the scales that its owner measures. Raises InputError or ChassisError."""
    measuring = _Measuring(link, kind, profile.model_copy(update={"distance_scale": 1.0, "turn_scale": 1.0}), ask)
    straight = measuring.drive(_STRAIGHT_SET_UP, Motion(distance_mm=STRAIGHT_MM))
    distance_scale = measuring.scale(_STRAIGHT_QUESTION, _read_distance_mm, straight.distance_mm)
    spin = measuring.drive(_SPIN_SET_UP, Motion(turn_cdeg=SPINS * FULL_TURN_CDEG))
    turn_scale = measuring.scale(_SPIN_QUESTION, _read_turn_cdeg, spin.turn_cdeg + spin.arc_cdeg)
    return profile.model_copy(update={"distance_scale": distance_scale, "turn_scale": turn_scale})
