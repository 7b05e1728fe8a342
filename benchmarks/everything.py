"""Times every command and its Python call, at the usual size and at ten times that, with peak memory.

    python benchmarks/everything.py [SECTION ...]

The sections are peers, release, commands, threads, start and cluster. It needs a git clone on Linux or macOS,
the `bench` and `cluster` extras, and a machine that is doing nothing else.
"""

import io
import json
import os
import select
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import ExitStack, chdir
from pathlib import Path
from random import Random

import evosweep
from evosweep.settings import TrainSettings
from evosweep.training import Trainer
from ga.grid_genes import GridGenes
from ga.trees import random_test

ROOT, FIRST_RELEASE = Path(__file__).resolve().parents[1], "766e33c"
COMMAND = [sys.executable, "-m", "evosweep"]
# A child's peak memory starts from its parent's, so a small process in between does the measuring.
MEASURER = """
import os, subprocess, sys, time
began_s = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(status, time.perf_counter() - began_s, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


def time_command(*arguments):
    """Seconds and peak megabytes."""
    measured = subprocess.check_output([sys.executable, "-S", "-c", MEASURER, *COMMAND, *map(str, arguments)])
    status, seconds, megabytes = map(float, measured.split())
    assert status == 0, arguments
    return seconds, megabytes


def time_call(call):
    began_s = time.perf_counter()
    call()
    return time.perf_counter() - began_s


def peers():
    from deap_peer import seconds_for_each_tree
    from plain_loop import plain_loop_s

    rows = [
        (plain_loop_s(seed), *(evosweep.train(algorithm="classic", seed=seed, threads=n).train_s for n in (1, 2)))
        for seed in range(1, 10)
    ]
    plain_s, one_s, two_s = map(statistics.median, zip(*rows, strict=True))
    deap_s = seconds_for_each_tree(generations=4) * 100 * 100
    print("| Classic task, median of seeds 1 to 9 | Seconds | Against the plain loop |\n|---|---|---|")
    for name, seconds in (
        ("DEAP (its rate over 5 generations, scaled to 10,000 trees)", deap_s),
        ("Plain compiled loop", plain_s),
        ("evosweep, one thread", one_s),
        ("evosweep, two threads", two_s),
    ):
        print(f"| {name} | {seconds:.3g} | {plain_s / seconds:.3g}x |")


def release():
    """Whole commands, in turn with the first release on the same Python and libraries. The first turn compiles."""
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", FIRST_RELEASE])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall("released")
    print("| Command | 0.1.0, s | Now, s | Ratio |\n|---|---|---|---|")
    for command in (
        "train --algorithm classic",
        "train --algorithm classic --population 1000",
        "train --world floor --generations 1",
        "run champion --emulated --chassis roomba --minutes 30",
    ):
        turns = [[run_from(tree, f"{command} --seed {seed}") for tree in ("released", ROOT)] for seed in range(6)][1:]
        for place, name in enumerate((f"`{command}`", "Its `train_s` alone")[: 1 + ("1000" in command)]):
            old_s, new_s = (statistics.median(turn[side][place] for turn in turns) for side in (0, 1))
            print(f"| {name} | {old_s:.2f} | {new_s:.2f} | {old_s / new_s:.2f}x |", flush=True)


def run_from(tree, command):
    """The seconds of the command, and of its training."""
    options = {"env": os.environ | {"PYTHONPATH": str(Path(tree).resolve())}, "stderr": subprocess.DEVNULL}
    with tempfile.TemporaryDirectory() as folder:
        began_s = time.perf_counter()
        printed = subprocess.check_output([*COMMAND, *command.split(), "--json"], cwd=folder, **options)
        return time.perf_counter() - began_s, json.loads(printed).get("train_s")


def write_home(file, rooms_across):
    """Rooms of 3 by 4 m in two rows, with a doorway in every inner wall."""
    room = ["#####....###", *["#" + "." * 11] * 5, *["." * 12] * 4, *["#" + "." * 11] * 6]
    rows = [f"#{(row * rooms_across)[1:]}#" for row in room * 2]
    Path(file).write_text("\n".join(["cell_m: 0.25", "#" * len(rows[0]), *rows[1:], "#" * len(rows[0])]))
    return file


def write_tree(file, leaves):
    random, genes = Random(0), GridGenes()
    trees = [genes.leaf(random) for _ in range(leaves)]
    while len(trees) > 1:
        trees.append(random_test(genes, trees.pop(0), trees.pop(0), random))
    evosweep.Policy(world="grid", tree=trees[0], blind=True).save(file)
    return file


def jobs(scale):
    """The name of each job, its command, its arguments and its settings."""
    home, tree = write_home(f"home{scale}.txt", 2 * scale), write_tree(f"tree{scale}.json", 32 * scale)
    log = evosweep.run("champion", emulated=True, minutes=6 * scale, log=f"run{scale}.mcap").log
    three = ["champion", "bounce", "planner"]
    week = [
        evosweep.run("champion", seed=day, minutes=6, emulated=True, map="home1.txt", log=f"day{scale}-{day}.mcap").log
        for day in range(2 * scale)
    ]
    survey = evosweep.run("surveyor", emulated=True, true_map="home1.txt", log=f"survey{scale}.mcap").log
    classic, floor = {"algorithm": "classic", "seed": 1}, {"world": "floor", "generations": 3}
    return [
        ("train, default: population 400", "train", [], {"population": 400 * scale}),
        ("train, classic: population 100", "train", [], classic | {"population": 100 * scale}),
        ("train, classic: 100 rooms", "train", [], classic | {"rooms": 100 * scale}),
        (
            "train, classic: 400 cells",
            "train",
            [],
            classic | {"width": 20 if scale == 1 else 63, "height": 20 if scale == 1 else 63},
        ),
        ("train, blind: 8 rooms", "train", [], {"blind": True, "rooms": 8 * scale}),
        ("train, floor: 3 generations of 40", "train", [], floor | {"population": 40 * scale}),
        ("train, target: crowd 100", "train", [], {"world": "target", "population": 100 * scale, "generations": 30}),
        (
            "train --from champion: 3 generations of 40",
            "train",
            [],
            floor | {"map": "home1.txt", "population": 40 * scale},
        ),
        ("sweep: 4 classic trainings", "sweep", [], classic | {"seeds": 2 * scale}),
        ("compare: 3 policies, 24 episodes", "compare", three, {"episodes": 24 * scale}),
        ("compare: 2 logs of 6 minutes", "compare", week, {"map": "home1.txt"}),
        ("evaluate, grid: 63 nodes", "evaluate", [tree], {}),
        ("evaluate, floor: 24 episodes", "evaluate", ["champion"], {"episodes": 24 * scale}),
        ("evaluate, floor: 48 m2 map", "evaluate", ["champion"], {"map": home}),
        ("map: 48 m2", "map", [home], {}),
        ("map: a survey, and at 10x 20 more logs", "map", [survey, *week * (scale > 1)], {}),
        ("show --save: 63 nodes", "show", [tree], {"save": "tree.png"}),
        ("watch --save: 48 m2 map", "watch", ["champion"], {"map": home, "save": "watch.png"}),
        ("watch --save: 3 policies, 48 m2 map", "watch", three, {"map": home, "save": "watch.png"}),
        (
            "run navigator --emulated: 3 minutes",
            "run",
            ["navigator"],
            {"emulated": True, "map": home, "minutes": 3 * scale},
        ),
        ("run --emulated: 6 minutes", "run", ["champion"], {"emulated": True, "minutes": 6 * scale}),
        (
            "run --emulated, Roomba: 3 minutes",
            "run",
            ["champion"],
            {"emulated": True, "chassis": "roomba", "minutes": 3 * scale},
        ),
        ("replay --csv: 6 minutes", "replay", [log], {"csv": "legs.csv"}),
        ("validate: 6 minutes", "validate", [log], {}),
        ("validate --report: 6 minutes", "validate", [log], {"report": "report.html"}),
    ]


def measure_job(command, arguments, settings):
    flags = [part for name, value in settings.items() for part in (f"--{name}", value) if part is not True]
    calls = {
        "map": lambda *files: evosweep.survey_map(files if files[1:] else files[0]),
        "show": lambda policy, save: evosweep.draw_policy(policy, save),
    }
    call = calls.get(command) or getattr(evosweep, command)
    return (*time_command(command, *arguments, *flags), time_call(lambda: call(*arguments, **settings)))


def commands():
    print(
        "| Job, at the usual size | Command, s | at 10x | Python, s | at 10x | Peak MB | at 10x |\n" + "|---" * 7 + "|"
    )
    for (name, *usual), (_, *large) in zip(jobs(1), jobs(10), strict=True):
        # This compiles and imports. Another seed keeps it from leaving results in a cache.
        measure_job(*usual[:2], usual[2] | ({"seed": 99} if usual[0] == "train" else {}))
        (command_s, megabytes, call_s), (large_command_s, large_megabytes, large_call_s) = (
            measure_job(*job) for job in (usual, large)
        )
        times = " | ".join(f"{seconds:.2f}" for seconds in (command_s, large_command_s, call_s, large_call_s))
        print(f"| {name} | {times} | {megabytes:.0f} | {large_megabytes:.0f} |", flush=True)
    for arguments in (
        ["--help"],
        ["demo"],
        ["ports"],
        ["check", "--emulated"],
        ["history", "policy.json", "--save", "h.png"],
        ["firmware", "sketch"],
        ["schemas", "schemas"],
    ):
        seconds, megabytes = time_command(*arguments)
        print(f"| {' '.join(arguments[:1])} | {seconds:.2f} | | | | {megabytes:.0f} | |")


def threads():
    print("| At ten times the rooms | One thread, s | Two, s | Ratio |\n|---|---|---|---|")
    for name, generations, settings in (
        ("grid, classic", 100, {"algorithm": "classic", "rooms": 1000}),
        ("floor", 1, {"world": "floor", "rooms": 80}),
    ):
        # In turn, three times each. The first also makes the homes, which the median leaves out.
        times_s = [[generations_s(generations, threads=count, **settings) for count in (1, 2)] for _ in range(3)]
        one_s, two_s = map(statistics.median, zip(*times_s, strict=True))
        print(f"| {name} | {one_s:.2f} | {two_s:.2f} | {one_s / two_s:.2f}x |", flush=True)


def generations_s(generations, **settings):
    trainer = Trainer(TrainSettings(**settings))
    for _ in range(generations):
        trainer.step()
    return trainer.train_s


def start():
    waits_s = []
    for _ in range(5):
        ours, theirs = os.openpty()
        began_s = time.perf_counter()
        with subprocess.Popen([*COMMAND, "run", "champion", "--port", os.ttyname(theirs)]) as process:
            select.select([ours], [], [], 30)
            waits_s.append(time.perf_counter() - began_s)
            process.kill()
    with evosweep.emulate(world="floor") as chassis:
        _, megabytes = time_command("run", "champion", "--port", chassis.port)
    print(f"`run`: first byte after {statistics.median(waits_s):.2f} s; peak of {megabytes:.0f} MB in 30 minutes")


def cluster():
    from distributed import Client

    local = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        "dask.json",
    ]
    worker = ["worker", *local, "--nthreads", "1", "--no-nanny"]
    with ExitStack() as stack:
        for arguments in (["scheduler", *local, "--port", "0"], worker, worker):
            process = subprocess.Popen([sys.executable, "-m", "dask", *arguments], stderr=subprocess.DEVNULL)
            stack.callback(process.kill)
        with Client(scheduler_file="dask.json", set_as_default=False) as client:
            client.wait_for_workers(2, 60)
        address = json.loads(Path("dask.json").read_text())["address"]
        evosweep.train(world="floor", generations=1, scheduler=address)  # the workers load the compiled code
        # A new seed, so that both sides have their homes still to make.
        here, there = (evosweep.train(world="floor", seed=1, threads=2, scheduler=at) for at in (None, address))
    assert there.policy == here.policy
    print(f"Two threads {here.train_s:.1f} s, two workers {there.train_s:.1f} s: {here.train_s / there.train_s:.0%}")


if __name__ == "__main__":
    sections = {section.__name__: section for section in (peers, release, commands, threads, start, cluster)}
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name in sys.argv[1:] or sections:
            sections[name]()
            print()
