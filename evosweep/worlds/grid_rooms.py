"""The grid rooms that some settings ask for. Needs no compiler."""

from evosweep.settings import WorldSettings
from robot.grid.room import RoomKind
from robot.policy import Policy
from robot.profile import RobotProfile
from sim.grid.layouts import RoomSource


def room_source(settings: WorldSettings, usual: RoomKind, cell_m: float, robot: RobotProfile) -> RoomSource:
    if not settings.maps:
        return RoomSource(settings.room(usual), cell_m)
    from evosweep.map_loading import load_map
    from sim.maps.coarsen import coarsen

    maps = tuple(coarsen(load_map(file, robot), cell_m, robot.radius_m) for file in settings.maps)
    # A map brings its own furniture and walls.
    return RoomSource(settings.room(RoomKind(dirt=usual.dirt)), cell_m, maps)


def policy_rooms(policy: Policy, settings: WorldSettings, robot: RobotProfile) -> RoomSource:
    return room_source(settings, policy.room, policy.cell_m, robot)
