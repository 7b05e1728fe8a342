"""Each board gets a sketch that drives it, and the host gets past its bootloader."""

import pytest

from firmware_bridge.native.codec import Kind
from robot.motion import LEFT_BUMPER, RIGHT_BUMPER, End, Motion, Pose
from tests.firmware_bridge.arduino.building import MEGA, UNO
from tests.firmware_bridge.native_suite import Host, hello, native_rig


def started(board):
    rig = native_rig(board, lambda: board.pose)
    rig.start()
    return rig


@pytest.fixture(params=[(MEGA, False), (UNO, True)], ids=["mega", "portable"])
def board(request, workshop, simulate):
    model, portable = request.param
    build = workshop.example(model, portable=portable)
    assert build.warnings == []
    return simulate(build)


def test_the_wheels_go_where_the_odometry_says(board):
    outcome = started(board).perform(-1000, 150, 20_000)
    assert outcome[:3] == pytest.approx((-1000, 150, 3000), rel=0.01)
    assert board.pose == pytest.approx(Pose().after(outcome), abs=0.002)
    assert outcome.duration_ms < 1200  # the ramps alone take 1.1 s


def test_each_bumper_and_the_watchdog_stop_the_pulses(board):
    rig = started(board)
    for bumper in (LEFT_BUMPER, RIGHT_BUMPER):
        rig.chassis.begin(Motion(0, 500))
        rig.poll_for(0.1)
        board.held_switches = bumper
        assert [outcome.end for outcome in rig.poll_for(1)] == [bumper]
        assert abs(board.pins.last_step_s - board.bumped_at_s) < 0.02
        board.held_switches = 0
        rig.poll_for(0.02)
    assert board.pins.brushes_on
    rig.chassis.begin(Motion(0, -500))
    quiet_from_s = rig.link.now_s()
    rig.wait_s(0.4)
    assert board.pins.last_step_s - quiet_from_s == pytest.approx(0.3, abs=0.02)
    assert not board.pins.brushes_on


@pytest.mark.parametrize(("model", "name", "within_s"), [(UNO, "stepper uno", 1.5), (MEGA, "stepper mega", 0.3)])
def test_it_connects_through_the_real_bootloader(workshop, simulate, model, name, within_s):
    rig = started(simulate(workshop.example(model), with_bootloader=True))
    print(f"{name} connects after {rig.link.now_s():.2f} s")
    assert rig.link.now_s() < within_s
    assert rig.info.name == name
    assert rig.perform(0, 5).end == End.DONE
    assert rig.chassis.health["damaged_frames"] == 0


@pytest.mark.parametrize(("first", "answers"), [(b"", [Kind.WELCOME]), (hello(), [])], ids=["quiet", "greeted"])
def test_a_bare_greeting_holds_a_mega_in_its_bootloader(workshop, simulate, first, answers):
    host = Host(simulate(workshop.example(MEGA), with_bootloader=True))
    host.send(b"")
    host.send(first, listen_s=1)
    assert host.kinds(hello()) == answers
