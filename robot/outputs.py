"""The one way that users' files are written, so that no command loses an input or earlier work.

A command first hands all its files to `check_outputs`. It then writes with `save`, which keeps earlier work.
"""

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import combinations, count, takewhile
from pathlib import Path

from robot.errors import InputError, StorageError, note
from robot.file_kinds import Kind, can_be_made_again, kind_of
from robot.files import StrPath, real_path, replacing, storing

# A file to write, unless it is None, and what it will be.
Output = tuple[StrPath | None, Kind]


def check_outputs(outputs: Iterable[Output], inputs: Iterable[object] = ()) -> None:
    """Raise StorageError, and touch nothing, unless each output can be written with nothing lost.

    Inputs that are no file names, such as None or a Policy, are passed over.
    """
    named = [(path, kind) for path, kind in outputs if path]
    sources = [source for source in inputs if isinstance(source, str | os.PathLike) and os.path.lexists(source)]
    for path, kind in named:
        with storing(path):
            if any(_same_file(path, source) for source in sources):
                raise StorageError(f"{path}: this command reads that file, so it cannot write it. Choose another name.")
            _check_place(path, kind)
    for (first, first_kind), (second, second_kind) in combinations(named, 2):
        one, other = real_path(first), real_path(second)
        if _same_file(one, other) or one in other.parents or other in one.parents:
            raise StorageError(
                f"{min(first, second, key=lambda path: len(real_path(path).parts))}: this name is needed for both "
                f"{first_kind.value} and {second_kind.value}. Give each a name of its own."
            )


def check_suffix(path: StrPath | None, kind: Kind, suffixes: Sequence[str]) -> None:
    if path and Path(path).suffix.lower() not in suffixes:
        raise InputError(f"{path}: the name of {kind.value} must end in {' or '.join(suffixes)}. Choose another name.")


def _same_file(first: StrPath, second: StrPath) -> bool:
    one, other = real_path(first), real_path(second)
    return one == other or (one.exists() and other.exists() and one.samefile(other))


def _check_place(path: StrPath, kind: Kind) -> None:
    target = real_path(path)
    if kind is Kind.LOG and os.path.lexists(path):
        raise StorageError(f"{path}: already exists, and a log never overwrites a file. Choose another name.")
    if target.exists() and not target.is_file():
        raise StorageError(f"{path}: is a folder or a device. Give the name of a file.")
    if _holds_something(target) and (found := kind_of(target)) is not kind:
        cause = ", and logs are never overwritten" if found is Kind.LOG else f", which {kind.value} must not replace"
        raise StorageError(f"{path}: is {found.value}{cause}. Choose another name.")
    folder = next(filter(Path.exists, target.parents))
    if not folder.is_dir():
        raise StorageError(f"{path}: cannot write it, since {folder.name} is not a folder. Choose another place.")
    if not os.access(folder, os.W_OK):
        raise StorageError(f"{path}: its folder is read-only. Choose another place.")


def _holds_something(file: Path) -> bool:
    return file.is_file() and file.stat().st_size > 0


def _old_name(path: Path, number: int) -> Path:
    """`home.yaml` and `home.map.png` become `home-old1.yaml` and `home-old1.map.png`, and so stay a pair."""
    return path.with_name(re.sub(r"(?<=.)((\.map)?\.[^.]+)?$", rf"-old{number}\g<0>", path.name, count=1))


def free_old_names(paths: Sequence[StrPath]) -> list[Path]:
    """Unused names to keep these under, all with one number."""
    real = [real_path(path) for path in paths]
    choices = ([_old_name(path, number) for path in real] for number in count(1))
    return next(names for names in choices if not any(map(os.path.lexists, names)))


def _old_copies(path: Path) -> Iterator[Path]:
    return takewhile(Path.exists, (_old_name(path, number) for number in count(1)))


def note_kept(old_names: Mapping[StrPath, Path]) -> None:
    if old_names:
        kept = (str(name).removeprefix(f"{Path.cwd()}{os.sep}") for name in old_names.values())
        verb = "is" if len(old_names) == 1 else "are"
        note("The earlier %s %s kept as %s.", " and ".join(map(str, old_names)), verb, " and ".join(kept))


def save(path: StrPath, kind: Kind, content: str | bytes) -> None:
    """Write a file atomically. Raises StorageError, and then leaves any earlier file as it was."""
    save_together(kind, {path: content})


def save_together(kind: Kind, contents: Mapping[StrPath, str | bytes]) -> dict[StrPath, Path]:
    """Write files that belong together, and return the names that earlier ones are kept under."""
    check_outputs((path, kind) for path in contents)
    new = {path: content.encode() if isinstance(content, str) else content for path, content in contents.items()}
    with ExitStack() as stack:
        at_risk = False
        for path, content in new.items():
            stack.enter_context(replacing(path)).write_bytes(content)
            at_risk |= _would_be_lost(real_path(path), content, alone=len(new) == 1)
        names = zip(new, free_old_names(list(new)), strict=True) if at_risk else ()
        old_names = {path: name for path, name in names if real_path(path).exists()}
        for path, name in old_names.items():
            real_path(path).rename(name)
    note_kept(old_names)
    return old_names


def _would_be_lost(file: Path, successor: bytes, alone: bool) -> bool:
    """One of several files is only of use with the others, so an earlier copy of it alone does not count."""
    if not _holds_something(file) or can_be_made_again(file):
        return False
    content = file.read_bytes()
    copies = (copy for copy in _old_copies(file) if alone and copy.is_file() and copy.stat().st_size == len(content))
    return content != successor and content not in map(Path.read_bytes, copies)


def save_table(file: StrPath, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(header)
    # A spreadsheet would take text that starts with one of these for a formula.
    writer.writerows(
        [f"'{cell}" if isinstance(cell, str) and cell[:1] in tuple("=+-@\t\r") else cell for cell in row]
        for row in rows
    )
    save(file, Kind.TABLE, text.getvalue())
