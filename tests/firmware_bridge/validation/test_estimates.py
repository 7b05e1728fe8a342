"""Most runs are the Roomba emulator's, which moves each wheel by code of its own."""

import base64
import io
import math
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import evosweep
from evosweep import read_log
from firmware_bridge.logs.writing import LogWriter
from robot.motion import End
from robot.profile import calibration_file, read_profile
from sim.drawing import palette
from sim.maps.paths import read_path
from sim.maps.reach import Reach
from sim.maps.reading import read_map
from sim.maps.ros import write_ros_map
from tests.floor_samples import room
from tests.samples import FLAT, SPIRAL
from tests.windows import count_pixels

# Two rooms, with a door at x = 3.5, and nothing alike about them.
WALLS = [(3.4, 0, 3.6, 1.5), (3.4, 2.6, 3.6, 4), (0, 3, 1, 4), (6, 0, 8, 0.8), (7.2, 2.5, 8, 3.2)]
STOOL, BOX, DOOR = (5, 2.8, 5.2, 3), (1.6, 1.3, 2, 1.7), (3.4, 1.5, 3.6, 2.6)


def failed(validation):
    return {check.name: check.reason for check in validation.checks if check.result == "fail"}


def reason(validation, name):
    return next(check.reason for check in validation.checks if check.name == name)


def as_from_a_port(file, log, legs=None, **header):
    """With no room, start, faults or true path."""
    writer = LogWriter(file, log.header.model_copy(update={"scene": None, "faults": {}} | header))
    for leg in legs or log.legs:
        writer.add_leg(leg, [])
    writer.close(log.end, log.swept)
    return file


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("estimates")


@pytest.fixture(scope="module")
def home(folder):
    write_ros_map(folder / "home.yaml", room(8, 4, boxes=[*WALLS, STOOL]))
    return folder / "home.yaml"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    def run(plan=None, policy="champion", minutes=12, **settings):
        """The log as a real robot would leave it, and the emulator's own."""
        folder = tmp_path_factory.mktemp("run")
        write_ros_map(folder / "true.yaml", plan or room(8, 4, boxes=[*WALLS, STOOL]))
        settings = {"chassis": "roomba", "map": folder / "true.yaml", "log": folder / "own.mcap"} | settings
        own = read_log(evosweep.run(policy, emulated=True, minutes=minutes, **settings).log)
        return as_from_a_port(folder / "port.mcap", own), own

    return run


@pytest.fixture(scope="module")
def moved(run):
    """The stool has gone, and there is a box."""
    return run(room(8, 4, boxes=[*WALLS, BOX]), minutes=20, seed=1)


def true_coverage(home, own):
    return Reach(read_map(home), own.header.profile.radius_m, own.header.profile.swath_m).coverage(own.truth)


def test_the_path_and_coverage_are_found_among_moved_furniture(cli, home, moved):
    log, own = moved
    found = cli("validate", log, "--map", home, "--path", "path.csv", "--json").json
    (low, high), true = found["coverage_estimated_range"], true_coverage(home, own)
    assert (found["verdict"], found["localised_share"], found["ambiguous"], found["coverage_true"]) == (
        "pass",
        1,
        False,
        None,
    )
    assert low < true < high < low + 0.05
    assert found["coverage_estimated"] == pytest.approx(true, abs=0.01)
    path = read_path("path.csv")
    true_m = np.column_stack([np.interp(path[:, 0], own.truth[:, 0], column) for column in own.truth.T[1:]])
    assert np.median(np.linalg.norm(path[:, 1:] - true_m, axis=1)) < 0.04
    [box] = found["unmapped"]
    assert math.dist((box["x_m"], box["y_m"]), (1.8, 1.5)) < 0.15
    for patch in found["missed"]:
        assert np.linalg.norm(own.truth[:, 1:] - (patch["x_m"], patch["y_m"]), axis=1).min() > 0.15
    assert found["missed"]


def test_an_emulators_true_path_and_start_make_no_difference(moved):
    log, own = moved
    told, untold = evosweep.validate(own.path), evosweep.validate(log, map=Path(own.path).with_name("true.yaml"))
    assert told.coverage_true and untold.coverage_estimated
    assert (told.coverage_estimated, told.coverage_predicted) == (untold.coverage_estimated, untold.coverage_predicted)


def test_the_text_report_and_player_show_the_estimate_and_no_share_by_odometry(cli, home, moved):
    found = evosweep.validate(moved[0], map=home)
    out = cli("validate", moved[0], "--map", home, "--report", "r.html").out
    page = Path("r.html").read_text(encoding="utf-8")
    assert f"Coverage: {found.coverage_estimated:.1%} estimated (" in out and "Not on the map A" in out
    assert f"1: {found.missed[0].area_m2:.1f} m²" in page and "estimated path" in page
    assert "odometry" not in out + page + found._repr_html_()
    with Image.open(io.BytesIO(base64.b64decode(re.search(r'base64,([^"]+)', page)[1]))) as picture:
        missed_m2 = count_pixels(picture, palette.MISSED) * 0.05**2
    assert missed_m2 == pytest.approx((1 - found.coverage_estimated) * found.floor_m2, rel=0.01)
    assert cli("replay", moved[0], "--map", home, "--save", "end.png").code == 0
    with Image.open("end.png") as picture:
        assert count_pixels(picture, palette.MISSED) > 5000 and count_pixels(picture, palette.MISSED_LABEL) > 300


def test_with_no_map_it_gives_the_distance_and_says_how_to_get_one(cli, moved):
    ended = cli("validate", moved[0])
    assert ended.code == 0 and "%" not in ended.out
    assert re.search(r"Drove \d+\.\d m in 20:0\d\.", ended.out) and "picture of a floor plan" in ended.out


def test_a_run_too_short_to_place_is_unchecked(cli, run, home):
    log, _ = run(minutes=0.3)
    ended = cli("validate", log, "--map", home, "--path", "path.csv", "--report", "r.html", "--json")
    assert (ended.code, ended.json["verdict"], ended.json["coverage_estimated"]) == (0, "unchecked", None)
    assert not Path("path.csv").exists()
    assert "Coverage: unknown" in cli("validate", log, "--map", home).out
    assert "cannot be found" in cli("replay", log, "--map", home, "--save", "a.png").err
    assert "ten minutes" in cli("calibrate", log, "--map", home).err


@pytest.mark.parametrize(
    ("policy", "chassis"),
    [("bounce", "roomba"), ("planner", "native"), (SPIRAL, "roomba")],
    ids=["bounce", "planner", "grid"],
)
def test_any_policy_is_placed(run, home, policy, chassis):
    log, own = run(policy=policy, chassis=chassis, minutes=8)
    assert evosweep.validate(log, map=home).coverage_estimated == pytest.approx(true_coverage(home, own), abs=0.015)


def test_a_robot_that_is_carried_is_found_again(cli, run, home, tmp_path):
    (_, before), (_, after) = run(minutes=6, seed=2), run(minutes=6, seed=3)
    later = [
        leg._replace(step=leg.step + before.steps, time_s=leg.time_s + before.duration_s) for leg in after.legs[1:]
    ]
    log = as_from_a_port(tmp_path / "carried.mcap", before, before.legs + later)
    found = evosweep.validate(log, map=home, path="path.csv", report="r.html")
    before.truth = np.vstack([before.truth, after.truth])
    assert found.coverage_estimated == pytest.approx(true_coverage(home, before), abs=0.02)
    assert re.search(r"carried at about (5:[45]|6:[01])", reason(found, "placement"))
    assert cli("replay", log, "--map", home, "--save", "a.gif", "--frames", 4).code == 0


def test_a_room_that_looks_the_same_from_two_poses_is_said_to(run):
    """Lanes between two bare walls could be anywhere along them, so the estimate is rougher here."""
    _, own = run(room(4.5, 3), minutes=8)
    found = evosweep.validate(own.path)
    assert found.ambiguous and "looks the same from two poses" in reason(found, "placement")
    assert found.coverage_estimated == pytest.approx(found.coverage_true, abs=0.03)


@pytest.mark.parametrize(
    ("fault", "check", "words"),
    [
        ("slip=0.3", "wheel_slip", r"the left wheel slips: it loses (2[789]|3[0-3])%"),
        ("dead-left-bumper", "bumpers", "the left bumper is dead"),
        ("dead-right-bumper", "bumpers", "the right bumper is dead"),
        ("beach=500", "standing", r"it stood with its wheels turning from 8:[0-2]"),
    ],
)
def test_a_fault_is_named_and_no_other(cli, run, home, fault, check, words, monkeypatch):
    if check == "standing":  # as in a log of the first release, whose guard let it drive on
        monkeypatch.setattr("robot.floor.guard.needs_probing", lambda *_: False)
        monkeypatch.setattr("robot.floor.deciding.longest_move_m", lambda *_: 10.0)
    # With some seeds, a wheel that slips so much takes it round in circles that meet no wall, which reads as standing.
    log, own = run(fault=[fault, "dirty-stasis"] if check == "standing" else fault, seed=int(check == "wheel_slip"))
    found = evosweep.validate(log, map=home, report="r.html" if check == "standing" else None)
    assert failed(found).keys() - {"coverage"} == {check}
    assert re.match(words, failed(found)[check])
    if check == "standing":
        assert ">lost at 8:" in Path("r.html").read_text(encoding="utf-8")
        assert found.coverage_estimated == pytest.approx(true_coverage(home, own), abs=0.02)
    if check == "wheel_slip":
        assert "slips" in cli("calibrate", log, "--map", home).err and not calibration_file("roomba").exists()


def test_a_sound_robot_that_keeps_to_one_side_has_no_dead_bumper(run):
    square_turns = evosweep.Policy(world="floor", tree={"do": "drive", "turn_deg": 90})
    plan = room(7, 5, boxes=[(2, 1.7, 4.5, 3.2), (0, 4, 1, 5)])
    _, own = run(plan, square_turns, minutes=8, chassis="native", seed=6)
    assert {leg.outcome.end for leg in own.legs if leg.time_s > 240} == {End.BUMP_RIGHT}
    assert evosweep.validate(own.path).verdict == "pass"


def test_a_shut_door_is_named(run, home):
    log, _ = run(room(8, 4, boxes=[*WALLS, STOOL, DOOR]), minutes=25)
    found = failed(evosweep.validate(log, map=home))
    assert found.keys() == {"confinement", "coverage"}
    assert "it never left the" in found["confinement"] and "far less than predicted" in found["coverage"]


def test_another_home_is_named(run):
    found = evosweep.validate(run(minutes=10)[0], map=FLAT)
    assert found.coverage_estimated is None
    assert failed(found).keys() == {"placement"} and failed(found)["placement"].startswith("this is not that home")


def test_calibrating_from_a_log_corrects_the_next_run(cli, run, home):
    fault = {"distance-shortfall": 0.08, "turn-error": 0.12}
    log, _ = run(fault=fault)
    assert "evosweep calibrate" in reason(evosweep.validate(log, map=home), "wheel_slip")
    fitted = cli("calibrate", log, "--map", home, "--json").json
    assert (fitted["distance_scale"], fitted["turn_scale"]) == pytest.approx((0.92, 1.12), abs=0.01)
    assert read_profile(calibration_file("roomba")).turn_scale == fitted["turn_scale"]
    again = evosweep.calibrate(
        run(fault=fault, robot=calibration_file("roomba"), seed=1)[0], map=home, out="again.yaml"
    )
    assert (again.distance_scale, again.turn_scale) == pytest.approx((0.92, 1.12), abs=0.01)


def test_the_fitted_drift_follows_the_true_one(run, home):
    steady, rough = (
        evosweep.calibrate(run(minutes=20, robot={"drift": {"deg_per_quarter_turn": degrees}})[1].path).drift
        for degrees in (0.3, 3)
    )
    assert steady["deg_per_quarter_turn"] < 1 and 1.8 < rough["deg_per_quarter_turn"] < 3.8


def test_clutter_that_the_map_lacks_is_not_taken_for_twists(run, tmp_path):
    clutter = [(x_m, y_m, x_m + 0.3, y_m + 0.3) for x_m in (1, 2.2, 4.4, 5.6) for y_m in (0.7, 2.1)]
    _, own = run(room(8, 4, boxes=WALLS + clutter), minutes=15, chassis="native", drift=2, seed=11)
    write_ros_map(tmp_path / "bare.yaml", room(8, 4, boxes=WALLS))
    assert evosweep.calibrate(own.path, map=tmp_path / "bare.yaml").drift["deg_per_twist"] < 7


def test_a_run_that_meets_few_walls_is_doubted_and_not_fitted(run):
    _, own = run(room(1.6, 1.2, boxes=[(0, 0, 0.5, 0.4)]), minutes=6, chassis="native")
    assert "the place may be wrong" in reason(evosweep.validate(own.path), "placement")
    with pytest.raises(evosweep.InputError, match="too few different walls"):
        evosweep.calibrate(own.path)


def test_calibrating_needs_both_a_log_on_a_floor_and_its_map(cli, moved, home):
    evosweep.run(SPIRAL, emulated=True, steps=5, log="grid.mcap")
    assert "with --map" in cli("calibrate", moved[0]).err
    assert "no log is named" in cli("calibrate", "--map", home).err
    assert "grid room" in cli("calibrate", "grid.mcap", "--map", FLAT).err


def test_neither_an_emulator_nor_a_forged_name_chooses_the_file(moved, home, tmp_path):
    assert evosweep.calibrate(moved[1].path).file is None and not calibration_file("roomba").exists()
    forged = as_from_a_port(tmp_path / "forged.mcap", moved[1], chassis=str(tmp_path / "elsewhere"))
    assert evosweep.calibrate(forged, map=home).file == str(calibration_file("elsewhere"))
