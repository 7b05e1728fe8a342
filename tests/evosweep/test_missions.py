"""`run navigator`, as an owner uses it."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import evosweep
from firmware_bridge.logs.records import RunHeader
from firmware_bridge.validation.decisions import check_decisions
from robot.maps.zones import zone_mask
from robot.navigation.mission import REVISION, packed
from sim.maps.reach import Reach
from sim.maps.reading import read_map
from sim.maps.ros import write_ros_map

ROOT = Path(__file__).parents[2]
FLAT, ROOMS = (str(ROOT / "examples" / "maps" / name) for name in ("flat.txt", "rooms.txt"))
SMALL = "cell_m: 0.5\n########\n#......#\n#......#\n#...####\n#...#\n#####\n"


@pytest.fixture
def small(tmp_path):
    (file := tmp_path / "small.txt").write_text(SMALL)
    return file


def emulated(log, **settings):
    result = evosweep.run("navigator", emulated=True, log=log, **settings)
    return result, evosweep.read_log(log)


def test_a_run_on_a_port_ends_by_itself_and_its_log_needs_no_map(cli, small):
    with evosweep.emulate(map=small, seed=2) as chassis:
        ran = cli("run", "navigator", "--port", chassis.port, "--map", small, "--log", "a.mcap", "--json")
    true = Reach(read_map(str(small)), 0.17, 0.25).coverage(chassis.true_path)
    assert (ran.code, ran.json["stop_reason"], ran.json["docked"]) == (0, "done", False)
    assert ran.json["coverage_estimated"] == pytest.approx(true, abs=0.04)
    small.unlink()
    checked = cli("validate", "a.mcap", "--json").json
    assert (checked["verdict"], checked["mismatches"], checked["decisions"]) == ("pass", 0, ran.json["steps"])


def test_a_roomba_heeds_the_maps_zones_and_is_docked_before_its_battery_is_flat(tmp_path):
    fault = {"docked": 1, "drained": 0.8}
    result, log = emulated(tmp_path / "a.mcap", chassis="roomba", map=ROOMS, dock=True, fault=fault)
    plan = read_map(ROOMS)
    assert (result.stop_reason, result.cut_short, result.docked) == ("back_at_start", False, True)
    assert result.coverage_estimated > 0.1
    assert not plan.look_up(plan.keep_out, log.truth[:, 1:]).any()


def test_a_resumed_run_keeps_the_map_and_zones_and_cleans_the_rest(tmp_path):
    first, first_log = emulated(tmp_path / "a.mcap", map=ROOMS, only="living room", minutes=2)
    second, log = emulated(tmp_path / "b.mcap", resume=first.log, minutes=3, seed=1)
    plan = read_map(ROOMS)
    reach, job = Reach(plan, 0.17, 0.25), plan.zones["living room"] & ~plan.keep_out
    before, after = (np.isfinite(reach.sweep(of.truth).first_s)[job & reach.floor] for of in (first_log, log))
    assert second.coverage_estimated == pytest.approx((before | after).mean(), abs=0.06)
    assert after[~before].mean() > after[before].mean() + 0.15
    checked = evosweep.validate(second.log)
    assert checked.job_coverage_estimated == pytest.approx((before | after).mean(), abs=0.04)
    assert all(plan.look_up(job, (patch.x_m, patch.y_m)) for patch in checked.missed)


def test_it_goes_on_from_a_run_that_had_no_map(tmp_path):
    first = evosweep.run("champion", emulated=True, map=FLAT, minutes=8, log=tmp_path / "a.mcap")
    true = Reach(read_map(FLAT), 0.17, 0.25).coverage(evosweep.read_log(first.log).truth)
    second, _ = emulated(tmp_path / "b.mcap", map=FLAT, resume=first.log, start="3,2.5,0", steps=1)
    assert second.coverage_estimated == pytest.approx(true, abs=0.04)


def test_the_emulator_can_be_in_another_home_than_the_map(tmp_path, small):
    result, log = emulated(tmp_path / "a.mcap", map=small, true_map=FLAT, minutes=3)
    assert np.ptp(log.truth[:, 1]) > 3
    assert log.header.mission.floor_plan().free.shape == read_map(str(small)).free.shape
    assert result.coverage_estimated is None or result.coverage_estimated < 0.9


@pytest.mark.parametrize("start", ["1,1.5,90", "(1; 1.5; 450)", (1, 1.5, 90)])
def test_a_start_is_in_metres_and_degrees(start, tmp_path, small):
    _, log = emulated(tmp_path / "a.mcap", map=small, start=start, avoid=(2.5, 1.5, 3.5, 2.5), steps=1)
    assert log.header.mission.start == pytest.approx((1, 1.5, math.pi / 2))
    assert log.truth[0, 1:] == pytest.approx((1, 1.5))


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ([], "Give --map"),
        (["--map", FLAT, "--avoid", "1,1,2,2"], "must know where it starts"),
        (["--map", FLAT, "--start", "dock"], "has no dock"),
        (["--map", FLAT, "--start", "1,2"], "X,Y,DEGREES"),
        (["--map", FLAT, "--start", "1,nan,2"], "X,Y,DEGREES"),
        (["--map", FLAT, "--start=-5,2,0"], "does not fit"),
        (["--map", FLAT, "--start=3,2.5,0", "--avoid", "2,2,4,3"], "is in a zone"),
        (["--map", ROOMS, "--only", "kitchn"], "kitchen"),
        (["--map", ROOMS, "--only", "kitchen", "--avoid", "kitchen"], "leaves no floor"),
        (["--map", FLAT, "--robot", "blind.yaml"], "cannot sense"),
        (["--map", FLAT, "--resume", "none.mcap"], "none.mcap"),
    ],
)
def test_what_cannot_be_done_is_refused_before_it_moves(flags, said, cli):
    Path("blind.yaml").write_text("senses: [bumpers]")
    ran = cli("run", "navigator", "--emulated", "--log", "a.mcap", *flags)
    assert (ran.code, said in ran.err, Path("a.mcap").exists()) == (2, True, False), ran.err


def test_a_policy_with_no_map_refuses_zones(cli):
    ran = cli("run", "champion", "--emulated", "--map", ROOMS, "--avoid", "kitchen")
    assert (ran.code, "navigator" in ran.err) == (2, True)


def test_a_roomba_that_is_off_its_dock_is_not_taken_to_be_on_it(cli):
    with evosweep.emulate(chassis="roomba", map=ROOMS) as chassis:
        ran = cli("run", "navigator", "--chassis", "roomba", "--port", chassis.port, "--map", ROOMS)
    assert (ran.code, "not on its dock" in ran.err) == (2, True)


def test_a_robot_that_was_left_in_mid_room_is_not_taken_to_be_on_its_dock(cli):
    emulated("a.mcap", map=ROOMS, steps=9)
    with evosweep.emulate(map=ROOMS) as chassis:
        ran = cli("run", "navigator", "--port", chassis.port, "--resume", "a.mcap")
    assert (ran.code, "left it elsewhere" in ran.err) == (2, True)


def test_a_mask_painted_on_a_copy_of_the_map_does_not_fence_off_the_walls(tmp_path, small):
    plan = read_map(str(small))
    zone = zone_mask(plan, "2.5,1.5,3.5,2.5") & plan.free
    write_ros_map(tmp_path / "mask.yaml", replace(plan, free=plan.free & ~zone))
    _, log = emulated(tmp_path / "a.mcap", map=small, start=(1, 1, 0), avoid=tmp_path / "mask.yaml", steps=1)
    assert np.array_equal(log.header.mission.masks()[1], zone)


@pytest.fixture(scope="module")
def stored():
    return evosweep.read_log(ROOT / "tests" / "stored" / "navigation" / f"revision-{REVISION}.mcap")


def test_a_change_to_its_decisions_comes_with_a_new_revision(stored):
    assert stored.steps > 80
    assert check_decisions(stored, stored.header.policy).check.result == "pass"


def test_a_log_of_another_revision_is_not_held_to_this_ones_decisions():
    older = evosweep.read_log(ROOT / "tests" / "stored" / "navigation" / "revision-1.mcap")
    check = check_decisions(older, older.header.policy).check
    assert (check.result, "revision" in check.reason) == ("skipped", True)


@pytest.mark.parametrize("change", [{"plan": {}}, {"avoid": packed(np.ones((2, 2), bool))}])
def test_a_mission_that_makes_no_sense_is_refused(stored, change):
    data = stored.header.model_dump(mode="json")
    with pytest.raises(evosweep.InputError, match="its map"):
        RunHeader.parse(data | {"mission": data["mission"] | change}, "a.mcap")


@pytest.mark.parametrize(("fault", "reason"), [("overcurrent", "overcurrent"), ("low-battery", "battery")])
def test_a_roomba_that_can_clean_no_more_is_driven_home_by_the_map(fault, reason, tmp_path):
    faults = {"docked": 1, "thresholds": 2, fault: 100}
    result, log = emulated(tmp_path / "a.mcap", chassis="roomba", map=ROOMS, dock=True, fault=faults)
    assert (result.stop_reason, result.cut_short, result.docked) == (reason, True, True)
    assert math.dist(log.truth[-1, 1:], log.truth[0, 1:]) < 1.2
    assert check_decisions(log, log.header.policy).check.result == "pass"


def test_a_beached_robot_misses_the_walls_of_its_map_and_ends_as_stuck(tmp_path):
    result, _ = emulated(tmp_path / "a.mcap", map=FLAT, fault="beach=200")
    assert (result.stop_reason, result.duration_s < 280) == ("stuck", True)
