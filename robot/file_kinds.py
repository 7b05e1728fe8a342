"""Tells what an existing file is from how it begins, so that one kind never takes the place of another."""

import os
import re
from enum import Enum
from pathlib import Path

from robot.profile import RobotProfile
from robot.records import plain_name

MAKER = "Made by evosweep"  # in the metadata of each picture and report
HEAD_BYTES = 65_536
ROS_SUFFIXES = (".yaml", ".yml")
MAP_IMAGE_SUFFIX = ".map.png"


class Kind(Enum):
    LOG = "a run log"
    POLICY = "a policy"
    CHECKPOINT = "a checkpoint"
    PROFILE = "a robot profile"
    PATH = "a path file"
    MAP = "a map"
    PICTURE = "a picture"
    REPORT = "a report"
    TABLE = "a table"
    SCHEMA = "a schema"
    OTHER = "another kind of file"


# The title that `show` prints, or else a first test.
RULES_OPENING = re.compile(r"\s*# (blind )?\w+ policy, |([ \t]*+(#.*+|\w++ ?: .*+)?\r?\n)*+[ \t]*+if ", re.I)
# The first that fits counts. A schema quotes a policy's format, and a log's table has a path's columns.
_OPENINGS = {
    Kind.LOG: re.compile(r"\ufffdMCAP"),
    Kind.SCHEMA: re.compile(r'\s*\{\s*"\$schema"\s*:\s*"https://json-schema'),
    Kind.CHECKPOINT: re.compile(r'\{"format":"evosweep-checkpoint"|(\[\d+(, [-\d.e]+){4}\]\n)'),
    Kind.POLICY: re.compile(
        r'\s*\{.*?"(format"\s*:\s*"evosweep-policy"|tree"\s*:\s*\[\s*"|tape"\s*:\s*\[)', re.I | re.S
    ),
    Kind.TABLE: re.compile(
        r"generation,best_score,|time_s,x_m,y_m,heading_deg,step,action,|name,episode,map,|name,started,coverage,"
    ),
    Kind.REPORT: re.compile(r"\s*<!doctype html", re.I),
}
_KINDS_BY_SUFFIX = {
    **dict.fromkeys((".png", ".gif", ".jpg", ".jpeg", ".svg", ".pdf"), Kind.PICTURE),
    **dict.fromkeys((".html", ".htm"), Kind.REPORT),
    ".csv": Kind.TABLE,
}
_YAML_KEY = re.compile(r"^([a-z][\w -]{0,40}):", re.I | re.M)
_DRAWN_LINE = re.compile(r"[-#.vVxX?+|=\u2500-\u259f\s]+")


def kind_of(file: Path) -> Kind:
    """Raises OSError. A file with a mistake in it, as a hand edit leaves, is still of its kind."""
    head = _head(file)
    for kind, opening in _OPENINGS.items():
        if opening.match(head):
            return kind
    if RULES_OPENING.match(head):
        return Kind.POLICY
    by_suffix = _KINDS_BY_SUFFIX.get(file.suffix.lower(), Kind.OTHER)
    if by_suffix is Kind.PICTURE:
        return Kind.MAP if _is_map_image(file) else by_suffix
    lines = [line for line in head.splitlines() if line.strip()]
    if any(
        all(name in re.sub(r"[\W_]+", "_", line.lower()) for name in ("time_s", "x_m", "y_m")) for line in lines[:50]
    ):
        return Kind.PATH
    keys = set(map(plain_name, _YAML_KEY.findall("\n".join(lines))))
    drawn = sum(bool(_DRAWN_LINE.fullmatch(line)) for line in lines)
    if {"image", "resolution"} <= keys or (drawn and ("cell_m" in keys or 2 * drawn >= len(lines))):
        return Kind.MAP
    return Kind.PROFILE if keys and keys <= RobotProfile.model_fields.keys() else by_suffix


def is_log(file: Path) -> bool:
    return file.is_file() and os.access(file, os.R_OK) and bool(_OPENINGS[Kind.LOG].match(_head(file)))


def can_be_made_again(file: Path) -> bool:
    """Whether it is a picture, report, table or schema of ours. Anyone else's could be a hand-drawn plan, say."""
    head = _head(file)
    if any(_OPENINGS[kind].match(head) for kind in (Kind.TABLE, Kind.SCHEMA)) or MAKER in head:
        return True
    return file.suffix.lower() == ".pdf" and MAKER.encode() in file.read_bytes()  # its metadata comes last


def _head(file: Path) -> str:
    with file.open("rb") as stream:
        return stream.read(HEAD_BYTES).decode("utf-8-sig", "replace")


def _is_map_image(image: Path) -> bool:
    """Only its name, or a ROS map beside it, tells a map's image from a picture."""
    named = re.compile(rf"^image:.*[\s/\\'\"]{re.escape(image.name)}", re.I | re.M)
    specs = (file for file in image.parent.iterdir() if file.suffix.lower() in ROS_SUFFIXES and file.is_file())
    return image.name.lower().endswith(MAP_IMAGE_SUFFIX) or any(named.search(_head(spec)) for spec in specs)
