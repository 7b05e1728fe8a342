"""Old batteries, and gauges that are wrong."""

import pytest

import evosweep
from firmware_bridge.roomba.codec import SAFE
from firmware_bridge.roomba.emulator import sensors
from firmware_bridge.roomba.emulator.packets import Packet
from robot.motion import End
from tests.roomba_rigs import roomba_rig, started


@pytest.mark.parametrize("faults", [[], ["quirks", "implausible=5"]])
def test_the_forecast_is_cautious_but_close_and_is_logged(faults, tmp_path):
    run = evosweep.run(
        "bounce", emulated=True, chassis="roomba", fault=["drained=0.86", *faults], log=tmp_path / "a.mcap"
    )
    assert (run.stop_reason, run.duration_s > 120) == ("battery", True)
    for leg in evosweep.read_log(run.log).legs:
        left_s = run.duration_s - leg.time_s
        assert 0.7 * left_s - 6 <= leg.outcome.battery_s <= left_s


def test_a_worn_battery_is_foreseen_by_its_voltage(monkeypatch):
    monkeypatch.setattr(sensors, "_FLAT_MV", 8_400)
    rig, _ = roomba_rig({"drained": 0.495})
    rig.start()
    outcomes = [rig.perform(36_000, 0)]
    while not outcomes[-1].end:
        outcomes.append(rig.perform(36_000, 0))
    assert (outcomes[-1].end, outcomes[-1].battery_s) == (End.BATTERY, 0)
    assert 0 < outcomes[0].battery_s < sum(outcome.duration_ms for outcome in outcomes[1:]) / 1000


@pytest.mark.parametrize("gauge", ["dead-gauge", "wrapped-gauge"])
@pytest.mark.parametrize(("drained", "end"), [(0.05, End.DONE), (0.97, End.BATTERY)])
def test_the_voltage_tells_a_flat_battery_from_a_wrong_gauge(gauge, drained, end):
    rig, _ = started({gauge: 1, "drained": drained})
    outcome = rig.perform(36_000, 0)
    assert (outcome.end, outcome.battery_s > 1000) == (end, not end)


def test_with_a_dead_gauge_it_goes_by_the_voltage_until_that_is_low():
    rig, robot = started({"dead-gauge": 1})
    rig.perform(9000, 0)
    for share, end in ((0.3, End.DONE), (0.08, End.BATTERY)):
        robot.sensors.charge_mah = share * 2696
        assert rig.perform(36_000, 0).end == end


@pytest.mark.parametrize(
    "faults", [{"drained": 0.87}, {"drained": 0.97, "wrapped-gauge": 1}, {"drained": 0.97, "dead-gauge": 1}]
)
def test_a_robot_with_a_low_battery_is_left_on_its_dock(faults):
    rig, robot = started({"docked": 1} | faults)
    place = robot.body.pose
    assert (rig.perform(0, 300).end, rig.chassis.can_drive, rig.chassis.halt()) == (End.BATTERY, False, True)
    rig.wait_s(1)
    assert (robot.body.pose, rig.chassis.is_docked, robot.mode < SAFE) == (place, True, True)
    assert robot.sensors.values[Packet.CURRENT] > 0


def test_one_with_a_dead_gauge_and_a_full_battery_leaves_it():
    rig, robot = started({"docked": 1, "dead-gauge": 1})
    assert (rig.perform(0, 100).end, robot.body.chargers) == (End.DONE, 0)


def test_a_low_battery_is_not_hidden_by_other_alarms():
    rig, robot = started({"drained": 0.9})
    refresh = robot.sensors.refresh_slowly

    def flicker(can_charge):
        refresh(can_charge)
        robot.sensors.values[Packet.OVERCURRENTS] = int(robot._now_s % 0.6 < 0.2)

    robot.sensors.refresh_slowly = flicker
    assert rig.perform(72_000, 0).end == End.BATTERY


def test_a_lift_is_not_hidden_by_them_either():
    rig, _ = started({"drained": 0.9, "overcurrent": 0.1, "lift": 0.3})
    assert rig.perform(72_000, 0).end == End.LIFTED


def test_after_a_low_battery_it_drives_on_with_its_brushes_off_until_that_is_flat():
    rig, robot = started({"drained": 0.9})
    assert (rig.perform(72_000, 0).end, rig.chassis.can_drive) == (End.BATTERY, True)
    assert (rig.perform(0, 200).end, any(robot.sensors.brushes)) == (End.DONE, False)
    robot.sensors.charge_mah = 50
    assert rig.perform(72_000, 0).end == End.BATTERY


def test_check_shows_the_charge_wheel_drops_and_overcurrents(cli):
    ran = cli("check", "--emulated", "--chassis", "roomba")
    assert "charge percent 95" in ran.out and "wheel drops none | overcurrents none" in ran.out
    rig, robot = started({"overcurrent": 0.01, "wrapped-gauge": 1})
    rig.poll_for(0.4)
    assert rig.chassis.status["overcurrents"] == ["main brush"]
    robot._strike("lift")
    rig.poll_for(0.1)
    assert rig.chassis.status["wheel_drops"] == ["left", "right"]
    assert rig.chassis.status["gauge"] == "65500 of 2696 mAh, not believed"
