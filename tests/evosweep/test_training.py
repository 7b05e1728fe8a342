import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest

import evosweep
from evosweep import Branch, InputError, count_nodes, train
from ga.checkpoints import CheckpointFolder
from tests.samples import FLAT, wait_until

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
SMALL = {"population": 40, "rooms": 6, "generations": 8, "seed": 5}


def test_default_training_finds_a_small_perfect_tree(cli):
    trained = cli("train", "--seed", 4, "--json")
    assert trained.code == 0
    assert trained.json["score"] >= 0.999
    assert trained.json["nodes"] <= 15
    measured = cli("evaluate", "policy.json", "--json").json
    assert measured["interval"][0] <= measured["coverage"] <= measured["interval"][1]
    assert measured["coverage"] >= 0.999
    assert "if dirt" in cli("show", "policy.json").out


@pytest.mark.parametrize("settings", [{"algorithm": "classic"}, {"blind": True, "furniture": 3}, {"dirt": "clumped"}])
def test_a_seed_fixes_the_file_whatever_the_threads(tmp_path, settings):
    for name, seed, threads in (("one", 1, 1), ("three", 1, 3), ("other", 2, 1)):
        train(seed=seed, threads=threads, population=60, rooms=60, generations=6, out=tmp_path / name, **settings)
    assert (tmp_path / "one").read_bytes() == (tmp_path / "three").read_bytes() != (tmp_path / "other").read_bytes()


def test_training_blind_beats_a_sighted_tree_run_blind():
    room = {"furniture": 3, "blind": True}
    blind = train(**room)
    assert evosweep.evaluate(blind.policy).coverage > evosweep.evaluate(train().policy, **room).coverage


def test_a_timed_run_is_reproduced_by_its_generations(tmp_path):
    timed = train(minutes=0.002, population=30, out=tmp_path / "timed.json")
    train(generations=timed.generations, population=30, out=tmp_path / "counted.json")
    assert (tmp_path / "timed.json").read_bytes() == (tmp_path / "counted.json").read_bytes()


def test_flags_override_a_settings_file(cli, tmp_path):
    (tmp_path / "in").mkdir()
    text = "\ufeff# mine\r\nAlgorithm: Classic\r\ngenerations: 9\r\nclassic:\r\n  grow: 0.2\r\nout: made.json\r\n"
    (tmp_path / "in" / "s.yaml").write_bytes(text.encode())
    assert cli("train", "in/s.yaml", "--generations", 2, "--set", "classic.cut=0.5").code == 0
    made = json.loads((tmp_path / "in" / "made.json").read_text())["made"]["settings"]
    assert made == {"world": "grid", "algorithm": "classic", "classic": {"grow": 0.2, "cut": 0.5}, "generations": 2}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("populaton: 5", "unknown setting 'populaton'. Did you mean 'population'?"),
        ("classic:\n  mutaton: 1", "classic: unknown setting 'mutaton'. Did you mean 'mutation'?"),
        ("population: many", "population is 'many', but should be a valid integer"),
        ("population: yes", "should be a number"),
        ("population: 1000000000", "should be less than or equal to 100000"),
        ("population: 100000\nrooms: 100000", "past the limit"),
        ("dirt: mud", "should be 'uniform', 'clumped' or 'full'"),
    ],
)
def test_a_bad_setting_gets_one_clear_message(cli, tmp_path, text, complaint):
    (tmp_path / "s.yaml").write_text(text)
    ended = cli("train", "s.yaml")
    assert ended.code == 2
    [line] = ended.err.splitlines()
    assert line.startswith("error: s.yaml: ")
    assert complaint in line


@pytest.mark.parametrize("algorithm", ["default", "classic"])
def test_a_mutation_may_write_floor_leaves_as_a_file_does(algorithm):
    child = Branch("bumped", np.float64(0.5), {"do": "drive"}, {"do": "drive", "turn_deg": np.float64(123)})
    expected = evosweep.Policy(world="floor", tree=child).tree
    scored = []

    def fitness(tree, coverages):
        scored.append(tree)
        return coverages.mean()

    small = {"world": "floor", "algorithm": algorithm, "population": 12, "rooms": 1, "generations": 3, "map": FLAT}
    train(mutation=lambda tree, random: child, fitness=fitness, **small)
    assert expected in scored
    with pytest.raises(InputError, match=r"mutation: .*unknown leaf 'fly'"):
        train(mutation=lambda tree, random: {"do": "fly"}, **small)


def test_a_damaged_compiler_cache_is_made_again(tmp_path):
    (tmp_path / "doubling.py").write_text("from sim.compiling import kernel\n@kernel\ndef double(x):\n    return 2 * x")
    script = """
import importlib, pathlib, doubling, sim.compiling
def afresh():
    sim.compiling._compiled.clear()
    return importlib.reload(doubling)
for pattern in ("*.nbi", "*.nbc"):
    for damage in (lambda data: b"", lambda data: bytes(len(data)), lambda data: data[: len(data) // 2]):
        assert afresh().double(2) == 4
        [file] = pathlib.Path("cache").rglob(pattern)
        file.write_bytes(damaged := damage(file.read_bytes()))
        assert afresh().double(3) == 6
        assert file.read_bytes() != damaged
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)


@pytest.mark.parametrize("algorithm", ["default", "classic"])
def test_own_operators_steer_the_search(algorithm):
    marked = Branch("dirt:1,1", 0.12345, "left", "right")
    result = train(
        algorithm=algorithm,
        fitness=lambda tree, coverages: float(tree == marked) - 0.001 * count_nodes(tree),
        selection=lambda scores, count, random: [int(scores.argmax())] * count,
        mutation=lambda tree, random: marked,
        **SMALL,
    )
    assert result.policy.tree == marked
    with pytest.raises(InputError, match="fitness"):
        train(fitness=lambda tree, coverages: float("nan"), **SMALL)


@pytest.mark.parametrize("world", ["grid", "target"])
def test_a_finished_run_can_be_extended(tmp_path, world):
    whole = train(world=world, **SMALL)
    train(world=world, **SMALL | {"generations": 3}, out=tmp_path / "p.json")
    resumed = train(out=tmp_path / "p.json", resume=True, generations=8)
    assert (resumed.policy, resumed.history) == (whole.policy, whole.history)
    with pytest.raises(InputError, match="seed 5, not 6"):
        train(out=tmp_path / "p.json", resume=True, seed=6)
    with pytest.raises(InputError, match="no checkpoint"):
        train(out=tmp_path / "other.json", resume=True)


@posix_only
@pytest.mark.parametrize("signal_name", ["SIGKILL", "SIGINT"])
def test_a_stopped_run_resumes_to_the_same_file(tmp_path, spawn, cli, signal_name):
    flags = ["--algorithm", "classic", "--population", 20, "--rooms", 200, "--seed", 2]
    process = spawn("train", *flags, "--generations", 10**6, "--checkpoint", "kept", "--out", "broken.json")
    folder = CheckpointFolder(tmp_path / "kept")
    wait_until(lambda: (saved := folder.load()) and saved.generations)
    process.send_signal(getattr(signal, signal_name))
    process.wait(60)
    if signal_name == "SIGINT":
        assert process.returncode == 1
        assert evosweep.load_policy(tmp_path / "broken.json").made["score"] > 0
    with (tmp_path / "kept" / "history.jsonl").open("a") as history:
        history.write("[99999, 0.")  # as if it died in the middle of a save
    limit = ["--generations", folder.load().generations + 5]
    assert (
        cli("train", *limit, "--resume", "--checkpoint", "kept", "--out", "broken.json", "--history", "a.csv").code == 0
    )
    assert cli("train", *flags, *limit, "--out", "whole.json", "--history", "b.csv").code == 0
    assert (tmp_path / "broken.json").read_bytes() == (tmp_path / "whole.json").read_bytes()
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()
    assert evosweep.read_history(tmp_path / "kept") == evosweep.read_history(tmp_path / "whole.json")


def test_histories_are_compared_as_csv_and_a_plot(cli, tmp_path):
    for name in ("a.json", "=b.json"):
        train(**SMALL, out=tmp_path / name)
    assert cli("history", "a.json", "=b.json", "--csv", "h.csv", "--save", "h.png").code == 0
    lines = (tmp_path / "h.csv").read_text().splitlines()
    assert lines[0].startswith("generation,best_score,mean_score,best_nodes,mean_nodes,run,world,algorithm,seed,")
    assert len(lines) == 17
    assert ",'=b.json," in lines[-1]
    assert (tmp_path / "h.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("settings", [{"furniture": 3}, {"blind": True}, {"world": "floor", "map": FLAT}])
def test_a_fitness_with_a_third_argument_sees_bumps_distance_and_time(settings):
    seen = []

    def fitness(tree, coverages, episodes):
        seen.append(episodes)
        return coverages.mean()

    settings = settings | {"population": 12, "rooms": 2, "generations": 2}
    with_default = train(**settings, fitness=lambda tree, coverages, weight=1: weight * coverages.mean())
    assert train(**settings, fitness=fitness).history == with_default.history == train(**settings).history
    assert all(each.bumps.shape == each.distance_m.shape == each.duration_s.shape for each in seen)
    assert seen[0].bumps.shape == (2,)
    assert all((each.duration_s >= each.distance_m / 0.3 + each.bumps * 0.2 - 1e-6).all() for each in seen)
    assert max(each.bumps.max() for each in seen) > 0 and max(each.distance_m.max() for each in seen) > 2
