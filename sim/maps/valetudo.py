"""The JSON map of a vacuum that runs Valetudo. Its y axis points down, so a plan's y is minus Valetudo's."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot.errors import InputError
from robot.files import read_json
from robot.maps.plan import COARSEST_PIXEL_M, FINEST_PIXEL_M, FloorPlan, Point, check_size

MAX_VALETUDO_BYTES = 16_000_000
MAX_COORDINATE = 1_000_000
_REMEDY = "Download the map from the robot again."


def read_valetudo_map(file: Path) -> FloorPlan:
    data = _lowered(read_json(file, MAX_VALETUDO_BYTES))
    if not isinstance(data.get("layers"), list):
        raise InputError(f"{file}: not a Valetudo map: it has no list of layers. Check that it is the right file.")
    pixel_cm = data.get("pixelsize")
    if not isinstance(pixel_cm, int | float) or not FINEST_PIXEL_M * 100 <= pixel_cm <= COARSEST_PIXEL_M * 100:
        raise InputError(f"{file}: pixelSize is {pixel_cm!r:.40}, but should be a pixel's side in cm. {_REMEDY}")
    floors, walls = [np.empty((0, 3), np.int64)], [np.empty((0, 3), np.int64)]
    for number, layer in enumerate(map(_lowered, data["layers"]), 1):
        kind = _kind(layer)
        if kind not in ("floor", "segment", "wall"):
            raise InputError(f"{file}: layer {number} is of type {kind!r:.40}, not floor, segment or wall. {_REMEDY}")
        try:
            (walls if kind == "wall" else floors).append(_runs(layer))
        except ValueError as error:
            raise InputError(f"{file}: the pixels of layer {number} are damaged. {_REMEDY}") from error
    floor_runs, wall_runs = np.concatenate(floors), np.concatenate(walls)
    if not len(floor_runs):
        raise InputError(f"{file}: the map has no floor yet. Let the robot map the home, then download it again.")
    x, y, length = np.concatenate([floor_runs, wall_runs]).T
    left, bottom = int(x.min()), int(y.max())
    width, height = int((x + length).max()) - left, bottom - int(y.min()) + 1
    check_size(file, width, height)
    masks = []
    for x, y, length in (floor_runs.T, wall_runs.T):
        edges = np.zeros((height, width + 1), np.int32)
        np.add.at(edges, (bottom - y, x - left), 1)
        np.add.at(edges, (bottom - y, x - left + length), -1)
        masks.append(edges.cumsum(axis=1, dtype=np.int32)[:, :-1] > 0)
    free, pixel_m = masks[0] & ~masks[1], pixel_cm / 100
    origin_m = (left * pixel_m, -(bottom + 1) * pixel_m)
    entities = list(map(_lowered, data["entities"])) if isinstance(data.get("entities"), list) else []
    return FloorPlan(str(file), free, np.zeros_like(free), pixel_m, origin_m, _notes(entities), _robot_at_m(entities))


def _lowered(data: Any) -> dict[str, Any]:
    return {key.lower(): value for key, value in data.items()} if isinstance(data, dict) else {}


def _runs(layer: dict[str, Any]) -> NDArray[np.int64]:
    """Rows of x, y and a length along x. Raises ValueError."""
    singles, runs = (np.array(layer.get(key) or []) for key in ("pixels", "compressedpixels"))
    for numbers in (singles, runs):
        if numbers.dtype.kind not in "if" or not (abs(numbers) < MAX_COORDINATE).all() or (numbers % 1).any():
            raise ValueError("pixels are whole numbers")
    runs = np.concatenate([np.insert(singles.reshape(-1, 2), 2, 1, axis=1), runs.reshape(-1, 3)])
    if (runs[:, 2] < 0).any():
        raise ValueError("a run has a negative length")
    return runs.astype(np.int64)


def _kind(part: dict[str, Any]) -> str:
    return str(part.get("type")).strip().lower()


def _robot_at_m(entities: list[dict[str, Any]]) -> Point | None:
    """The dock, or else where the robot last was. Entities are in cm."""
    for kind in ("charger_location", "robot_position"):
        for entity in entities:
            match entity.get("points"):
                case [int() | float() as x_cm, int() | float() as y_cm] if _kind(entity) == kind:
                    if max(abs(x_cm), abs(y_cm)) < MAX_COORDINATE:
                        return x_cm / 100, -y_cm / 100
    return None


def _notes(entities: list[dict[str, Any]]) -> tuple[str, ...]:
    kinds = list(map(_kind, entities))
    if "no_go_area" in kinds or "virtual_wall" in kinds:
        return ("Valetudo's no-go areas and virtual walls are left out: a robot driven by evosweep cannot sense them.",)
    return ()
