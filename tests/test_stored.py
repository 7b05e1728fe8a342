"""Files as each release wrote them. They are never regenerated: every later version must open them whole."""

import json
import lzma
import shutil
from pathlib import Path

import pytest

import evosweep
from firmware_bridge.validation.decisions import check_decisions
from robot.floor.guard import REVISION
from robot.profile import read_profile
from sim.drawing.tree_layout import Outline

STORED = Path(__file__).with_name("stored")


def stored(pattern):
    return pytest.mark.parametrize(
        "file", sorted(STORED.glob(f"*/{pattern}")), ids=lambda file: f"{file.parent.name}/{file.name}"
    )


@stored("*.json")
def test_a_policy_loses_nothing(file):
    assert evosweep.load_policy(file).to_data() == json.loads(file.read_text())


@stored("*.mcap")
def test_a_log_is_whole_and_its_decisions_replay(file):
    validation = evosweep.validate(file)
    assert (validation.complete, validation.mismatches) == (True, 0)
    assert validation.decisions > 0 or "revision 1 of" in validation.checks[1].reason
    assert validation.coverage_true > 0


@stored("long/*-champion.mcap.xz")
def test_a_long_log_is_placed_on_its_map(file, tmp_path):
    (tmp_path / "log.mcap").write_bytes(lzma.decompress(file.read_bytes()))
    validation = evosweep.validate(tmp_path / "log.mcap")
    assert validation.coverage_estimated == pytest.approx(validation.coverage_true, abs=0.015)


@stored("*.checkpoint")
def test_a_checkpoint_resumes(file, tmp_path):
    history = evosweep.read_history(shutil.copytree(file, tmp_path / "copy"))
    resumed = evosweep.train(checkpoint=tmp_path / "copy", resume=True, generations=len(history) + 1)
    assert resumed.history[:-1] == history


@stored("mapped")
def test_a_checkpoint_resumes_after_its_folder_has_moved_with_its_maps(file, tmp_path, monkeypatch):
    moved = shutil.copytree(file, tmp_path / "moved")
    monkeypatch.chdir(tmp_path)
    history = evosweep.read_history(moved / "home.json")
    assert evosweep.train(out=moved / "home.json", resume=True, generations=3).history[:-1] == history


@stored("settings.yaml")
def test_settings_and_a_profile_are_taken(file):
    assert (
        evosweep.train(file).policy.made["settings"]
        == evosweep.load_policy(file.with_name("grid.json")).made["settings"]
    )
    assert read_profile(file.with_name("robot.yaml")).radius_m == 0.17


def unpacked(file, folder):
    (log := folder / file.stem).write_bytes(lzma.decompress(file.read_bytes()))
    return evosweep.read_log(log)


@stored("long/*.xz")
def test_no_decision_of_a_long_log_has_changed(file, tmp_path):
    log = unpacked(file, tmp_path)
    assert log.complete
    check = check_decisions(log, log.header.policy).check
    if log.header.guard_revision == REVISION or log.header.policy.world == "grid":
        assert check.result == "pass"
    else:
        assert check.result == "pass" or "revision 1 of the guard" in check.reason


def test_an_older_guard_does_not_excuse_another_tree(tmp_path):
    log = unpacked(STORED / "0.1.0" / "long" / "native-champion.mcap.xz", tmp_path)
    assert check_decisions(log, evosweep.load_policy("surveyor")).check.result == "fail"


def test_todays_guard_has_logs_of_all_that_it_does(tmp_path):
    logs = {file.name.split(".")[0]: unpacked(file, tmp_path) for file in STORED.glob(f"guard-{REVISION}/long/*")}
    assert {name: log.end.stop_reason for name, log in logs.items()} == {
        "every-leaf": "minutes",
        "pocket": "minutes",
        "dead-bumper": "minutes",
        "beached": "stuck",
    }
    assert all(any(leg.leaf == -1 for leg in log.legs[1:]) for log in logs.values())


@pytest.mark.parametrize("chassis", ["native", "roomba"])
def test_the_long_logs_hold_every_leaf_and_sense_of_their_release_and_the_guard(chassis, tmp_path):
    logs = {file.name: unpacked(file, tmp_path) for file in STORED.glob(f"0.1.0/long/{chassis}-*")}
    log = logs[f"{chassis}-every-leaf.mcap.xz"]
    outline = Outline(log.header.policy.tree, log.header.policy.language)
    visited = [outline.subtrees[node] for leg in log.legs for node in outline.way_to(leg.leaf)]
    assert len({node.sense for node in visited if isinstance(node, evosweep.Branch)}) == 14
    assert {getattr(node, "action", "") for node in visited} >= {"drive", "follow", "comb", "seek"}
    for name in ("dead-bumpers", "shut-in", "wedged", "blind-grid", "penned-grid"):
        assert any(leg.leaf == -1 for leg in logs[f"{chassis}-{name}.mcap.xz"].legs[1:])
