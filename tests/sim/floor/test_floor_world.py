import numpy as np
import pytest

import evosweep
from sim.maps.paths import read_path
from sim.maps.reach import Reach
from sim.maps.reading import read_map

FLAT = "##########\n#....#...#\n#........#\n#.#..#...#\n#....#...#\n##########\n"


@pytest.fixture
def flat(tmp_path):
    (tmp_path / "flat.txt").write_text(FLAT)
    return tmp_path / "flat.txt"


def test_training_on_a_map_beats_bounce_there_whatever_the_threads(cli, flat, tmp_path):
    command = (
        "train",
        "--world",
        "floor",
        "--map",
        flat,
        "--population",
        48,
        "--rooms",
        4,
        "--generations",
        15,
        "--from=nothing",
        "--json",
    )
    result = cli(*command, "--threads", 1, "--out", "one.json").json
    cli(*command, "--threads", 3, "--out", "three.json")
    assert (tmp_path / "one.json").read_bytes() == (tmp_path / "three.json").read_bytes()
    assert set(result["baselines"]) == {"bounce", "planner"}
    assert result["score"] > result["baselines"]["bounce"]


def test_the_classic_method_trains_floor_trees_too(cli, flat):
    options = "--algorithm", "classic", "--population", 10, "--rooms", 1, "--generations", 3, "--json"
    assert 0 < cli("train", "--world", "floor", "--map", flat, *options).json["score"] < 1


def test_evaluate_writes_the_paths_that_it_scored(flat, tmp_path):
    evaluation = evosweep.evaluate("champion", map=flat, episodes=3, paths=tmp_path / "paths")
    reach = Reach(read_map(flat), 0.17, 0.25)
    coverages = [reach.coverage(read_path(file)) for file in (tmp_path / "paths").iterdir()]
    assert len(set(coverages)) == 3
    assert evaluation.coverage == pytest.approx(np.mean(coverages), abs=0.003)
