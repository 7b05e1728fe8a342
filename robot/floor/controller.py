"""Runs a floor tree, or a user's own controller in its place, as plain Python."""

from abc import abstractmethod
from typing import Any, NamedTuple

from robot.controller import Controller, Finish
from robot.errors import InputError
from robot.floor.deciding import KIND, Decider, Row, start_motion
from robot.floor.declarations import Numbers
from robot.floor.guard import is_trapped
from robot.floor.state import Move
from robot.language import Setup
from robot.motion import Motion, Outcome, Pose
from robot.tree import FloorLeaf, Tree, flatten, numbered, preorder


class FloorController(Controller):
    """A step is one leaf's whole manoeuvre, or one motion of the guard. A run can end between any two motions."""

    def __init__(self, decider: Decider, setup: Setup) -> None:
        self._decider, self._names = decider, [sense.name for sense in decider.senses]
        self._state = decider.new_state(setup.profile, setup.seed)

    @abstractmethod
    def _decide(self, outcome: Outcome) -> Motion: ...

    def senses(self) -> dict[str, float]:
        return dict(zip(self._names, self._state.values.tolist(), strict=True))

    def step(self, outcome: Outcome) -> Motion | Finish:
        state, motion = self._state, self._decide(outcome)
        self.steps, self.leaf, self.pose = state.steps, state.node, state.robot.estimate.pose
        if state.robot.job.ending:
            return Finish("done", cut_short=False)
        return Finish("stuck", cut_short=True) if is_trapped(state.guard) else motion


class TreeController(FloorController):
    def __init__(self, decider: Decider, tree: Tree, setup: Setup) -> None:
        super().__init__(decider, setup)
        self._tree = flatten(tree, numbered(self._names))
        self._rows = [self._row(node) if type(node) is FloorLeaf else {} for node in preorder(tree)]

    def _row(self, leaf: FloorLeaf) -> Row:
        place = [kind.name for kind in self._decider.leaves].index(leaf.action)
        numbers = zip(self._decider.leaves[place].numbers, leaf.numbers, strict=True)
        return {KIND: place, leaf.action: Numbers(**dict(numbers))}

    def _decide(self, outcome: Outcome) -> Motion:
        return self._decider.decide(self._state, self._tree, self._rows, outcome, None)


class Observation(NamedTuple):
    """What a user's own controller decides by."""

    senses: dict[str, float]
    pose: Pose  # by the compass, from a start at the origin
    time_s: float


class Asker:
    """Asks a user's own controller for the moves of one run: an object with `decide`, or a function."""

    def __init__(self, own: Any, seed: int) -> None:
        self._decide = getattr(own, "decide", own)
        if hasattr(own, "reset"):
            own.reset(seed)

    def __call__(self, observation: Observation) -> Move:
        if type(move := self._decide(observation)) is not Move:
            raise InputError(f"your controller gave {move!r:.60}. Make it return `evosweep.move(...)`.")
        return move


class GuardedController(FloorController):
    def __init__(self, watcher: Decider, own: object, setup: Setup) -> None:
        super().__init__(watcher, setup)
        self._ask = Asker(own, setup.seed)

    def _decide(self, outcome: Outcome) -> Motion:
        state, robot = self._state, self._state.robot
        if (move := self._decider.react(state, {}, outcome)) is None:
            state.node, move = 0, self._ask(Observation(self.senses(), robot.estimate.pose, robot.time_s))
        return start_motion(state, move)
