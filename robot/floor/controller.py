"""Runs a floor tree as plain Python."""

from robot.controller import Controller, Finish
from robot.floor.deciding import KIND, Decider, Row
from robot.floor.declarations import Numbers
from robot.floor.guard import is_trapped
from robot.language import Setup
from robot.motion import Motion, Outcome
from robot.tree import FloorLeaf, Tree, flatten, preorder


class FloorController(Controller):
    """A step is one leaf's whole manoeuvre, or one motion of the guard. A run can end between any two motions."""

    def __init__(self, decider: Decider, tree: Tree, setup: Setup) -> None:
        self._decider, self._names = decider, [sense.name for sense in decider.senses]
        self._tree = flatten(tree, self._names)
        self._rows = [self._row(node) if type(node) is FloorLeaf else {} for node in preorder(tree)]
        self._state = decider.new_state(setup.profile, setup.seed)

    def _row(self, leaf: FloorLeaf) -> Row:
        place = [kind.name for kind in self._decider.leaves].index(leaf.action)
        numbers = zip(self._decider.leaves[place].numbers, leaf.numbers, strict=True)
        return {KIND: place, leaf.action: Numbers(**dict(numbers))}

    def senses(self) -> dict[str, float]:
        return dict(zip(self._names, self._state.values.tolist(), strict=True))

    def step(self, outcome: Outcome) -> Motion | Finish:
        state = self._state
        motion = self._decider.decide(state, self._tree, self._rows, outcome)
        self.steps, self.leaf, self.pose = state.steps, state.node, state.robot.estimate.pose
        return Finish("stuck", cut_short=True) if is_trapped(state.guard) else motion
