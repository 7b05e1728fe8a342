"""Users' own controllers, and the Gymnasium environment."""

import runpy
import subprocess
import sys
import time
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import evosweep
from evosweep import InputError, read_log
from robot.draws import MAX_SEED
from robot.legs import Limits
from robot.profile import RobotProfile
from sim.body import drive
from sim.drawing import palette
from sim.floor.body import FloorBody
from sim.maps.reach import Reach
from sim.maps.reading import read_map
from tests.samples import FLAT
from tests.sim.floor.test_floor_episodes import FURNISHED, check_compiled_equals_plain

Wanderer = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "own_controller.py"))["Wanderer"]


def standing(observation):
    return evosweep.move(distance_m=0)


def by_pose(observation):
    return evosweep.move(100 * observation.pose.x_m + observation.time_s, 1, 40 * observation.senses["random"])


@pytest.mark.parametrize("controller", [Wanderer(), standing, by_pose])
def test_the_simulator_gives_it_the_same_run_as_a_chassis_would(controller):
    check_compiled_equals_plain(evosweep.load_policy(controller), FURNISHED, RobotProfile(), 1, 5, 400)


def test_it_is_evaluated_like_the_tree_that_it_imitates():
    def imitation(observation):
        return evosweep.move(observation.senses["bumped"] * (-70 if observation.senses["bump_side"] > 0 else 70))

    # A drive leaf draws one more random number, which only the guard would notice.
    tree = evosweep.Policy(world="floor", tree=["bumped", 0.5, {}, {"turn_deg": 70}])
    ours, theirs = (evosweep.evaluate(policy, map=FLAT, episodes=100).coverage for policy in (imitation, tree))
    assert ours == pytest.approx(theirs, abs=0.03) and ours > 0.4


@pytest.mark.parametrize("chassis", ["native", "roomba"])
def test_a_run_has_the_guard_the_log_and_the_checks(chassis, tmp_path, cli):
    guarded = evosweep.run(standing, emulated=True, chassis=chassis, minutes=1)
    assert {leg.leaf for leg in read_log(guarded.log).legs[1:]} == {0, -1} and read_log(guarded.log).distance_m > 0.3
    log = evosweep.run(Wanderer(), emulated=True, chassis=chassis, map=FLAT, minutes=3).log
    given = evosweep.validate(log, policy=Wanderer(), report="given.html")
    assert (given.verdict, given.skipped, given.mismatches) == ("pass", [], 0) and given.coverage_predicted > 0.1
    alone = cli("validate", log, "--report", "alone.html", "--json").json
    assert alone["verdict"] == "unchecked" and alone["coverage_true"] == pytest.approx(given.coverage_true, abs=0.005)
    assert "own controller Wanderer" in Path("alone.html").read_text()
    assert [check.result for check in evosweep.validate(log, policy=standing).checks[1:3]] == ["fail", "fail"]


def test_the_coverage_checks_find_a_dead_bumper(tmp_path):
    ran = evosweep.run(
        Wanderer(), emulated=True, map=FLAT, minutes=10, fault="dead-left-bumper", log=tmp_path / "r.mcap"
    )
    assert evosweep.validate(ran.log, policy=Wanderer()).verdict == "fail"


@pytest.mark.parametrize(("answer", "error"), [(lambda: 1 / 0, ZeroDivisionError), (lambda: (0, 1, 0), InputError)])
def test_a_failing_controller_leaves_the_robot_stopped_and_the_log_closed(answer, error, start_emulator, tmp_path):
    emulator = start_emulator(world="floor")
    with pytest.raises(error):
        evosweep.run(
            lambda seen: answer() if seen.time_s > 3 else evosweep.move(90, 1),
            port=emulator.port,
            log=tmp_path / "r.mcap",
        )
    assert not emulator.moving and read_log(tmp_path / "r.mcap").end.stop_confirmed


@pytest.mark.parametrize("chassis", ["native", "roomba"])
def test_it_may_think_for_longer_than_the_watchdog(chassis, start_emulator, tmp_path):
    def slow(observation):
        time.sleep(0.7)
        return evosweep.move(20, 0.02)

    port = start_emulator(world="floor", chassis=chassis).port
    assert evosweep.run(slow, port=port, chassis=chassis, steps=2, log=tmp_path / "r.mcap").stop_reason == "steps"


@pytest.mark.parametrize("wrong", [Wanderer, 3, object()])
def test_what_is_no_controller_is_refused(wrong):
    with pytest.raises(InputError, match="not a policy"):
        evosweep.evaluate(wrong)


@pytest.mark.parametrize("settings", [{"map": FLAT}, {"robot": "roomba", "senses": "wall,random", "minutes": 1}])
def test_gymnasium_accepts_the_environment_without_a_warning(settings):
    with warnings.catch_warnings(action="error"):
        check_env(evosweep.make_env(**settings))


def predict(observation):
    return np.array([0.6 - observation[1], 0.2, observation[2] - 0.1])


def test_its_rewards_add_up_to_what_the_same_policy_sweeps_on_a_body():
    env, robot, plan = evosweep.make_env(map=FLAT, minutes=8), RobotProfile(), read_map(FLAT)
    (observation, _), rewards, over = env.reset(seed=3), [], False
    while not over:
        observation, reward, terminated, over, info = env.step(predict(observation))
        rewards.append(reward)
        assert not terminated and observation in env.observation_space
    seed = int(np.random.default_rng(3).integers(MAX_SEED))
    controller = evosweep.load_policy(env.controller(predict)).controller(robot, seed)
    driven, reach = drive(controller, FloorBody(plan, robot, 1, seed), Limits(seconds=480)), Reach(plan, 0.17, 0.25)
    assert (info["duration_s"], info["bumps"]) == (driven.legs[-1].time_s, sum(leg.bumped for leg in driven.legs))
    assert min(rewards) >= 0 and sum(rewards) > 3
    assert sum(rewards) == pytest.approx(reach.coverage(driven.path, 480) * reach.floor_m2, rel=0.02)
    assert env.step(np.zeros(3))[1:4] == (0, False, True)


def test_a_fall_terminates_it():
    env = evosweep.make_env(map=FLAT, robot={"senses": ["bumpers"]}, minutes=600, seed=1)
    env.reset()
    env.action_space.seed(0)
    ends = (env.step(env.action_space.sample())[2:4] for _ in range(50_000))
    assert next(end for end in ends if any(end)) == (True, False)


def test_its_picture_shows_the_swept_floor_and_the_robot():
    env = evosweep.make_env(map=FLAT, render_mode="rgb_array")
    observation, _ = env.reset(seed=0)
    for _ in range(60):
        observation, *_, info = env.step(predict(observation))
    swept, unswept, robot = (
        (env.render() == colour).all(axis=2).sum()
        for colour in (palette.SWEPT, palette.paler(palette.MOST_DIRT, 0.42), palette.RED)
    )
    assert swept / (swept + unswept) == pytest.approx(info["coverage"], abs=0.01) and robot > 100


def test_it_can_be_vectorised_and_observe_an_own_sense():
    @evosweep.sense(0, 200)
    def age_s(robot):
        return robot.time_s

    envs = gymnasium.make_vec(evosweep.make_env(map=FLAT, senses="age_s").spec, 2, vectorization_mode="sync")
    envs.reset(seed=0)
    observations, *_, infos = envs.step(np.zeros((2, 3)))
    assert observations[:, 0] == pytest.approx(infos["duration_s"] / 200)


def test_wrong_use_of_it_is_refused():
    for settings, words in (({"senses": "bumpd"}, "Did you mean 'bumped'"), ({"width": 3}, "grid room")):
        with pytest.raises(InputError, match=words):
            evosweep.make_env(**settings)
    env = evosweep.make_env(map=FLAT)
    env.reset()
    for action, words in (([0, 0], "three numbers"), ([np.nan, 0, 0], "not finite")):
        with pytest.raises(InputError, match=words):
            env.step(action)


def test_a_learned_policy_runs_with_no_heavy_library(emulated_chassis, tmp_path):
    script = f"""
import sys, evosweep
sys.modules.update(dict.fromkeys(["gymnasium", "numba", "scipy", "pygame", "matplotlib"]))
learned = evosweep.LearnedController(lambda observation: [0.5, -0.5, observation[0]])
assert evosweep.run(learned, port={emulated_chassis.port!r}, steps=5).steps == 5
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_a_grid_rooms_true_coverage_needs_no_controller(tmp_path):
    def turning(observation):
        return evosweep.move(120 * observation.senses["bumped"])

    log = evosweep.run(turning, emulated=True, world="grid", minutes=2, log=tmp_path / "run.mcap").log
    alone, given = evosweep.validate(log), evosweep.validate(log, policy=turning)
    assert alone.verdict == "unchecked" and given.coverage_true > 0.1
    assert alone.coverage_true == pytest.approx(given.coverage_true, abs=0.02)
