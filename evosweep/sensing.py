"""Reading a chassis's sensors without moving it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from evosweep import unused_settings
from evosweep.connecting import connect
from evosweep.settings import RunSettings
from firmware_bridge.signals import StopRequest
from robot.motion import Outcome, Reading


@dataclass
class SensorCheck:
    name: str
    senses: tuple[str, ...]
    readings: int = 0
    reading: Reading | None = None  # the latest
    health: dict[str, int] = field(default_factory=dict)


def check_until_stopped(
    settings: RunSettings, seconds: float, stop: StopRequest, on_start: Callable[[SensorCheck], object] | None = None
) -> SensorCheck:
    unused_settings.refuse(settings, unused_settings.without_running(settings, uses_robot=False))
    with connect(settings) as (link, chassis, info, _):
        result = SensorCheck(info.name, info.senses)
        if on_start:
            on_start(result)
        with stop:
            deadline_s = link.now_s() + seconds
            while link.now_s() < deadline_s and not stop.reason:
                for news in chassis.poll():
                    if not isinstance(news, Outcome):
                        result.reading, result.readings = news, result.readings + 1
        result.health = dict(chassis.health)
    return result


def check(*, seconds: float = 1.0, **settings: Any) -> SensorCheck:
    """Listen to the chassis on `port=` for a while, without moving it. Raises ChassisError."""
    stop = StopRequest()
    result = check_until_stopped(RunSettings.from_arguments(settings), seconds, stop)
    stop.pass_on()
    return result
