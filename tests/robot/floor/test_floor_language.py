import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from robot.arithmetic import bearing, direction
from robot.errors import InputError
from robot.floor.language import FLOOR
from robot.policy import Policy, load_policy


def read(tree):
    return Policy.from_data({"format": "evosweep-policy", "version": 1, "world": "floor", "tree": tree}, "p.json")


@pytest.mark.parametrize(
    ("leaf", "message"),
    [
        ("left", "Write an object"),
        ({"do": "folow"}, "Did you mean 'follow'"),
        ({"do": "drive", "turn": 3}, "Did you mean 'turn_deg'"),
        ({"distance_m": -0.1}, "from 0 to 10"),
        ({"distance_m": math.nan}, "from 0 to 10"),
        ({"distance_m": "1"}, "from 0 to 10"),
        ({"distance_m": True}, "from 0 to 10"),
        ({"do": "follow", "curve_deg_per_m": 0}, "from 40 to 900"),
    ],
)
def test_a_bad_leaf_is_refused_with_a_remedy(leaf, message):
    with pytest.raises(InputError, match=f"p.json.*{message}"):
        read(leaf)


def test_a_leaf_ignores_letter_case_and_fills_in_usual_numbers():
    leaf = read({"Do": "Drive", "TURN_DEG": 90}).tree
    expected = {"do": "drive", "turn_deg": 90, "scatter_deg": 0, "distance_m": 10, "curve_deg_per_m": 0}
    assert FLOOR.write_leaf(leaf) == expected


@pytest.mark.parametrize("name", ["bounce", "planner", "champion"])
def test_built_in_policies_survive_saving(name, tmp_path):
    policy = load_policy(name)
    policy.save(tmp_path / "copy.json")
    assert load_policy(tmp_path / "copy.json") == policy
    assert policy.nodes <= 63


def test_rules_read_as_words():
    rules = read(["bumped", 0.5, {"do": "seek"}, ["bump_side", -0.5, {"do": "follow"}, {"do": "seek"}]]).rules()
    assert rules.splitlines()[:4] == [
        "if not bumped:",
        "    seek the nearest unswept cell",
        "elif the last bump was on the right:",
        "    follow (turn_deg 40, turn_per_hop 0.25, curve_deg_per_m 200)",
    ]


@given(st.floats(-50, 50))
def test_own_trigonometry_agrees_with_the_librarys(angle_rad):
    cosine, sine = math.cos(angle_rad), math.sin(angle_rad)
    assert direction(angle_rad) == pytest.approx((cosine, sine), abs=1e-6)
    assert math.remainder(bearing(3 * cosine, 3 * sine) - angle_rad, math.tau) == pytest.approx(0, abs=1e-4)
