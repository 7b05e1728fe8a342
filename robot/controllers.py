"""Picks the controller for a policy."""

from robot.controller import Controller
from robot.grid.controller import GridController
from robot.policy import Policy
from robot.profile import RobotProfile


def make_controller(policy: Policy, profile: RobotProfile, blind: bool, seed: int) -> Controller:
    if policy.world == "floor":
        from robot.floor.controller import FloorController

        return FloorController(policy, profile, seed)
    if policy.world == "target":
        from robot.tape import TapeController

        return TapeController(policy)
    return GridController(policy, blind)
