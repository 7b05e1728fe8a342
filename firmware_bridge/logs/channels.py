"""A log's topics, and the schema of each."""

import json
from typing import Any, NamedTuple

from mcap.records import Channel, Schema

from firmware_bridge.logs import foxglove
from firmware_bridge.logs.records import END_TOPIC, LEG_TOPIC, READING_TOPIC, RUN_TOPIC, TRUTH_TOPIC
from robot.legs import Leg
from robot.motion import Motion, Outcome, Pose, Reading

LIBRARY = "evosweep"

encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False).encode
# A reading is all integers, and most of a log. Filling this in takes a quarter of the time of encoding one.
READING_JSON = encode(dict.fromkeys(Reading._fields, "%d")).replace('"%d"', "%d").encode()


def _schema(record: type[NamedTuple]) -> dict[str, Any]:
    plain: dict[Any, Any] = {int: {"type": "integer"}, float: {"type": "number"}}
    nested: dict[Any, Any] = {kind: _schema(kind) for kind in (Pose, Motion, Outcome) if record is Leg}
    integers = {"type": "array", "items": plain[int]}
    kinds = record.__annotations__.items()
    return {"type": "object", "properties": {name: (plain | nested).get(kind, integers) for name, kind in kinds}}


_SCHEMAS_BY_TOPIC: dict[str, tuple[str, dict[str, Any]]] = {
    RUN_TOPIC: ("evosweep.Run", {"type": "object"}),
    LEG_TOPIC: ("evosweep.Leg", _schema(Leg)),
    READING_TOPIC: ("evosweep.Reading", _schema(Reading)),
    TRUTH_TOPIC: ("evosweep.Truth", {"type": "object"}),
    END_TOPIC: ("evosweep.End", {"type": "object"}),
    **foxglove.SCHEMAS,
}
SCHEMAS = [
    Schema(id=number, name=name, encoding="jsonschema", data=encode(schema).encode())
    for number, (name, schema) in enumerate(_SCHEMAS_BY_TOPIC.values(), 1)
]
CHANNELS = {
    topic: Channel(id=number, topic=topic, message_encoding="json", metadata={}, schema_id=number)
    for number, topic in enumerate(_SCHEMAS_BY_TOPIC, 1)
}
