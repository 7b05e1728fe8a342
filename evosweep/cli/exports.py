"""The commands `firmware` and `schemas`, which write out files from the package."""

from typing import Annotated

from typer import Argument

import evosweep
from evosweep.cli.flags import Json
from evosweep.cli.printing import report


def firmware(
    folder: Annotated[str, Argument(metavar="DIR", help="Where to write it.", show_default=False)],
    as_json: Json = False,
) -> None:
    """Write out the Arduino sketches and library for a home-built chassis."""
    written = evosweep.write_firmware(folder)
    lines = [
        "Open a sketch in the Arduino IDE, set your robot's measurements at its top, and upload it.",
        f"  For an Uno R3, a classic Nano or a Mega 2560: {written.sketch}",
        f"  For any other board: {written.portable_sketch}",
        f"For a sketch of your own, add {written.library} with Sketch > Include Library > Add .ZIP Library.",
        "Next: evosweep check --port PORT",
    ]
    report(as_json, written, "\n".join(lines))


def schemas(folder: Annotated[str, Argument(metavar="DIR")], as_json: Json = False) -> None:
    """Write JSON Schemas for policy, settings and robot files."""
    from evosweep.schemas import write_schemas

    files = list(map(str, write_schemas(folder)))
    report(as_json, {"files": files}, "\n".join(files))
