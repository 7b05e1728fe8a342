"""How every command prints."""

import dataclasses
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any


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


def tell_saved(*files: object) -> None:
    """Of those that were asked for."""
    for file in filter(None, files):
        tell(f"Saved {file}")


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
