import json
import subprocess

import psutil
import pytest

from evosweep import InputError, sweep, train
from ga import cluster
from tests.samples import FLAT, wait_until

SETTINGS = {"algorithm": "classic", "generations": 12, "seed": 3, "furniture": 2}


def test_a_cluster_gives_the_same_results_though_a_worker_is_killed(tmp_path, spawn):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    local = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        "dask.json",
    ]
    spawn(*local, "--port", 0, module="distributed.cli.dask_scheduler", **quiet)
    workers = [
        spawn(*local, "--nthreads", 1, "--no-nanny", module="distributed.cli.dask_worker", **quiet) for _ in "ab"
    ]
    wait_until(lambda: (tmp_path / "dask.json").exists() and (tmp_path / "dask.json").read_text().endswith("}"))
    address = json.loads((tmp_path / "dask.json").read_text())["address"]
    with pytest.importorskip("distributed").Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, 60)
    doomed_id, death_note = workers[0].pid, tmp_path / "kill"

    def fitness(tree, coverages):
        if psutil.Process().pid == doomed_id and death_note.exists():
            psutil.Process().kill()
        return coverages.mean()

    def on_generation(generation):
        if generation.generation == 4:
            death_note.touch()

    train(**SETTINGS, fitness=fitness, on_generation=on_generation, scheduler=address, out=tmp_path / "cluster.json")
    train(**SETTINGS, fitness=fitness, out=tmp_path / "local.json")
    assert workers[0].poll() is not None
    swept = {"vary": {"world": ["grid", "floor"]}, "seeds": 2, "generations": 2, "population": 6, "rooms": 1}
    swept["map"] = FLAT
    there, here = sweep(**swept, scheduler=address, fitness=fitness), sweep(**swept, fitness=fitness)
    assert [row.scores for row in there.rows] == [row.scores for row in here.rows]
    assert (tmp_path / "cluster.json").read_bytes() == (tmp_path / "local.json").read_bytes()


def test_a_scheduler_that_is_not_there(monkeypatch, start_emulator):
    monkeypatch.setattr(cluster, "CONNECT_S", 0.3)
    address = start_emulator(tcp=True).port.replace("socket", "tcp")  # ours, and no scheduler
    with pytest.raises(InputError, match="no Dask scheduler answers"):
        train(**SETTINGS, scheduler=address)
