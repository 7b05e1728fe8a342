"""Rides out a wheel that hangs or stalls and a brush that jams, a bounded number of times. No I/O."""

from firmware_bridge.roomba.alarms import WHEELS
from firmware_bridge.roomba.codec import HALF_AXLE_MM
from firmware_bridge.roomba.tracking import Tracker
from firmware_bridge.roomba.wheels import Steering, Watch, Way, Wheels
from robot.motion import LAST_OBSTACLE, End

RETREAT_MM, RETREAT_MM_S = 100, 200
BLIND_RETREAT_MM = 20  # the cliff sensors lie farther out than the wheels by more than this

_MOST_TRODDEN_MM = 300
_TIGHTEST_RETREAT_MM = 250  # Safe mode lets a robot back away from a cliff only on a radius wider than its own
_SETTLE_S, _BRUSH_REST_S, _BRUSH_TRIAL_S = 0.25, 1.2, 0.7
_HANGS_TO_TURN_AWAY = 4


class Patience:
    """It bears so many troubles, and one more for each stretch of time."""

    def __init__(self, most: int, forgiven_after_s: float) -> None:
        self.troubles = 0.0
        self._most, self._forgiven_after_ms, self._time_ms = most, 1000 * forgiven_after_s, 0

    def bears(self, time_ms: int) -> bool:
        self.troubles = max(0.0, self.troubles - (time_ms - self._time_ms) / self._forgiven_after_ms) + 1
        self._time_ms = time_ms
        return self.troubles <= self._most


def _no_obstacle() -> int:
    return End.DONE


class Rider:
    def __init__(self, tracker: Tracker, wheels: Wheels) -> None:
        self.brushes_on = True
        self.is_disabled = False  # its wheels have given trouble once too often
        self.trodden_mm = 0.0  # how far back it can go in its own tracks. No sensor looks behind
        self._tracker, self._alarms, self._wheels = tracker, tracker.alarms, wheels
        self._trodden_bend = 0.0
        self._hangs, self._stalls, self._jams = Patience(8, 5), Patience(3, 20), Patience(3, 20)
        self._is_sparing = self._said_low = False  # it drives on with its brushes off

    def go(self, way: Way, obstacle: Watch) -> Steering:
        """A place that gives too much trouble ends it as a virtual wall, for the caller to back away from."""
        alarms, battery = self._alarms, self._tracker.battery

        def watch() -> int:
            if alarms.wheel_dropped:
                return End.LIFTED
            if alarms.overcurrents and (alarms.overcurrents & WHEELS or not self._is_sparing):
                return End.OVERCURRENT
            return End.BATTERY if battery.is_low and not self._said_low else obstacle()

        while (end := (yield from self._roll(way, watch))) > LAST_OBSTACLE:
            if end := (yield from self._ride_out(end, way.forward_mm > 0)):
                break
        return end

    def way_back(self) -> Way:
        """In its own tracks or, with none, a very short way."""
        most_bend = HALF_AXLE_MM / _TIGHTEST_RETREAT_MM
        if self.trodden_mm < BLIND_RETREAT_MM:
            return self._wheels.way(-BLIND_RETREAT_MM, 0.0, RETREAT_MM_S)
        back_mm, bend = min(self.trodden_mm, RETREAT_MM), min(max(self._trodden_bend, -most_bend), most_bend)
        return self._wheels.way(-back_mm, -back_mm * bend, RETREAT_MM_S)

    def back_off(self) -> Steering:
        return self.go(self.way_back(), _no_obstacle)

    def _roll(self, way: Way, watch: Watch) -> Steering:
        from_mm, spin_from_mm = self._tracker.forward_mm, self._tracker.spin_mm
        end = yield from self._wheels.roll(way, watch)
        to_mm, spin_to_mm = self._tracker.forward_mm, self._tracker.spin_mm
        if way.forward_mm:
            self.trodden_mm = min(max(0.0, self.trodden_mm + to_mm - from_mm), _MOST_TRODDEN_MM)
            if to_mm - from_mm > BLIND_RETREAT_MM:
                self._trodden_bend = way.spin_mm / way.forward_mm
        elif abs(spin_to_mm - spin_from_mm) > BLIND_RETREAT_MM:
            self.trodden_mm = 0.0
        return end

    def _ride_out(self, trouble: End, forwards: bool) -> Steering:
        if trouble == End.BATTERY:
            self._said_low = True
            return self._spare(trouble)
        if trouble == End.LIFTED:
            return (yield from self._settle(forwards))
        if trouble == End.OVERCURRENT and not self._alarms.overcurrents & WHEELS:
            return (yield from self._rest_brushes(forwards))
        yield from self._wheels.wait(_SETTLE_S)
        self._alarms.overcurrents = 0
        if not (forwards and self._stalls.bears(self._tracker.time_ms)):
            return self._give_up(trouble)
        return End.VIRTUAL_WALL

    def _settle(self, forwards: bool) -> Steering:
        """A robot that has been lifted never comes out of this: its driver ends the motion."""
        while self._alarms.wheel_dropped:
            self._alarms.wheel_dropped = False
            yield from self._wheels.wait(_SETTLE_S)
        if not self._hangs.bears(self._tracker.time_ms):
            return self._give_up(End.LIFTED)
        return End.VIRTUAL_WALL if forwards and self._hangs.troubles > _HANGS_TO_TURN_AWAY else End.DONE

    def _rest_brushes(self, backs_off: bool) -> Steering:
        """It tries them again while it stands, so a robot that is truly jammed goes no farther."""
        while self._alarms.overcurrents:
            if not self._jams.bears(self._tracker.time_ms):
                return self._spare(End.OVERCURRENT)
            self.brushes_on = False
            if backs_off and self.trodden_mm >= BLIND_RETREAT_MM:
                yield from self._roll(self.way_back(), lambda: End.LIFTED * self._alarms.wheel_dropped)
            yield from self._wheels.wait(_BRUSH_REST_S)
            self.brushes_on, self._alarms.overcurrents, backs_off = True, 0, False
            yield from self._wheels.wait(_BRUSH_TRIAL_S)
        return End.DONE

    def _spare(self, end: End) -> End:
        self._is_sparing, self.brushes_on = True, False
        return end

    def _give_up(self, end: End) -> End:
        self.is_disabled = True
        return self._spare(end)
