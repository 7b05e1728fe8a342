"""Reach, and what is built on it: coarsening, generated homes and rooms."""

import math

import numpy as np
import pytest
from scipy import ndimage

from robot.errors import InputError
from robot.maps.plan import FloorPlan
from sim.grid.coarsen import coarsen
from sim.maps.homes import generate_home
from sim.maps.reach import Reach
from sim.maps.rooms import split_into_rooms


def plan_of(free):
    return FloorPlan("room", free, np.zeros_like(free), 0.05, (1.0, -2.0))


def two_rooms(door_pixels):
    free = np.ones((60, 101), bool)
    free[:, 60] = False
    free[23 : 23 + door_pixels, 60] = True
    return plan_of(free)


def test_the_floor_stops_short_of_the_walls():
    reach = Reach(plan_of(np.ones((40, 60), bool)), 0.17, 0.25)
    assert reach.fits.sum() == 34 * 54
    assert reach.floor_m2 == pytest.approx((38 * 58 - 4) * 0.05**2)
    assert reach.ideal_s(0.3) == pytest.approx(reach.floor_m2 / 0.075)


def test_a_door_narrower_than_the_robot_leaves_only_the_larger_room():
    assert not Reach(two_rooms(6), 0.17, 0.25).fits[:, 60:].any()
    assert Reach(two_rooms(7), 0.17, 0.25).fits[:, 70:].any()


def test_a_robot_that_fits_nowhere_is_refused():
    with pytest.raises(InputError, match="fits nowhere"):
        Reach(plan_of(np.ones((5, 60), bool)), 0.17, 0.25)


def test_coverage_is_the_swept_strip_up_to_a_time():
    reach = Reach(plan_of(np.ones((40, 100), bool)), 0.17, 0.25)
    path = np.column_stack([np.linspace(100, 110, 101), np.linspace(2, 5, 101), np.full(101, -0.99)])
    for until_s, length_m in ((math.inf, 3.0), (5, 1.5)):
        strip_m2 = length_m * 0.25 + math.pi * 0.125**2
        assert reach.coverage(path, until_s) * reach.floor_m2 == pytest.approx(strip_m2, rel=0.03)
    assert reach.coverage(np.empty((0, 3))) == reach.coverage([(0, 99, 99)]) == 0


def cell_at(room, x_m, y_m):
    column, row = ((np.array([x_m, y_m]) - room.origin_m) // room.cell_m).astype(int)
    return room.floor[len(room.floor) - 1 - row, column]


@pytest.mark.parametrize("cell_m", [0.1, 0.25, 0.33, 0.6])
def test_a_chair_leg_survives_coarsening(cell_m):
    free = np.ones((80, 80), bool)
    free[30, 47] = False
    plan = plan_of(free)
    room = coarsen(plan, cell_m, 0.17)
    assert not cell_at(room, *plan.centres_m((30, 47)))
    assert cell_at(room, *plan.centres_m((55, 20)))


def test_the_grid_is_placed_to_keep_a_narrow_door_open():
    assert cell_at(coarsen(two_rooms(7), 0.25, 0.17), 5.0, -0.5)


@pytest.mark.parametrize("seed", range(4))
def test_every_move_in_a_coarsened_home_can_be_driven(seed):
    plan = generate_home(seed)
    room, fits = coarsen(plan, 0.25, 0.17), Reach(plan, 0.17, 0.25).fits
    floor = room.floor[::-1]
    assert ndimage.label(floor)[1] == 1
    assert floor.sum() == floor[1:-1, 1:-1].sum()
    assert plan.look_up(fits, room.start_pose[:2])
    for step, pairs in (((0, 1), floor[:-1] & floor[1:]), ((1, 0), floor[:, :-1] & floor[:, 1:])):
        centres_m = (np.argwhere(pairs)[:, ::-1] + 0.5) * 0.25 + room.origin_m
        for along_m in np.linspace(0, 0.25, 11):
            assert plan.look_up(fits, centres_m + np.multiply(step, along_m)).all()


def test_cells_too_large_or_too_many_are_refused():
    with pytest.raises(InputError, match="no cell"):
        coarsen(two_rooms(7), 4, 0.17)
    with pytest.raises(InputError, match="larger cells"):
        coarsen(two_rooms(7), 0.001, 0.17)


def test_homes_follow_from_their_seed_and_vary():
    assert generate_home(5).to_data() == generate_home(5).to_data()
    areas_m2 = [Reach(generate_home(seed), 0.17, 0.25).floor_m2 for seed in range(30)]
    assert 15 <= min(areas_m2) < 35
    assert 90 < max(areas_m2) <= 120
    assert len(set(areas_m2)) == 30


@pytest.mark.parametrize("seed", range(6))
def test_stairs_lie_where_the_robot_can_meet_them(seed):
    assert not generate_home(seed).cliff.any()
    home = generate_home(seed, stairs=True)
    assert not (home.cliff & home.free).any()
    assert ndimage.distance_transform_edt(~home.cliff)[Reach(home, 0.17, 0.25).fits].min() * home.pixel_m < 0.25


@pytest.mark.parametrize(("door_pixels", "rooms"), [(14, 2), (18, 2), (34, 1)])
def test_rooms_part_at_a_door_but_not_at_a_wide_opening_or_a_table(door_pixels, rooms):
    plan = two_rooms(door_pixels)
    plan.free[15:45, 20:40] = False
    plan = plan.cropped()
    zones = split_into_rooms(plan)
    assert list(zones) == ["room1", "room2"][:rooms]
    assert np.array_equal(sum(zones.values()), plan.free)
    assert zones["room1"][:, :60][plan.free[:, :60]].all()
    assert zones[f"room{rooms}"][:, 63:][plan.free[:, 63:]].all()
