import math
from random import Random

import numpy as np
import pytest

from robot.errors import InputError
from sim.target.course import Course, State
from sim.target.ground import Ground, walled_arena
from sim.target.scoring import Closeness, RouteCost

UP, DOWN, LEFT, RIGHT = (bytes([move]) for move in range(4))
WALL = (120, 0, 10, 70)  # left, top, width, height; it leaves a gap along the bottom


def course(goal=(170, 20), obstacles=(WALL,), move=5):
    ground = Ground(walled_arena(200, 100, obstacles, 0.01), (1.0, 0.5), move / 100, 0.125, square=True)
    return Course(ground, (goal[0] / 100, 1 - goal[1] / 100), 0.25)


def play_by_the_rules(tape, goal):
    """The rules as the manual gives them, in units from the upper left."""
    x, y, life = 100, 50, []
    state = State.MOVING
    for move in tape:
        if state == State.MOVING:
            next_x, next_y = x + (0, 0, -5, 5)[move], y + (-5, 5, 0, 0)[move]
            in_wall = 120 - 12.5 < next_x < 130 + 12.5 and next_y < 70 + 12.5
            if in_wall or not (12.5 <= next_x <= 187.5 and 12.5 <= next_y <= 87.5):
                state = State.CRASHED
            else:
                x, y = next_x, next_y
                state = State.ARRIVED if math.dist((x, y), goal) <= 25 else state
        life.append((x, y, state))
    return life


def test_a_crowd_plays_by_the_rules():
    random, goal = Random(1), (60, 70)
    tapes = [bytes(random.randrange(4) for _ in range(60)) for _ in range(200)] + [move * 60 for move in (UP, RIGHT)]
    trial = course(goal).play(tapes)
    expected = np.array([play_by_the_rules(tape, goal) for tape in tapes])
    assert set(expected[:, -1, 2]) == set(State)
    for step in range(1, 61):
        assert np.allclose(trial.positions_m(step) * (100, -100) + (0, 100), expected[:, step - 1, :2])
        assert np.array_equal(trial.states(step), expected[:, step - 1, 2])
    assert not trial.states(0).any()


def test_the_shortest_route_walks_round_a_wall():
    assert course(obstacles=()).shortest_moves == 13
    assert course().shortest_moves == 7 + 11 + 9  # down below the wall, right past it, and up to within 25


def test_a_long_move_cannot_jump_a_wall():
    assert course(goal=(50, 50), move=50).play([RIGHT]).crashed[0]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"obstacles": [(120, 0, 10, 100)]}, "no route"),
        ({"goal": (900, 20)}, "no route"),
        ({"goal": (110, 50)}, "already"),
        ({"obstacles": [(90, 40, 5, 5)]}, "does not fit"),
        ({"obstacles": [(0, 0, 200, 100)]}, "does not fit"),
    ],
)
def test_an_impossible_course_is_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        course(**changes)


def test_closeness_is_0_after_a_crash_and_1_on_arrival():
    scorer = Closeness(course(goal=(40, 50)))
    assert scorer([UP * 20, LEFT * 20, (LEFT * 2 + RIGHT * 2) * 5]).tolist() == pytest.approx([0, 1, 0.5])
    assert scorer.useful_part(LEFT * 20) == LEFT * 7


def test_route_cost_prefers_walking_progress_then_fewer_turns():
    around = RouteCost(course(), 0.1, 0.0)
    towards_the_gap, straight_at_the_goal = around([DOWN * 7, RIGHT + UP * 6])
    assert towards_the_gap > straight_at_the_goal
    plain, zigzag = RouteCost(course((160, 20), ()), 0.1, 0.0)([UP * 3 + RIGHT * 12, (UP + RIGHT) * 3 + RIGHT * 9])
    assert 1 > plain > zigzag > 0.5
