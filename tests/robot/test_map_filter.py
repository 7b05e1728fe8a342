import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robot.estimation import hypotheses, kalman
from robot.estimation.hypotheses import Hypotheses
from robot.estimation.kalman import SIZE, Noise, Step
from robot.estimation.map_filter import NOWHERE, Workspace
from robot.policy import load_policy
from robot.profile import RobotProfile
from sim.floor.episodes import run_episodes
from sim.floor.terrain import make_terrain
from sim.localising import following
from sim.maps.clearance import measure_clearance
from sim.maps.reach import Reach
from tests.floor_samples import room


@given(st.floats(-3, 3), st.floats(-1, 4), st.floats(-6, 6), st.floats(-1, 1))
def test_the_jacobian_is_the_slope_of_the_motion(turn_rad, distance_m, arc_rad, veer):
    step, mean = Step(turn_rad, distance_m, arc_rad, 0, 0, 0.0), np.array([1, 2, 0.5, 1.05, 0.9, veer])

    def end(start):
        way = kalman.travel(start, step)
        return np.array([start[0] + way.dx_m, start[1] + way.dy_m, way.set_off_rad + way.bend_rad])

    jacobian = np.eye(3, SIZE)
    kalman.fill_jacobian(jacobian, mean, step, kalman.travel(mean, step))
    slopes = [(end(mean + nudge) - end(mean - nudge)) / 0.002 for nudge in np.eye(SIZE) / 1000]
    assert jacobian == pytest.approx(np.transpose(slopes), abs=0.1)


def test_a_full_set_keeps_the_heaviest_and_merges_those_alike():
    kept, weights = Hypotheses.with_room(40), np.random.default_rng(0).permutation(200) + 1.0
    hypotheses.clear(kept, 40)
    for number, weight in enumerate(weights):
        hypotheses.add(kept, np.array([number, 0, 0, 1, 1, 0.0]), np.eye(SIZE), weight, number, NOWHERE)
    for x_m in (-1.0, -1.1):
        hypotheses.add(kept, np.array([x_m, 0, 0, 1, 1, 0]), np.eye(SIZE), 500, -1, NOWHERE)
    hypotheses.prune(kept, 6)
    order = np.argsort(kept.notes.weight[: kept.tallies[0].count])
    assert kept.notes.weight[order].tolist() == [196, 197, 198, 199, 200, 1000]
    assert (kept.means[order[-1], 0], kept.covariances[order[-1], 0, 0]) == pytest.approx((-1.05, 1.0025))


def test_the_filter_is_the_same_compiled_and_plain():
    """Plain Python checks every index, so this also shows that the compiled code keeps within its tables."""
    plan, profile = room(2, 1.5, boxes=[(0.9, 0.7, 1, 0.8)]), RobotProfile()
    (episode,) = run_episodes(
        load_policy("champion"), make_terrain(plan, profile), profile, 1, [0], duration_s=15, record=True
    )
    clearance, steps = measure_clearance(Reach(plan, 0.17, 0.25)), following.steps_of(episode.track)
    steps.distance_m[-1] = 10  # far off the map
    noise, found = Noise(2e-4, 1e-4, 1e-4, 8e-3, 0.06), []
    for seed, update in (
        (following._seed, following._update),
        (following._seed.__wrapped__, following._update.__wrapped__),
    ):
        now, then = Hypotheses.with_room(30), Hypotheses.with_room(30)
        seed(now, clearance, 1, np.array([[0, 0, 0, 1, 1, 0.0]]), np.eye(SIZE)[None] * 1e-3)
        found.append([])
        for number in range(len(steps)):
            likelihood = update(now, then, 10, clearance, steps, number, noise, Workspace.new())
            now, then = then, now
            found[-1].append((likelihood, now.means[: now.tallies[0].count].tolist()))
    assert found[0] == found[1]
    assert len(found[0]) > 8 and 0 < found[0][-1][0] < 1e-6 < found[0][-2][0]
