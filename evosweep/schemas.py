"""JSON Schemas of the files that users write. They describe the plain spelling; the readers also ignore letter case."""

import json
from pathlib import Path
from typing import Any

from evosweep.settings import TrainSettings
from robot.file_kinds import Kind
from robot.files import StrPath
from robot.floor.language import ACTIONS
from robot.grid.language import MOVE_NAMES
from robot.outputs import save_together
from robot.policy import FORMAT, VERSION, Policy, language_of
from robot.profile import RobotProfile

DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}


def _tree(world: str, leaf: dict[str, Any]) -> dict[str, Any]:
    side = {"$ref": f"#/$defs/{world}_tree"}
    parts = [{"enum": list(language_of(world).senses)}, {"type": "number"}, side, side]
    return {"anyOf": [leaf, {"type": "array", "prefixItems": parts, "minItems": 4, "maxItems": 4}]}


def _floor_leaf() -> dict[str, Any]:
    def leaf(action: str) -> dict[str, Any]:
        numbers = {
            key: {"type": "number", "minimum": least, "default": usual, "maximum": greatest}
            for key, (least, usual, greatest) in ACTIONS[action].items()
        }
        return {"type": "object", "properties": {"do": {"const": action}, **numbers}, "additionalProperties": False}

    return {"anyOf": [leaf(action) for action in ACTIONS]}


def policy_schema() -> dict[str, Any]:
    schema, move = Policy.model_json_schema(), {"enum": list(MOVE_NAMES)}
    schema["properties"] |= {"format": {"const": FORMAT}, "version": {"const": VERSION}}
    schema["required"] = ["format", "version", "world"]
    schema["$defs"] |= {"grid_tree": _tree("grid", move), "floor_tree": _tree("floor", _floor_leaf())}
    genes: dict[str, dict[str, Any]] = {
        "grid": {"tree": {"$ref": "#/$defs/grid_tree"}},
        "floor": {"tree": {"$ref": "#/$defs/floor_tree"}},
        "target": {"tape": {"type": "array", "items": move, "minItems": 1}},
    }
    schema["allOf"] = [
        {"if": {"properties": {"world": {"const": world}}}, "then": {"properties": needed, "required": list(needed)}}
        for world, needed in genes.items()
    ]
    return schema


def settings_schema() -> dict[str, Any]:
    schema = TrainSettings.model_json_schema()
    # Several versions of pydantic crash if a record is named as a validator's input type.
    schema["properties"]["robot"]["anyOf"] = [{"type": "string"}, {"$ref": "#/$defs/RobotProfile"}]
    return schema


def write_schemas(folder: StrPath) -> list[Path]:
    schemas = {
        "policy": policy_schema(),
        "settings": settings_schema(),
        "robot": RobotProfile.model_json_schema(),
    }
    files = [Path(folder) / f"{name}.schema.json" for name in schemas]
    texts = (json.dumps(DIALECT | schema, indent=1) + "\n" for schema in schemas.values())
    save_together(Kind.SCHEMA, dict(zip(files, texts, strict=True)))
    return files
