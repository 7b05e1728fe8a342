"""What only a Roomba can say of itself, for `check`."""

from firmware_bridge.chassis import Status
from firmware_bridge.roomba import codec
from firmware_bridge.roomba.tracking import Tracker

_DROPS = {"left": codec.DROP_LEFT, "right": codec.DROP_RIGHT}
_MOTORS = {
    "left wheel": codec.LEFT_WHEEL,
    "right wheel": codec.RIGHT_WHEEL,
    "main brush": codec.MAIN_BRUSH,
    "side brush": codec.SIDE_BRUSH,
}
_CHARGERS = {"dock": codec.ON_DOCK, "cable": codec.ON_JACK}


def _named(bits: int, names: dict[str, int]) -> list[str]:
    return [name for name, bit in names.items() if bits & bit]


def status_of(tracker: Tracker) -> Status:
    sample, battery = tracker.sample, tracker.battery
    return {
        "charge_percent": round(100 * battery.share),
        "gauge": f"{battery.charge_mah} of {battery.capacity_mah} mAh{'' if battery.is_gauged else ', not believed'}",
        "chargers": _named(sample.chargers, _CHARGERS),
        "wheel_drops": _named(sample.contacts, _DROPS),
        "overcurrents": _named(sample.overcurrents, _MOTORS),
    }
