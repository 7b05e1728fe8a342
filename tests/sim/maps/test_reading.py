import json
import math
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from robot.errors import InputError
from robot.maps.plan import FloorPlan
from sim.maps.drawings import write_drawing
from sim.maps.homes import generate_home
from sim.maps.reach import Reach
from sim.maps.reading import read_map
from sim.maps.ros import write_ros_map

EXAMPLES = Path(__file__).parents[3] / "examples" / "maps"
SPEC = "image: home.pgm\nresolution: 0.05\norigin: [-1, 2, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"


def room_greys():
    """Unknown around 2 m x 1 m of floor, whose lower-left corner is at (0.5, 1.5), with a leg near its upper left."""
    greys = np.full((60, 80), 205, np.uint8)
    greys[10:30, 10:50] = 254
    greys[12, 14] = 0
    return greys


def ros_map(folder, spec=SPEC, image=None, name="home.pgm"):
    (image or Image.fromarray(room_greys())).save(folder / name)
    (folder / "home.yaml").write_text(spec)
    return folder / "home.yaml"


def is_free(plan, x_m, y_m):
    return bool(plan.look_up(plan.free, (x_m, y_m)))


def assert_is_the_room(plan):
    assert plan.free.shape == (22, 42)
    assert plan.free.sum() == 799
    assert plan.origin_m == pytest.approx((-0.55, 3.45))
    assert not is_free(plan, -1 + 14.5 * 0.05, 2 + (60 - 12.5) * 0.05)


def test_a_ros_map_is_cropped_and_keeps_its_frame(tmp_path):
    plan = read_map(ros_map(tmp_path))
    assert_is_the_room(plan)
    assert plan.notes == ()


def test_unknown_grey_is_never_floor(tmp_path):
    plan = read_map(ros_map(tmp_path, SPEC.replace("0.196", "0.25")))
    assert_is_the_room(plan)
    assert "205" in plan.notes[0]


@pytest.mark.parametrize("named", ["/home/someone/maps/home.pgm", r"C:\maps\home.pgm", "HOME.PGM", "home.png"])
def test_a_moved_or_converted_image_is_found_beside_the_yaml(tmp_path, named):
    assert_is_the_room(read_map(ros_map(tmp_path, SPEC.replace("home.pgm", named))))


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "LA", "P", "I;16"])
def test_image_modes_read_alike(tmp_path, mode):
    greys = room_greys()
    image = Image.fromarray(greys.astype(np.uint16) * 257) if mode == "I;16" else Image.fromarray(greys).convert(mode)
    assert_is_the_room(read_map(ros_map(tmp_path, SPEC.replace("pgm", "png"), image, "home.png")))


def test_a_text_pgm_with_a_comment(tmp_path):
    file = ros_map(tmp_path)
    (tmp_path / "home.pgm").write_text("P2\n# made by hand\n80 60\n255\n" + " ".join(map(str, room_greys().flat)))
    assert_is_the_room(read_map(file))


def test_negated_and_raw_images(tmp_path):
    negated = Image.fromarray(255 - room_greys())
    assert_is_the_room(read_map(ros_map(tmp_path, SPEC.replace("negate: 0", "negate: true"), negated)))
    raw = Image.fromarray(np.select([room_greys() == 254, room_greys() == 0], [0, 100], 255).astype(np.uint8))
    assert_is_the_room(read_map(ros_map(tmp_path, SPEC + "mode: RAW\n", raw)))


def test_unknown_grey_is_not_floor_in_a_negated_or_scaled_map(tmp_path):
    lenient = SPEC.replace("0.196", "0.25")
    negated = Image.fromarray(255 - room_greys())
    assert_is_the_room(read_map(ros_map(tmp_path, lenient.replace("negate: 0", "negate: 1"), negated)))
    assert_is_the_room(read_map(ros_map(tmp_path, lenient + "mode: scale\n")))


def test_transparent_pixels_are_unknown_and_red_ones_are_cliffs(tmp_path):
    image = Image.fromarray(room_greys()).convert("RGBA")
    image.putpixel((20, 20), (255, 255, 255, 0))
    image.putpixel((30, 20), (237, 28, 36, 255))
    plan = read_map(ros_map(tmp_path, SPEC.replace("pgm", "png"), image, "home.png"))
    assert (plan.free.sum(), plan.cliff.sum()) == (797, 1)


@pytest.mark.parametrize("yaw_rad", [math.pi / 2, 0.6, -2.0])
def test_a_turned_origin_turns_the_floor_and_keeps_its_leg(tmp_path, yaw_rad):
    plan = read_map(ros_map(tmp_path, SPEC.replace("2, 0]", f"2, {yaw_rad}]")))

    def turned(x_m, y_m):
        point = complex(x_m, y_m) * complex(math.cos(yaw_rad), math.sin(yaw_rad))
        return point.real - 1, point.imag + 2

    assert is_free(plan, *turned(2.3, 1.7))
    assert not is_free(plan, *turned(2.7, 1.7))
    assert not is_free(plan, *turned(0.725, 2.375))
    assert plan.free.sum() == pytest.approx(799, rel=0.03)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("resolution: 0.05\n", "", "resolution is missing"),
        ("0.05", "-1", "resolution is -1"),
        ("resolution", "resoluton", "Did you mean 'resolution'"),
        ("[-1, 2, 0]", "[1, 2]", r"is not \[x, y, yaw\]"),
        ("[-1, 2, 0]", "[.inf, 2, 0]", r"is not \[x, y, yaw\]"),
        ("[-1, 2, 0]", "[1, 2, .inf]", "finite"),
        ("home.pgm", "other.pgm", "other.pgm is missing"),
        ("home.pgm", "x" * 500, "home.yaml"),
        ("home.pgm", "home.yaml", "not an image"),
        (SPEC, "world: floor\n", "not a ROS map"),
    ],
)
def test_a_bad_ros_map_is_refused_with_its_cause(tmp_path, old, new, cause):
    with pytest.raises(InputError, match=cause):
        read_map(ros_map(tmp_path, SPEC.replace(old, new)))


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"P5 9000 9000 255\n", "limit"), (b"P5 90000 90000 255\n", "limit"), (b"P5 90 90 255\nabc", "damaged")],
)
def test_a_huge_or_cut_image_is_refused(tmp_path, content, cause):
    (tmp_path / "plan.pgm").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_map(tmp_path / "plan.pgm@0.05")


def test_a_plain_image_needs_a_scale(tmp_path):
    Image.fromarray(room_greys()).save(tmp_path / "plan.png")
    plan = read_map(tmp_path / "plan.png@0.1")
    assert (plan.free.sum(), plan.pixel_m) == (799, 0.1)
    assert plan.origin_m == pytest.approx((0.9, 2.9))
    for name, cause in (("plan.png", "needs a scale"), ("plan.png@0", "no scale"), ("gone.png@1", "no such map")):
        with pytest.raises(InputError, match=cause):
            read_map(tmp_path / name)


def test_the_white_margin_of_a_drawn_plan_is_outdoors(tmp_path):
    greys = np.full((200, 200), 255, np.uint8)
    greys[50:102, 50:102] = 0
    greys[51:101, 51:101] = 255
    Image.fromarray(greys).save(tmp_path / "plan.png")
    assert read_map(tmp_path / "plan.png@0.05").free.sum() == 2500


def valetudo(folder, **changes):
    layers = [
        {"type": "segment", "pixels": [], "compressedPixels": [100, 200, 3, 100, 201, 2]},
        {"type": "floor", "pixels": [100, 202]},
        {"type": "wall", "pixels": [101, 200]},
    ]
    (folder / "map.json").write_text(json.dumps({"pixelSize": 5, "layers": layers} | changes))
    return folder / "map.json"


def test_a_valetudo_map_is_not_mirrored(tmp_path):
    plan = read_map(valetudo(tmp_path))
    assert plan.free[1:-1, 1:-1][::-1].tolist() == [[1, 0, 1], [1, 1, 0], [1, 0, 0]]
    assert is_free(plan, 102.5 * 0.05, -200.5 * 0.05)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"pixelSize": None}, "pixelSize"),
        ({"layers": []}, "no floor"),
        ({"layers": None}, "not a Valetudo map"),
        ({"layers": [{"type": "floor", "pixels": [1, 2, 3]}]}, "damaged"),
        ({"layers": [{"type": "floor", "pixels": [1, None]}]}, "damaged"),
        ({"layers": [{"type": "floor", "pixels": [0, 0, 90_000, 90_000]}]}, "limit"),
    ],
)
def test_a_bad_valetudo_map_is_refused(tmp_path, changes, cause):
    with pytest.raises(InputError, match=cause):
        read_map(valetudo(tmp_path, **changes))


def drawing(folder, text, scale=""):
    (folder / "home.txt").write_bytes(text.encode())
    return read_map(f"{folder / 'home.txt'}{scale}")


@pytest.mark.parametrize(
    "text",
    [
        "#####\n#..v#\n#.###\n###\n",
        "\ufeffMy home\r\n\r\nCELL_M = 0,5\r\n#####  \r\n#..V#\r\n\r\n#.###\r\n###\r\n\r\nDrawn on Monday\r\n",
        "# my home\n+---+\n|  v|\n| +-+\n+-+",
        "┌───┐\n│  v│\n│ ┌─┘\n└─┘",
    ],
)
def test_drawings_read_alike(tmp_path, text):
    plan = drawing(tmp_path, text)
    assert (plan.pixel_m, plan.free.sum(), plan.cliff.sum()) == (0.05, 300, 100)
    assert is_free(plan, 0.75, 0.75)
    assert plan.look_up(plan.cliff, (1.75, 1.25))


def test_a_scale_in_the_name_overrides_a_drawings_own(tmp_path):
    assert drawing(tmp_path, "cell_m: 0.5\n..\n", "@1").free.sum() == 800


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("####\n#.%#\n####", "line 2, column 3"),
        ("######\n#hall#\n######", "line 2, column 2"),
        ("####\n#\t.#\n####", "line 2, column 2"),
        ("cel_m: 0.5\n..", "Did you mean 'cell_m'"),
        ("cell_m: big\n..", "cell_m is 'big'"),
        ("####\n#   \n####", "no floor"),
        ("", "no drawing"),
        ("cell_m: 5\n" + ("." * 100 + "\n") * 100, "limit"),
    ],
)
def test_a_bad_drawing_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        drawing(tmp_path, text)


@pytest.mark.parametrize(("write", "name"), [(write_drawing, "home.txt"), (write_ros_map, "home.yaml")])
def test_a_saved_map_reads_back_the_same(tmp_path, write, name):
    home = generate_home(3, stairs=True)
    write(tmp_path / name, home)
    for plan in (read_map(tmp_path / name), FloorPlan.from_data(json.loads(json.dumps(home.to_data())))):
        assert np.array_equal(plan.free, home.free)
        assert np.array_equal(plan.cliff, home.cliff)
        assert plan.origin_m == pytest.approx(home.origin_m)


@pytest.mark.parametrize("name", ["flat.txt", "maze.txt"])
def test_the_examples_can_be_driven_throughout(name):
    plan = read_map(EXAMPLES / name)
    assert Reach(plan, 0.17, 0.25).floor.sum() > 0.8 * plan.free.sum()


def two_halves(folder, *entities):
    """The east half is the larger, and a wall shuts it off."""
    runs = [number for y in range(60) for number in (0, y, 40, 41, y, 50)]
    return valetudo(folder, layers=[{"type": "floor", "compressedPixels": runs}], entities=list(entities))


@pytest.mark.parametrize(
    ("entities", "is_west"),
    [
        ([], False),
        ([{"type": "charger_location", "points": [199, 100]}, {"type": "robot_position", "points": [300, 100]}], True),
        ([{"type": "robot_position", "points": [50, 100]}], True),
        ([{"type": "charger_location", "points": [None, 1]}, "junk"], False),
    ],
)
def test_the_floor_of_a_valetudo_map_is_the_part_with_the_dock(tmp_path, entities, is_west):
    plan = read_map(two_halves(tmp_path, *entities))
    write_drawing(tmp_path / "saved.txt", plan)
    write_ros_map(tmp_path / "saved.yaml", plan)
    saved = read_map(tmp_path / "saved.txt"), read_map(tmp_path / "saved.yaml"), FloorPlan.from_data(plan.to_data())
    for same in (plan, *saved):
        floor = Reach(same, 0.17, 0.25).floor
        assert same.look_up(floor, [(1, -1), (3, -1)]).tolist() == [is_west, not is_west]


def test_a_floor_point_chooses_the_part(tmp_path):
    file = two_halves(tmp_path)
    plan = read_map(f"{file}@floor=1,-1")
    assert plan.look_up(Reach(plan, 0.17, 0.25).floor, [(1, -1), (3, -1)]).tolist() == [True, False]
    for point, cause in (("2.02,-1", "on a wall or off the map"), ("1,1", "y from -3 up to 0"), ("1", "no place")):
        with pytest.raises(InputError, match=cause):
            read_map(f"{file}@floor={point}")


def test_a_ros_map_with_a_white_outdoors_asks_which_part_is_floor(tmp_path):
    greys = np.full((200, 200), 255, np.uint8)
    greys[50:122, 50:122] = 0
    greys[51:121, 51:121] = 255
    file = ros_map(tmp_path, image=Image.fromarray(greys))
    with pytest.raises(InputError, match=r"@floor=3\.\d+,7\.\d+ for the 12 m2 inside"):
        read_map(file)
    assert Reach(read_map(f"{file}@floor=3,7"), 0.17, 0.25).floor_m2 == pytest.approx(11.5, abs=0.3)
