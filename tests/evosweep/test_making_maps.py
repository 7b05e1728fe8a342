"""An owner's path: survey, map and clean. The survey is the Roomba emulator's, which has its own motion code."""

import math
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from scipy.spatial import KDTree

import evosweep
from firmware_bridge.validation.decisions import Replay
from firmware_bridge.validation.evidence import Evidence
from robot.maps.plan import box_around
from sim.maps.reach import Reach
from sim.maps.reading import read_map
from sim.maps.ros import write_ros_map
from tests.floor_samples import room
from tests.samples import FLAT

# Two rooms, with a door at x = 4 and a stairwell in a corner.
WALLS = [(3.9, 0, 4.1, 1.2), (3.9, 2.1, 4.1, 4), (0, 3, 1, 4), (6, 0, 6.5, 0.8), (4.1, 3.2, 6.5, 4)]
SOFA = (1.6, 1.3, 2.6, 2)


def home_with(folder, name, *boxes):
    plan = room(6.5, 4, boxes=[*WALLS, *boxes])
    plan.free[:16, :16], plan.cliff[:16, :16] = False, True
    write_ros_map(folder / f"{name}.yaml", plan)
    return folder / f"{name}.yaml"


def floor_of(file):
    return Reach(read_map(file), 0.17, 0.25)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("mapping")


@pytest.fixture(scope="module")
def home(folder):
    return home_with(folder, "true", SOFA)


@pytest.fixture(scope="module")
def survey(folder, home):
    settings = {"emulated": True, "chassis": "roomba", "true_map": home, "fault": "docked", "seed": 1}
    return evosweep.run("surveyor", **settings, log=folder / "survey.mcap")


@pytest.fixture(scope="module")
def first(folder, survey):
    return evosweep.survey_map(survey.log, "reference", save=folder / "first.yaml")


@pytest.fixture(scope="module")
def clean(folder, home, first):
    settings = {"emulated": True, "chassis": "roomba", "true_map": home, "minutes": 14}
    return evosweep.run("navigator", map=folder / "first.yaml", **settings, log=folder / "clean.mcap")


def test_a_survey_ends_by_itself_and_gives_the_outline_rooms_cliff_and_dock(folder, home, survey, first):
    plan, true = read_map(folder / "first.yaml"), floor_of(home)
    assert (survey.stop_reason, survey.cut_short) == ("done", False)
    assert evosweep.read_log(survey.log).header.max_s == 7200
    assert survey.duration_s < 3 * true.ideal_s(0.3)
    assert sorted((side.stop - side.start) * plan.pixel_m for side in box_around(plan.free)) == pytest.approx(
        [4, 6.5], abs=0.3
    )
    assert first.floor_m2 == pytest.approx(true.floor_m2, rel=0.1)
    assert first.zones_m2 == pytest.approx({"room1": 13.5, "room2": 7.4}, rel=0.15)
    assert first.guessed_m2 > 3 and first.cliff_m2 > 0.2
    dock_to_cliff_m = math.dist(plan.dock[:2], plan.centres_m(np.argwhere(plan.cliff)).mean(axis=0))
    assert dock_to_cliff_m == pytest.approx(math.dist(evosweep.read_log(survey.log).truth[0, 1:], (0.5, 0.5)), abs=0.25)
    assert evosweep.survey_map(folder / "first.yaml").guessed_m2 == first.guessed_m2


def test_navigator_cleans_by_it_and_its_log_adds_the_sofa(folder, home, survey, first, clean):
    assert floor_of(home).coverage(evosweep.read_log(clean.log).truth) > 0.88
    again = evosweep.survey_map([clean.log, survey.log], "reference", save=folder / "again.yaml")
    islands, count = islands_of(read_map(folder / "again.yaml"))
    assert count == 1 and islands == pytest.approx(0.7, abs=0.3)
    assert again.guessed_m2 < first.guessed_m2 / 4
    assert again.floor_m2 == pytest.approx(floor_of(home).floor_m2, rel=0.05)


def islands_of(plan):
    labels, _ = ndimage.label(~plan.free, np.ones((3, 3)))
    areas_m2 = np.delete(np.bincount(labels.ravel()), [0, labels[0, 0]]) * plan.pixel_m**2
    return areas_m2.sum(), (areas_m2 > 0.1).sum()


def later_run(folder, home, policy, **settings):
    log = folder / f"{Path(home).stem}-{policy}.mcap"
    return evosweep.run(policy, emulated=True, true_map=home, log=log, **settings).log


def test_a_later_run_drops_what_has_gone(folder, survey, clean):
    later = later_run(folder, home_with(folder, "bare"), "champion", minutes=15)
    evosweep.survey_map([survey.log, clean.log, later], save=folder / "bare-made.yaml")
    assert islands_of(read_map(folder / "bare-made.yaml"))[0] < 0.1


def test_a_later_survey_adds_a_room_whose_door_was_shut(folder, home):
    half = home_with(folder, "shut", SOFA, (3.9, 1.2, 4.1, 2.1))
    shut = later_run(folder, half, "surveyor")
    one, two = (evosweep.survey_map(logs) for logs in (shut, [shut, later_run(folder, home, "surveyor")]))
    assert (len(one.zones_m2), len(two.zones_m2)) == (1, 2)
    assert [one.floor_m2, two.floor_m2] == pytest.approx([floor_of(half).floor_m2, floor_of(home).floor_m2], rel=0.05)


def test_logs_beyond_the_first_few_move_no_others(monkeypatch, home, survey, clean):
    monkeypatch.setattr("sim.mapping.making.MOST_CORE_LEGS", 0)
    assert evosweep.survey_map([survey.log, clean.log], "reference").floor_m2 == pytest.approx(
        floor_of(home).floor_m2, rel=0.05
    )


def test_each_command_names_the_next(cli, home):
    def next_of(*command):
        ended = cli(*command)
        assert ended.code == 0, ended.err
        return shlex.split(ended.out.rpartition("Next: evosweep ")[2])

    mapping = next_of("run", "surveyor", "--emulated", "--true-map", home, "--log", "my survey.mcap")
    cleaning = next_of(*mapping)
    assert next_of(*cleaning, "--true-map", home, "--only", "room2", "--minutes", 2)[0] == "validate"
    with Image.open("home.png") as picture, Image.open("home.map.png") as image:
        assert {(0xD8, 0xF0, 0xDC), (0xA9, 0xCF, 0xE8)} <= {rgb for _, rgb in picture.convert("RGB").getcolors(1 << 24)}
        assert {0, 205, 237, 254} <= {grey for _, grey in image.convert("L").getcolors()}


def test_a_copy_of_a_log_counts_once(tmp_path, survey, first):
    shutil.copy(survey.log, copy := tmp_path / "copy.mcap")
    assert evosweep.survey_map([survey.log, copy, survey.log], "reference").to_data() == first.to_data()


@pytest.mark.parametrize(("policy", "minutes"), [("bounce", 8), ("surveyor", 2), ("surveyor", 0.01)])
def test_a_log_with_no_closed_lap_is_refused(cli, home, policy, minutes):
    cli("run", policy, "--emulated", "--true-map", home, "--minutes", minutes, "--log", "run.mcap")
    ended = cli("map", "run.mcap", "--save", "home.yaml")
    assert ended.code == 2 and "run.mcap: no lap" in ended.err and "run surveyor" in ended.err
    assert not Path("home.yaml").exists()
    assert "--save home.yaml" in cli("evaluate", "bounce", "--map", "run.mcap").err


def test_a_log_of_another_home_is_refused(folder, survey):
    with pytest.raises(evosweep.InputError, match=r"flat-champion\.mcap: .* another home"):
        evosweep.survey_map([survey.log, later_run(folder, FLAT, "champion", minutes=8)])


def test_what_cannot_be_mapped_or_saved_is_refused_first(cli, survey):
    assert "Give one map, or else only logs" in cli("map", survey.log, FLAT).err
    assert "cannot save this kind" in cli("map", "missing.mcap", "--save", "home.doc").err
    Path("wide.yaml").write_text("radius_m: 0.25")
    cli("run", "bounce", "--emulated", "--robot", "wide.yaml", "--steps", 3, "--log", "wide.mcap")
    assert "Give the logs of one robot" in cli("map", survey.log, "wide.mcap").err


def test_a_run_too_short_to_find_is_left_out(caplog, folder, home, survey, first):
    short = later_run(folder, home, "bounce", steps=5)
    assert evosweep.survey_map([survey.log, short], "reference").to_data() == first.to_data()
    assert "bounce.mcap is too short" in caplog.text


def test_a_run_by_a_made_map_is_drawn_in_the_true_homes_frame(clean):
    log = evosweep.read_log(clean.log)
    senses = (replay := Replay(log.header)).catch_up(log.legs)
    recording = Evidence.of(log).annotated(senses, replay.fixes)
    believed, truth = (path[path[:, 0] > log.duration_s / 2, 1:] for path in (recording.belief.path, recording.truth))
    assert np.median(KDTree(truth).query(believed)[0]) < 0.05
    assert believed.mean(axis=0) == pytest.approx(truth.mean(axis=0), abs=0.3)


def test_a_map_that_is_made_again_keeps_its_owners_marks_or_is_refused(tmp_path, survey):
    evosweep.survey_map(survey.log, save=(file := tmp_path / "home.yaml"))
    file.write_text(file.read_text().replace("room2", "study") + "keep_out: [-0.3, -0.3, 0.3, 0.3]\n")
    again = evosweep.survey_map(survey.log, save=file)
    assert (list(again.zones_m2), again.keep_out_m2) == (["room1", "study"], pytest.approx(0.36, abs=0.05))
    write_ros_map(file, replace(plan := read_map(file), origin_m=(plan.origin_m[0] + 2, plan.origin_m[1]), dock=None))
    with pytest.raises(evosweep.InputError, match="does not lie as it does"):
        evosweep.survey_map(survey.log, save=file)
