"""The room or home that some settings ask for."""

from evosweep import unused_settings
from evosweep.map_loading import load_map
from evosweep.settings import SceneSettings
from evosweep.worlds.grid_rooms import policy_rooms
from robot.draws import EVALUATING, episode_key
from robot.errors import InputError
from robot.policy import Policy
from robot.profile import RobotProfile
from sim.grid.room import Room
from sim.scene import Scene

# Stands in where there is no policy, for its default room, cell and robot.
ANY_GRID_POLICY = Policy(world="grid", tree="stay")


def make_scene(
    settings: SceneSettings, world: str, policy: Policy | None = None, robot: RobotProfile | None = None
) -> Scene:
    """In the grid world, it is the first room of `evaluate` with the same seed. Raises InputError."""
    unused_settings.refuse(settings, unused_settings.in_world(settings, world, policy.world if policy else None))
    policy = policy or ANY_GRID_POLICY
    robot = robot or settings.robot_over(policy.robot)
    if world == "grid":
        return Scene(policy_rooms(policy, settings, robot).room(settings.seed, EVALUATING, 0), settings.seed)
    if world == "target" and policy.world != "target":
        raise InputError("--world target: only a target policy has an arena. Choose grid or floor.")
    if world == "target":
        from sim.target.saved import arena_plan, start_pose

        plan = load_map(settings.maps[0], robot) if settings.maps else arena_plan(policy)
        return Scene(plan, settings.seed, settings.drift, start_pose(policy))
    if settings.maps:
        return Scene(load_map(settings.maps[0], robot), settings.seed, settings.drift)
    from sim.maps.homes import generate_home

    return Scene(generate_home(episode_key(settings.seed, EVALUATING, 0)), settings.seed, settings.drift)


def robot_in_scene(profile: RobotProfile, scene: Scene, blind: bool) -> RobotProfile:
    """A simulated robot has a 3x3 dirt sensor just where there is dirt to sense."""
    senses = tuple(sense for sense in profile.senses if sense != "dirt_grid")
    sighted = isinstance(scene.place, Room) and not blind
    return profile.model_copy(update={"senses": (*senses, "dirt_grid") if sighted else senses})
