"""A kernel never runs code that has since been changed, in one process or from the disk."""

import dis
import inspect
import os
import subprocess
import sys
from itertools import takewhile
from types import ModuleType
from typing import NewType

import numpy as np
import pytest
from numba import njit

import robot.floor.deciding
from robot.errors import InputError
from sim import compiling
from sim.compiling import kernel
from sim.floor import batch, stepping
from sim.grid import simulator
from sim.snapshot import Snapshot, _outer_names

SOURCE = """
import enum, math, numba, numpy as np
class Gear(enum.IntEnum):
    LOW = 0
def holding(module):
    def inner(x): return module.held
    return inner
held = holding(other)
LIMIT, TABLE = 1, np.array([10.0, 20.0])
def helper(x): return x + LIMIT
@numba.njit
def jitted(x): return x + 100 * LIMIT
def scaled(by):
    def inner(x): return by * x
    return inner
closure = scaled(1000)
def own(x, extra=0.5):
    of_module = other.constant + other.function(0) + held(0)
    return helper(x) + TABLE[1] + jitted(0) + closure(1) + of_module + extra + Gear.LOW.value
"""
_callee = None


def _call(x):
    return _callee(x)


def compiled(function):
    return kernel(_call, _callee=function)


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))


@pytest.fixture
def notebook():
    """Code with no source file, which uses a module of its user's."""
    other = ModuleType("other")
    exec("constant, held = 0.25, 0.0\ndef function(x): return x + 0.125", vars(other))
    exec(SOURCE, names := {"other": other, "__name__": "__main__"})
    return names


@pytest.mark.parametrize(
    "change",
    [
        "def own(x): return -x",
        "def helper(x): return x - LIMIT",
        "LIMIT = 2",
        "TABLE[1] = 7",
        "closure = scaled(3000)",
        "other.constant = 4.0",
        "other.held = 4.0",
        "class Gear(enum.IntEnum):\n    LOW = 5",
        "other.function = lambda x: 9.0",
        "own.__defaults__ = (0.75,)",
    ],
)
def test_a_change_to_anything_that_it_reaches_is_seen(notebook, change):
    before = compiled(notebook["own"])(1.0)
    assert before == 2 + 20 + 100 + 1000 + 0.25 + 0.125 + 0.5
    exec(change, notebook)
    notebook["jitted"] = notebook["jitted"].py_func  # for the plain call below
    assert before != compiled(notebook["own"])(1.0) == notebook["own"](1.0)


def test_an_unchanged_script_is_compiled_once_and_a_changed_one_again(tmp_path):
    script = (
        "from sim.compiling import kernel\nunrelated = {}\ndef helper(): return {}\nprint(kernel(lambda: helper())())"
    )

    def run(*values):
        (tmp_path / "script.py").write_text(script.format(*values))
        os.utime(tmp_path / "script.py", (1e9, 1e9))  # numba's own stamp sees no change
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        printed = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, env=environment)
        return int(printed), len(list(tmp_path.rglob("*.nbi")))

    assert [run(1, 5), run(2, 5), run(2, 6)] == [(5, 1), (5, 1), (6, 2)]


def test_old_versions_do_not_pile_up(tmp_path, monkeypatch):
    monkeypatch.setattr(compiling, "MOST_CACHED", 2)
    for number in range(6):
        assert compiled(lambda x, number=number: x + number)(1) == 1 + number
    assert len(list(tmp_path.rglob("*.nbi"))) == len(list(tmp_path.rglob("*.nbc"))) == 3


def test_a_users_code_is_checked_as_it_runs():
    table = np.zeros(2)
    with pytest.raises(IndexError):
        compiled(lambda x: table[x])(2)
    with pytest.raises(ZeroDivisionError):
        compiled(lambda x: 1 / x)(0.0)


@pytest.mark.parametrize(
    "source",
    [
        "import random\nown = lambda x: random.random()",
        "import numpy\nown = lambda x: numpy.random.rand()",
        "from random import gauss\nown = lambda x: gauss(0, 1)",
    ],
)
def test_unseeded_draws_are_refused(source):
    exec(source, names := {"__name__": "__main__"})
    with pytest.raises(InputError, match=r"robot\.chance"):
        compiled(names["own"])(0)


def test_the_built_in_kernels_have_one_digest_each():
    """Or they would be compiled again in every process."""
    kernels = [
        batch._run,
        stepping._step,
        *(each.__wrapped__ for each in (simulator._draw_rooms, simulator._play_lockstep, simulator._play_singly)),
    ]
    for function in kernels:
        first, second = Snapshot(), Snapshot()
        first.of_function(function), second.of_function(function)
        assert first.digest.digest() == second.digest.digest()


def test_code_from_a_module_that_cannot_be_imported_loads_from_the_cache(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from sim.compiling import kernel\n"
        "exec('def own(x): return 1 / x', names := {'__name__': 'never_imported'})\n"
        "def entry(x): return callee(x)\n"
        "print(kernel(entry, callee=names['own'])(4))\n"
    )
    assert [subprocess.check_output([sys.executable, script], text=True) for _ in range(2)] == ["0.25\n"] * 2


def test_an_array_that_one_of_our_functions_returns_stays_counted():
    """numpy's name for an array's type differs between its versions."""
    names = {"__name__": "robot.made_up", "Opaque": NewType("Opaque", object)}
    exec("def own(table) -> Opaque: return table[1:]", names)
    table, run = np.arange(4.0), compiled(names["own"])
    references = sys.getrefcount(table)
    part = run(table)
    assert part.tolist() == [1, 2, 3]
    assert sys.getrefcount(table) > references


def test_kernels_share_our_functions_but_none_that_reaches_a_users():
    names = {"__name__": "robot.made_up", "LIMIT": 1, "users": lambda x: x}
    exec("def ours(x) -> int: return x + LIMIT\ndef link(x) -> int: return users(x)", names)
    first = Snapshot().of(names["ours"])
    assert Snapshot().of(names["ours"]) is first
    assert Snapshot().of(names["link"]) is not Snapshot().of(names["link"])
    names["LIMIT"] = 2
    assert compiled(names["ours"])(1) == 3


def test_the_names_that_code_reads_are_those_that_dis_finds():
    def in_dis(code):
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for place, step in enumerate(steps):
            if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
                taken = takewhile(lambda later: later.opname == "LOAD_ATTR", steps[place + 1 :])
                yield [step.argval, *(later.argval for later in taken)]
        for inner in filter(inspect.iscode, code.co_consts):
            yield from in_dis(inner)

    many_names = "def many(): return " + ", ".join(f"name{number}.part" for number in range(300))
    code = compile(inspect.getsource(robot.floor.deciding) + many_names, "sample", "exec")
    assert _outer_names(code) == list(in_dis(code))


def test_a_users_own_numba_code_works_on_what_a_kernel_has_compiled():
    def spread(count):
        return np.linspace(0, count, 3).max()

    def in_kernel(count):
        return np.linspace(0, count, 3).max() + fresh

    fresh = float(os.getpid())  # so that it is compiled here, and not loaded
    assert kernel(in_kernel)(4.0) == 4 + fresh
    assert njit(spread)(6.0) == 6
