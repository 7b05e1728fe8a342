"""One map from many logs: the laps of one are closed, and the others are laid on it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from robot.errors import InputError, note
from robot.estimation.kalman import HEADING
from robot.estimation.motion_model import MotionModel
from robot.maps.plan import FloorPlan
from robot.motion import Pose
from robot.profile import RobotProfile
from robot.track import Track
from sim.localising.searching import ROUGH_TIMES, assumed_drift, usual_assumption
from sim.mapping.adding import Part, followed_on, lay_on
from sim.mapping.chords import Chords, trail_nodes
from sim.mapping.docking import with_dock, without_force_fields
from sim.mapping.graph import Graph
from sim.mapping.laps import close_laps
from sim.mapping.painting import paint
from sim.mapping.tightening import LEAST_SQUARENESS, NARROW_GATES_M, WIDE_GATES_M, Ties, tighten
from sim.maps.clearance import measure_clearance
from sim.maps.reach import Reach
from sim.maps.rooms import split_into_rooms

MOST_LEGS = 100_000  # of one log: about a day
MOST_SURVEY_BUMPS = 3000  # the search for laps grows with their square
# Fitting runs together takes far longer with each one more, so later ones lie as the filter places them.
MOST_CORE_LEGS, MOST_CORE_RUNS = 6000, 4
MOST_SURVEYS_TRIED, MUCH_MORE, LEAST_CHORDS = 3, 1.1, 20
CALIBRATED_GAIN_ERROR = 0.04
WALL_M = 0.03  # between two passes along one wall
# A survey is trusted by the share of its bumps that lie within so many WALL_M of another pass, and by its Painting.
LEAST_TIED_SHARE, TIED_WALLS = 0.25, 3
LEAST_OUTLINE_SHARE, MOST_CONFLICT_SHARE = 0.85, 0.09
LEAST_PLACED_SHARE, NOTED_PLACED_SHARE = 0.35, 0.9  # of the bumps of another log
FEW_BUMPS, NOOK_M = 60, 2.8  # a run in a nook fits many a nook
SURVEY_AGAIN = "Make a survey with `evosweep run surveyor`, let it end by itself, and map its log"


class Outing(NamedTuple):
    """What a map takes from a log."""

    name: str
    track: Track
    undock_mm: int  # how far it drove from its dock before the first leg, or 0 if it began elsewhere


class _Placed(NamedTuple):
    outing: int
    is_start: bool  # of that outing


def _surveyed(outing: Outing, robot: RobotProfile) -> tuple[Graph, int] | None:
    """With its laps closed, if they close, and its pixels of floor. If need be, it allows for a rough robot."""
    track = outing.track.part(0, int(np.searchsorted((outing.track.end > 0).cumsum(), MOST_SURVEY_BUMPS)) + 1)
    for roughness in (1, ROUGH_TIMES):
        graph = close_laps(Graph.of_run(track, MotionModel(assumed_drift(robot), roughness)), roughness * WALL_M)
        if graph is None or len(Chords.of(graph).starts) < LEAST_CHORDS:
            continue
        gates_m = np.multiply(WIDE_GATES_M, math.sqrt(roughness)).tolist()
        loose = tighten(graph, gates_m)
        is_calibrated = abs(loose.turn_gain - 1) < CALIBRATED_GAIN_ERROR
        graph = tighten(replace(graph, is_calibrated=True), gates_m) if is_calibrated else loose
        tied = np.unique(Ties.find(graph, Chords.of(graph), TIED_WALLS * roughness * WALL_M).nodes)
        plan, outline_share, conflict_share = paint(outing.name, [graph], robot.radius_m)
        is_tied = len(tied) >= LEAST_TIED_SHARE * len(trail_nodes(graph))
        if is_tied and outline_share >= LEAST_OUTLINE_SHARE and conflict_share <= MOST_CONFLICT_SHARE:
            return graph, int(plan.free.sum())
    return None


def _squared_up(graph: Graph) -> Graph:
    """The survey starts at the origin and faces along x, or as near to that as lays the walls along the axes."""
    graph = graph.turned(-graph.poses[0, HEADING])
    axis_rad, squareness = Chords.of(graph).lines(graph).axis(graph)
    return graph.turned(-axis_rad) if squareness > LEAST_SQUARENESS else graph


def _best_survey(outings: Sequence[Outing], robot: RobotProfile) -> tuple[int, Graph]:
    """Of the logs that most follow walls: the first, unless one of the latest went round much more floor."""
    model, best, most_floor = MotionModel(assumed_drift(robot)), None, 0
    following = [len(Chords.of(Graph.of_run(track, model)).starts) / len(track.end) for _, track, _ in outings]
    first, *later = (number for number, share in enumerate(following) if share >= 0.8 * max(following))
    for number in (first, *later[1 - MOST_SURVEYS_TRIED :]):
        if (survey := _surveyed(outings[number], robot)) and survey[1] > MUCH_MORE * most_floor:
            best, most_floor = (number, _squared_up(survey[0])), survey[1]
    if best:
        return best
    names = outings[0].name + " and the other logs" * (len(outings) > 1)
    raise InputError(f"{names}: no lap of the walls can be closed, so a map would be wrong. {SURVEY_AGAIN}.")


class _Maker:
    def __init__(self, outings: Sequence[Outing], robot: RobotProfile) -> None:
        self._outings, self._robot = outings, robot
        self.survey, self._core = _best_survey(outings, robot)
        self._in_core, self._others = [_Placed(self.survey, True)], list[tuple[_Placed, Graph]]()
        self._measure()
        if len((track := outings[self.survey].track).end) > len(self._core.runs):
            self._refit(followed_on(self._clearance, track, self._assumptions[-1], self._core))

    def _refit(self, graph: Graph) -> None:
        self._core = _squared_up(tighten(replace(graph, is_calibrated=self._core.is_calibrated), NARROW_GATES_M))
        self._measure()

    def _runs(self) -> list[tuple[_Placed, Graph]]:
        core = [(placed, self._core.run(number)) for number, placed in enumerate(self._in_core)]
        return sorted(core + self._others, key=lambda pair: pair[0].outing)

    def _plan(self) -> FloorPlan:
        seats = self._seats()
        runs = [without_force_fields(run, seats) for _, run in self._runs()]
        return paint(self._outings[self.survey].name, runs, self._robot.radius_m).plan

    def _measure(self) -> None:
        reach = Reach(self._plan(), self._robot.radius_m, self._robot.swath_m)
        # Allowing for a rough robot weakens the evidence, so that comes second, even if the survey needed it.
        usual, fitted = (
            usual_assumption(reach.plan, model, self._core.turn_gain)
            for model in (MotionModel(assumed_drift(self._robot)), self._core.model)
        )
        self._clearance = measure_clearance(reach)
        self._assumptions = [usual] if usual.noise == fitted.noise else [usual, fitted]

    def _parts(self, outing: Outing) -> list[Part]:
        """What is sure of it. Raises InputError if it is of another home."""
        name, track, _ = outing
        bumps = max(int(np.count_nonzero(track.end)), 1)

        def share(parts: list[Part]) -> float:
            return sum(int(part.run.met.sum()) for part in parts) / bumps

        tries = (lay_on(self._clearance, track, assumption, self._core.model) for assumption in self._assumptions)
        found = next((parts for parts in tries if share(parts) >= LEAST_PLACED_SHARE), [])
        if not found and bumps >= FEW_BUMPS:
            raise InputError(
                f"{name}: this run cannot be found on the map that {self._outings[self.survey].name} gives, so it is "
                "most likely of another home. Leave it out. If the home has changed, start again with a new survey."
            )
        sure = [part for part in found if part.span_m > NOOK_M]
        if not sure:
            note("%s is too short, or keeps too much to one place, to be found on the map. It is left out.", name)
        elif share(sure) < NOTED_PLACED_SHARE:
            note("%s: only %.0f%% of this run was found on the map, and the rest is left out.", name, 100 * share(sure))
        return sure

    def add(self, number: int) -> None:
        parts = self._parts(self._outings[number])
        placed, runs = [_Placed(number, part.traces[0].first <= 1) for part in parts], [part.run for part in parts]
        if runs and len(self._core.runs) < MOST_CORE_LEGS and len(self._in_core) < MOST_CORE_RUNS:
            self._in_core += placed
            self._refit(reduce(Graph.joined, runs, self._core))
        else:
            self._others += zip(placed, runs, strict=True)

    def _seats(self) -> list[Pose]:
        """Where each run that left a dock had stood on it."""
        starts = ((Pose(*run.poses[0].tolist()), placed) for placed, run in self._runs() if placed.is_start)
        undocked = ((start, self._outings[placed.outing].undock_mm) for start, placed in starts)
        return [start.moved(0, -undock_mm, 0) for start, undock_mm in undocked if undock_mm]

    def finish(self) -> FloorPlan:
        if not self._core.is_calibrated:
            name, error = self._outings[self.survey].name, abs(self._core.turn_gain - 1)
            note(
                "%s: the robot's turns seem to be %.0f%% off. After `evosweep calibrate` it maps better.",
                name,
                100 * error,
            )
        plan = self._plan()
        plan = (with_dock(plan, seats[-1], self._robot.radius_m) if (seats := self._seats()) else plan).cropped()
        return replace(plan, zones=split_into_rooms(plan))


def make_map(outings: Sequence[Outing], robot: RobotProfile, on_done: Callable[[int], object]) -> FloorPlan:
    """They are in the order of time, and `on_done` is told how many have been used. Raises InputError."""
    for name, track, _ in outings:
        if len(track.end) > MOST_LEGS:
            raise InputError(f"{name}: it has more than the limit of {MOST_LEGS:,} motions. Leave it out.")
        if not track.distance_mm.any():
            raise InputError(f"{name}: the robot never drove in this run, so it shows no floor. Leave it out.")
    maker = _Maker(outings, robot)
    for done, number in enumerate((number for number in range(len(outings)) if number != maker.survey), 1):
        on_done(done)
        maker.add(number)
    plan = maker.finish()
    on_done(len(outings))
    return plan
