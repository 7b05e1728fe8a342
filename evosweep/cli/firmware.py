"""The `firmware` command."""

from typing import Annotated

from typer import Argument

from evosweep.cli import common as flag
from evosweep.cli.common import report


def firmware(
    folder: Annotated[str, Argument(metavar="DIR", help="Where to write it.", show_default=False)],
    as_json: flag.Json = False,
) -> None:
    """Write out the Arduino sketch and library for a home-built chassis."""
    from firmware_bridge.arduino.export import write_firmware

    written = write_firmware(folder)
    lines = [
        f"Open {written.sketch} in the Arduino IDE, set your robot's measurements at its top, and upload it to an Uno.",
        f"For a sketch of your own, add {written.library} with Sketch > Include Library > Add .ZIP Library.",
        "Next: evosweep check --port PORT",
    ]
    report(as_json, written, "\n".join(lines))
