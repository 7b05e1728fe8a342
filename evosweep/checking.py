"""Reading a chassis's sensors without moving it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from evosweep import unused_settings
from evosweep.connecting import connect
from evosweep.settings import RunSettings
from firmware_bridge.chassis import Status
from robot.display import Shown
from robot.motion import Outcome, Reading
from robot.signals import StopRequest, stopping


@dataclass
class SensorCheck(Shown):
    name: str
    senses: tuple[str, ...]
    readings: int = 0
    reading: Reading | None = None  # the latest
    status: Status = field(default_factory=dict)  # what else this chassis can say of itself
    health: dict[str, int] = field(default_factory=dict)


def check(
    *,
    seconds: float = 1.0,
    on_start: Callable[[SensorCheck], object] | None = None,
    stop: StopRequest | None = None,
    **settings: Any,
) -> SensorCheck:
    """Listen to the chassis on `port=` for a while, without moving it. Raises ChassisError.

    `on_start` is given the result while that is still being filled in.
    """
    checked = RunSettings.from_arguments(settings)
    unused_settings.refuse(checked, unused_settings.without_running(checked, uses_robot=False))
    with stopping(stop) as stop, connect(checked) as (link, chassis, info, _):
        result = SensorCheck(info.name, info.sensors)
        if on_start:
            on_start(result)
        with stop:
            deadline_s = link.now_s() + seconds
            while link.now_s() < deadline_s and not stop.reason:
                for news in chassis.poll():
                    if not isinstance(news, Outcome):
                        result.reading, result.readings = news, result.readings + 1
                        result.status = chassis.status
        result.health = dict(chassis.health)
    return result
