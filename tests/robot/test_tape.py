import pytest

from robot.controller import Finish
from robot.motion import End, Motion, Outcome
from robot.policy import Policy
from robot.profile import RobotProfile


def controller(*tape, cell_m=0.05):
    return Policy(world="target", tape=tape, cell_m=cell_m).controller(RobotProfile())


def motions(tape_controller, overshoot=0):
    made, outcome = [], Outcome()
    while isinstance(motion := tape_controller.step(outcome), Motion):
        made.append(motion)
        outcome = Outcome(motion.turn_cdeg + overshoot, motion.distance_mm + overshoot)
    assert motion == Finish("tape_ended", cut_short=False)
    return made


def test_a_run_of_equal_moves_is_one_motion():
    played = controller("up", "up", "up", "left", "stay", "right", "right", "down")
    assert motions(played) == [Motion(9000, 150), Motion(9000, 50), Motion(), Motion(18000, 100), Motion(-9000, 50)]
    assert (played.steps, played.leaf) == (5, 7)
    assert played.pose[:2] == pytest.approx((0.05, 0.1))


def test_a_long_run_is_split():
    assert motions(controller(*["right"] * 12, cell_m=1)) == [Motion(0, 5000), Motion(0, 5000), Motion(0, 2000)]


def test_overshoot_does_not_add_up():
    played = controller(*["right", "up"] * 50)
    motions(played, overshoot=4)
    assert played.pose[:2] == pytest.approx((2.504, 2.504), abs=0.003)


@pytest.mark.parametrize(
    ("end", "reason"), [(End.BUMP_LEFT, "bump"), (End.CLIFF, "cliff"), (End.VIRTUAL_WALL, "virtual_wall")]
)
def test_an_obstacle_cuts_the_run_short(end, reason):
    played = controller("right", "up")
    played.step(Outcome())
    assert played.step(Outcome(0, 20, end=end)) == Finish(reason, cut_short=True)


def test_a_tape_reads_as_its_runs():
    assert Policy(world="target", tape=("up", "up", "left")).rules() == "up 2, left 1"
