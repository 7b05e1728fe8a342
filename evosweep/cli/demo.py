"""The command `demo`."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from evosweep.cli import common as flag
from evosweep.cli.common import report, tell
from evosweep.cli.logs import describe_validation
from robot.errors import ChassisError

SEED = 1


@contextmanager
def _emulator_process(truth: Path) -> Iterator["subprocess.Popen[str]"]:
    command = [sys.executable, "-P", "-m", "evosweep", "emulate", "--seed", str(SEED), "--truth", str(truth)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def demo(
    out: Annotated[str, Option(metavar="DIR", help="The folder for what it makes.")] = "evosweep-demo",
    as_json: flag.Json = False,
) -> None:
    """Do the whole job once: train, export, drive an emulator over a serial port, log and validate."""
    from evosweep import run, train, validate

    folder = Path(out)
    policy = folder / "policy.json"
    suffix = next(
        end for number in count(1) if not (folder / f"run{(end := f'-{number}' * (number > 1))}.mcap").exists()
    )
    log, truth = folder / f"run{suffix}.mcap", folder / f"truth{suffix}.csv"
    with _emulator_process(truth) as emulator:
        tell("1. Evolving a tree in the grid world (the first time, this compiles the simulator)")
        trained = train(seed=SEED, out=policy)
        tell(
            f"   {trained.generations} generations took {trained.train_s:.2f} s. {policy} scores {trained.score:.4f}:\n"
        )
        tell("".join(f"   {line}\n" for line in trained.policy.rules().splitlines()))
        if not (port := emulator.stdout and emulator.stdout.readline().strip()):
            raise ChassisError("the emulator did not start. Run `evosweep emulate` to see why.", "no_answer")
        tell(f"2. Driving an emulated chassis on {port}")
        ran = run(policy, port=port, log=log)
    tell(f"   {ran.steps} steps swept {ran.swept_m2:.1f} m2. The log is {log}\n\n3. Validating the log")
    result = validate(log, policy=policy, seed=SEED, truth=truth)
    verdict = "fail" if ran.cut_short else result.verdict
    figures = {"verdict": verdict, "policy": str(policy), "log": str(log), "port": port, "score": trained.score}
    report(as_json, figures | {"coverage_true": result.coverage_true}, describe_validation(result))
    raise Exit(int(verdict == "fail"))
