"""A run as a series of legs, and the one rule for when it ends: on a chassis, in the simulator and in replay."""

from typing import NamedTuple

from robot.controller import Controller, Finish
from robot.motion import LAST_OBSTACLE, End, Motion, Outcome, Pose

_LAMING = (End.BATTERY, End.OVERCURRENT)  # these may leave it able to drive home


class Leg(NamedTuple):
    """One motion and its outcome. The first leg of a run stands still, to read the senses."""

    step: int  # the decision that it belongs to, from 1
    leaf: int  # see Controller.leaf
    time_s: float  # the robot's time at its end: the sum of the durations so far
    pose: Pose  # where the controller believed it was at its start
    motion: Motion
    outcome: Outcome

    @property
    def bumped(self) -> bool:
        """Whether an obstacle of any kind ended it."""
        return 0 < self.outcome.end <= LAST_OBSTACLE


class Limits(NamedTuple):
    """A run ends at whichever comes first."""

    steps: int | None = None
    seconds: float | None = None


class Journey:
    """Carry out `next`, `record` its outcome, `decide`, and so on until `next` is a Finish."""

    def __init__(self, controller: Controller, limits: Limits) -> None:
        self.controller = controller
        self.next: Motion | Finish = Motion()
        self._max_steps, self._max_s = limits
        self.trouble = ""  # that has ended the cleaning, while it drives back to its start
        self._time_ms = 0

    def record(self, outcome: Outcome) -> Leg:
        assert isinstance(self.next, Motion)
        self._time_ms += outcome.duration_ms
        controller = self.controller
        return Leg(controller.steps, controller.leaf, self._time_ms / 1000, controller.pose, self.next, outcome)

    def decide(self, leg: Leg) -> None:
        outcome = leg.outcome
        if outcome.end > LAST_OBSTACLE:
            trouble = End(outcome.end).reason
            if self.trouble == trouble or outcome.end not in _LAMING or not self.controller.recall():
                self.next = Finish(trouble, cut_short=True)
                return
            self.trouble, outcome = trouble, outcome._replace(end=End.DONE)
        limit = self._limit_reached(leg)
        goes_on = not limit or self.controller.recall()
        self.next = self.controller.step(outcome)
        if self.trouble and isinstance(self.next, Finish) and not self.next.cut_short:
            self.next = Finish(self.trouble, cut_short=True)
        if not (goes_on or self.controller.mid_step or (isinstance(self.next, Finish) and self.next.cut_short)):
            self.next = Finish(limit, cut_short=False)

    def _limit_reached(self, leg: Leg) -> str:
        if self._max_steps is not None and leg.step >= self._max_steps:
            return "steps"
        return "minutes" if self._max_s is not None and leg.time_s >= self._max_s else ""
