"""JSON Schemas of the files that users write. They describe the plain spelling; the readers also ignore letter case."""

import json
from pathlib import Path
from typing import Any

from evosweep.settings import TrainSettings
from robot.file_kinds import Kind
from robot.files import StrPath
from robot.outputs import save_together
from robot.policy import FORMAT, LANGUAGES, VERSION, Policy
from robot.profile import RobotProfile

DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
_OF_A_START = ("Start", "Policy", "Own", "OwnSense", "RoomKind")  # users give only its name


def policy_schema() -> dict[str, Any]:
    schema: dict[str, Any] = Policy.model_json_schema() | {"required": ["format", "version", "world"], "allOf": []}
    schema["properties"] |= {"format": {"const": FORMAT}, "version": {"const": VERSION}}
    for world, language in LANGUAGES.items():
        name = f"{world}_{language.key}"
        schema["$defs"][name] = language.schema(f"#/$defs/{name}")
        needed = {"properties": {language.key: {"$ref": f"#/$defs/{name}"}}, "required": [language.key]}
        # The names in a tree with its user's own parts are not known here.
        is_built_in = {"properties": {"world": {"const": world}}, "not": {"required": ["own"]}}
        schema["allOf"].append({"if": is_built_in, "then": needed})
    return schema


def settings_schema() -> dict[str, Any]:
    schema = TrainSettings.model_json_schema()
    # Several versions of pydantic crash if a record is named as a validator's input type.
    schema["properties"]["robot"]["anyOf"] = [{"type": "string"}, {"$ref": "#/$defs/RobotProfile"}]
    schema["properties"]["from"] = {"type": "string", "description": schema["properties"].pop("from_")["description"]}
    schema["$defs"] = {name: part for name, part in schema["$defs"].items() if name not in _OF_A_START}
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
