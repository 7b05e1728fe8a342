"""The dock: its body, its contacts and its infrared beams. Nobody has published their sizes, so these are estimates."""

import math

from firmware_bridge.roomba.emulator.surroundings import Surroundings
from robot.motion import Pose

POST_RADIUS_M = 0.06

_CONTACT_M, _CONTACT_RAD = 0.02, 0.35
_BEAM_M, _BEAM_RAD, _HALO_M = 2.0, math.radians(60), 0.6
_FORCE_FIELD_M = 0.5  # from the post
_BOTH_BUOYS_RAD = math.radians(5)
_IDLE_CODE, _FORCE_FIELD, _GREEN_BUOY, _RED_BUOY = 160, 1, 4, 8


class Dock:
    def __init__(self, seat: Pose, robot_radius_m: float, surroundings: Surroundings) -> None:
        """`seat` is the robot's centre on the contacts, with the heading that leads away from them."""
        self.seat, self._surroundings = seat, surroundings
        self.post_m = seat.moved(0, -1000 * (robot_radius_m + POST_RADIUS_M + _CONTACT_M / 4), 0)[:2]

    def touches(self, x_m: float, y_m: float, heading_rad: float) -> bool:
        """Whether a robot there is on the contacts."""
        if math.hypot(x_m - self.seat.x_m, y_m - self.seat.y_m) > _CONTACT_M:
            return False
        return abs(math.remainder(heading_rad - self.seat.heading_rad - math.pi, math.tau)) < _CONTACT_RAD

    def _off_axis_rad(self, x_m: float, y_m: float) -> float:
        bearing_rad = math.atan2(y_m - self.seat.y_m, x_m - self.seat.x_m)
        return math.remainder(bearing_rad - self.seat.heading_rad, math.tau)

    def is_seen_from(self, x_m: float, y_m: float) -> bool:
        reach_m = _BEAM_M if abs(self._off_axis_rad(x_m, y_m)) < _BEAM_RAD else _HALO_M
        place_m, seat_m = (x_m, y_m), self.seat[:2]
        return math.dist(place_m, seat_m) < reach_m and self._surroundings.is_in_sight(place_m, seat_m)

    def code_at(self, x_m: float, y_m: float) -> int:
        """What a receiver there reads, as packet 17 has it."""
        if math.hypot(x_m - self.seat.x_m, y_m - self.seat.y_m) > _BEAM_M or not self.is_seen_from(x_m, y_m):
            return 0
        off_rad = self._off_axis_rad(x_m, y_m)
        bits = _FORCE_FIELD * (math.dist((x_m, y_m), self.post_m) < _FORCE_FIELD_M)
        bits |= _RED_BUOY * (-_BOTH_BUOYS_RAD < off_rad < _BEAM_RAD) | _GREEN_BUOY * (
            -_BEAM_RAD < off_rad < _BOTH_BUOYS_RAD
        )
        return bits and _IDLE_CODE | bits
