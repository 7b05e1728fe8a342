"""No command loses an input or earlier work."""

import json
import os
import shutil
import socket
from pathlib import Path

import pytest
from PIL import Image

import evosweep
from evosweep import InputError, StorageError, train
from ga.checkpoints import CheckpointFolder
from robot.profile import calibration_file, read_profile
from tests.samples import FLAT, wait_until

SMALL = {"population": 10, "rooms": 2, "generations": 2}


def files_here():
    return {file: file.read_bytes() if file.is_file() else None for file in Path().rglob("*")}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """One file of each kind."""
    folder = tmp_path_factory.mktemp("project")
    train(out=folder / "p.json", history=folder / "h.csv", **SMALL)
    evosweep.run(folder / "p.json", emulated=True, steps=3, log=folder / "r.mcap", truth=folder / "t.csv")
    evosweep.survey_map(FLAT).save(folder / "home.yaml")
    shutil.copy(FLAT, folder / "flat.txt")
    shutil.copy(folder / "home.map.png", folder / "slam.png")
    texts = {
        "slam.yaml": (folder / "home.yaml").read_text().replace("home.map.png", "/far/away/slam.png"),
        "s.yaml": "generations: 1\n",
        "r.yaml": "speed_m_s: 0.2\n",
        "notes.txt": "Things to buy\n-------------\na brush\na cable\n",
        "other.json": '{"name": "mine"}',
        "camera.csv": "\ufeffFilmed on Monday\r\nTime (s);X (m);Y (m)\r\n0;0;0\r\n",
        "diary/history.jsonl": '{"day": 1}\n',
    }
    (folder / "diary").mkdir()
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    os.link(folder / "flat.txt", folder / "same.txt")
    return folder


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train s.yaml --out s.yaml", "reads that file"),
        ("run p.json --emulated --truth p.json", "reads that file"),
        ("map flat.txt --robot r.yaml --save r.yaml", "reads that file"),
        ("map flat.txt --save same.txt", "reads that file"),
        ("history p.json --csv ./p.json", "reads that file"),
        ("replay r.mcap --truth t.csv --save a.png --csv t.csv", "reads that file"),
        ("train --map home.yaml --save home.map.png", "reads that file"),
        ("emulate --map flat.txt --truth flat.txt", "reads that file"),
        ("calibrate --port loop:// --robot r.yaml --out r.yaml", "reads that file"),
        ("train --out new/q.json --history new/q.json", "needed for both a policy and a table"),
        ("train --out q --checkpoint q", "needed for both a policy and a checkpoint"),
        ("train --history q.checkpoint/history.jsonl --out q.json", "needed for both"),
        ("train --out q.gif --save q.gif", "needed for both"),
        ("run p.json --emulated --log x --truth x", "needed for both a run log and a path file"),
        ("history p.json --csv x.png --save x.png", "needed for both"),
        ("train --out r.yaml", "is a robot profile"),
        ("train --out other.json", "is another kind of file"),
        ("train --out flat.txt", "is a map"),
        ("train --out p.checkpoint/checkpoint.json", "is a checkpoint"),
        ("train --history t.csv", "is a path file"),
        ("train --checkpoint diary", "is another kind of file"),
        ("train --checkpoint notes.txt", "is not a folder"),
        ("train --out diary", "is a folder"),
        ("replay r.mcap --csv camera.csv", "is a path file"),
        ("replay r.mcap --csv p.json", "is a policy"),
        ("emulate --truth h.csv", "is a table"),
        ("map flat.txt --save s.yaml", "is another kind of file"),
        ("map flat.txt --save notes.txt", "is another kind of file"),
        ("map flat.txt --save home.map.png", "is a map"),
        ("show p.json --save slam.png", "is a map"),
        ("calibrate --port loop:// --out home.yaml", "is a map"),
        ("evaluate p.json --paths p.json", "is not a folder"),
        ("train --out r.mcap", "logs are never overwritten"),
        # Refused for another reason, after it knows its outputs.
        ("run p.json --emulated --truth t.csv --dock", "no dock"),
        ("run p.json --emulated --truth t.csv --log r.mcap", "already exists"),
        ("run bounce --emulated --chassis roomba --fault wrong-baud --truth t.csv", "baud"),
        ("train --out p.json --map gone.txt", "no such map"),
        ("train --out new/q.json --save q.mp4", "must end in"),
        ("history p.json --csv h.csv --save h.doc", "must end in"),
        ("replay r.mcap --csv h.csv --save a.png --map gone.txt", "no such map"),
    ],
)
def test_a_refused_command_touches_nothing(cli, project, command, cause):
    shutil.copytree(project, ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("same.txt"))
    os.link("flat.txt", "same.txt")
    before = files_here()
    ended = cli(*command.split())
    assert ended.code == 2
    assert cause in ended.err
    assert files_here() == before


def test_an_emulator_that_cannot_listen_leaves_the_true_path(cli, project):
    shutil.copy(project / "t.csv", ".")
    before = files_here()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert cli("emulate", "--truth", "t.csv", "--tcp-port", taken.getsockname()[1]).code == 2
    assert files_here() == before


def test_earlier_trainings_are_kept_and_can_be_resumed(cli, caplog):
    results = [train(out="p.json", seed=seed, **SMALL) for seed in (1, 2, 3)]
    assert caplog.messages == [
        f"The earlier p.json and p.checkpoint are kept as p-old{number}.json and p-old{number}.checkpoint."
        for number in (1, 2)
    ]
    for name, result in zip(("p-old1.json", "p-old2.json", "p.json"), results, strict=True):
        assert (evosweep.load_policy(name), evosweep.read_history(name)) == (result.policy, result.history)
    assert len(list(Path().iterdir())) == 6
    assert train(out="p-old1.json", resume=True, generations=3).history[:2] == results[0].history


def test_the_policy_stays_in_place_while_its_successor_is_trained(cli):
    first = train(out="p.json", **SMALL).policy
    seen = []
    train(out="p.json", seed=1, on_generation=lambda _: seen.append(evosweep.load_policy("p.json")), **SMALL)
    assert seen == [first, first]


def test_a_policy_with_a_slip_in_it_is_kept_and_an_equal_one_is_not(cli):
    policy = evosweep.load_policy("bounce")
    for _ in range(2):
        policy.save("p.json")
    assert list(Path().iterdir()) == [Path("p.json")]
    Path("p.json").write_text(edited := json.dumps(policy.to_data(), indent=1)[:-9])
    policy.save("p.json")
    assert Path("p-old1.json").read_text() == edited


def test_a_second_training_on_a_checkpoint_in_use_is_refused(cli, spawn, tmp_path):
    process = spawn("train", "--generations", 10**6, "--population", 10)
    wait_until(lambda: CheckpointFolder(tmp_path / "policy.checkpoint").holds_work)
    for flags in ([], ["--resume"], ["--out", "other.json", "--checkpoint", "policy.checkpoint"]):
        ended = cli("train", *flags)
        assert (ended.code, "another training is using this checkpoint" in ended.err) == (2, True)
    assert [file.name for file in Path().iterdir()] == ["policy.checkpoint"]
    process.kill()
    process.wait()
    generations = CheckpointFolder("policy.checkpoint").load().generations
    assert cli("train", "--resume", "--generations", generations + 1).code == 0


def test_the_lock_holds_within_a_process_and_ends_with_a_refusal(cli):
    with pytest.raises(StorageError, match="another training"):
        train(out="p.json", on_generation=lambda _: train(out="p.json", **SMALL), **SMALL)
    train(out="p.json", **SMALL)
    with pytest.raises(InputError, match="already at generation") as refusal:
        train(out="p.json", resume=True, generations=1)
    assert refusal.traceback and train(out="p.json", resume=True, generations=3).generations == 3


def test_a_checkpoint_resumes_after_its_folder_has_moved_with_its_map(cli):
    Path("here/maps").mkdir(parents=True)
    shutil.copy(FLAT, "here/maps")
    whole = train(map="here/maps/flat.txt", **SMALL | {"generations": 4})
    train(map="here/maps/flat.txt", out="here/runs/p.json", **SMALL)
    shutil.copytree("here", "there")
    Path("here/maps/flat.txt").write_text("....\n....\n")
    assert train(out="there/runs/p.json", resume=True, generations=4).policy == whole.policy
    with pytest.raises(InputError, match=r"flat\.txt is missing or has changed"):
        train(out="here/runs/p.json", resume=True, generations=4)


def test_earlier_true_paths_are_kept_even_while_one_is_still_written(cli, start_emulator):
    first = start_emulator(truth="t.csv")
    evosweep.run("bounce", port=first.port, steps=1)
    evosweep.run("bounce", emulated=True, steps=2, truth="t.csv", log="second.mcap")
    evosweep.run("bounce", port=first.port, steps=3)
    assert len(Path("t-old1.csv").read_text().splitlines()) == 1 + len(first.true_path)
    assert len(Path("t.csv").read_text().splitlines()) == 1 + len(evosweep.read_log("second.mcap").truth)


def test_an_earlier_calibration_is_kept(emulated_chassis):
    for distance in ("98", "103"):
        answers = iter(["", distance, "", "0"])
        evosweep.calibrate(port=emulated_chassis.port, ask=lambda _, answers=answers: next(answers))
    kept = calibration_file("native").with_name("native-old1.yaml")
    assert (read_profile(kept).distance_scale, read_profile(calibration_file("native")).distance_scale) == (0.98, 1.03)


@pytest.mark.parametrize("suffix", ["txt", "yaml"])
def test_an_earlier_map_is_kept_with_its_own_image(cli, caplog, suffix):
    Path("room.txt").write_text("cell_m: 0.5\n" + "....\n" * 4)
    floors_m2 = [cli("map", name, "--save", f"home.{suffix}", "--json").json["floor_m2"] for name in (FLAT, "room.txt")]
    assert [evosweep.survey_map(f"{name}.{suffix}").floor_m2 for name in ("home-old1", "home")] == pytest.approx(
        floors_m2, abs=0.001
    )
    assert f"kept as home-old1.{suffix}" in caplog.text


def test_what_can_be_made_again_is_replaced(cli, project):
    shutil.copytree(project, ".", dirs_exist_ok=True)
    Path("empty").touch()
    commands = [
        "history p.json --csv h.csv --save h.png",
        "replay r.mcap --csv empty --save h.png",
        "validate r.mcap --report r.html",
        "show p.json --save h.png",
        "show p.json --save h.gif",
        *(f"map flat.txt --save h.{suffix}" for suffix in ("png", "jpg", "svg", "pdf")),
        "evaluate p.json --episodes 1 --paths paths",
        "schemas schemas",
    ]
    for command in commands:
        assert cli(*command.split()).code == 0
    train(out="p.json", resume=True, generations=3)
    shutil.copy(FLAT.with_name("maze.txt"), "flat.txt")
    for command in commands:
        assert cli(*command.split()).code == 0
    assert list(Path().rglob("*-old*")) == [Path("p-old1.json")]


def test_someone_elses_picture_or_table_is_kept(cli, project):
    Image.new("L", (50, 50), 255).save("plan.png")
    Path("budget.csv").write_text("brush,12\n")
    before = files_here()
    assert cli("history", project / "p.json", "--csv", "budget.csv", "--save", "plan.png").code == 0
    assert all(file.with_stem(f"{file.stem}-old1").read_bytes() == content for file, content in before.items())
