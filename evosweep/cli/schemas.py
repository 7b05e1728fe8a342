"""The command `schemas`."""

from typing import Annotated

from typer import Argument

from evosweep.cli import common as flag
from evosweep.cli.common import report


def schemas(folder: Annotated[str, Argument(metavar="DIR")], as_json: flag.Json = False) -> None:
    """Write JSON Schemas for policy, settings and robot files."""
    from evosweep.schemas import write_schemas

    files = list(map(str, write_schemas(folder)))
    report(as_json, {"files": files}, "\n".join(files))
