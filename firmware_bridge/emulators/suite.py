"""What every chassis must do. A test class inherits ChassisSuite, and sets `chassis` or supplies a `rig` fixture."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pytest

from firmware_bridge.chassis import Chassis, ChassisKind
from firmware_bridge.emulators.building import build_emulator
from firmware_bridge.emulators.virtual import VirtualLink
from firmware_bridge.link import Link
from robot.maps.plan import FloorPlan
from robot.motion import End, Motion, Outcome, Pose, Reading
from robot.profile import RobotProfile
from sim.floor.scene import FloorScene

WALL_AHEAD_M = 0.75


def box_scene() -> FloorScene:
    """An empty room with no drift. The robot starts at the origin, facing a wall WALL_AHEAD_M from its centre."""
    free = np.pad(np.ones((40, 35), bool), 1)
    plan = FloorPlan("box", free, np.zeros_like(free), 0.05, (-1.05, -1.05))
    return FloorScene(plan, drift=0.0, start=Pose())


@dataclass
class Rig:
    """A driver that has not connected yet, to a chassis in `box_scene` that keeps time with the link's clock."""

    chassis: Chassis
    link: Link
    true_place_m: Callable[[], tuple[float, float]]  # once it is at rest
    is_moving: Callable[[], bool]
    wait_s: Callable[[float], None]  # lets time pass while the host does nothing
    has_watchdog: bool = True
    readings: list[Reading] = field(default_factory=list)

    @classmethod
    def emulated(cls, kind: ChassisKind) -> Self:
        """A kind's driver on its emulator, on a virtual clock."""
        device = build_emulator(kind, box_scene(), kind.profile or RobotProfile(), {}, realtime=True)
        link, path = VirtualLink(device), [(0.0, 0.0, 0.0)]

        def true_place_m() -> tuple[float, float]:
            path.extend(device.take_path())
            return path[-1][1:]

        def wait_s(seconds: float) -> None:
            until_s, unread = link.now_s() + seconds, b""
            while link.now_s() < until_s:
                unread += link.read(until_s - link.now_s())
            link.unread = unread

        return cls(kind.open(link), link, true_place_m, lambda: device.moving, wait_s)

    def start(self) -> None:
        self.info = self.chassis.connect()
        self.profile = self.info.profile or RobotProfile()
        self.chassis.prepare(self.profile)

    def poll_for(self, seconds: float) -> list[Outcome]:
        outcomes, until_s = list[Outcome](), self.link.now_s() + seconds
        while not outcomes and self.link.now_s() < until_s:
            news = self.chassis.poll()
            self.readings += [item for item in news if isinstance(item, Reading)]
            outcomes += [item for item in news if isinstance(item, Outcome)]
        return outcomes

    def perform(self, *motion: int) -> Outcome:
        self.chassis.begin(Motion(*motion))
        [outcome] = self.poll_for(30)
        counts = [count for name, count in outcome._asdict().items() if name != "dirt"]
        numbers = [*counts, *outcome.dirt, *(number for reading in self.readings for number in reading)]
        assert all(isinstance(number, int) for number in numbers), "a log holds only Python's whole numbers"
        return outcome


class ChassisSuite:
    chassis: ChassisKind

    @pytest.fixture
    def rig(self) -> Rig:
        return Rig.emulated(self.chassis)

    def test_connecting_gives_readings_and_moves_nothing(self, rig: Rig) -> None:
        info = rig.chassis.connect()
        assert rig.poll_for(0.5) == []
        assert "bumpers" in info.sensors
        assert rig.readings
        assert not rig.is_moving()
        assert rig.true_place_m() == pytest.approx((0, 0), abs=0.002)

    def test_standing_still_is_a_motion(self, rig: Rig) -> None:
        rig.start()
        outcome = rig.perform(0, 0)
        assert outcome[:3] == (0, 0, 0)
        assert outcome.end == End.DONE
        assert outcome.duration_ms > 0

    @pytest.mark.parametrize("motion", [(0, 300, 0), (9000, 250, 0), (-4500, 400, 15_000), (18_000, 200, -9000)])
    def test_it_goes_where_it_is_told_and_says_so(self, rig: Rig, motion: tuple[int, int, int]) -> None:
        rig.start()
        outcome = rig.perform(*motion)
        turn_cdeg, distance_mm, curve_cdeg_per_m = motion
        assert outcome.end == End.DONE
        assert outcome.turn_cdeg == pytest.approx(turn_cdeg, abs=150)
        assert outcome.distance_mm == pytest.approx(distance_mm, abs=8)
        assert outcome.arc_cdeg == pytest.approx(distance_mm * curve_cdeg_per_m / 1000, abs=200)
        assert math.dist(rig.true_place_m(), Pose().after(outcome)[:2]) < 0.015

    def test_a_bump_ends_the_motion_and_it_can_back_away(self, rig: Rig) -> None:
        rig.start()
        outcome = rig.perform(0, 2000)
        assert outcome.end == End.BUMP_BOTH
        assert outcome.distance_mm / 1000 == pytest.approx(WALL_AHEAD_M - rig.profile.radius_m, abs=0.04)
        again = rig.perform(0, 500)
        assert again.end == End.BUMP_BOTH
        assert again.distance_mm < 40
        back = rig.perform(0, -100)
        assert (back.end, back.bumpers) == (End.DONE, 0)
        assert back.distance_mm == pytest.approx(-100, abs=8)

    @pytest.mark.parametrize(("turn_cdeg", "end"), [(4000, End.BUMP_RIGHT), (-4000, End.BUMP_LEFT)])
    def test_a_glancing_bump_names_its_side(self, rig: Rig, turn_cdeg: int, end: End) -> None:
        rig.start()
        assert rig.perform(turn_cdeg, 2000).end == end

    def test_readings_come_ten_times_a_second_and_add_up(self, rig: Rig) -> None:
        rig.start()
        outcomes = [rig.perform(0, 300), rig.perform(9000, 200)]
        assert rig.poll_for(0.3) == []
        times_ms = [reading.time_ms for reading in rig.readings]
        assert 0 < np.diff(times_ms).min() <= np.diff(times_ms).mean() <= 100
        assert any(reading.moving for reading in rig.readings)
        assert rig.readings[-1].distance_mm == pytest.approx(sum(outcome.distance_mm for outcome in outcomes), abs=5)
        assert rig.readings[-1].heading_cdeg == pytest.approx(9000, abs=200)

    def test_halt_stops_it_in_mid_motion(self, rig: Rig) -> None:
        rig.start()
        rig.chassis.begin(Motion(0, 550))
        assert rig.poll_for(0.5) == []
        assert rig.is_moving()
        assert rig.chassis.halt()
        rig.wait_s(0.3)
        assert not rig.is_moving()
        assert 0.01 < rig.true_place_m()[0] < 0.4
        assert rig.chassis.halt()

    def test_it_stops_by_itself_when_the_host_goes_quiet(self, rig: Rig) -> None:
        if not rig.has_watchdog:
            pytest.skip("this chassis is stopped in another way, which needs tests of its own")
        rig.start()
        rig.chassis.begin(Motion(36_000, 0))
        assert rig.poll_for(0.3) == []
        assert rig.is_moving()
        rig.wait_s(0.5)
        assert not rig.is_moving()
        [outcome] = rig.poll_for(1)
        assert outcome.end == End.WATCHDOG
        assert 0 < outcome.turn_cdeg < 18_000
