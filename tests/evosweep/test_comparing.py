"""Comparing policies on the same episodes."""

import csv
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import evosweep
from evosweep.comparison import COLUMNS
from robot.draws import EVALUATING
from robot.grid.room import RoomKind
from robot.policy import Policy
from robot.profile import RobotProfile
from sim.floor import series
from sim.floor.episodes import run_episodes
from sim.floor.growth import growth_along
from sim.floor.terrain import make_terrain
from sim.grid.episode import Rules
from sim.grid.layouts import RoomSource
from sim.grid.simulator import GridSimulator
from sim.maps.reading import read_map
from tests.samples import FLAT, SPIRAL

ROOMS = FLAT.with_name("rooms.txt")
BLIND = SPIRAL.model_copy(update={"blind": True})


class Zigzag:
    """It never resets its count, so the order of its episodes shows."""

    turns = 0

    def decide(self, observation):
        self.turns += 1
        return evosweep.move(95 + self.turns % 7 * 20, 3)


def column(result, key):
    return np.array([row[key] for row in result.episode_rows()], float).reshape(len(result.rows), -1)


@pytest.mark.parametrize("where", [{"episodes": 2}, {"map": [FLAT, ROOMS], "episodes": 1, "drift": 2}])
def test_each_policy_gets_what_evaluate_gives_it(where):
    result = evosweep.compare("champion", "navigator", Zigzag(), seed=5, **where)
    for row, policy in zip(result.rows, ("champion", "navigator", Zigzag()), strict=True):
        alone = evosweep.evaluate(policy, seed=5, **where)
        assert (row.coverage, row.interval, row.maps) == (alone.coverage, alone.interval, alone.details.get("maps", {}))
    assert [row.name for row in result.rows] == ["champion", "navigator", "Zigzag"]
    assert result.curves()[1][:, -1] == pytest.approx([row.coverage for row in result.rows], abs=1e-3)


def test_all_kinds_of_policy_meet_one_home_start_and_drift(monkeypatch):
    homes, discs, make_home, place_disc = [], [], series.generate_home, run_episodes.__globals__["place_disc"]
    monkeypatch.setattr(series, "generate_home", lambda seed: homes.append(seed) or make_home(seed))
    for module in ("episodes", "body"):
        monkeypatch.setattr(
            f"sim.floor.{module}.place_disc", lambda *given: discs.append(repr(disc := place_disc(*given))) or disc
        )
    result = evosweep.compare(["bounce", "navigator", SPIRAL, Zigzag()], episodes=2, minutes=1)
    assert len(homes) == len(set(discs)) == 2 and len(discs) == 8
    assert result.world == "floor" and all(0.02 < row.coverage < 0.3 for row in result.rows)


def test_growth_follows_the_simulators_own_coverage():
    robot = RobotProfile()
    same = evosweep.load_policy("bounce"), (terrain := make_terrain(read_map(FLAT), robot)), robot, 1, [3]
    growth, times_s = growth_along(run_episodes(*same, record=True)[0].path, terrain), np.array([20.0, 200, 600])
    stopped = [run_episodes(*same, duration_s=time_s)[0].coverage for time_s in times_s]
    assert growth.at(times_s) == pytest.approx(stopped, abs=3e-4)
    reached_s = growth.time_to_s(0.5)
    assert growth.at(np.array([reached_s - 0.01]))[0] < 0.5 <= growth.at(np.array([reached_s]))[0]


def test_grid_trees_get_what_evaluate_and_a_fitness_give_them():
    result = evosweep.compare(SPIRAL, BLIND, furniture=4, episodes=20)
    for place, policy in enumerate((SPIRAL, BLIND)):
        assert result.rows[place].coverage == evosweep.evaluate(policy, furniture=4, episodes=20).coverage
        simulator = GridSimulator(RoomSource(RoomKind(furniture=4), 0.25), Rules(400, policy.blind), 0)
        expected = simulator.episodes([policy.tree], EVALUATING, 20, 1)
        assert column(result, "duration_s")[place] == pytest.approx(expected.duration_s[0])
        assert (column(result, "bumps")[place] == expected.bumps[0]).all()
    whole = evosweep.compare(SPIRAL, episodes=1).rows[0]
    assert evosweep.compare(SPIRAL, episodes=1, minutes=whole.time_to_80_s / 60).rows[0].coverage == pytest.approx(
        0.8, abs=0.005
    )


def test_the_first_policys_conditions_count_for_all(caplog):
    other = SPIRAL.model_copy(update={"room": RoomKind(furniture=3), "steps": 50})
    assert evosweep.compare({"a": SPIRAL, "b": other}, episodes=2).rows[1].coverage == 1
    assert "b has another `room` and `steps` than a" in caplog.text
    caplog.clear()
    evosweep.compare(SPIRAL, other, episodes=2, furniture=1, steps=9)
    assert not caplog.text


def test_differences_are_paired_and_episodes_that_never_get_there_count():
    result = evosweep.compare("champion", "bounce", map=FLAT, episodes=40)
    (first, second), row = column(result, "coverage"), result.rows[1]
    interval = stats.ttest_rel(second, first).confidence_interval()
    assert row.differences["coverage"].interval == pytest.approx(interval, abs=1e-5)
    times_s, allowed_s = np.nan_to_num(column(result, "time_to_80_s"), nan=np.inf), column(result, "allowed_s")
    assert (np.isfinite(times_s) == (column(result, "coverage") >= 0.8)).all()
    assert 0 < row.reached_80 < 0.5 < result.rows[0].reached_80 and row.time_to_80_s is None
    assert result.rows[0].time_to_80_s == pytest.approx(np.sort(times_s[0])[19])
    assert row.differences["time_to_80_s"].mean == pytest.approx(np.diff(times_s.clip(max=allowed_s), axis=0).mean())


def test_a_policy_that_ends_early_keeps_its_coverage():
    stay = Policy(world="grid", tree="stay")
    result = evosweep.compare(SPIRAL, stay, episodes=2, steps=500)
    assert [(row.done, row.cut_short) for row in result.rows] == [(2, 0), (0, 2)]
    assert np.ptp(result.curves()[1][1]) == 0 and result.rows[1].bumps_per_min == 0
    assert evosweep.compare("surveyor", map=ROOMS, episodes=2, minutes=60).rows[0].done == 2


def test_threads_change_nothing():
    one, many = (evosweep.compare("bounce", Zigzag(), map=FLAT, episodes=20, minutes=1, threads=n) for n in (1, 3))
    assert one.rows == many.rows and (one.curves()[1] == many.curves()[1]).all()


def test_the_command_with_one_episode_and_one_name_twice(cli):
    evosweep.load_policy("bounce").save(name := "=$a$<b>.json")
    for _ in range(2):
        ended = cli(
            "compare", name, name, "--map", FLAT, "--episodes", 1, "--csv", "a.csv", "--save", "a.svg", "--json"
        )
    first, second = ended.json["rows"]
    assert (ended.code, first["interval"], second["name"]) == (0, None, f"{name} (2)")
    assert second["differences"]["coverage"] == {"mean": 0, "interval": None}
    header, row, _ = csv.reader(Path("a.csv").read_text().splitlines())
    assert tuple(header) == COLUMNS and (row[0], float(row[3])) == (f"'{name}", first["coverage"])
    assert "=$a$&lt;b&gt;.json" in Path("a.svg").read_text() and len(list(Path().iterdir())) == 3
    result = evosweep.compare(name, "champion", map=FLAT)
    assert "&lt;b&gt;" in result._repr_html_() and "<b>.json" not in result._repr_html_() and len(repr(result)) < 100
    assert f"More coverage than {name}: champion." in str(result)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("bounce run.mcap", "only logs, or only policies"),
        ("bounce tape.json", "only trees, or only tapes"),
        ("tape.json tape.json", "no coverage to compare"),
        ("bounce champion --world grid", "Leave out --world"),
        ("bounce grid.json --furniture 2", "`furniture` has no effect"),
        ("bounce champion --steps 5", "`steps` has no effect"),
        ("grid.json grid.json --drift 2", "`drift` has no effect"),
        ("bounce champion --episodes 900000", "past the limit"),
        ("bounce champion --minutes 99999", "1440"),
        ("bounce " * 21, "limit of 20"),
        ("bounce grid.json --csv grid.json", "this command reads that file"),
        ("bounce --save a.gif", ".png or .svg or .pdf"),
        ("none*.json", "no file fits"),
        ("run.mcap", "no such log"),
        ("run.mcap --drift 2", "`drift` has no effect"),
    ],
)
def test_bad_input_gets_one_message(cli, arguments, words):
    SPIRAL.save("grid.json")
    Policy(world="target", tape=["up"]).save("tape.json")
    ended = cli("compare", *arguments.split())
    assert ended.code == 2 and words in ended.err and len(ended.err.splitlines()) == 1
