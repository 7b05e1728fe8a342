"""The room or home that some settings ask for."""

from evosweep import unused_settings
from robot.policy import Policy, WorldName
from robot.profile import RobotProfile
from sim.scene import Scene
from sim.settings import WorldSettings
from sim.worlds import world_named

# Stands in where there is no policy, for its default room, cell and robot.
ANY_GRID_POLICY = Policy(world="grid", tree="stay")


def make_scene(
    settings: WorldSettings, world: WorldName, policy: Policy | None = None, robot: RobotProfile | None = None
) -> Scene:
    """Raises InputError."""
    unused_settings.refuse(settings, unused_settings.in_world(settings, world, policy.world if policy else None))
    policy = policy or ANY_GRID_POLICY
    return world_named(world).scene(settings, policy, robot or settings.robot_over(policy.robot))
