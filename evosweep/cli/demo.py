"""The command `demo`."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import IO, Annotated

from typer import Exit, Option

from evosweep.cli.flags import Json
from evosweep.cli.logs import describe_validation
from evosweep.cli.printing import report, tell
from robot.errors import ChassisError, StorageError

SEED = 1
FRAMES = 36
HEAVY_LIBRARIES = ("numba", "scipy", "pygame", "matplotlib")  # some computers go without; the demo uses them all


@contextmanager
def _beside(module: str, *arguments: object, fed_by: IO[str] | None = None) -> Iterator[IO[str]]:
    """Run a module in a process of its own, and yield its output."""
    command = [sys.executable, "-P", "-m", module, *map(str, arguments)]
    with subprocess.Popen(
        command, stdin=fed_by, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        assert process.stdout
        try:
            yield process.stdout
        finally:
            process.terminate()


def demo(
    out: Annotated[str, Option(metavar="DIR", help="The folder for what it makes.")] = "evosweep-demo",
    as_json: Json = False,
) -> None:
    """Do the whole job once: train, export, drive an emulator over a serial port, log, validate, map and clean."""
    for library in HEAVY_LIBRARIES:  # before any work, and before a second process would hide the cause
        if not find_spec(library):
            raise ModuleNotFoundError(name=library)
    folder = Path(out)
    suffix = next(
        end for number in count(1) if not any(folder.glob(f"*[a-z]{(end := f'-{number}' * (number > 1))}.mcap"))
    )
    with (
        _beside("evosweep.cli.demo_home", "map", folder, suffix) as mapping,
        _beside("evosweep.cli.demo_home", "clean", folder, suffix, fed_by=mapping) as in_a_home,
    ):
        figures, validation = _whole_job(folder, suffix)
        tell("4. Surveying a home, mapping it and cleaning it (the first time, compiling takes half a minute)\n")
        home = json.loads(in_a_home.read() or "{}")
    if "map" not in home:
        raise StorageError(home.get("error", f"{folder}: no map was made. Follow docs/mapping.md to see why."))
    lines = [
        validation,
        f"\nOpen {figures['report']} for the report, and {figures['gif']} to see the run.",
        f"{home['map_picture']} is a map of {home['floor_m2']:.0f} m2, which `surveyor` made by bumping.",
        f"In {home['navigator_gif']}, `navigator` finds itself on that map and cleans the home.",
        "Next: evosweep train --watch",
    ]
    report(as_json, figures | home, "\n".join(lines))
    raise Exit(int(figures["verdict"] != "pass"))


def _whole_job(folder: Path, suffix: str) -> tuple[dict[str, object], str]:
    """The figures, and the validation in words."""
    policy, log, truth = folder / "policy.json", folder / f"run{suffix}.mcap", folder / f"truth{suffix}.csv"
    page, film = folder / "report.html", folder / "run.gif"
    with _beside("evosweep", "emulate", "--seed", SEED, "--truth", truth) as emulator:
        from evosweep import replay, run, train, validate

        tell("1. Evolving a tree in the grid world (the first time, this compiles the simulator)")
        trained = train(seed=SEED)
        trained.policy.save(policy)
        tell(
            f"   {trained.generations} generations took {trained.train_s:.2f} s. {policy} scores {trained.score:.4f}:\n"
        )
        tell("".join(f"   {line}\n" for line in trained.policy.rules().splitlines()))
        if not (port := emulator.readline().strip()):
            raise ChassisError("the emulator did not start. Run `evosweep emulate` to see why.", "no_answer")
        tell(f"2. Driving an emulated chassis on {port}")
        ran = run(policy, port=port, log=log)
    tell(f"   {ran.steps} steps swept {ran.swept_m2:.1f} m2. The log is {log}\n\n3. Validating and drawing the log")
    result = validate(log, policy=policy, seed=SEED, truth=truth, report=page)
    replay(log, seed=SEED, save=film, frames=FRAMES)
    files = {"policy": policy, "log": log, "port": port, "report": page, "gif": film}
    figures = {
        "verdict": "fail" if ran.cut_short else result.verdict,
        "score": trained.score,
        "coverage_true": result.coverage_true,
    }
    return figures | {name: str(file) for name, file in files.items()}, describe_validation(result)
