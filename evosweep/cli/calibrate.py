"""The `calibrate` command."""

import sys
from typing import Annotated

from typer import Option

from evosweep.cli import common as flag
from evosweep.cli.common import given, report


def calibrate(
    port: Annotated[str, Option(metavar="NAME", help="A serial device, such as /dev/ttyUSB0 or COM3, or a URL.")],
    chassis: flag.Chassis = None,
    baud: flag.Baud = None,
    robot: flag.Robot = None,
    out: Annotated[
        str | None, Option(metavar="FILE.yaml", help="The profile to write. [default: the one that `run` picks up]")
    ] = None,
    as_json: flag.Json = False,
) -> None:
    """Measure how far a robot truly drives and turns, and save its profile."""
    flags = given(locals())
    from evosweep.calibrating import calibrate as guide

    result = guide(ask=_ask, **flags)
    use = f"Use it with --robot {result.file}" if out else "`evosweep run` now uses it"
    report(
        as_json,
        result,
        f"It drives {result.distance_scale:.3f} and turns {result.turn_scale:.3f} times as far as it counts.\n"
        f"Saved {result.file}. {use}.",
    )


def _ask(question: str) -> str:
    """On standard error, which leaves standard output to the result."""
    print(question, end="" if sys.stdin.isatty() else "\n", file=sys.stderr, flush=True)
    return input()
