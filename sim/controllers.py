"""The controller of any policy. One that uses a map needs this package, which `robot` cannot import."""

from importlib.util import find_spec

from robot.controller import Controller
from robot.errors import InputError
from robot.navigation.mission import Mission
from robot.policy import Policy
from robot.profile import RobotProfile

GETTING_READY = "Getting ready. The first time, this takes about half a minute."
HOW_TO_INSTALL = (
    "Run `pip install .` in evosweep's folder. On a 32-bit Raspberry Pi or an Intel Mac, that leaves some libraries "
    "out, so use another computer: see docs/installing.md."
)
NO_COMPILER = f"a policy that uses a map needs numba and scipy, and `champion` does not. {HOW_TO_INSTALL}"


def can_simulate() -> bool:
    return bool(find_spec("numba") and find_spec("scipy"))


def make_controller(
    policy: Policy, profile: RobotProfile, seed: int, blind: bool, mission: Mission | None
) -> Controller:
    """For one run. Raises InputError."""
    if not (mission and policy.needs_map):
        return policy.controller(profile, seed, blind)
    if not can_simulate():
        raise InputError(NO_COMPILER)
    from sim.navigation.controller import Navigator

    return Navigator(policy, profile, seed, mission)
