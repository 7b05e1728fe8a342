"""Files as each release wrote them. They are never regenerated: every later version must open them whole."""

import json
import shutil
from pathlib import Path

import pytest

import evosweep
from robot.profile import read_profile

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
    assert validation.decisions > 0
    assert validation.coverage_true > 0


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
