"""Leaving the dock, keeping clear of it, and returning to it."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from firmware_bridge.emulators.suite import box_scene
from firmware_bridge.roomba import tracking
from firmware_bridge.roomba.codec import FULL, OFF, SAFE, SEEK_DOCK
from firmware_bridge.roomba.emulator.packets import Packet
from robot.errors import ChassisError
from robot.maps.plan import FloorPlan
from robot.motion import End, Pose
from robot.signals import StopRequest
from sim.floor.scene import FloorScene
from tests.floor_samples import room
from tests.roomba_rigs import ROOMBA, roomba_rig, roomba_run

NOISY = {"quirks": 1, "sensor-corrupt": 0.002}
BEHIND_THE_WALL = Pose(0.3, 3.3, 0)


def two_rooms():
    """The dock is against the west wall of a room of 4 by 3 m. No door leads to the room north of it."""
    free = np.pad(np.ones((80, 80), bool), 1)
    free[61] = False
    return FloorScene(FloorPlan("rooms", free, np.zeros_like(free), 0.05, (-0.05, -0.05)), start=Pose(0.2, 2.4, 0))


def sent_home(place, faults=None, send=True, seed=0):
    rig, robot = roomba_rig(faults, replace(two_rooms(), seed=seed))
    rig.start()
    rig.perform(0, 0)
    assert rig.chassis.halt()
    body = robot.body
    body.x_m, body.y_m, body.heading_rad, body._gap_m = *place, 0.0
    if send:
        rig.chassis.dock()
    return rig, robot


def after(rig, seconds, action):
    """Have something happen while the driver waits."""
    read, due_s, actions = rig.link.read, rig.link.now_s() + seconds, [action]

    def reading(timeout_s):
        if actions and rig.link.now_s() > due_s:
            actions.pop()()
        return read(timeout_s)

    rig.link.read = reading


def assert_stays_still(rig, robot):
    rig.wait_s(0.3)
    place = robot.body.pose
    rig.wait_s(3)
    assert (robot.body.pose, robot.moving, any(robot.sensors.brushes)) == (place, False, False)
    assert robot.mode < SAFE


@pytest.mark.parametrize(("errors", "scale"), [({}, 1.0), ({"distance-error": 0.1, "turn-error": 0.1}, 1.1)])
def test_it_says_how_far_it_will_go_from_its_dock_and_goes_there(errors, scale):
    start = Pose(-0.2, 0.1, 2.0)
    rig, robot = roomba_rig({"docked": 1} | errors, replace(box_scene(), start=start))
    assert (rig.chassis.connect().undock_mm, robot.body.pose[:2]) == (250, pytest.approx(start[:2]))
    rig.chassis.prepare(ROOMBA.model_copy(update={"distance_scale": scale, "turn_scale": scale}))
    assert rig.perform(0, 0)[:3] == (0, 0, 0)
    assert robot.body.pose == pytest.approx(start.moved(0, 250, 0), abs=0.02)


def test_off_its_dock_it_starts_where_the_scene_says():
    rig, robot = roomba_rig(scene=replace(box_scene(), start=Pose(-0.2, 0.1, 2.0)))
    rig.start()
    rig.perform(0, 0)
    assert (rig.info.undock_mm, robot.body.pose) == (0, pytest.approx((-0.2, 0.1, 2.0)))


@pytest.mark.parametrize("faults", [{}, {"docked": 1} | NOISY])
@pytest.mark.parametrize("place", [Pose(0.6, 2.4, math.pi), Pose(1.7, 1.5, 0), Pose(0.2, 2.4, 0), Pose(0.2, 2.0, 1)])
def test_in_sight_of_its_dock_it_ends_up_charging(place, faults):
    rig, robot = sent_home(place, faults)
    began_s = rig.link.now_s()
    assert rig.chassis.wait_for_dock(StopRequest()) is True
    assert rig.link.now_s() - began_s < 25
    assert math.dist(robot.body.pose[:2], (0.2, 2.4)) < 0.025
    assert_stays_still(rig, robot)
    assert robot.sensors.values[Packet.CURRENT] > 0
    assert rig.link.read(0.1) == b"" or faults


@pytest.mark.parametrize(
    ("place", "seen"), [((2.0, 2.4), True), ((2.4, 2.4), False), ((0.3, 1.0), False), ((1.6, 3.3), False)]
)
def test_the_beams_are_short_narrow_and_stopped_by_walls(place, seen):
    assert sent_home((*place, 0), send=False)[1].body.sees_dock == seen


def test_one_that_does_not_find_it_is_stopped_in_time():
    rig, robot = sent_home(BEHIND_THE_WALL, NOISY)
    began_s, rig.chassis.longest_search_s = rig.link.now_s(), 60
    assert rig.chassis.wait_for_dock(StopRequest()) is False
    assert rig.link.now_s() - began_s == pytest.approx(60, abs=2)
    assert rig.chassis.halt()
    assert_stays_still(rig, robot)


def test_with_nobody_waiting_it_searches_on():
    rig, robot = sent_home(BEHIND_THE_WALL)
    rig.chassis.halt()
    rig.wait_s(5)
    assert robot.moving


@pytest.mark.parametrize("seconds", [0, 2])
def test_a_stop_request_ends_the_search(seconds):
    (rig, robot), stop = sent_home(BEHIND_THE_WALL), StopRequest()
    after(rig, seconds, stop.request)
    assert rig.chassis.wait_for_dock(stop) is False
    assert (rig.chassis.halt(), robot.mode, rig.link.now_s() < 5) == (True, OFF, True)
    assert_stays_still(rig, robot)


@pytest.mark.parametrize(
    ("fault", "within_s"), [("mute", 15), ("lift", 6), ("button", 6), ("stall", 35), ("beach", 55)]
)
def test_trouble_ends_the_search(fault, within_s):
    rig, robot = sent_home(BEHIND_THE_WALL, {fault: 3})
    assert rig.chassis.wait_for_dock(StopRequest()) is False
    assert (rig.chassis.halt(), rig.link.now_s() < within_s) == (fault != "mute", True)
    assert_stays_still(rig, robot)


def test_a_lost_port_is_no_confirmed_stop():
    def lost(_):
        raise ChassisError("the port was lost", "port_lost")

    rig, _ = sent_home(BEHIND_THE_WALL)
    rig.link.read = rig.link.write = lost
    assert (rig.chassis.wait_for_dock(StopRequest()), rig.chassis.halt()) == (False, False)


def test_a_command_that_was_missed_is_repeated():
    rig, _ = sent_home(Pose(1, 2.4, 0), send=False)
    write = rig.link.write
    rig.link.write = lambda data: data == SEEK_DOCK or write(data)
    rig.chassis.dock()
    assert rig.chassis.wait_for_dock(StopRequest())


def test_it_docks_after_a_low_battery_has_ended_the_run():
    rig, _ = roomba_rig({"docked": 1, "low-battery": 4}, two_rooms())
    rig.start()
    outcome = rig.perform(0, 2000)
    assert (outcome.end, outcome.battery_s, rig.chassis.halt()) == (End.BATTERY, 0, True)
    rig.chassis.dock()
    assert rig.chassis.wait_for_dock(StopRequest())


def test_a_search_that_is_given_up_is_begun_again():
    retries = []
    for seed in range(4):
        rig, robot = sent_home(Pose(1, 2.4, math.pi), {"dock-misses": 0.5, "thresholds": 20}, seed=seed)
        assert rig.chassis.wait_for_dock(StopRequest())
        assert robot.body.chargers
        retries.append(rig.chassis.health["dock_retries"])
    assert max(retries) > 0


def test_one_that_always_misses_is_not_said_to_be_docked():
    rig, robot = sent_home(Pose(1, 2.4, math.pi), {"dock-misses": 1})
    assert (rig.chassis.wait_for_dock(StopRequest()), rig.chassis.is_docked) == (False, False)
    assert rig.chassis.health["dock_retries"] == 4
    assert_stays_still(rig, robot)


def spy_on_full_mode(robot):
    """The places that it passes in Full mode."""
    places_m, roll = [], robot._roll

    def rolling():
        roll()
        places_m.extend([robot.body.pose[:2]] * (robot.mode == FULL))

    robot._roll = rolling
    return places_m


@pytest.mark.parametrize("faults", [{}, {"dock-refuses-safe": 1} | NOISY, {"bursts": 0.15}])
def test_full_mode_is_used_only_to_get_off_the_contacts(faults):
    rig, robot = roomba_rig({"docked": 1} | faults, two_rooms())
    places_m = spy_on_full_mode(robot)
    rig.start()
    assert rig.perform(0, 300).end == End.DONE
    assert (robot.body.x_m, robot.mode) == (pytest.approx(0.75, abs=0.03), SAFE)
    assert 0.01 < max(math.dist(place_m, (0.2, 2.4)) for place_m in places_m) < 0.06


@pytest.mark.parametrize("hazard", ["cliff", "lift", "endless contacts"])
def test_in_full_mode_the_driver_does_the_watching(hazard):
    rig, robot = roomba_rig({"docked": 1}, two_rooms())
    body, roll = robot.body, robot._roll
    body.dock.touches = lambda *_: True

    def rolling():
        roll()
        if body.x_m > 0.205 and hazard != "endless contacts" and robot.mode == FULL:
            body.cliffs = (0, hazard == "cliff", 0, 0)
            body.wheel_drops = 0b100 * (hazard == "lift")
            robot.sensors.refresh()

    robot._roll = rolling
    rig.start()
    try:
        ending = End(rig.perform(0, 300).end).name
    except ChassisError as error:
        ending = error.reason
    assert ending == ("LIFTED" if hazard == "lift" else "will_not_undock")
    assert rig.chassis.halt()
    assert body.x_m < (0.29 if hazard == "endless contacts" else 0.215)
    assert_stays_still(rig, robot)


@pytest.mark.parametrize("after_s", [0.4, 1.2])
def test_a_wheel_that_hangs_as_it_leaves_does_not_cut_that_short(after_s):
    rig, robot = roomba_rig({"docked": 1}, replace(two_rooms(), drift=0.0))
    rig.start()
    after(rig, after_s, lambda: robot.body.hang_wheel(3))
    assert rig.perform(0, 0).end == End.DONE
    assert robot.body.x_m == pytest.approx(0.45, abs=0.02)


@pytest.mark.parametrize("policy", ["champion", "bounce"])
@pytest.mark.parametrize("heeds", [True, False])
def test_the_force_field_keeps_it_off_its_dock(policy, heeds, monkeypatch):
    if not heeds:
        monkeypatch.setattr(tracking, "FORCE_FIELD_CODES", ())
    scene = FloorScene(room(2.2, 1.6), start=Pose(0.3, 0.8, 0))
    run = roomba_run(policy, {"docked": 1}, scene, seconds=150)
    assert (run.robot.body.dock_hits == 0, run.end.stop_reason) == (heeds, "minutes")


def test_a_force_field_that_shuts_it_in_is_crossed():
    rig, _ = roomba_rig({"docked": 1}, FloorScene(room(4, 0.9), drift=0.0, start=Pose(2, 0.6, math.pi)))
    rig.start()
    rig.perform(0, 600)
    rig.perform(-19_500, 0)
    ends = [rig.perform(0, 800).end for _ in range(9)]
    assert ends == [End.VIRTUAL_WALL] * 8 + [End.DONE]


def test_a_robot_on_its_contacts_in_mid_run_backs_off_them(monkeypatch):
    monkeypatch.setattr(tracking, "FORCE_FIELD_CODES", ())
    rig, robot = roomba_rig({"docked": 1}, replace(two_rooms(), drift=0.0))
    rig.start()
    rig.perform(0, 0)
    assert rig.perform(18_000, 500).end == End.VIRTUAL_WALL
    assert (robot.body.chargers, robot.mode, robot.body.x_m > 0.28) == (0, SAFE, True)


@pytest.mark.parametrize(
    ("fault", "reason", "docked"),
    [
        ("thresholds=10", "minutes", True),
        ("overcurrent=8", "overcurrent", True),
        ("low-battery=8", "battery", True),
        ("stall=8", "stall", False),
        ("lift=8", "lifted", False),
        ("button=8", "button", False),
        ("lint=8", "bumper_stuck", False),
    ],
)
def test_dock_is_honoured_after_any_end_that_leaves_it_able_to_drive(fault, reason, docked, cli, caplog):
    Path("room.txt").write_text("cell_m: 0.5\n######\n#....#\n#....#\n#....#\n######\n")
    flags = ["--emulated", "--chassis", "roomba", "--map", "room.txt", "--minutes", 0.5, "--dock", "--json"]
    ran = cli("run", "bounce", *flags, "--fault", "docked", "--fault", fault)
    assert (ran.json["stop_reason"], ran.json["docked"], ran.json["stop_confirmed"]) == (reason, docked, True)
    assert ("Waiting for the robot" in caplog.text) == docked


def test_a_brush_that_is_jammed_from_the_start_is_named_once_it_is_off_its_dock():
    rig, robot = roomba_rig({"docked": 1, "overcurrent": 0.01}, replace(two_rooms(), drift=0.0))
    rig.start()
    assert (rig.perform(0, 0).end, rig.chassis.can_drive) == (End.OVERCURRENT, True)
    assert robot.body.pose == pytest.approx((0.45, 2.4, math.tau), abs=0.03)
