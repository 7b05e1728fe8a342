"""Pose and coverage as messages that Foxglove can draw: foxglove.PoseInFrame and foxglove.Grid."""

import base64
import math
from typing import Any

from robot.maps.swept import SweptMap
from robot.motion import Pose

POSE_TOPIC = "/pose"
COVERAGE_TOPIC = "/coverage"
FRAME = "odometry"
UINT8 = 1  # in foxglove.NumericType


def _object(**properties: Any) -> dict[str, Any]:
    described = {name: {"type": kind} if isinstance(kind, str) else kind for name, kind in properties.items()}
    return {"type": "object", "properties": described}


_PLACED = {
    "timestamp": _object(sec="integer", nsec="integer") | {"title": "time"},
    "frame_id": "string",
    "pose": _object(
        position=_object(x="number", y="number", z="number"),
        orientation=_object(x="number", y="number", z="number", w="number"),
    ),
}
SCHEMAS = {
    POSE_TOPIC: ("foxglove.PoseInFrame", _object(**_PLACED)),
    COVERAGE_TOPIC: (
        "foxglove.Grid",
        _object(
            **_PLACED,
            column_count="integer",
            cell_size=_object(x="number", y="number"),
            row_stride="integer",
            cell_stride="integer",
            fields={"type": "array", "items": _object(name="string", offset="integer", type="integer")},
            data={"type": "string", "contentEncoding": "base64"},
        ),
    ),
}


def pose_message(pose: Pose, time_ns: int) -> dict[str, Any]:
    half_rad = pose.heading_rad / 2
    return {
        "timestamp": {"sec": time_ns // 10**9, "nsec": time_ns % 10**9},
        "frame_id": FRAME,
        "pose": {
            "position": {"x": round(pose.x_m, 4), "y": round(pose.y_m, 4), "z": 0},
            "orientation": {"x": 0, "y": 0, "z": round(math.sin(half_rad), 6), "w": round(math.cos(half_rad), 6)},
        },
    }


def coverage_message(swept: SweptMap, time_ns: int) -> dict[str, Any]:
    pixels, corner_m = swept.cropped()
    return pose_message(Pose(*corner_m), time_ns) | {
        "column_count": pixels.shape[1],
        "cell_size": {"x": swept.pixel_m, "y": swept.pixel_m},
        "row_stride": pixels.shape[1],
        "cell_stride": 1,
        "fields": [{"name": "swept", "offset": 0, "type": UINT8}],
        "data": base64.b64encode(pixels.tobytes()).decode(),
    }
