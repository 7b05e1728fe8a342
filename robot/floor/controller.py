"""Runs a floor policy as plain Python."""

from robot.controller import Finish
from robot.floor.deciding import decide, leaf_table
from robot.floor.guard import is_trapped
from robot.floor.language import SENSE_NAMES
from robot.floor.mind import new_mind
from robot.motion import Motion, Outcome, Pose
from robot.policy import Policy
from robot.profile import RobotProfile
from robot.tree import flatten


class FloorController:
    """A Controller. A step is one leaf's whole manoeuvre, or one motion of the guard."""

    mid_step = False  # a run can safely end between any two motions of a lane

    def __init__(self, policy: Policy, profile: RobotProfile, seed: int) -> None:
        self._tree = flatten(policy.tree, SENSE_NAMES)
        self._leaves = leaf_table(policy.tree)
        self._mind = new_mind(profile, seed)

    @property
    def steps(self) -> int:
        return self._mind.steps

    @property
    def leaf(self) -> int:
        return self._mind.leaf

    @property
    def pose(self) -> Pose:
        return Pose(self._mind.x_m, self._mind.y_m, self._mind.heading_rad)

    def senses(self) -> dict[str, float]:
        return dict(zip(SENSE_NAMES, self._mind.senses.tolist(), strict=True))

    def step(self, outcome: Outcome) -> Motion | Finish:
        motion = decide(self._mind, self._tree, self._leaves, outcome)
        return Finish("stuck", cut_short=True) if is_trapped(self._mind) else motion
