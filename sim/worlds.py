"""Every world, by name. Each is imported when it is first used, since some need scipy."""

from importlib import import_module
from typing import Any

from robot.maps.plan import FloorPlan
from robot.motion import Pose
from robot.policy import WorldName
from sim.floor.scene import FloorScene
from sim.grid.room import Room
from sim.grid.scene import GridScene
from sim.scene import Scene
from sim.world import World


def world_named(name: WorldName) -> World:
    world: World = import_module(f"sim.{name}.world").WORLD
    return world


def scene_from_data(data: dict[str, Any]) -> Scene:
    """Raises KeyError, TypeError or ValueError."""
    seed, drift, start = int(data["seed"]), float(data["drift"]), data["start"] and Pose(*data["start"])
    if "room" in data:
        return GridScene(Room.from_data(data["room"]), seed=seed, drift=drift)
    return FloorScene(FloorPlan.from_data(data["plan"]), seed=seed, drift=drift, start=start)
