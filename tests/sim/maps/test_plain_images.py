import re

import numpy as np
import pytest
from PIL import Image, ImageOps

from robot.errors import InputError
from sim.maps.homes import generate_home
from sim.maps.images import plan_image
from sim.maps.reach import Reach
from sim.maps.reading import read_map
from tests.sim.maps.plans import PASTELS, PIXEL_M, READ_RIGHTLY, drawn, framed, over

BROWN = 190, 150, 100


@pytest.fixture
def read(tmp_path):
    def read(image, more="", pixel_m=PIXEL_M):
        image.save(tmp_path / "plan.png", compress_level=1)
        return read_map(f"{tmp_path / 'plan.png'}@{pixel_m}{more}")

    return read


def floor_m2(plan):
    return Reach(plan, 0.17, 0.25).floor_m2


@pytest.fixture
def flat_m2(read):
    """With no outdoors to find, since all of it is painted black."""
    return floor_m2(read(drawn(page="black")))


@pytest.mark.parametrize("name", READ_RIGHTLY)
def test_a_plan_gives_the_same_floor_however_it_was_drawn_or_saved(read, flat_m2, name):
    is_blurred = name.startswith(("photo", "scan")) or "smoothed" in name
    assert floor_m2(read(READ_RIGHTLY[name]())) == pytest.approx(flat_m2, rel=0.035 if is_blurred else 0.01)


@pytest.mark.parametrize(
    "image",
    [
        framed(drawn(), width_px=6),
        ImageOps.expand(drawn(), 12, "black"),
        ImageOps.expand(drawn().crop((97, 77, 523, 383)), (0, 0, 500, 0), "white"),
    ],
    ids=["thick frame", "thick border", "at the picture's side"],
)
def test_where_either_part_could_be_floor_it_asks_and_both_answers_work(read, flat_m2, image):
    with pytest.raises(InputError, match="cannot tell which part is floor") as refusal:
        read(image)
    inside, around = re.findall(r"@floor=\S+", str(refusal.value))
    assert floor_m2(read(image, inside)) == pytest.approx(flat_m2, rel=0.01)
    assert floor_m2(read(image, around)) > 1.3 * flat_m2


def on_graph_paper():
    pixels = np.array(drawn())
    pixels[::25], pixels[:, ::25] = np.minimum(pixels[::25], 200), np.minimum(pixels[:, ::25], 200)
    return Image.fromarray(pixels)


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (drawn(floors=[(20, 30, 90)] * 3), "no whole outer wall"),
        (framed(drawn(floors=[(20, 30, 90)] * 3)), "no whole outer wall"),
        (drawn(front_door_px=175), "lies open to the outdoors"),
        (drawn("black", ["black"] * 3, "white"), "invert"),
        (on_graph_paper(), "grid"),
        (drawn(floors=PASTELS).convert("P"), "dithered"),
    ],
    ids=["dark rooms", "dark rooms, framed", "a wall missing", "light on dark", "graph paper", "dithered rooms"],
)
def test_a_plan_that_cannot_be_read_is_refused_with_its_cause(read, image, cause):
    with pytest.raises(InputError, match=cause):
        read(image)


@pytest.mark.parametrize("floors", [["white"] * 3, PASTELS], ids=["white", "pastel"])
def test_furniture_in_colour_blocks_the_robot_and_red_is_a_cliff(read, floors):
    plan = read(
        over(
            over(drawn(floors=floors), "rectangle", 103, 300, 200, 376, fill=BROWN),
            "rectangle",
            480,
            90,
            510,
            120,
            fill="red",
        )
    )
    assert plan.look_up(plan.free, [(3, 3), (5.5, 3), (10, 7.5)]).tolist() == [False, True, False]
    assert plan.cliff.sum() == 31 * 31
    assert "taken to be furniture" in plan.notes[-1]


def test_a_bed_drawn_in_outline_is_not_taken_for_the_home(read):
    room = over(Image.new("RGB", (300, 250)), "rectangle", 6, 6, 293, 243, fill="white")
    plan = read(over(room, "rectangle", 90, 70, 205, 185, outline="black", width=2))
    assert floor_m2(plan) == pytest.approx(20.5, abs=0.5)


def test_a_page_with_small_obstacles_is_an_open_arena(read):
    plan = read(over(Image.new("RGB", (300, 200), "white"), "ellipse", 100, 80, 140, 120, fill="black"))
    assert plan.free.sum() == pytest.approx(300 * 200 - np.pi * 20.5**2, rel=0.001)
    assert "no outer walls" in plan.notes[0]


@pytest.mark.parametrize("seed", range(5))
def test_the_image_of_a_saved_map_reads_back_the_same(read, seed):
    home = generate_home(seed, stairs=True)
    plan = read(plan_image(home), pixel_m=home.pixel_m)
    assert np.array_equal(plan.free, home.free)
    assert np.array_equal(plan.cliff, home.cliff)
