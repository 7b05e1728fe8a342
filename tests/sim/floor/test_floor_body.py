import math
from random import Random

import numpy as np
import pytest

from robot.errors import InputError
from robot.motion import LEFT_BUMPER, End, Motion, Pose
from robot.profile import Drift, RobotProfile
from sim.floor.body import FloorBody, place_disc
from sim.floor.physics import move
from sim.floor.terrain import make_terrain
from sim.maps.homes import generate_home
from tests.floor_samples import room

ROBOT = RobotProfile()
ROOM = room(4, 4)


def body_at(x_m, y_m, heading_deg, plan=ROOM, profile=ROBOT, **faults):
    return FloorBody(plan, profile, 0, 0, Pose(x_m, y_m, math.radians(heading_deg)), **faults)


def test_a_free_motion_ends_where_odometry_says():
    body = body_at(2, 2, 0)
    outcome = body.drive(Motion(9000, 1000, -4500))
    assert outcome[:5] == (9000, 1000, -4500, 1000 + 3334, End.DONE)
    assert body.pose == pytest.approx(Pose(2, 2, 0).after(outcome), abs=1e-5)


@pytest.mark.parametrize(
    ("profile", "motion", "duration_ms"),
    [
        (ROBOT, Motion(), 50),
        (ROBOT, Motion(0, 300, 60_000), 2000),  # the turning rate limits a tight arc
        (RobotProfile(acceleration_m_s2=0.3), Motion(0, 900), 4000),
        (RobotProfile(acceleration_m_s2=0.3), Motion(0, 75), 1000),  # it never reaches full speed
    ],
)
def test_time_follows_the_profile(profile, motion, duration_ms):
    assert body_at(2, 2, 0, profile=profile).drive(motion).duration_ms == duration_ms


@pytest.mark.parametrize(("heading_deg", "end"), [(0, End.BUMP_BOTH), (25, End.BUMP_RIGHT), (-25, End.BUMP_LEFT)])
def test_a_bump_stops_it_at_the_wall_and_tells_the_side(heading_deg, end):
    body = body_at(3, 2, heading_deg)
    outcome = body.drive(Motion(0, 5000))
    assert outcome.end == outcome.bumpers == end
    assert body.pose.x_m == pytest.approx(4 - 0.17, abs=0.002)
    assert outcome.duration_ms == pytest.approx(outcome.distance_mm / 0.3 + 200, abs=3)
    assert body.drive(Motion(0, 100)).distance_mm <= 1
    assert body.drive(Motion(0, -100))[1:5] == (-100, 0, 334, End.DONE)


def test_the_body_keeps_out_of_obstacle_squares_and_its_path_is_fine():
    plan, random = generate_home(3), Random(0)
    body = FloorBody(plan, ROBOT, 1, 0)
    for _ in range(150):
        body.drive(Motion(random.randint(-18_000, 18_000), random.randint(-300, 3000), random.randint(-20_000, 20_000)))
    path = np.array(body.take_path())
    assert np.diff(path[:, 0]).min() >= 0
    assert np.hypot(*np.diff(path[:, 1:], axis=0).T).max() <= 0.05
    obstacles = plan.centres_m(np.argwhere(~plan.free))
    gaps_m = [np.hypot(*(abs(obstacles - point) - plan.pixel_m / 2).clip(0).T).min() for point in path[::5, 1:]]
    assert 0.165 < min(gaps_m) < 0.172


def test_rehearsing_changes_nothing():
    body, twin, motion = FloorBody(ROOM, ROBOT, 3, 5), FloorBody(ROOM, ROBOT, 3, 5), Motion(1000, 9000)
    assert body.rehearse(motion) == body.drive(motion) == twin.drive(motion)
    assert body.take_path() == twin.take_path()


@pytest.mark.parametrize(
    ("source", "motion", "deviation_deg"),
    [
        ("deg_per_quarter_turn", Motion(36_000), 2),
        ("turn_bias", Motion(36_000), 1.8),
        ("deg_per_root_m", Motion(0, 1440), 0.6),
        ("bias_deg_per_m", Motion(0, 1440), 0.36),
        ("deg_per_bump", Motion(0, 3000), 0.5),
    ],
)
def test_each_source_of_drift_has_its_stated_size(source, motion, deviation_deg):
    profile = RobotProfile(drift=Drift(**{name: 0 for name in Drift.model_fields if name != source}))
    terrain, errors_deg = make_terrain(ROOM, profile), []
    for seed in range(400):
        disc = place_disc(terrain, profile, 2, seed)
        disc.x_m, disc.y_m, disc.heading_rad = 2.0, 2.0, 0.0
        move(disc, terrain.walls, motion, np.empty((100, 2)))
        errors_deg.append(math.degrees(disc.heading_rad))
    assert np.std(errors_deg) == pytest.approx(2 * deviation_deg, rel=0.1)


def test_twists_and_the_distance_bias_have_their_stated_sizes():
    still = dict.fromkeys(Drift.model_fields, 0)
    profile = RobotProfile(drift=Drift(**still | {"twist_share": 0.25, "deg_per_twist": 4, "distance_bias": 0.01}))
    terrain, twists_deg, gains = make_terrain(ROOM, profile), [], []
    for seed in range(1000):
        disc = place_disc(terrain, profile, 2, seed, Pose(2.0, 2.0, 0.0))
        gains.append(1830 / move(disc, terrain.walls, Motion(0, 3000), np.empty((100, 2))).distance_mm)
        twists_deg += [math.degrees(disc.heading_rad)] * bool(disc.heading_rad)
    assert (len(twists_deg), np.std(twists_deg), np.std(gains)) == pytest.approx((250, 8, 0.02), rel=0.12)


def test_a_cliff_stops_only_a_robot_that_senses_it():
    plan = room(4, 4, cliffs=[(3, 0, 4, 4)])
    assert body_at(2, 2, 0, plan).drive(Motion(0, 5000))[4:6] == (End.CLIFF, 0)
    assert body_at(2, 2, 180, plan).drive(Motion(0, 5000)).end == End.BUMP_BOTH
    assert body_at(2, 2, 0, plan, RobotProfile(senses=("bumpers",))).drive(Motion(0, 5000)).end == End.LIFTED


def test_faults_do_not_show_in_odometry():
    slipping = body_at(2, 2, 0, wheel_slip=0.3)
    assert slipping.drive(Motion(0, 1000))[:3] == (0, 1000, 0)
    assert slipping.pose.heading_rad == pytest.approx(0.3 / 0.235, rel=0.01)
    numb = body_at(3, 2, -25, dead_bumper=LEFT_BUMPER)
    assert numb.drive(Motion(0, 5000))[1:5:3] == (5000, End.DONE)
    assert numb.pose.x_m < 4 - 0.168


def test_wall_and_light_sensors_are_mostly_right():
    body = body_at(2, 0.2, 0, profile=RobotProfile(senses=("bumpers", "wall", "light_bumpers")))
    outcomes = [body.drive(Motion()) for _ in range(200)]
    assert 0.8 < np.mean([outcome.wall for outcome in outcomes]) < 1
    assert np.mean([outcome.light_bumpers >> 5 for outcome in outcomes]) > 0.8
    assert np.mean([outcome.light_bumpers & 1 for outcome in outcomes]) < 0.05
    assert body_at(2, 0.2, 0).drive(Motion())[6:8] == (0, 0)


@pytest.mark.parametrize("x_m", [0.05, -1, 50])
def test_a_start_where_it_does_not_fit_is_refused(x_m):
    with pytest.raises(InputError, match="does not fit"):
        body_at(x_m, 2, 0)
