"""Reading users' files within limits, and replacing files atomically."""

import json
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from robot.errors import InputError, StorageError

StrPath = str | os.PathLike[str]

MAX_YAML_BYTES = 65_536
MAX_YAML_VALUES = 10_000
MAX_YAML_DEPTH = 20


def read_bytes(path: StrPath, max_bytes: int) -> bytes:
    try:
        with Path(path).open("rb") as file:
            # A pipe or device has no size. A file that grows meanwhile is read as it was.
            size = os.fstat(file.fileno()).st_size
            data = b"" if size > max_bytes else file.read(size or max_bytes + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}. Check the name and its permissions.") from error
    if max(size, len(data)) > max_bytes:
        raise InputError(f"{path}: larger than the limit of {max_bytes:,} bytes. Check that it is the right file.")
    return data


def read_text(path: StrPath, max_bytes: int) -> str:
    try:
        return read_bytes(path, max_bytes).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text. Check that it is the right file, and save it as UTF-8.") from error


def read_json(path: StrPath, max_bytes: int) -> Any:
    return parse_json(read_bytes(path, max_bytes), path)


def parse_json(content: bytes, path: StrPath) -> Any:
    try:
        return json.loads(content, object_pairs_hook=_without_repeats, parse_float=_finite, parse_constant=_finite)
    except RecursionError as error:
        raise InputError(f"{path}: nested too deeply. Check that it is the right file.") from error
    except ValueError as error:
        near = f", at {error.doc[error.pos :][:20]!r}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"{path}: not valid JSON: {error}{near}. Mend the file, or save it again.") from error


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text:.40} is not a finite number")
    return number


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f"the key {key!r} is given twice")
        mapping[key] = value
    return mapping


def read_yaml(path: StrPath) -> dict[str, Any]:
    """Read a YAML mapping."""
    import yaml

    source = read_bytes(path, MAX_YAML_BYTES)
    try:
        _check_yaml(path, yaml.compose(source, yaml.SafeLoader))
        data = yaml.safe_load(source)
    except RecursionError as error:
        raise InputError(f"{path}: nested more than {MAX_YAML_DEPTH} deep. Check that it is the right file.") from error
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise InputError(
            f"{path}{f', line {mark.line + 1}' if mark else ''}: not valid YAML: {cause}. "
            "Write one `name: value` on each line, indent with spaces, and save it as UTF-8."
        ) from error
    if not isinstance(data, dict):
        raise InputError(f"{path}: it has no `name: value` lines. Check that it is the right file, and not empty.")
    return data


def _check_yaml(path: StrPath, root: Any) -> None:
    """Refuse repeated keys, and aliases that would expand past the limits."""
    pending = [(root, 0)] if root else []
    for node, depth in pending:
        if len(pending) > MAX_YAML_VALUES or depth > MAX_YAML_DEPTH:
            raise InputError(
                f"{path}: expands to more than {MAX_YAML_VALUES:,} values or {MAX_YAML_DEPTH} levels. "
                "Write it without nested aliases."
            )
        if node.id == "sequence":
            pending += [(item, depth + 1) for item in node.value]
        elif node.id == "mapping":
            names = set()
            for key, value in node.value:
                if key.id != "scalar" or key.value.lower() in names:
                    problem = f"`{key.value}` is given twice" if key.id == "scalar" else "a name is not plain text"
                    raise InputError(f"{path}, line {key.start_mark.line + 1}: {problem}. Remove that line.")
                names.add(key.value.lower())
                pending.append((value, depth + 1))


def real_path(path: StrPath) -> Path:
    """Where a write to `path` would land. Unlike `Path.resolve`, it does not raise on a loop of links."""
    return Path(os.path.realpath(path))


def storage_error(path: StrPath, error: OSError) -> StorageError:
    return StorageError(f"{path}: cannot write it: {error.strerror or error}. Free some space or choose another place.")


@contextmanager
def storing(path: StrPath) -> Iterator[None]:
    """Turns an OSError into a StorageError about `path`."""
    try:
        yield
    except OSError as error:
        raise storage_error(path, error) from error


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` once it is wholly written.

    Raises StorageError, and leaves any earlier file as it was. It asks nothing of that file: see `outputs.save`.
    """
    target = real_path(path)
    scratch = target.with_name(f".{target.name}.{os.getpid()}.part")
    with storing(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)


def replace_text(path: StrPath, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode())
