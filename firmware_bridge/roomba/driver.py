"""The host's end of the Open Interface. It trusts no command until the stream shows it."""

import itertools
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from firmware_bridge.chassis import Chassis, ChassisInfo, Status
from firmware_bridge.link import Link
from firmware_bridge.ports import SerialLink
from firmware_bridge.roomba import codec
from firmware_bridge.roomba.alarms import Alarms
from firmware_bridge.roomba.codec import (
    FULL,
    ON_DOCK,
    ON_JACK,
    PASSIVE,
    SAFE,
    SPEED_STEP_MM_S,
    WHEEL_DROPS,
    StreamDecoder,
)
from firmware_bridge.roomba.docking import DockSearch, Seeking
from firmware_bridge.roomba.guardian import Guardian
from firmware_bridge.roomba.piloting import LEAVE_DOCK_BY_HAND, PLUGGED_IN, UNDOCK_MM, Pilot
from firmware_bridge.roomba.status import status_of
from firmware_bridge.roomba.tracking import Tracker
from firmware_bridge.roomba.waking import MODE_CHANGE_S, keep_awake, listen, wake
from firmware_bridge.roomba.wheels import STILL, Speeds, Steering
from robot.errors import ChassisError
from robot.motion import End, Motion, Outcome, Reading
from robot.profile import RobotProfile, read_profile
from robot.signals import StopRequest

PROFILE = read_profile(Path(__file__).with_name("profile.yaml"))

WAIT_S = 0.03
STALE_S = 0.2  # without a sample for this long, the wheels are stopped. Some links deliver only every 0.15 s
SILENCE_S = 6.0  # long enough for a robot to restart
HALT_S = 2.0
READING_EVERY_MS = 75
BRUSHES_EVERY_MS = 500
ASK_MODE_EVERY_S = 0.1
MOST_MODE_REQUESTS = 15
UNOBEYED_BEFORE_PADDING = 3  # drive commands in a row
MOST_UNOBEYED = 100

_STOP = codec.PADDING + codec.STOP_WHEELS
_REVIVAL = (_STOP, _STOP, _STOP, _STOP, codec.START, codec.START_STREAM)


def open_roomba(link: Link) -> RoombaChassis:
    return RoombaChassis(link, (lambda: Guardian(link)) if isinstance(link, SerialLink) else None)


def _is_near_one(speeds: Speeds, others: Iterable[Speeds]) -> bool:
    return any(max(abs(speeds[0] - right), abs(speeds[1] - left)) < SPEED_STEP_MM_S / 2 for right, left in others)


class RoombaChassis(Chassis):
    def __init__(self, link: Link, start_guardian: Callable[[], Guardian] | None = None) -> None:
        self._link, self._start_guardian = link, start_guardian
        self._guardian: Guardian | None = None
        self._decoder = StreamDecoder()
        self._counts: defaultdict[str, int] = defaultdict(int)  # a Counter is slow to add to
        self._connected = self._in_control = self._seeking = False
        self._steering: Steering | None = None
        self._speeds, self._unsent = STILL, False
        self._recent_speeds: deque[Speeds] = deque([STILL], maxlen=8)  # the latest first
        self._revival = itertools.cycle(_REVIVAL)
        self._brushes_on = False
        self._silent_s = self._asked_mode_s = self._revived_s = 0.0
        self._reading_ms = self._brushes_ms = 0  # when each was last sent
        self._mode_requests = self._unobeyed = self._still_frames = 0  # in a row

    @property
    def health(self) -> Counter[str]:
        return Counter(self._counts) + Counter(damaged_frames=self._decoder.damaged)

    @property
    def status(self) -> Status:
        return status_of(self._tracker)

    @property
    def can_drive(self) -> bool:
        return not (self._tracker.alarms.final or self._pilot.rider.is_disabled)

    @property
    def is_docked(self) -> bool:
        return self._tracker.sample.chargers & ON_DOCK > 0 and self._tracker.still

    def connect(self) -> ChassisInfo:
        sample = wake(self._link, self._decoder)
        self._decoder.damaged = 0  # what came before is no fault of the link
        # It is Passive now, so anything more is the offset that some robots add to their mode.
        self._tracker = Tracker(sample, sample.mode - PASSIVE, self._link.now_s())
        self._connected = True
        self._pilot = Pilot(self._tracker, PROFILE)
        undock_mm = UNDOCK_MM if sample.chargers & ON_DOCK else 0
        return ChassisInfo("roomba", PROFILE.senses, PROFILE, can_dock=True, undock_mm=undock_mm)

    def prepare(self, profile: RobotProfile) -> None:
        tracker = self._tracker
        if tracker.sample.chargers & ON_JACK:
            raise self._error(*PLUGGED_IN)
        self._link.set_wake_line(False)
        self._guardian = self._start_guardian() if self._start_guardian else None
        tracker.alarms = Alarms()  # what happened before, as when its owner set it down, is no reason to stop
        self._pilot, self._in_control = Pilot(tracker, profile), True

    def begin(self, motion: Motion) -> None:
        self._steering, self._unsent = self._pilot.perform(motion), True

    def poll(self) -> list[Reading | Outcome]:
        news: list[Reading | Outcome] = []
        if self._unsent:  # not in `begin`, so that the wheels turn only while the caller is listening
            self._unsent = False
            self._act(news)
        if self._receive(news):
            self._act(news)
        elif self._silent_s > STALE_S:
            self._revive()
        return news

    def _receive(self, news: list[Reading | Outcome]) -> bool:
        """Take the samples that arrive next, and say whether there were any."""
        link, tracker = self._link, self._tracker
        began_s = link.now_s()
        data = link.read(WAIT_S)
        now_s = link.now_s()
        # Only time spent listening counts, so that a pause of the host is not blamed on the robot.
        self._silent_s += min(now_s - began_s, 2 * WAIT_S)
        fresh = False
        for lost, values in self._decoder.feed(data):
            self._counts["frames_received"] += 1
            if not tracker.take(values, lost, now_s):
                self._counts["implausible_samples"] += 1
                continue
            if self._silent_s > STALE_S:
                self._counts["stale_streams"] += 1
                self._revival = itertools.cycle(_REVIVAL)
            fresh, self._silent_s = True, 0.0
            self._still_frames = self._still_frames + 1 if tracker.still else 0
            if tracker.time_ms - self._reading_ms >= READING_EVERY_MS:
                news.append(self._reading())
        if not fresh:
            self._feed_guardian()
        return fresh

    def _feed_guardian(self) -> None:
        if self._guardian:
            self._guardian.feed(moving=self._speeds != STILL or not self._tracker.at_rest)

    def _reading(self) -> Reading:
        tracker = self._tracker
        self._reading_ms = tracker.time_ms
        return Reading(
            tracker.time_ms,
            *self._pilot.wheels.odometry(),
            tracker.bumpers,
            int(tracker.cliff),
            tracker.sample.battery_mv,
            tracker.dirt_hits,
            int(not tracker.still),
        )

    def _alarm(self) -> End | None:
        if self._guardian and self._guardian.tripped:
            return End.WATCHDOG
        return self._tracker.alarms.final or (End.BATTERY if self._tracker.battery.is_flat else None)

    def _act(self, news: list[Reading | Outcome]) -> None:
        """Steer by the latest sample, and send the command that follows from it."""
        alarm = self._alarm()
        if self._steering is not None and (end := alarm or self._steer(self._steering)) is not None:
            self._steering, self._speeds = None, STILL
            news.append(self._pilot.outcome(end))
        if self._guardian is not None:
            self._feed_guardian()
            alarm = self._alarm()  # to feed it can show that it has died
        if not self._in_control:
            keep_awake(self._link, self._tracker.time_ms)
        elif alarm is not None:
            self._link.write(codec.STOP_WHEELS)
        elif (mode := self._pilot.wheels.mode) == PASSIVE:
            return
        elif self._tracker.mode != mode:
            self._ask_for(mode)
        elif not self._mode_requests or self._link.now_s() - self._asked_mode_s >= MODE_CHANGE_S:
            self._drive()

    def _steer(self, steering: Steering) -> End | None:
        """Take its next speeds, or say how it has ended."""
        try:
            self._speeds = next(steering)
        except StopIteration as finished:
            return End(finished.value)
        except ChassisError as error:
            raise self._error(str(error), error.reason) from None
        return None

    def _ask_for(self, mode: int) -> None:
        tracker, now_s = self._tracker, self._link.now_s()
        if now_s - self._asked_mode_s < ASK_MODE_EVERY_S or tracker.sample.contacts & WHEEL_DROPS:
            return
        if self._mode_requests == MOST_MODE_REQUESTS:
            if tracker.sample.chargers:
                raise self._error(
                    f"this robot refuses to be driven on its dock. {LEAVE_DOCK_BY_HAND}", "will_not_undock"
                )
            where = " at a cliff" if tracker.cliff else ""
            raise self._error(f"the robot refused Safe mode{where}. Set it on open, level floor", "safe_refused")
        self._counts["safe_requests"] += mode == SAFE
        self._mode_requests += 1
        self._asked_mode_s, self._brushes_ms = now_s, -BRUSHES_EVERY_MS
        self._recent_speeds.appendleft(STILL)
        self._link.write(_STOP + (codec.ENTER_FULL if mode == FULL else codec.ENTER_SAFE))

    def _drive(self) -> None:
        command, self._mode_requests = codec.drive_direct(*self._speeds), 0
        if self._is_obeyed():
            self._unobeyed = 0
        else:
            self._unobeyed += 1
            if self._unobeyed > MOST_UNOBEYED:
                raise self._error("the robot does not take its commands. Check the cable's transmit wire", "not_obeyed")
            if self._unobeyed > UNOBEYED_BEFORE_PADDING:
                self._counts["retries"] += 1
                command = codec.PADDING + command
        now_ms, brushes_on = self._tracker.time_ms, self._pilot.rider.brushes_on
        if now_ms - self._brushes_ms >= BRUSHES_EVERY_MS or brushes_on != self._brushes_on:
            self._brushes_on, self._brushes_ms = brushes_on, now_ms
            command += codec.BRUSHES_ON if brushes_on else codec.BRUSHES_OFF
        self._recent_speeds.appendleft(self._speeds)
        self._link.write(command)

    def _is_obeyed(self) -> bool:
        """By the speeds that it reports having been asked for or, if it never does, by whether its wheels turn."""
        tracker = self._tracker
        if not tracker.echoes:
            return STILL in self._recent_speeds if tracker.still else set(self._recent_speeds) != {STILL}
        return tracker.asked_mm_s in self._recent_speeds or _is_near_one(tracker.asked_mm_s, self._recent_speeds)

    def _revive(self) -> None:
        """Stop the wheels and ask for the stream again. The wake line is left alone: its owner may want it off."""
        if self._silent_s > SILENCE_S:
            raise self._error(
                f"the robot's sensors have been silent for {SILENCE_S:g} s. Check its cable, and that it is still on",
                "chassis_silent",
            )
        if (now_s := self._link.now_s()) - self._revived_s >= MODE_CHANGE_S:
            self._counts["retries"] += 1
            self._revived_s = now_s
            self._recent_speeds.appendleft(STILL)
            self._link.write(next(self._revival))

    def stop(self) -> bool:
        confirmed, self._steering, self._speeds = False, None, STILL
        try:
            return (confirmed := self._connected and self._come_to_rest())
        finally:
            self._close_guardian(confirmed)

    def _close_guardian(self, robot_stopped: bool) -> None:
        guardian, self._guardian = self._guardian, None
        if guardian:
            guardian.close(robot_stopped)

    def _come_to_rest(self) -> bool:
        """Repeat the stop until the robot is Passive and at rest. Then leave it Off, where it sleeps and charges."""
        link, tracker = self._link, self._tracker
        link.write(_STOP + codec.BRUSHES_OFF)
        if self._guardian and self._guardian.tripped:  # let it finish, or it would end the stream again
            self._close_guardian(robot_stopped=False)
        deadline_s, confirmed = link.now_s() + HALT_S, False
        while not confirmed and link.now_s() < deadline_s:
            # Only Safe mode ends a search for the dock, or a cleaning cycle, which noise on the line can have started.
            wandering = self._seeking or (self._in_control and tracker.mode == PASSIVE and not tracker.still)
            for command in [_STOP + codec.ENTER_SAFE] * wandering + [_STOP + codec.BRUSHES_OFF + codec.START]:
                link.write(command)
                self._settle()
                if tracker.mode == SAFE or tracker.sample.chargers or tracker.sample.contacts & WHEEL_DROPS:
                    self._seeking = False
            link.write(codec.START_STREAM)
            confirmed = self._settle() >= 2 and tracker.mode == PASSIVE and not self._seeking
        self._sign_off()
        return confirmed

    def _sign_off(self) -> None:
        for command in (codec.PADDING + codec.START, codec.SIGN_OFF, codec.SIGN_OFF):
            self._link.write(command)
            listen(self._link, MODE_CHANGE_S)
        self._link.set_wake_line(False)

    def _settle(self) -> int:
        """Listen for frames that were sent a while after now, and count the last ones that show the wheels still."""
        began_s, fresh = self._link.now_s(), False
        self._still_frames = 0
        while self._link.now_s() - began_s < (2 * WAIT_S if fresh else 2 * WAIT_S + STALE_S):
            if fresh := self._receive([]):
                self._feed_guardian()
        return self._still_frames

    def dock(self) -> None:
        for command in (codec.START, codec.START, codec.SEEK_DOCK):
            self._link.write(command)
            listen(self._link, ASK_MODE_EVERY_S)

    def wait_for_dock(self, stop: StopRequest) -> bool:
        """There is no guardian now: if the host dies, the robot goes on with its own search, which needs no host."""
        docked = False
        try:
            with suppress(ChassisError):
                if docked := self._watch_search(stop):
                    self._sign_off()
        finally:
            if not docked:
                self._seeking, self._stop_confirmed = True, None
                self.halt()
        return docked

    def _watch_search(self, stop: StopRequest) -> bool:
        link, search = self._link, DockSearch(self._tracker)
        link.write(codec.START_STREAM)
        self._silent_s, until_s = 0.0, link.now_s() + self.longest_search_s
        while not stop.reason and link.now_s() < until_s:
            if not self._receive([]):
                if self._silent_s > STALE_S:
                    self._revive()
            elif (seeking := search.judge()) == Seeking.NEEDS_TELLING:
                self._counts["dock_retries"] += 1
                link.write(codec.PADDING + codec.SEEK_DOCK)
            elif seeking != Seeking.GOES_ON:
                return seeking == Seeking.DOCKED
        return False

    def _error(self, text: str, reason: str) -> ChassisError:
        return ChassisError(f"{self._link.name}: {text}.", reason)
