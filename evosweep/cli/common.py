"""The flags that several commands share, and how every command prints."""

import dataclasses
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, Any

from typer import Argument, Option

PolicyArgument = Annotated[
    str, Argument(metavar="POLICY", help="A policy file, or a built-in: bounce, planner, champion.", show_default=False)
]
LogArgument = Annotated[str, Argument(metavar="LOG", help="A log that `run` wrote.", show_default=False)]

Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Seed = Annotated[int | None, Option(metavar="N", help="Fixes every random draw. [default: 0]")]
Threads = Annotated[int | None, Option(metavar="N", help="[default: one for each core]")]
Maps = Annotated[list[str] | None, Option("--map", metavar="FILE", help="A map to drive on. May be repeated.")]
Map = Annotated[str | None, Option("--map", metavar="FILE", help="A map to drive on.")]
Robot = Annotated[str | None, Option(metavar="FILE", help="A robot profile, or a built-in: reference, roomba.")]
Drift = Annotated[float | None, Option(metavar="X", help="Multiplies the odometry drift on a floor. [default: 1]")]
Blind = Annotated[bool | None, Option("--blind", help="Grid: no dirt sensor; the tree reads its map of visited cells.")]
Width = Annotated[int | None, Option(metavar="CELLS", help="Grid: the room's width.")]
Height = Annotated[int | None, Option(metavar="CELLS", help="Grid: the room's height.")]
Dirt = Annotated[str | None, Option(metavar="KIND", help="Grid: uniform, clumped or full.")]
Furniture = Annotated[int | None, Option(metavar="N", help="Grid: pieces of furniture.")]
Walls = Annotated[int | None, Option(metavar="N", help="Grid: inner walls, each with a doorway.")]
Steps = Annotated[int | None, Option(metavar="N", help="Stop after this many steps.")]
Minutes = Annotated[float | None, Option(metavar="X", help="Stop after this much of the robot's time.")]
SceneWorld = Annotated[str | None, Option("--world", metavar="NAME", help="grid or floor.")]
Port = Annotated[
    str | None, Option(metavar="NAME", help="A serial device, such as /dev/ttyUSB0 or COM3, or a pyserial URL.")
]
Baud = Annotated[int | None, Option(metavar="N", help="[default: 115200]")]
Chassis = Annotated[str | None, Option(metavar="KIND", help="native or roomba. [default: native]")]
Emulated = Annotated[bool | None, Option("--emulated", help="Use an emulator in this process, on a virtual clock.")]
Fault = Annotated[list[str] | None, Option(metavar="NAME=RATE", help="A fault for the emulator. May be repeated.")]
TruthOut = Annotated[str | None, Option("--truth", metavar="PATH.csv", help="Write the emulator's true path.")]


def given(flags: dict[str, Any], *others: str) -> dict[str, Any]:
    """The settings among a command's `locals()`: the flags that were given, but for `others` and --json."""
    return {
        name: value for name, value in flags.items() if value not in (None, []) and name not in (*others, "as_json")
    }


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        return _plain(vars(value))
    if hasattr(value, "_asdict"):
        return _plain(value._asdict())
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return round(value, 6) if isinstance(value, float) else value


def report(as_json: bool, result: Any, text: str) -> None:
    """Print a command's result, which is a mapping or a record."""
    with suppress(OSError):  # the terminal may have hung up
        print(json.dumps(_plain(result)) if as_json else text, flush=True)


def tell(text: str) -> None:
    """Print progress or a remark."""
    with suppress(OSError):
        print(text, file=sys.stderr, flush=True)


def report_error(message: str) -> None:
    tell(f"error: {message}")
    if "--json" in sys.argv:
        report(True, {"error": message}, "")


def bar(share: float) -> str:
    filled = round(24 * min(1.0, share))
    return f"[{'#' * filled}{'-' * (24 - filled)}]"


@contextmanager
def live_status(describe: Callable[[], str]) -> Iterator[None]:
    """Keep a status on standard error up to date. A thread does it, so a slow terminal never holds up the work."""
    import threading

    if sys.stderr.isatty():
        from rich.console import Console
        from rich.live import Live
        from rich.text import Text

        live = Live(
            console=Console(stderr=True),
            get_renderable=lambda: Text(describe()),
            refresh_per_second=8,
            redirect_stdout=False,
        )
        live.start()
        try:
            yield
        finally:
            with suppress(OSError):
                live.stop()
        return
    done = threading.Event()

    def keep_telling() -> None:
        while not done.wait(5):
            tell(describe())

    threading.Thread(target=keep_telling, daemon=True).start()
    try:
        yield
    finally:
        done.set()
    tell(describe())


def detail_lines(details: dict[str, Any], indent: str = "  ") -> list[str]:
    lines = []
    for name, value in details.items():
        if isinstance(value, dict):
            lines += [f"{indent}{name}:", *detail_lines(value, indent + "  ")]
        else:
            lines.append(f"{indent}{name}: {round(value, 4) if isinstance(value, float) else value}")
    return lines
