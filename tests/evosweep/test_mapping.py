import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from sim.maps.homes import generate_home
from sim.maps.reading import read_map
from sim.maps.rooms import split_into_rooms
from sim.maps.ros import write_ros_map
from tests.samples import FLAT


def test_map_reports_and_draws_the_floor(cli):
    Path("room.txt").write_text("########\n#....#.#\n#....#v#\n########\n")
    result = cli("map", "room.txt", "--json")
    assert result.json["floor_m2"] == pytest.approx((38 * 18 - 4) * 0.05**2)
    assert result.json["cliff_m2"] == 0.25
    assert result.json["out_of_reach_m2"] == pytest.approx(2.25 - result.json["floor_m2"])
    assert "0.5 m" in result.json["notes"][0]
    text = cli("map", "room.txt").out
    assert "Floor: 1.7 m2" in text
    assert "vvv" in text


def test_a_wider_robot_reaches_less(cli):
    Path("wide.yaml").write_text("radius_m: 0.55\nswath_m: 1\n")
    wide, usual = (cli("map", FLAT, *flags, "--json").json["floor_m2"] for flags in (["--robot", "wide.yaml"], []))
    assert wide < 0.6 * usual


@pytest.mark.parametrize("name", ["copy.txt", "copy.yaml"])
def test_a_saved_map_has_the_same_floor_and_frame(cli, name):
    assert cli("map", FLAT, "--save", name, "--json").json == cli("map", name, "--json").json


def test_the_picture_shows_floor_and_cliffs(cli):
    assert cli("map", FLAT, "--save", "flat.png").code == 0
    with Image.open("flat.png") as picture:
        counts = {colour: count for count, colour in picture.convert("RGB").getcolors(1 << 24)}
    assert counts[0xD8, 0xF0, 0xDC] / counts[0xD7, 0x26, 0x3D] == pytest.approx(24.2 / 0.94, rel=0.1)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("home.yaml", "home.yaml"),
        ("home.yaml", "home.map.png"),
        ("home.map.png@0.05", "home.yml"),
        ("home.yaml", "a.doc"),
    ],
)
def test_saving_never_overwrites_the_map_that_was_read(cli, source, target):
    cli("map", FLAT, "--save", "home.yaml")
    before = {file: file.read_bytes() for file in Path().iterdir()}
    assert cli("map", source, "--save", target).code == 2
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


@pytest.mark.parametrize(
    "command",
    [
        ["map"],
        ["evaluate", "bounce", "--episodes", 1, "--map"],
        ["train", "--generations", 1, "--population", 4, "--map"],
        ["train", "--generations", 1, "--world", "target", "--map"],
        ["run", "bounce", "--emulated", "--steps", 1, "--map"],
        ["watch", "bounce", "--steps", 1, "--save", "a.png", "--map"],
        ["validate", "r.mcap", "--map"],
    ],
    ids=lambda command: command[0],
)
def test_every_command_says_when_much_of_the_home_is_out_of_reach(cli, caplog, command):
    Path("shut.txt").write_text("cell_m: 0.5\n" + "......#....\n" * 4)
    cli("run", "bounce", "--emulated", "--steps", 1, "--map", FLAT, "--log", "r.mcap")
    assert not caplog.text
    cli(*command, "shut.txt")
    [remark] = [message for message in caplog.messages if "out of reach" in message]
    assert "about 6 m2, but not to another 4 m2" in remark
    other_part = "shut.txt" + re.search(r"@floor=\S+", remark)[0]
    assert cli("map", other_part, "--json").json["floor_m2"] == pytest.approx(3.6, abs=0.1)


ROOMS = Path(FLAT).with_name("rooms.txt")


def test_map_lists_and_draws_zones_keep_out_areas_and_the_dock(cli):
    data = cli("map", ROOMS, "--json").json
    assert list(data["zones_m2"]) == ["bedroom", "kitchen", "living room"]
    assert (data["zones_m2"]["bedroom"], data["keep_out_m2"]) == (3, 1.25)
    assert data["dock"] == {"x_m": 0.42, "y_m": 2.6, "heading_deg": 0}
    text = cli("map", ROOMS, "--save", "rooms.svg").out
    for part in ("Zones: bedroom (3.0 m2), ", "Keep-out areas: 1.25 m2", "Dock: at 0.42,2.60", "!!!", "# @ "):
        assert part in text
    assert all(label in Path("rooms.svg").read_text() for label in ("living room", "keep out", "dock"))


@pytest.mark.parametrize("name", ["copy.txt", "copy.yaml"])
def test_saving_keeps_the_zones_keep_out_areas_and_dock(cli, name):
    assert cli("map", ROOMS, "--save", name, "--json").json == cli("map", name, "--json").json


def test_zones_of_any_shape_come_back_from_a_ros_map(tmp_path):
    plan = generate_home(3)
    plan = replace(plan, zones=split_into_rooms(plan))
    write_ros_map(tmp_path / "home.yaml", plan)
    again = read_map(tmp_path / "home.yaml")
    assert len(plan.zones) > 1
    assert all(np.array_equal(again.zones[name], mask) for name, mask in plan.zones.items())


@pytest.fixture
def typed(cli):
    """Adds lines to a ROS map of the flat, and measures it."""
    cli("map", FLAT, "--save", "flat.yaml")
    plain = Path("flat.yaml").read_text()

    def measure(lines):
        Path("flat.yaml").write_text(plain + lines)
        return cli("map", "flat.yaml", "--json").json

    return measure


@pytest.mark.parametrize(
    "zone", ["[[1, 1, 2, 1.5]]", "[2, 1.5, 1, 1]", "1,1, 2,1.5", "['1,1,1.5,1.5', [1.5, 1, 2, 1.5]]"]
)
def test_a_zone_can_be_typed_in_several_ways(typed, zone):
    assert typed(f"Zones:\n  2: {zone}\n")["zones_m2"] == {"2": 0.5}


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("zones: {hall: [90, 90, 91, 91]}", "the zone 'hall' holds no floor"),
        ("zones: {hall: [1, 1, 2]}", "zones.hall"),
        ("zones: {my hall: [1, 1, 2, 2], myhall: [1, 1, 2, 2]}", "Rename one"),
        ("keep_out: [1, 1, .inf, 2]", "keep_out"),
        ("dock: [90, 90, 0]", "no room for a robot at its dock"),
    ],
)
def test_a_mistake_in_its_marks_is_named(typed, lines, cause):
    error = typed(lines)["error"]
    assert error.startswith("flat.yaml: ") and cause in error
