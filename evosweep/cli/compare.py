"""The `compare` command."""

from typing import Annotated, Any

from typer import Argument

import evosweep
from evosweep.cli.flags import ROOM, Json, flag, takes
from evosweep.cli.printing import bar, live_status, report, tell_saved


@takes(
    f"map episodes seed minutes csv save robot drift world blind {ROOM} steps threads",
    map=flag(list[str], "FILE", "A map to drive on, which may be repeated. For logs, the home that they ran in."),
    episodes=flag(int, "N", "On each map, or in all without maps."),
    minutes=flag(float, "X", "Of each episode, or count only so much of each log. [default: as in `evaluate`]"),
    csv=flag(str, "FILE", "Write a row for each episode or log."),
    save=flag(str, "FILE", "Draw the curves, or the floor that logs miss, to a .png, .svg or .pdf file."),
    world=flag(str, "NAME", "floor, to put grid trees on a floor plan."),
    steps=flag(int, "N", "Grid: of an episode. [default: the first policy's]"),
)
def compare(
    sources: Annotated[
        list[str],
        Argument(
            metavar="POLICY... | LOG...",
            help="Policy files or built-ins, of which the first is the one to beat. Or logs, as in *.mcap.",
            show_default=False,
        ),
    ],
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Compare policies on the same episodes, or see what your runs keep missing."""
    progress = [0, 0]

    def status() -> str:
        done, total = progress
        return f"{bar(done / total)} {done:,} of {total:,} runs" if total else "Getting ready"

    def on_progress(*counts: int) -> None:
        progress[:] = counts

    with live_status(status):
        result = evosweep.compare(sources, on_progress=on_progress, **flags)
    report(as_json, result.to_data(), str(result))
    tell_saved(flags.get("csv"), flags.get("save"))
