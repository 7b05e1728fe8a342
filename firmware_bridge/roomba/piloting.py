"""Turns a motion into rolls: off the dock, round and ahead, and back from what it must not cross. No I/O."""

from collections.abc import Generator

from firmware_bridge.roomba.battery import LOW_MV
from firmware_bridge.roomba.codec import FULL, ON_DOCK, ON_JACK, PASSIVE, SAFE
from firmware_bridge.roomba.lookouts import ForceField, Stasis
from firmware_bridge.roomba.riding import BLIND_RETREAT_MM, RETREAT_MM_S, Rider
from firmware_bridge.roomba.tracking import Tracker
from firmware_bridge.roomba.wheels import STILL, Speeds, Steering, Watch, Way, Wheels
from robot.errors import ChassisError
from robot.motion import FULL_TURN_CDEG, End, Motion, Outcome
from robot.profile import RobotProfile

UNDOCK_MM = 250
LEAST_SHARE_TO_UNDOCK = 0.15
MOST_FULL_MM = 80  # that it reverses in Full mode
LEAVE_DOCK_BY_HAND = "Lift it off the dock, set it on the floor, and start again"
PLUGGED_IN = "the robot's charger is plugged in. Unplug it", "charger_plugged_in"

_FULL_MM_S = 85
_FRESH_MS = 1000
_LOAD_TRIAL_S = 1.5
_MOST_BLIND_RETREATS = 5
_NOTHING = End.DONE.value  # what a watch says at almost every frame; an enum is slow to look up and to test


class Pilot:
    """Its ChassisErrors lack the port's name."""

    def __init__(self, tracker: Tracker, profile: RobotProfile) -> None:
        self.wheels = Wheels(tracker, profile)
        self.rider = Rider(tracker, self.wheels)
        self._force_field = ForceField(tracker)
        self._tracker, self._stasis = tracker, Stasis(tracker)
        self._blind_retreats = 0
        self._untold = End.DONE  # trouble that came while it left its dock
        self._began_ms = tracker.time_ms
        self._on_dock = tracker.sample.chargers > 0
        self.wheels.mode = PASSIVE if self._on_dock else SAFE

    def perform(self, motion: Motion) -> Steering:
        tracker = self._tracker
        self._began_ms = tracker.time_ms
        if self._on_dock and (end := (yield from self._leave_dock())):
            return end
        end = yield from self._turn_and_drive(motion)
        while tracker.time_ms == self._began_ms or (tracker.mode != SAFE and not self.rider.is_disabled):
            if tracker.sample.chargers and end <= End.VIRTUAL_WALL:  # it has coasted on to the contacts
                end = (yield from self._retreat()) or end
            yield STILL
        end, self._untold = max(end, self._untold), End.DONE
        return end

    def outcome(self, end: End) -> Outcome:
        """All that has happened since the last outcome."""
        tracker = self._tracker
        return self.wheels.report()._replace(
            duration_ms=tracker.time_ms - self._began_ms,
            end=end,
            bumpers=tracker.bumpers,
            wall=min(tracker.sample.wall, 1),
            light_bumpers=tracker.light_bumpers & 0b111111,
            battery_s=tracker.battery.seconds_left(),
            headway=int(tracker.advanced_ms > max(self._began_ms, tracker.time_ms - _FRESH_MS)),
        )

    def _turn_and_drive(self, motion: Motion) -> Steering:
        wheels, end = self.wheels, End.DONE
        turn_mm, distance_mm = motion.turn_cdeg / wheels.cdeg_per_spin_mm, motion.distance_mm / wheels.distance_scale
        arc_mm = motion.curve_cdeg_per_m * motion.distance_mm / 1000 / wheels.cdeg_per_spin_mm
        aim_mm = self._tracker.spin_mm + turn_mm
        if turn_mm:
            end = yield from self.rider.go(wheels.way(0.0, turn_mm), self._drop_in_sight)
        if distance_mm and not end:
            end = yield from self._drive(distance_mm, arc_mm, aim_mm - self._tracker.spin_mm)
        if end in (End.CLIFF, End.VIRTUAL_WALL):
            return (yield from self._retreat()) or end
        return end

    def _drive(self, distance_mm: float, arc_mm: float, missed_mm: float) -> Steering:
        wheels, rider, stasis = self.wheels, self.rider, self._stasis
        way = wheels.way(distance_mm, arc_mm, missed_mm=missed_mm)
        if distance_mm < 0:
            return (yield from rider.go(way, self._stopped_by_drop))
        from_mm, trodden_mm = self._tracker.forward_mm, rider.trodden_mm
        stasis.set_off(from_mm, arc_mm / distance_mm)
        end = yield from rider.go(way, self._obstacle_ahead)
        forward_mm, spin_mm = self._tracker.forward_mm, self._tracker.spin_mm
        if End.BUMP_LEFT <= end <= End.BUMP_BOTH:
            stasis.note_bump()
        elif end == End.VIRTUAL_WALL and stasis.slips(forward_mm):
            slipped_mm = min(stasis.slipped_mm, forward_mm - from_mm)
            if not stasis.may_escape():
                raise ChassisError(
                    "the robot's wheels turn, but it goes nowhere, and it could not get free. "
                    "Lift it off what it ran aground on, and clean its front wheel",
                    "stuck",
                )
            wheels.discount(slipped_mm)
            forward_mm -= slipped_mm
            rider.trodden_mm = min(rider.trodden_mm, trodden_mm + forward_mm - from_mm)
            if rider.trodden_mm < BLIND_RETREAT_MM:
                return (yield from rider.back_off()) or end
        elif end == End.VIRTUAL_WALL and self._force_field.bars(spin_mm):
            self._force_field.note_bar()
        if forward_mm - from_mm > _MOST_BLIND_RETREATS * BLIND_RETREAT_MM:
            self._blind_retreats = 0
        return end

    def _drop_in_sight(self) -> int:
        """Its own dock throws a robot out of Safe mode as a cliff does."""
        if self._tracker.cliff:
            return End.CLIFF
        return End.VIRTUAL_WALL if self._tracker.sample.chargers else _NOTHING

    def _stopped_by_drop(self) -> int:
        return End.DONE if self._tracker.mode == SAFE else self._drop_in_sight()

    def _obstacle_ahead(self) -> int:
        tracker = self._tracker
        if tracker.meets_something:
            if tracker.sample.virtual_wall and not tracker.cliff:
                return End.VIRTUAL_WALL
            if end := self._drop_in_sight() or tracker.bumpers:
                return end
        if self._stasis.slips(tracker.forward_mm) or (
            tracker.in_force_field and self._force_field.bars(tracker.spin_mm)
        ):
            return End.VIRTUAL_WALL
        return _NOTHING

    def _retreat(self) -> Steering:
        """Back up until the hazard is out of sight."""
        tracker, rider = self._tracker, self.rider
        while True:
            if tracker.sample.chargers:
                yield from self._leave_contacts()
            if rider.trodden_mm < BLIND_RETREAT_MM:
                if not self._drop_in_sight():
                    return End.DONE
                self._blind_retreats += 1
                if self._blind_retreats > _MOST_BLIND_RETREATS:
                    raise ChassisError(
                        "the robot sees a cliff or its dock, and cannot back away over ground that it knows. "
                        "Move it to open floor (a black rug also looks like a cliff)",
                        "cornered",
                    )
            end = yield from rider.back_off()
            if end or not (self._drop_in_sight() or tracker.sample.virtual_wall):
                return end

    def _leave_dock(self) -> Steering:
        """The run starts from where this ends, facing away from the dock."""
        wheels, battery = self.wheels, self._tracker.battery
        while not battery.is_known:
            yield STILL
        if battery.share >= LEAST_SHARE_TO_UNDOCK and not battery.is_gauged:
            wheels.mode = FULL  # which ends the charging, so that the voltage shows what is left
            yield from wheels.wait(_LOAD_TRIAL_S)
        if battery.share < LEAST_SHARE_TO_UNDOCK or battery.mv < LOW_MV:
            wheels.mode, self.rider.is_disabled = PASSIVE, True
            return End.BATTERY
        back = wheels.way(-UNDOCK_MM / wheels.distance_scale, 0.0, RETREAT_MM_S)
        for _ in range(2):  # contacts can close again as it rocks
            yield from self._leave_contacts()
            if (end := (yield from self._finish(back, self._drop_in_sight))) != End.VIRTUAL_WALL:
                break
        self._force_field.lies_ahead(self._tracker.spin_mm)
        half_turn = wheels.way(0.0, FULL_TURN_CDEG / 2 / wheels.cdeg_per_spin_mm)
        if end or (yield from self._finish(half_turn, self._drop_in_sight)):
            raise _will_not_undock()
        self._on_dock = False
        wheels.report()
        return End.DONE

    def _finish(self, way: Way, watch: Watch) -> Steering:
        """A jammed brush or a low battery must not leave it half off its dock."""
        while (end := (yield from self.rider.go(way, watch))) > End.VIRTUAL_WALL and not self.rider.is_disabled:
            self._untold = end
        return end

    def _leave_contacts(self) -> Generator[Speeds]:
        """A charger allows no mode but Full, in which the robot itself stops for nothing."""
        tracker, wheels = self._tracker, self.wheels
        if tracker.sample.chargers & ON_JACK:
            raise ChassisError(*PLUGGED_IN)

        def watch() -> int:
            if tracker.cliff:
                return End.CLIFF
            return End.DONE if tracker.sample.chargers & ON_DOCK else End.VIRTUAL_WALL

        wheels.mode = FULL
        try:
            end = yield from self._finish(wheels.way(-MOST_FULL_MM, 0.0, _FULL_MM_S), watch)
        finally:
            wheels.mode = SAFE
        if end != End.VIRTUAL_WALL:
            raise _will_not_undock()


def _will_not_undock() -> ChassisError:
    return ChassisError(f"the robot could not back off its dock. {LEAVE_DOCK_BY_HAND}", "will_not_undock")
