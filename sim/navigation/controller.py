"""Runs a map-guided tree on any chassis. It is the simulator's own source, compiled a step at a time."""

from functools import lru_cache
from typing import Any

import numpy as np

from robot.controller import Controller, Finish
from robot.floor.deciding import begin_guided, first_random_state
from robot.floor.guard import is_trapped
from robot.floor.language import FLOOR, FloorLanguage
from robot.maps.plan import USUAL_PIXEL_M, FloorPlan, Mask, look_up
from robot.motion import Motion, Outcome, Pose
from robot.navigation.chart import Guide
from robot.navigation.localiser import UNKNOWN
from robot.navigation.mission import Mission
from robot.navigation.state import CLEAN, DONE, LIMIT, LOST
from robot.policy import Policy
from robot.profile import RobotProfile
from robot.track import Table
from robot.tree import nth_tree
from sim.compiling import as_record, kernel
from sim.floor.batch import Records, TreeBatch, blaming_own, pack_trees
from sim.floor.episodes import program_of
from sim.navigation.charting import make_chart

MOST_IDEAL_TIMES, SPARE_S = 6, 900.0
MOST_DOUBT = 0.3  # that a cell was swept, if it is to count as clean

_decide = FLOOR.decider.decide  # each language compiles `_step` with its own


def _step(
    states: Records, batch: TreeBatch, guide: Guide, start: Pose, outcome: Outcome, asks: bool
) -> tuple[Motion, bool]:
    """The next motion, and whether the robot is trapped. Unless it `asks`, it only readies the run."""
    state, rows = states[0], batch.rows[:]
    if not asks:
        begin_guided(state, guide, start)
        return Motion(0, 0, 0), False
    motion = _decide(state, nth_tree(batch.nodes, batch.bounds, 0), rows, outcome, guide)
    return motion, is_trapped(state.guard)


@lru_cache(maxsize=16)
def _prepared(language: FloorLanguage, profile: RobotProfile) -> tuple[Any, Records]:
    blank = as_record(language.decider.new_state(profile, 0))[None]
    return kernel(_step, _decide=language.decider.decide, layout=blank.dtype), blank


def compile_navigator(policy: Policy) -> None:
    """By readying it for a bare room, since the code is the same for any."""
    free = np.ones((30, 30), bool)
    Navigator(policy, RobotProfile(), 0, Mission(plan=FloorPlan("", free, ~free, USUAL_PIXEL_M).to_data()))


class Navigator(Controller):
    """Making one compiles it, so that no decision has to wait. Raises InputError."""

    def __init__(self, policy: Policy, profile: RobotProfile, seed: int, mission: Mission) -> None:
        self._language, tree, _ = program_of(policy)
        self.guide = Guide.over(make_chart(mission.floor_plan(), profile, *mission.masks()))
        self.longest_s = MOST_IDEAL_TIMES * self.guide.chart.ideal_s + SPARE_S
        self._batch, self._start = pack_trees(self._language, [tree]), Pose(*map(float, mission.start or UNKNOWN))
        self._kernel, blank = _prepared(self._language, profile)
        self._states = blank.copy()
        self._state = self._states.view(np.recarray)[0]
        # These are views, which the kernel keeps up to date.
        self._robot, self.place, self._job = self._state.robot, self._state.robot.place, self._state.robot.job
        self._robot["random_state"] = first_random_state(seed)
        self._job["returns"], self._job["faces_dock"] = mission.returns, mission.faces_dock
        self._call(Outcome(), asks=False)

    def _call(self, outcome: Outcome, asks: bool) -> Any:
        # Any other type, such as an End, would compile it again.
        plain = Outcome._make(
            tuple(map(int, part)) if isinstance(part, tuple | list) else int(part) for part in outcome
        )
        with blaming_own(self._language):
            return self._kernel(self._states, self._batch, self.guide, self._start, plain, asks)

    def senses(self) -> dict[str, float]:
        return dict(zip(self._language.senses, self._state["values"].tolist(), strict=True))

    def step(self, outcome: Outcome) -> Motion | Finish:
        motion, trapped = self._call(outcome, asks=True)
        self.steps, self.leaf = int(self._state["steps"]), int(self._state["node"])
        self.pose = Pose(*(float(self._robot["estimate"][name]) for name in Pose._fields))
        self.pose_on_map = Pose(*(float(self.place[name]) for name in Pose._fields)) if self.place["found"] else None
        if self.place["found"] or self.place["losses"]:
            self.coverage = min(max(1 - self.guide.chart.forgone - float(self._job["left"]), 0.0), 1.0)
        self.is_home = bool(self._job["arrived"])
        if (ending := self._job["ending"]) == DONE:
            return Finish("done" if self._job["recalled"] == CLEAN else "back_at_start", cut_short=False)
        if ending or trapped:
            return Finish("lost" if ending == LOST else "no_way_back" if ending else "stuck", cut_short=True)
        return Motion(*motion)

    def has_swept(self, points_m: Table) -> Mask:
        """Whether this run has most likely done so."""
        chart = self.guide.chart
        swept = self.guide.dirt < MOST_DOUBT * chart.dirt
        return look_up(swept, chart.cell_m, (chart.origin_x_m, chart.origin_y_m), points_m)

    def recall(self) -> bool:
        if self._job["returns"] and not self._job["recalled"]:
            self._job["recalled"] = LIMIT
        return bool(self._job["returns"])
