import gc
import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from hypothesis import settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
pytest.register_assert_rewrite("tests.firmware_bridge.native_suite")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")
gc.set_threshold(100_000)  # numba leaves millions of objects to look through

# One worker compiles navigator while the others run what needs no compiler. The longest files come next.
FIRST = ("navigation", "arduino", "roomba", "fuzz", "test_estimates", "test_running", "test_docs", "evosweep")


def pytest_collection_modifyitems(items):
    def rank(item):
        parts = Path(item.nodeid.partition("::")[0]).with_suffix("").parts
        return next((place for place, name in enumerate(FIRST) if name in parts), len(FIRST))

    items.sort(key=rank)


@pytest.fixture(autouse=True)
def _no_saved_calibration(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("EVOSWEEP_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(autouse=True)
def _no_declarations_left_behind():
    from robot.floor.language import LEAVES, SENSES

    with patch.dict(SENSES), patch.dict(LEAVES):
        yield


@pytest.fixture
def logs_as_written(monkeypatch):
    """Logs stay as they are during a run, with a plain chunk for each motion."""
    monkeypatch.setattr("firmware_bridge.logs.writing.LogWriter._compact", lambda *_: None)


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs the command line in this process, in an empty folder."""
    from evosweep.cli import main

    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["evosweep", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(
            code=ended.value.code, out=out, err=err, json=json.loads(out) if "--json" in arguments else None
        )

    return call


@pytest.fixture
def spawn(tmp_path):
    """Starts the command line in a process of its own, which ends with the test."""
    processes = []

    def start(*arguments, module="evosweep", **options):
        command = [sys.executable, "-m", module, *map(str, arguments)]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "cwd": tmp_path} | options
        processes.append(subprocess.Popen(command, **options))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        with process:
            pass
