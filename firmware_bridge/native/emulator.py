"""A chassis that speaks the native protocol and drives a simulated body. No I/O."""

import math
from typing import NamedTuple

from firmware_bridge.link import Device
from firmware_bridge.native.codec import (
    EMULATOR_NAME,
    SENSE_BITS,
    SEQUENCES,
    VERSION,
    WATCHDOG_S,
    Decoder,
    Frame,
    Kind,
    encode,
    encode_outcome,
)
from robot.grid.cells import LOOKS
from robot.motion import End, Motion, Outcome
from sim.body import Body

READING_EVERY_S = 0.08
MAX_READINGS_AT_ONCE = 1000
LONGEST_DRIVE_MM = 100_000  # a motion is worked out whole, so one that never meets a wall must end somewhere
BATTERY_MV = 14_800


class _Underway(NamedTuple):
    motion: Motion
    outcome: Outcome  # if it is left to finish
    began_s: float
    turn_s: float
    drive_s: float
    end: End | None  # in place of the outcome's

    @property
    def ends_s(self) -> float:
        return self.began_s + self.turn_s + self.drive_s

    def progress(self, now_s: float) -> tuple[int, int, int]:
        """The turn, distance and arc so far."""
        elapsed_s = now_s - self.began_s
        turned = min(1.0, elapsed_s / self.turn_s) if self.turn_s else 1.0
        driven = min(1.0, max(0.0, elapsed_s - self.turn_s) / self.drive_s) if self.drive_s else 0.0
        whole = self.outcome
        return round(whole.turn_cdeg * turned), round(whole.distance_mm * driven), round(whole.arc_cdeg * driven)


class NativeEmulator(Device):
    """Unless it keeps real time, each motion is over at once and only the chassis's own clock moves on."""

    def __init__(self, body: Body, realtime: bool) -> None:
        self.body = body
        self.brushes_on = False
        self._realtime = realtime
        self._decoder = Decoder()
        self._sent = bytearray()
        self._path = body.take_path()
        self._body_s = self._worked_s = 0.0  # the body's clock, and ours; they differ if the host asks for less speed
        self._underway: _Underway | None = None
        self._begin_connection(0, 0.0)

    def _begin_connection(self, connection: int, now_s: float) -> None:
        self._connection = connection
        self._accepting = connection != 0
        self._sequence = 0
        self._outcome: Outcome | None = None
        self._epoch_s = now_s
        self._distance_mm = self._heading_cdeg = 0
        self._quarter_turns = round(self.body.pose.heading_rad / (math.pi / 2)) % 4
        self._watchdog_at_s = self._reading_at_s = math.inf

    def restart(self, now_s: float) -> None:
        """Lose power for an instant: stop, and forget the connection."""
        self._run_until(now_s)
        self._stop(End.STOPPED, now_s)
        self._sent.clear()
        self._begin_connection(0, now_s)

    @property
    def moving(self) -> bool:
        return self._underway is not None

    def next_event_s(self) -> float:
        return min(self._watchdog_at_s, self._reading_at_s, self._underway.ends_s if self._underway else math.inf)

    def exchange(self, received: bytes, now_s: float) -> bytes:
        self._run_until(now_s)
        for frame in self._decoder.feed(received) if received else ():
            self._answer(frame, now_s)
        sent = bytes(self._sent)
        self._sent.clear()
        return sent

    def _run_until(self, now_s: float) -> None:
        while (event_s := self.next_event_s()) <= now_s:
            if event_s == self._reading_at_s:
                self._send_reading(event_s)
                self._reading_at_s += READING_EVERY_S
            elif self._underway and event_s == self._underway.ends_s:
                self._finish(self._underway.motion, event_s - self._underway.began_s, self._underway.end)
            else:
                self._stop(End.WATCHDOG, event_s)

    def _answer(self, frame: Frame, now_s: float) -> None:
        ours = frame.connection == self._connection and self._accepting
        if frame.kind == Kind.MOTION and ours:
            if frame.sequence == self._sequence:
                self._feed_watchdog(now_s)
                self._send_outcome()
            elif frame.sequence == (self._sequence + 1) % SEQUENCES and not self._underway:
                self._feed_watchdog(now_s)
                self._start(frame, now_s)
        elif frame.kind == Kind.MOTION:
            self._sent += encode(Kind.STRANGER, frame.connection, self._sequence)
        elif frame.kind == Kind.HELLO:
            if frame.payload[0] == VERSION:
                if frame.connection != self._connection:
                    self._stop(End.STOPPED, now_s)
                    self._begin_connection(frame.connection, now_s)
                self._feed_watchdog(now_s)
            self._send_welcome(frame.connection)
        elif frame.kind == Kind.STOP:
            self._stop(End.STOPPED, now_s)
            self._accepting = False
            self._sent += encode(Kind.STOPPED, frame.connection, self._sequence)

    def _feed_watchdog(self, now_s: float) -> None:
        self._watchdog_at_s = now_s + WATCHDOG_S
        self._reading_at_s = min(self._reading_at_s, now_s + READING_EVERY_S)

    def _start(self, frame: Frame, now_s: float) -> None:
        turn_cdeg, distance_mm, curve_cdeg_per_m, speed_mm_s, turn_cdeg_s, brushes = frame.fields()
        allowed_mm = max(-LONGEST_DRIVE_MM, min(distance_mm, LONGEST_DRIVE_MM))
        motion, profile = Motion(turn_cdeg, allowed_mm, curve_cdeg_per_m), self.body.profile
        self._sequence, self._outcome, self.brushes_on = frame.sequence, None, bool(brushes)
        outcome = self.body.rehearse(motion)
        turn_s = min(abs(outcome.turn_cdeg) / 100 / profile.turn_deg_s, outcome.duration_ms / 1000)
        drive_s = outcome.duration_ms / 1000 - turn_s
        turn_s *= max(1.0, round(profile.turn_deg_s * 100) / max(1, turn_cdeg_s))
        drive_s *= max(1.0, round(profile.speed_m_s * 1000) / max(1, speed_mm_s))
        if turn_cdeg_s < round(profile.turn_deg_s * 100):
            drive_s = max(drive_s, abs(outcome.arc_cdeg) / max(1, turn_cdeg_s))
        end = End.STOPPED if allowed_mm != distance_mm and not outcome.end else None
        self._underway = _Underway(motion, outcome, now_s, turn_s, drive_s, end)
        if self._realtime:
            self._send_reading(now_s)
            self._reading_at_s = now_s + READING_EVERY_S
        else:
            took_s = turn_s + drive_s
            readings = min(math.ceil(took_s / READING_EVERY_S), MAX_READINGS_AT_ONCE)
            for reading in range(1, readings + 1):
                self._send_reading(now_s + took_s * reading / readings)
            self._epoch_s -= took_s
            self._finish(motion, took_s, end)

    def _stop(self, end: End, now_s: float) -> None:
        self.brushes_on = False
        self._watchdog_at_s = self._reading_at_s = math.inf
        if underway := self._underway:
            turn_cdeg, distance_mm, _ = underway.progress(now_s)
            self._finish(
                underway.motion._replace(turn_cdeg=turn_cdeg, distance_mm=distance_mm), now_s - underway.began_s, end
            )

    def _finish(self, motion: Motion, took_s: float, end: End | None) -> None:
        outcome = self.body.drive(motion)
        if path := self.body.take_path():
            pace = took_s / max(path[-1][0] - self._body_s, outcome.duration_ms / 1000)
            self._path += [(self._worked_s + (time_s - self._body_s) * pace, x_m, y_m) for time_s, x_m, y_m in path]
        self._body_s = path[-1][0] if path else self._body_s + outcome.duration_ms / 1000
        self._worked_s += took_s
        self._distance_mm += outcome.distance_mm
        self._heading_cdeg += outcome.turn_cdeg + outcome.arc_cdeg
        dirt = outcome.dirt
        for _ in range(self._quarter_turns):  # from the room's frame to that of the handshake
            dirt = tuple(dirt[LOOKS.index((dy, -dx))] for dx, dy in LOOKS)
        self._outcome = outcome._replace(
            arc_cdeg=_wrap(outcome.arc_cdeg),
            duration_ms=round(took_s * 1000) % 2**32,
            end=end or outcome.end,
            dirt=dirt,
        )
        self._underway = None
        self._send_outcome()

    def _send_outcome(self) -> None:
        if self._outcome:
            self._sent += encode_outcome(self._connection, self._sequence, self._outcome)

    def _send_reading(self, now_s: float) -> None:
        turn_cdeg, distance_mm, arc_cdeg = self._underway.progress(now_s) if self._underway else (0, 0, 0)
        at_rest = self._outcome or Outcome()
        self._sent += encode(
            Kind.READING,
            self._connection,
            self._sequence,
            round((now_s - self._epoch_s) * 1000) % 2**32,
            _wrap(self._distance_mm + distance_mm),
            _wrap(self._heading_cdeg + turn_cdeg + arc_cdeg),
            at_rest.bumpers,
            at_rest.end == End.CLIFF,
            BATTERY_MV if "battery" in self.body.profile.senses else 0,
            0,
            self.moving,
        )

    def _send_welcome(self, connection: int) -> None:
        profile = self.body.profile
        self._sent += encode(
            Kind.WELCOME,
            connection,
            self._sequence,
            VERSION,
            sum(1 << bit for bit, sense in enumerate(SENSE_BITS) if sense in profile.senses),
            round(profile.radius_m * 1000),
            round(profile.swath_m * 1000),
            round(profile.speed_m_s * 1000),
            round(profile.turn_deg_s * 100),
            min(round((profile.acceleration_m_s2 or 0) * 1000), 0xFFFF),
            EMULATOR_NAME.encode(),
        )


def _wrap(value: int) -> int:
    return (value + 2**31) % 2**32 - 2**31
