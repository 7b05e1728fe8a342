import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firmware_bridge.kinds import find_profile
from robot.floor.language import MAPLESS
from robot.legs import Limits
from robot.motion import Pose
from robot.policy import load_policy
from robot.profile import RobotProfile
from robot.tree import Branch, FloorLeaf
from sim.body import drive
from sim.floor.body import FloorBody
from sim.floor.episodes import run_episodes
from sim.floor.simulator import FloorSimulator
from sim.floor.terrain import make_terrain
from sim.maps.homes import generate_home
from sim.maps.reach import Reach
from tests.floor_samples import floor_policy, room

ROBOT = RobotProfile()
BUILT_IN = {name: load_policy(name) for name in ("bounce", "planner", "champion")}
FURNISHED = room(3, 2.5, boxes=[(1, 1, 1.1, 1.1), (2, 0, 2.2, 1)], cliffs=[(0, 2.2, 1, 2.5)])


def numbers(least, usual, greatest, *_):
    return st.sampled_from([least, usual, greatest]).map(float) | st.floats(least, greatest)


leaves = st.one_of(
    st.builds(FloorLeaf, st.just(name), st.tuples(*(numbers(*number) for number in kind.numbers.values())))
    for name, kind in MAPLESS.leaves.items()
)
trees = st.recursive(
    leaves,
    lambda sides: st.one_of(
        st.builds(Branch, st.just(sense), st.floats(*ends), sides, sides) for sense, ends in MAPLESS.ranges.items()
    ),
    max_leaves=6,
)
profiles = st.sampled_from(
    [
        ROBOT,
        find_profile("roomba"),
        RobotProfile(radius_m=0.02, swath_m=2, speed_m_s=1, least_motion_s=5),
        RobotProfile(radius_m=0.4, swath_m=0.02, speed_m_s=0.05, turn_deg_s=600, senses=("bumpers",)),
    ]
)


def check_compiled_equals_plain(policy, plan, profile, drift, seed, seconds, start=None):
    """Plain Python checks every index, so this also shows that the compiled code keeps within its tables."""
    body = FloorBody(plan, profile, drift, seed, start)
    legs, _, path, _ = drive(policy.controller(profile, seed), body, Limits(seconds=seconds))
    terrain = make_terrain(plan, profile)
    (episode,) = run_episodes(policy, terrain, profile, drift, [seed], duration_s=seconds, record=True, start=start)
    assert np.transpose(episode.track).tolist() == [[*leg.pose, *leg.outcome[:5]] for leg in legs]
    assert set(map(tuple, episode.path[:, 1:].tolist())) <= set(map(tuple, path[:, 1:].tolist()))
    assert (episode.bumps, episode.duration_s) == (sum(leg.outcome.end > 0 for leg in legs), legs[-1].time_s)


@pytest.mark.parametrize("name", BUILT_IN)
def test_whole_episodes_are_the_same_compiled_and_plain(name):
    check_compiled_equals_plain(BUILT_IN[name], generate_home(4, stairs=True), ROBOT, 1, 7, 1800)


@settings(max_examples=30)
@given(trees, profiles, st.sampled_from([0, 1, 100]), st.sampled_from([None, Pose(1.55, 1.7, 2.0)]))
def test_any_tree_and_robot_is_the_same_compiled_and_plain(tree, profile, drift, start):
    check_compiled_equals_plain(floor_policy(tree), FURNISHED, profile, drift, 1, 60, start)


@pytest.mark.parametrize(
    "plan", [generate_home(2), room(3, 2, 0.01), room(4.2, 3, 0.1)], ids=["home", "fine", "coarse"]
)
@pytest.mark.parametrize("duration_s", [40, None])
def test_coverage_agrees_with_that_of_the_path(plan, duration_s):
    terrain, policy = make_terrain(plan, ROBOT), BUILT_IN["champion"]
    (episode,) = run_episodes(policy, terrain, ROBOT, 1, [0], duration_s=duration_s, record=True)
    assert episode.coverage == pytest.approx(Reach(plan, 0.17, 0.25).coverage(episode.path), abs=0.005)
    assert episode.path[-1, 0] == pytest.approx(duration_s or terrain.duration_s, abs=2.5)


def test_the_champion_beats_the_planner_which_beats_bounce_in_unseen_homes():
    table = FloorSimulator(MAPLESS, (), ROBOT, 99, (1,)).coverage(
        [policy.tree for policy in BUILT_IN.values()], -3, 24, None
    )
    bounce, planner, champion = table.mean(axis=1)
    assert 0.55 < bounce < planner - 0.03
    assert champion > max(0.8, planner + 0.04)


def test_a_score_depends_on_neither_threads_nor_other_trees():
    world, trees = (
        FloorSimulator(MAPLESS, (make_terrain(FURNISHED, ROBOT),), ROBOT, 1, (1, 3)),
        [policy.tree for policy in BUILT_IN.values()],
    )
    together = world.coverage(trees * 7, 4, 2, 3)
    assert np.array_equal(together, np.concatenate([world.coverage([tree], 4, 2, 1) for tree in trees * 7]))
    assert not np.array_equal(together[:3], world.coverage(trees, 5, 2, 1))


@pytest.mark.parametrize("start", [Pose(0.5, 0.5, 0), Pose(2.2, 2, 0)], ids=["by a wall", "facing an island"])
def test_the_surveyor_stops_after_a_few_laps(start):
    terrain = make_terrain(room(6, 4, boxes=[(2.6, 1.5, 3.4, 2.5)]), ROBOT)
    (episode,) = run_episodes(load_policy("surveyor"), terrain, ROBOT, 1, [0], start=start, record=True)
    by_wall = episode.path[(abs(episode.path[:, 1:] - (3, 2)) > (2.6, 1.6)).any(axis=1)]
    laps = np.ptp(np.unwrap(np.angle(by_wall @ (0, 1, 1j) - (3 + 2j)))) / (2 * np.pi)
    assert episode.finished and 2.2 < laps < 4.5
