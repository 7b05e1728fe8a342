"""Writes a policy in each form that `show` offers."""

from collections.abc import Sequence
from pathlib import Path

from robot.errors import InputError
from robot.file_kinds import Kind
from robot.files import StrPath
from robot.outputs import check_outputs
from robot.policy import Policy, PolicySource, read_policy

_WRITERS = {".json": Policy.save, ".txt": Policy.save_rules}


def save_policy(source: PolicySource, files: Sequence[StrPath]) -> None:
    """Each in the form of its suffix. Raises InputError and StorageError."""
    suffixes = {file: Path(file).suffix.lower() for file in files}
    for file, suffix in suffixes.items():
        if suffix not in (*_WRITERS, ".png", ".gif"):
            raise InputError(f"{file}: the name must end in .json, .txt, .png or .gif. Choose another name.")
    check_outputs(
        [(file, Kind.POLICY if end in _WRITERS else Kind.PICTURE) for file, end in suffixes.items()], [source]
    )
    for file, suffix in suffixes.items():
        if suffix in _WRITERS:
            _WRITERS[suffix](read_policy(source), file)
        else:
            from evosweep.watching import draw_policy

            draw_policy(source, file)
