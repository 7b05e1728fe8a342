"""The command line. Each command imports what it needs when it runs, so that starting is quick."""

import atexit
import gc
import io
import os
import sys

import typer

from evosweep.cli import bridge, compare, demo, exports, logs, policies, train
from evosweep.cli.map import show_map
from evosweep.cli.printing import report_error
from robot.errors import EvosweepError

app = typer.Typer(
    help="Evolve small decision trees for cleaning robots, and run them over a serial port. Try `evosweep demo`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)

for command in (
    demo.demo,
    train.train,
    train.sweep,
    train.history,
    policies.evaluate,
    compare.compare,
    policies.show,
    policies.watch,
    bridge.ports,
    bridge.check,
    bridge.calibrate,
    bridge.run,
    bridge.emulate,
    exports.firmware,
    logs.replay,
    logs.validate,
    exports.schemas,
):
    app.command()(command)
app.command("map")(show_map)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("evosweep", version("evosweep"))
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(False, "--version", callback=_print_version, is_eager=True, help="Print the version."),
) -> None:
    pass


def _stand_in_for_closed_streams() -> None:
    """In this order each takes its own descriptor, which a log or a port would otherwise get."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8", errors="replace"))  # noqa: PTH123, SIM115


def _drop_unwritten_remarks() -> None:
    """Python would try them again on its way out, and exit with 120."""
    try:
        sys.stderr.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def _missing_library(error: ImportError) -> str | None:
    """What to tell the user, unless the fault is evosweep's own."""
    if "libopenblas" in str(error):
        return "numpy needs OpenBLAS, which is not installed. Run `sudo apt install libopenblas-dev`."
    library = (error.name or "").partition(".")[0]
    if isinstance(error, ModuleNotFoundError) and library in demo.HEAVY_LIBRARIES:
        from sim.controllers import HOW_TO_INSTALL

        return f"this command needs {library}, which is not installed. {HOW_TO_INSTALL}"
    return None


def spare_needless_work() -> None:
    """Together these take a third off a short command."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin on the cores that ours need
    gc.set_threshold(200_000)  # imports and trees make many objects, and hardly any garbage
    atexit.register(gc.freeze)


def main() -> None:
    spare_needless_work()
    _stand_in_for_closed_streams()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a file's name may not fit the console's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except EvosweepError as error:
        report_error(str(error))
        sys.exit(2)
    except ImportError as error:
        if not (message := _missing_library(error)):
            raise
        report_error(message)
        sys.exit(2)
    finally:
        _drop_unwritten_remarks()
