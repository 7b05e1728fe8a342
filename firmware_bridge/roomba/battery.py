"""How much is left in the battery, by a gauge that may be wrong and a voltage that sags. No I/O."""

from collections.abc import Callable
from operator import attrgetter

from firmware_bridge.roomba.codec import FRAME_S, SAFE, Sample

LOW_MV, LOW_SHARE = 12_000, 0.12  # it stops cleaning
FLAT_MV, FLAT_SHARE = 11_000, 0.03  # it stops driving

_SAMPLES_KEPT = 15  # their median ignores a wild value that passed the checksum
_LOOKS_TO_BE_SURE = 7  # in a row, since the battery sags as the motors start
_CURRENT_SMOOTHING_S, _VOLTAGE_SMOOTHING_S = 60.0, 5.0
# Estimates. The first is more than a robot draws on a hard floor, and the margin is for carpet on the way home.
_FIRST_DRAW_MA, _LEAST_DRAW_MA, _MOST_DRAW_MA = 1500, 500, 4000
_MARGIN = 1.1
# A worn battery's voltage collapses while its gauge still shows charge. At the knee, about this share is left.
_KNEE_MV, _KNEE_SHARE = 13_000, 0.05
# With no gauge to go by. Off its charger, no flat battery holds the first. The second is 1.1 V for each NiMH cell.
_NOT_FLAT_MV, _LOW_UNGAUGED_MV, _MV_PER_SHARE = 14_500, 13_200, 3200
_USUAL_MAH, _MOST_MAH = 2000, 20_000
_LOAD = attrgetter("current_ma", "battery_mv")
_GAUGES: tuple[Callable[[Sample], int], ...] = (
    attrgetter("battery_mv"),
    attrgetter("charge_mah"),
    attrgetter("capacity_mah"),
)


class Battery:
    def __init__(self, sample: Sample) -> None:
        self.is_low = self.is_flat = False  # each for good
        self.is_known = False
        self._samples: list[Sample] = []  # since the latest look
        self._unsmoothed: list[Sample] = []  # a loop over many is quicker than a step at each
        self._draw_ma = float(_FIRST_DRAW_MA)
        self._loaded_mv = float(max(sample.battery_mv, _KNEE_MV))
        self._gauge_is_wrong = False
        self._low_looks = self._flat_looks = 0
        self._look([sample], is_charging=True)

    def take(self, sample: Sample, mode: int, still: bool) -> None:
        self._samples.append(sample)
        if mode == SAFE and not still:  # a rest must not flatter the forecast
            self._unsmoothed.append(sample)
        if len(self._samples) == _SAMPLES_KEPT:
            self._smooth()
            self._look(self._samples, is_charging=sample.chargers > 0 and mode < SAFE)
            self.is_known, self._samples = True, []
            self._low_looks = self._low_looks + 1 if self.share < LOW_SHARE or self.mv < LOW_MV else 0
            self._flat_looks = self._flat_looks + 1 if self.share < FLAT_SHARE or self.mv < FLAT_MV else 0
            self.is_low |= self._low_looks >= _LOOKS_TO_BE_SURE
            self.is_flat |= self._flat_looks >= _LOOKS_TO_BE_SURE

    def _smooth(self) -> None:
        draw_ma, loaded_mv = self._draw_ma, self._loaded_mv
        for current_ma, mv in map(_LOAD, self._unsmoothed):
            draw_ma += (min(max(-current_ma, _LEAST_DRAW_MA), _MOST_DRAW_MA) - draw_ma) * FRAME_S / _CURRENT_SMOOTHING_S
            loaded_mv += (mv - loaded_mv) * FRAME_S / _VOLTAGE_SMOOTHING_S
        self._draw_ma, self._loaded_mv, self._unsmoothed = draw_ma, loaded_mv, []

    def _look(self, samples: list[Sample], is_charging: bool) -> None:
        """A charge of 0, or one that has wrapped below it, means flat unless the voltage shows otherwise."""
        middle = len(samples) // 2
        self.mv, self.charge_mah, self.capacity_mah = [sorted(map(gauge, samples))[middle] for gauge in _GAUGES]
        has_capacity = 0 < self.capacity_mah < _MOST_MAH
        self._full_mah = self.capacity_mah if has_capacity else _USUAL_MAH
        self.is_gauged = has_capacity and 0 < self.charge_mah < 2 * self.capacity_mah and not self._gauge_is_wrong
        if self.is_gauged:
            self.share = min(self.charge_mah / self.capacity_mah, 1.0)
        elif self._gauge_is_wrong or self.mv >= _NOT_FLAT_MV or not has_capacity:
            self._gauge_is_wrong |= not is_charging  # a charger lifts even a flat battery's voltage
            self.share = min(max(LOW_SHARE + (self.mv - _LOW_UNGAUGED_MV) / _MV_PER_SHARE, 0.0), 1.0)
        else:
            self.share = 0.0

    def seconds_left(self) -> int:
        """Of driving, until the charge or the voltage is low."""
        self._smooth()
        spare_share, voltage_mv = self.share - LOW_SHARE, min(self._loaded_mv, self.mv)
        if voltage_mv < _KNEE_MV:
            spare_share = min(spare_share, _KNEE_SHARE * (voltage_mv - LOW_MV) / (_KNEE_MV - LOW_MV))
        return max(0, int(3600 * spare_share * self._full_mah / (_MARGIN * self._draw_ma)))
