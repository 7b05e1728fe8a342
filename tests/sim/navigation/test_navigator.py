"""A map-guided robot in the simulator. All is judged by the body's true path, which it never sees."""

import math
from dataclasses import replace

import numpy as np
import pytest

import evosweep
from robot.arithmetic import logarithm
from robot.floor.controller import TreeController
from robot.floor.deciding import begin_guided
from robot.floor.language import FLOOR
from robot.language import Setup
from robot.legs import Journey, Limits
from robot.maps.zones import zone_mask
from robot.motion import Motion, Outcome, Pose
from robot.navigation.chart import Guide
from robot.navigation.localiser import UNKNOWN
from robot.navigation.mission import Mission, packed
from robot.policy import load_policy
from robot.profile import RobotProfile
from sim.body import drive
from sim.floor.body import FloorBody
from sim.floor.episodes import run_episodes
from sim.maps.homes import generate_home
from sim.maps.lawns import generate_lawn
from sim.maps.moving import with_furniture_moved
from sim.maps.reach import Reach
from sim.navigation.charting import make_chart
from sim.navigation.controller import Navigator
from sim.navigation.simulator import REAL_DRIFT, GuidedSimulator, charted_terrain
from tests.floor_samples import floor_policy, room

ROBOT, NAVIGATOR = RobotProfile(), load_policy("navigator")
ROUGH = RobotProfile(drift=REAL_DRIFT)
FURNISHED = room(3, 2.5, boxes=[(1, 1, 1.1, 1.1), (2, 0, 2.2, 1)], cliffs=[(0, 2.2, 1, 2.5)])
TWO_ROOMS = room(7, 4, boxes=[(4, 0, 4.1, 2.6), (0, 3, 1.5, 4), (5.5, 0, 7, 0.6)])
EVERY_LEAF = floor_policy(["random", 0.15, {"do": "touch"}, ["stroke_worth", 2, {"do": "travel"}, {"do": "sweep"}]])
START = Pose(0.6, 0.6, 0.5)


def reach_of(plan):
    return Reach(plan, ROBOT.radius_m, ROBOT.swath_m)


def clean(plan, home=None, seed=0, ideals=3, start=None, policy=NAVIGATOR, **mission):
    navigator = Navigator(policy, ROBOT, seed, Mission(plan=plan.to_data(), start=start, **mission))
    body = FloorBody(home or plan, ROUGH, 1, seed, start)
    return navigator, body, drive(navigator, body, Limits(seconds=ideals * reach_of(plan).ideal_s(ROBOT.speed_m_s)))


class Plain(TreeController):
    def __init__(self, policy, chart, start, robot=ROBOT):
        super().__init__(FLOOR.decider, policy.tree, Setup(robot, 0.25, False, 0))
        self._guide = Guide.over(chart)
        begin_guided(self._state, self._guide, start or UNKNOWN)

    def _decide(self, outcome):
        return self._decider.decide(self._state, self._tree, self._rows, outcome, self._guide)


@pytest.mark.parametrize(("start", "zone", "motions"), [(None, None, 45), (START, "2.4,1.9,3,2.5", 12)])
def test_it_is_the_same_compiled_and_plain(start, zone, motions):
    """Plain Python checks every index, so this also shows that the compiled code keeps within its tables."""
    plan = FURNISHED if zone else replace(FURNISHED, cliff=np.zeros_like(FURNISHED.cliff))
    avoid = zone and zone_mask(plan, zone)
    _, _, driven = clean(plan, start=start, policy=EVERY_LEAF, avoid=packed(avoid))
    plain, legs = Plain(EVERY_LEAF, make_chart(plan, ROBOT, avoid=avoid), start), driven.legs[:motions]
    assert [plain.step(leg.outcome) for leg in legs[:-1]] == [leg.motion for leg in legs[1:]]
    assert sum(senses["found"] for senses in driven.senses[:motions]) > 10


@pytest.mark.parametrize(("radius_m", "swath_m", "daring_m"), [(0.02, 0.03, 0.05), (0.1, 2, 0.05), (0.4, 0.05, -0.03)])
def test_any_robot_keeps_within_its_tables_even_when_it_believes_itself_outside(radius_m, swath_m, daring_m):
    robot, plan = RobotProfile(radius_m=radius_m, swath_m=swath_m), room(1.2, 1)
    policy = floor_policy({"do": "sweep", "daring_m": daring_m})
    plain = Plain(policy, make_chart(plan, robot), Pose(0.6, 0.5, 0), robot)
    outcomes = [Outcome(), Outcome(4500, 10_000, 0, 1000, 3), Outcome(9000, 10_000, 9000, 1000, 1)]
    assert all(isinstance(plain._decide(outcome), Motion) for outcome in outcomes)


def test_a_score_depends_on_no_other_tree():
    world, trees = (
        GuidedSimulator(FLOOR, (charted_terrain(TWO_ROOMS, ROBOT),), ROBOT, 1, (1,)),
        [EVERY_LEAF.tree, NAVIGATOR.tree],
    )
    assert world.coverage(trees, 0, 2, 1)[1].tolist() == world.coverage(trees[1:], 0, 2, 2)[0].tolist()


def test_training_drives_exactly_as_a_chassis_does():
    plan = generate_home(4, stairs=True)
    navigator, body = Navigator(NAVIGATOR, ROBOT, 7, Mission(plan=plan.to_data())), FloorBody(plan, ROBOT, 1, 7)
    legs = drive(navigator, body, Limits(seconds=600)).legs
    (episode,) = run_episodes(NAVIGATOR, charted_terrain(plan, ROBOT), ROBOT, 1, [7], duration_s=600, record=True)
    assert np.transpose(episode.track).tolist() == [[*leg.pose, *leg.outcome[:5]] for leg in legs]


def test_it_beats_the_champion_in_unseen_homes():
    navigator, champion = (evosweep.evaluate(name, episodes=6, seed=5) for name in ("navigator", "champion"))
    assert navigator.coverage > max(0.945, champion.coverage + 0.05)
    assert navigator.details["cut_short"] == 0
    assert NAVIGATOR.nodes <= 31


def test_a_training_with_a_map_gives_a_tree_that_uses_one(tmp_path):
    (home := tmp_path / "home.txt").write_text("cell_m: 0.5\n#######\n#.....#\n#..####\n#..#\n####\n")
    trained = evosweep.train(navigate=True, map=home, population=12, rooms=1, generations=2)
    assert trained.policy.needs_map
    assert trained.score > 0.8
    assert set(trained.details["baselines"]) == {"champion", "navigator"}


def test_it_ends_by_itself_and_knows_what_it_cleaned():
    navigator, _, driven = clean(TWO_ROOMS, ideals=8)
    coverage = reach_of(TWO_ROOMS).coverage(driven.path)
    assert driven.stop_reason == "done"
    assert coverage > 0.96
    assert navigator.coverage == pytest.approx(coverage, abs=0.025)


def test_it_goes_round_things_that_the_map_lacks():
    home = with_furniture_moved(TWO_ROOMS, ROBOT, 1)
    navigator, _, driven = clean(TWO_ROOMS, home)
    assert (home.free != TWO_ROOMS.free).sum() > 50
    assert reach_of(home).coverage(driven.path) > 0.9
    assert navigator.place["things"] > 3


def test_it_cleans_a_lawn():
    plan = generate_lawn(3, 60)
    assert reach_of(plan).coverage(clean(plan)[2].path) > 0.92


def carried(navigator, legs_before, legs_after):
    """Set down in the other room, unawares. Returns the journey, and the body that it ends in."""
    journey = Journey(navigator, Limits())
    for seed, start, legs in ((1, START, legs_before), (2, Pose(6, 2, 2), legs_after)):
        body = FloorBody(TWO_ROOMS, ROUGH, 1, seed, start)
        for _ in range(legs):
            if isinstance(journey.next, Motion):
                journey.decide(journey.record(body.drive(journey.next)))
    return journey, body


def test_it_finds_itself_again_after_being_carried():
    navigator = Navigator(NAVIGATOR, ROBOT, 0, Mission(plan=TWO_ROOMS.to_data(), start=START))
    _, body = carried(navigator, 40, 100)
    assert navigator.place["losses"] == 1
    assert math.dist(navigator.pose_on_map[:2], body.pose[:2]) < 0.2


def test_with_a_zone_to_keep_out_of_it_stops_once_it_is_lost():
    mission = Mission(plan=TWO_ROOMS.to_data(), start=START, avoid=packed(zone_mask(TWO_ROOMS, "2,1,3,2")))
    journey, _ = carried(Navigator(NAVIGATOR, ROBOT, 0, mission), 40, 100)
    assert journey.next == ("lost", True)


@pytest.mark.parametrize("policy", [NAVIGATOR, floor_policy(["found", 0.5, {"do": "touch"}, {"turn_deg": 100}])])
@pytest.mark.parametrize("seed", [1, 2])
def test_no_tree_enters_a_zone_and_any_gets_back_to_its_start(policy, seed):
    avoid = packed(zone_mask(TWO_ROOMS, "2,1,3,2"))
    _, body, driven = clean(TWO_ROOMS, None, seed, 2, START, policy, avoid=avoid, returns=True)
    assert 0 < np.abs(driven.path[:, 1:] - (2.5, 1.5)).max(axis=1).min() - 0.5 < 0.4
    assert driven.stop_reason in ("back_at_start", "done")
    assert math.dist(body.pose[:2], START[:2]) < 0.3


def test_it_gets_back_to_a_start_that_it_was_never_told():
    _, body, driven = clean(TWO_ROOMS, seed=3, ideals=1, returns=True)
    assert driven.stop_reason == "back_at_start"
    assert math.dist(body.pose[:2], driven.path[0, 1:]) < 0.3


def test_it_keeps_off_a_marked_cliff():
    legs = clean(FURNISHED, start=START)[2].legs
    assert sum(leg.bumped for leg in legs) > 20
    assert all(leg.outcome.end <= 3 for leg in legs)


def test_only_cleans_that_room():
    only = zone_mask(TWO_ROOMS, "4.1,0,7,4")
    sweep = reach_of(TWO_ROOMS).sweep(clean(TWO_ROOMS, start=START, ideals=6, only=packed(only))[2].path)
    assert sweep._replace(floor=sweep.floor & only).coverage() > 0.95
    assert sweep._replace(floor=sweep.floor & ~only).coverage() < 0.3


def test_a_pocket_is_left_alone_and_counts_as_missed():
    box = [(0.9, 0.9, 1.7, 1), (0.9, 0.9, 1, 1.7), (1.6, 0.9, 1.7, 1.7), (0.9, 1.6, 1.1, 2.1), (1.45, 1.6, 1.7, 2.1)]
    chart = make_chart(room(4, 3, boxes=box), ROBOT)
    row, column = (round((1.3 - origin_m) / chart.cell_m) for origin_m in (chart.origin_y_m, chart.origin_x_m))
    assert chart.dirt[row, column] == 0
    assert 0.02 < chart.forgone < 0.06


def test_the_logarithm_is_close():
    values = np.geomspace(1e-200, 1e20, 999)
    assert np.abs([*map(logarithm, values)] - np.log(values)).max() < 0.003


@pytest.mark.parametrize("returns", [False, True])
def test_the_stop_leaf_ends_a_run_after_any_way_back(returns):
    policy = floor_policy(["floor_left", 0.7, {"do": "stop"}, {"do": "sweep"}])
    navigator, body, driven = clean(TWO_ROOMS, start=START, policy=policy, returns=returns)
    assert driven.stop_reason == "done" and 0.3 < navigator.coverage < 0.45
    assert (math.dist(body.pose[:2], START[:2]) < 0.3) == returns
