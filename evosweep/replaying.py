"""Summarising, exporting and playing a log."""

from typing import Any

from evosweep import unused_settings
from evosweep.settings import ReplaySettings
from firmware_bridge.logs.reading import read_log
from firmware_bridge.logs.summary import Summary, export_csv, summarise
from robot.file_kinds import Kind
from robot.files import StrPath
from robot.outputs import check_outputs
from sim.settings import always, when


def replay(log: StrPath, *, csv: StrPath | None = None, watch: bool = False, **settings: Any) -> Summary:
    """Summarise a log. `csv` exports its legs, `save` draws it to a PNG or GIF file, and `watch` plays it in a window.

    The settings are the flags of `evosweep replay`. Raises InputError, StorageError or NoDisplayError.
    """
    checked, run_log = ReplaySettings.from_arguments(settings), read_log(log)
    not_drawn = when(
        not (watch or checked.save),
        ReplaySettings.model_fields,
        "it is for the picture, so it needs --save or the window",
    )
    unused_settings.refuse(checked, not_drawn | always(["drift"], "a replay simulates nothing"))
    unused_settings.mention({"watch": watch}, unused_settings.beside_picture(checked.save))
    check_outputs([(csv, Kind.TABLE), (checked.save, Kind.PICTURE)], [log, checked.truth, *checked.map_files])
    if watch or checked.save:  # first, since it may yet refuse a map or a true path
        from evosweep.watching import play_log

        play_log(run_log, checked)
    if csv:
        export_csv(run_log, csv)
    return summarise(run_log)
