"""Laps of outlines with no square corner, made here with none of the simulator's code."""

import re

import numpy as np
import pytest
from scipy import ndimage

from robot.motion import End
from robot.profile import RobotProfile
from robot.track import Track
from sim.mapping.making import Outing, make_map


def laps_of(outline, laps, wobble_m, veer_deg_per_m, seed):
    """Straight hops between bumps that lie about 0.35 m apart. The wall is on the outside."""
    random, along_m = np.random.default_rng(seed), np.append(0, abs(np.diff(outline)).cumsum())
    steps_m = random.uniform(0.28, 0.42, round(laps * along_m[-1] / 0.35)).cumsum()
    places = np.interp(steps_m % along_m[-1], along_m, outline) + random.normal(0, wobble_m, (len(steps_m), 2)) @ (
        1,
        1j,
    )
    hops = np.diff(places)
    turns_deg = np.angle(hops[1:] / hops[:-1], deg=True) + random.normal(0, 1.2, len(hops) - 1)
    turns_deg += veer_deg_per_m * abs(hops[1:])
    is_clockwise, nothing = (outline[:-1].conj() * outline[1:]).imag.sum() < 0, np.zeros(len(turns_deg), int)
    counted = (np.round(each).astype(int) for each in (100 * turns_deg, 1000 * abs(hops[1:])))
    return Track(
        *np.zeros((3, len(nothing))),
        *counted,
        nothing,
        nothing + 1500,
        nothing + (End.BUMP_LEFT if is_clockwise else End.BUMP_RIGHT),
    )


ANGLES_RAD = np.linspace(0, 2 * np.pi, 400)
KIDNEY = (5 + 1.2 * np.cos(2 * ANGLES_RAD) + 0.9 * np.sin(3 * ANGLES_RAD)) * np.exp(1j * ANGLES_RAD)
PENTAGON = np.array([0, 7, 9 + 5j, 3 + 8j, -2 + 4j, 0])


@pytest.mark.parametrize(
    ("outline", "laps", "wobble_m", "veer_deg_per_m"),
    [(KIDNEY, 3, 0.01, 1), (KIDNEY[::-1], 5, 0.05, -4), (PENTAGON, 3, 0.01, 1)],
    ids=["curved", "clockwise and rough", "slanted"],
)
def test_a_place_with_no_square_walls_is_mapped(outline, laps, wobble_m, veer_deg_per_m):
    track = laps_of(outline, laps, wobble_m, veer_deg_per_m, seed=0)
    plan = make_map([Outing("laps", track, 0)], RobotProfile(), lambda done: None)
    inside_m2 = abs((outline[:-1].conj() * outline[1:]).imag.sum()) / 2
    assert plan.free.sum() * plan.pixel_m**2 == pytest.approx(inside_m2 + 0.17 * abs(np.diff(outline)).sum(), rel=0.05)
    places = plan.centres_m(np.argwhere(plan.free & ~ndimage.binary_erosion(plan.free))) @ (1, 1j)
    assert abs(places - places[:, None]).max() == pytest.approx(abs(outline - outline[:, None]).max() + 0.3, rel=0.05)


def test_turns_that_are_far_off_are_estimated_and_named(caplog):
    track = laps_of(np.array([0, 8, 8 + 3j, 5 + 3j, 5 + 7j, 2 + 7j, 2 + 4j, 4j, 0]), 3, 0.01, 0, seed=0)
    track = track._replace(turn_cdeg=(track.turn_cdeg * 1.09).astype(int))
    plan = make_map([Outing("laps", track, 0)], RobotProfile(), lambda done: None)
    assert sorted(np.ptp(plan.centres_m(np.argwhere(plan.free)), axis=0)) == pytest.approx([7.35, 8.35], abs=0.25)
    assert re.search(r"turns seem to be [6-9]% off", caplog.text)


def test_a_robot_that_each_bump_twists_by_a_degree_is_mapped():
    """That is over a turn in each lap, as for a Roomba in a large home."""
    corners = np.array([0, 14, 14 + 4j, 3 + 4j, 3 + 7j, 15 + 7j, 15 + 12j, 9 + 12j, 9 + 10j, 2 + 13j, 13j, 0]) * 1.5
    track = laps_of(corners, 2.5, 0.01, 3.3, seed=0)
    plan = make_map([Outing("laps", track, 0)], RobotProfile(), lambda done: None)
    inside_m2 = (corners[:-1].conj() * corners[1:]).imag.sum() / 2 + 0.17 * abs(np.diff(corners)).sum()
    assert plan.free.sum() * plan.pixel_m**2 == pytest.approx(inside_m2, rel=0.1)
