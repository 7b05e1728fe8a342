"""What each computer is asked to install, and what a command says when a library is missing."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from evosweep.cli.demo import HEAVY_LIBRARIES
from tests.toolchain import require

ROOT = Path(__file__).parents[1]
REQUIREMENTS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
HEAVY = {"matplotlib", "numba", "pygame-ce", "scipy"}


@pytest.mark.parametrize(
    ("system", "machine", "left_out"),
    [
        ("linux", "x86_64", set()),
        ("win32", "AMD64", set()),
        ("darwin", "arm64", set()),
        ("darwin", "x86_64", {"numba"}),
        ("linux", "aarch64", set()),
        ("linux", "armv8l", HEAVY),  # a Pi 4 or 5 under linux32
        ("linux", "armv7l", HEAVY),
        ("linux", "armv6l", HEAVY),
    ],
)
def test_each_computer_goes_without_only_what_it_cannot_have(system, machine, left_out):
    computer = {"sys_platform": system, "platform_machine": machine}
    requirements = map(Requirement, REQUIREMENTS)
    assert {each.name for each in requirements if each.marker and not each.marker.evaluate(computer)} == left_out


@pytest.mark.skipif(os.name != "posix", reason="it needs a shell")
@pytest.mark.parametrize(("bits", "program"), [(32, "linux32"), (64, ".venv/bin/pip")])
def test_make_tells_a_32_bit_system_from_its_64_bit_kernel(tmp_path, bits, program):
    require({"make": "make"})
    for name, answer in {"uname": "aarch64", "getconf": bits}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\necho {answer}\n")
        (tmp_path / name).chmod(0o755)
    path = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    planned = subprocess.check_output(["make", "--dry-run", "--always-make", "demo"], cwd=ROOT, env=path, text=True)
    assert [line.split()[0] for line in planned.splitlines() if "pip install" in line] == [program]


@pytest.mark.parametrize("library", HEAVY_LIBRARIES)
def test_the_demo_names_a_missing_library_before_it_does_anything(cli, tmp_path, monkeypatch, library):
    monkeypatch.setitem(sys.modules, library, None)
    ended = cli("demo")
    [message] = ended.err.splitlines()
    assert ended.code == 2
    assert f"needs {library}" in message
    assert "docs/installing.md" in message
    assert not any(tmp_path.iterdir())


def test_a_numpy_without_openblas_gives_one_line_with_the_remedy(spawn, tmp_path):
    """The real numpy, with its compiled part failing as the system's loader makes it."""
    (tmp_path / "no_openblas.py").write_text(
        """
import sys

class Loader:
    def find_spec(name, *_):
        if name.endswith("._multiarray_umath"):
            raise ImportError("libopenblas.so.0: cannot open shared object file: No such file or directory")

sys.meta_path.insert(0, Loader)
from evosweep.cli import main
main()
"""
    )
    process = spawn("check", "--emulated", module="no_openblas")
    [message] = process.communicate(timeout=60)[1].splitlines()
    assert process.returncode == 2
    assert "apt install libopenblas" in message
