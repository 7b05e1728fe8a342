import json
import shutil
from pathlib import Path

import pytest

from evosweep import Branch, InputError, Policy, StorageError, evaluate, load_policy, train
from tests.samples import SPIRAL

FLAT = Path(__file__).parents[2] / "examples" / "maps" / "flat.txt"
TINY = {"world": "floor", "map": FLAT, "generations": 1, "population": 6, "rooms": 1}


def test_training_on_a_map_begins_with_champion_and_is_scored_beside_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    load_policy("bounce").save("champion")  # a file of that name is not what the default means
    result = train(**TINY)
    assert list(result.details["baselines"]) == ["champion", "bounce", "planner"]
    assert result.score >= result.details["baselines"]["champion"] > result.details["baselines"]["bounce"] + 0.1
    assert result.policy.made["settings"]["from"] == "champion"


@pytest.mark.parametrize("settings", [{"from_": "Nothing"}, {"leaves": "drive"}, {"map": None}])
def test_other_floor_trainings_begin_with_nothing(settings):
    assert list(train(**TINY | settings).details["baselines"]) == ["bounce", "planner"]


@pytest.mark.parametrize("algorithm", ["default", "classic"])
def test_a_start_that_is_not_beaten_is_handed_back(algorithm, caplog):
    whole = train(from_=SPIRAL, algorithm=algorithm, generations=2, population=10, mutation=lambda *_: "stay")
    assert whole.policy.tree == SPIRAL.tree
    assert "No tree beat the start" in caplog.text


def test_a_champion_that_scores_less_than_its_start_is_not_handed_back(monkeypatch):
    monkeypatch.setattr("ga.default.DefaultSearch.champion", lambda *_: load_policy("bounce").tree)
    assert train(**TINY).policy.tree == load_policy("champion").tree


def test_a_fitness_of_ones_own_may_give_up_coverage():
    result = train(from_=SPIRAL, generations=3, fitness=lambda tree, coverages: -coverages.mean())
    assert result.score < 0.1 < result.details["baselines"]["the start"]


def test_a_start_is_improved_on():
    trained = train(**TINY | {"from_": "bounce", "generations": 6, "population": 32, "rooms": 2})
    assert evaluate(trained.policy, map=FLAT).coverage > evaluate("bounce", map=FLAT).coverage + 0.02


def test_the_start_sets_what_is_not_given_and_may_be_large():
    tree = "up"
    for number in range(40):
        tree = Branch("dirt:1,0", 0.9 - number / 50, tree, ("left", "down")[number % 2])
    start = Policy(world="grid", tree=tree, blind=True, cell_m=0.2, room={"width": 8, "furniture": 2})
    policy = train(from_=start, generations=2, population=20, furniture=1).policy
    assert (policy.blind, policy.cell_m, policy.room.width, policy.room.furniture) == (True, 0.2, 8, 1)


def test_a_training_resumes_though_its_start_has_gone(cli):
    Path("lesson").mkdir()
    Policy(world="grid", tree=Branch("dirt:1,0", 0.5, "up", "right")).save_rules("lesson/mine.txt")
    Path("lesson/s.yaml").write_text("From: mine.txt\npopulation: 20\n")
    assert cli("train", "lesson/s.yaml", "--generations", 4, "--out", "whole.json").code == 0
    assert cli("train", "lesson/s.yaml", "--generations", 2, "--out", "parts.json").code == 0
    assert (
        "trained with from mine.txt, not nothing"
        in cli("train", "--resume", "--out", "parts.json", "--from", "nothing").err
    )
    shutil.rmtree("lesson")
    resumed = cli("train", "--resume", "--generations", 4, "--out", "parts.json", "--json")
    assert list(resumed.json["baselines"]) == ["mine.txt"]
    assert json.loads(Path("parts.json").read_text()) == json.loads(Path("whole.json").read_text())


def test_starts_that_will_not_do(tmp_path):
    SPIRAL.save(file := tmp_path / "p.json")
    for settings, message in (
        ({"from_": file, "world": "floor"}, "p.json: it is a grid policy"),
        ({"from_": Policy(world="target", tape=["up"])}, "only begin with a tree"),
        ({"from_": "champoin"}, "champoin: no such policy file"),
    ):
        with pytest.raises(InputError, match=message):
            train(**settings)
    with pytest.raises(StorageError, match="reads that file"):
        train(from_=file, out=file)
