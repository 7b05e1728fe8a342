"""Wheel drops, buttons and overcurrents. Each is counted apart, so that none can hide another. No I/O."""

from firmware_bridge.roomba.codec import LEFT_WHEEL, MAIN_BRUSH, RIGHT_WHEEL, SIDE_BRUSH, WHEEL_DROPS, Sample
from robot.motion import End

WHEELS, BRUSHES = LEFT_WHEEL | RIGHT_WHEEL, MAIN_BRUSH | SIDE_BRUSH

# Samples. Motors draw a surge as they start.
_LIFTED_SAMPLES, _PRESSED_SAMPLES, _OVERCURRENT_SAMPLES = 33, 2, 30


class Alarms:
    def __init__(self) -> None:
        self.final: End | None = None  # its owner has taken over, or it has fallen
        # These stay set until they are cleared, since samples can come many at a time.
        self.wheel_dropped = False
        self.overcurrents = 0
        self.is_calm = False  # another sample like the latest would change nothing
        self._dropped = self._pressed = self._strained = 0

    def take(self, sample: Sample) -> None:
        # The counts run down as slowly as they run up, so that a switch that chatters is still noticed.
        if sample.contacts & WHEEL_DROPS:
            self.wheel_dropped, self._dropped = True, self._dropped + 1
            if self._dropped >= _LIFTED_SAMPLES:
                self.final = self.final or End.LIFTED
        elif self._dropped:
            self._dropped -= 1
        if sample.overcurrents:
            self._strained = min(self._strained + 1, _OVERCURRENT_SAMPLES)
            if self._strained == _OVERCURRENT_SAMPLES:
                self.overcurrents |= sample.overcurrents
        elif self._strained:
            self._strained -= 1
        self._pressed = self._pressed + 1 if sample.buttons else 0
        if self._pressed >= _PRESSED_SAMPLES:
            self.final = self.final or End.BUTTON
        self.is_calm = not (self._dropped or self._strained or self._pressed)
