from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from PIL import Image

import evosweep
from evosweep.settings import TrainSettings
from evosweep.training import Trainer
from robot.signals import StopRequest
from sim.drawing import palette
from sim.views.pacing import PacedTraining
from sim.views.tape_training import TapeTrainingView
from sim.views.tree_training import TreeTrainingView
from tests.samples import wait_until
from tests.windows import count_pixels, hands_on

SMALL = {"population": 50, "generations": 5, "width": 8, "height": 8, "seed": 1}


@contextmanager
def lesson(**settings):
    training = PacedTraining(Trainer(TrainSettings(**SMALL | settings)), lambda _: None)
    with ThreadPoolExecutor(1) as thread, hands_on(TreeTrainingView(training)) as hands:
        work = thread.submit(training.work)
        try:
            wait_until(lambda: training.latest)
            hands.wait()
            yield training, hands
        finally:
            training.stop()
        work.result()


def test_a_paced_training_waits_for_the_class_and_makes_the_usual_policy(tmp_path):
    with lesson(out=tmp_path / "watched.json") as (training, hands):
        hands.press("space")
        hands.wait(100)
        hands.press("s")
        wait_until(lambda: training.message)
        assert evosweep.load_policy(tmp_path / "watched.json").made["settings"]["generations"] == 1
        hands.press("right")
        wait_until(lambda: training.latest.number == 2)
        hands.wait(100)
        before = count_pixels(hands.picture(), palette.MOST_DIRT)
        hands.press("c", "n")
        assert before > count_pixels(hands.picture(), palette.MOST_DIRT)
        assert count_pixels(hands.picture(), palette.paler(palette.BLUE, 0.7)) and training.latest.number == 2
        hands.press("f")
        wait_until(lambda: training.result)
        hands.wait()
        assert hands.window.view.board.player.recording.policy.tree == training.result.policy.tree
    evosweep.train(out=tmp_path / "plain.json", **SMALL)
    assert (tmp_path / "watched.json").read_bytes() == (tmp_path / "plain.json").read_bytes()


@pytest.mark.parametrize(("algorithm", "rooms", "rate"), [("default", 4, 0.5), ("classic", 50, 0.02)])
def test_settings_changed_in_the_window_are_those_in_the_policy(algorithm, rooms, rate):
    with lesson(algorithm=algorithm) as (training, hands):
        first = training.trainer
        hands.press("up", "tab", "down", "tab", "tab", "up")
        assert training.trainer is first
        hands.press("return")
        wait_until(lambda: training.trainer is not first and training.latest)
        hands.wait()
        hands.press("f")
        wait_until(lambda: training.result)
        hands.press("tab", "tab", "tab", "up")
        wait_until(lambda: training.result and training.result.generations == 10)
        policy = training.result.policy
    changes = {"population": 100, "rooms": rooms, "generations": 10, algorithm: {"mutation": rate}}
    assert policy == evosweep.train(**SMALL | changes, algorithm=algorithm).policy


def crowd_view(**settings):
    return TapeTrainingView(Trainer(TrainSettings(world="target", **settings)), lambda _: None)


def test_a_crowd_that_is_only_watched_makes_the_usual_policy():
    settings = {"target": {"goal": "600,100"}, "generations": 12}
    view = crowd_view(**settings)
    with hands_on(view) as hands:
        hands.press(*["right"] * 15)
        assert [tally.generation for tally in view.tallies] == list(range(1, 13))
        assert count_pixels(hands.picture(), palette.GREEN) > 100
    assert view.trainer.run(StopRequest()).policy == evosweep.train(world="target", **settings).policy


def test_the_target_moves_by_a_click_and_once_enough_arrive(tmp_path):
    view = crowd_view(out=tmp_path / "tape.json")
    with hands_on(view) as hands:
        arena = max((spot.box for spot in hands.window.canvas.spots), key=lambda box: box.width)
        goal_m = view.task.course.goal_m
        hands.click(arena.centre)  # the start
        assert view.task.course.goal_m == goal_m
        hands.click((arena.left + arena.width / 7, arena.top + arena.height / 4))
        goal_m = view.trial.course.goal_m
        assert goal_m == pytest.approx((1, 3), abs=0.03)
        while view.trial.arrived.sum() < view.task.must_arrive:
            assert view.trial.course.goal_m == goal_m and len(view.tallies) < 50
            hands.wait(100)
        hands.wait(100)
        assert view.trial.course.goal_m != goal_m
    result, saved = view.trainer.run(StopRequest()), evosweep.load_policy(tmp_path / "tape.json")
    assert result.details["arrived"] and not result.interrupted
    assert saved.made["steered"] and tuple(saved.course["goal_m"]) == view.task.course.goal_m


def test_every_setting_of_the_crowd_can_be_changed():
    view = crowd_view(algorithm="classic")
    with hands_on(view) as hands:
        hands.press(*["up", "tab"] * 6)
        hands.wait(100)
    crowd = view.task
    assert view.trial.moves.shape == (150, 400) and view.trial.course.size_m == pytest.approx(0.3)
    assert (crowd.target.mutation_rate, crowd.must_arrive, view.chart_length) == (0.075, 90, 100)


@pytest.mark.parametrize("world", ["grid", "target"])
def test_training_is_filmed_with_no_display(cli, tmp_path, world):
    settings = "--world", world, "--generations", 3, "--population", 30
    assert cli("train", *settings, "--watch", "--save", "film.gif", "--out", "filmed.json", "--json").code == 0
    cli("train", *settings, "--out", "plain.json")
    assert (tmp_path / "filmed.json").read_bytes() == (tmp_path / "plain.json").read_bytes()
    with Image.open("film.gif") as film:
        assert film.n_frames > 20


def test_with_no_display_nothing_is_trained_or_replaced(cli, tmp_path):
    result = cli("train", "--watch")
    assert result.code == 2 and "--save" in result.err and not list(tmp_path.iterdir())
