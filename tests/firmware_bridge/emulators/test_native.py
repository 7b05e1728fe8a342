import itertools

import pytest

from evosweep.emulation import Emulator
from evosweep.settings import EmulateSettings
from firmware_bridge.native.emulator import LONGEST_DRIVE_MM
from robot.motion import End
from tests.firmware_bridge.native_suite import Host, hello, motion

EXTREMES = (0, 1, 2**31 - 1, -(2**31))


def greeted(world, realtime=False):
    host = Host(Emulator(EmulateSettings(world=world), realtime).device)
    host.send(hello())
    return host


@pytest.mark.parametrize("world", ["grid", "floor"])
def test_absurd_motions_all_get_an_outcome(world):
    host = greeted(world)
    for sequence, move in enumerate(itertools.product(EXTREMES, repeat=3), 1):
        outcome = host.perform(motion(sequence, *move, speeds=[(0, 0), (65_535, 65_535), (300, 9000)][sequence % 3]))
        assert abs(outcome.distance_mm) <= LONGEST_DRIVE_MM


def test_a_drive_that_never_meets_a_wall_is_cut_short_and_says_so():
    outcome = greeted("grid").perform(motion(1, 0, 2**31 - 1, 20_000))
    assert (outcome.distance_mm, outcome.end) == (LONGEST_DRIVE_MM, End.STOPPED)
    assert greeted("grid").perform(motion(1, 0, 2**31 - 1)).end == End.BUMP_BOTH


def test_at_once_it_gives_the_outcomes_and_path_of_real_time():
    results = []
    for realtime in (False, True):
        host = greeted("floor", realtime)
        outcomes = [host.perform(motion(sequence, 7000, 600, 3000)) for sequence in range(1, 8)]
        results.append((outcomes, [round(value, 6) for point in host.device.take_path() for value in point]))
    assert results[0] == results[1]


def test_a_restart_stops_it_where_it_is():
    host = greeted("grid", realtime=True)
    start = host.device.body.pose
    host.send(motion(1, 0, 1000), 0.2)
    host.device.restart(host.now_s)
    assert host.send(b"", 1) == []
    assert not (host.device.moving or host.device.brushes_on)
    assert host.device.body.pose.x_m - start.x_m == pytest.approx(0.06, abs=0.002)
