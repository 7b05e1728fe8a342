"""Closes the laps of one run, with nothing known of the home."""

import math
from typing import NamedTuple

import numpy as np

from robot.estimation.kalman import HEADING
from robot.track import Integers, Table
from sim.mapping.chords import Chords, trail_nodes
from sim.mapping.graph import Graph, Terms, along
from sim.mapping.revisits import LEAST_LOOP, Revisit, find_revisits

_SAME_M, _SAME_RAD, _EVERY = 0.2, 0.15, 4  # deviations of a revisit, at every so many of its bumps
_FIRST_DOUBT_TURNS, _DOUBT_TURNS = 1.2, 0.3  # that drift may have added, before any revisit is taken and after
_CROSSING_M, _LONG_EVIDENCE = 0.8, 25.0
# Effort: the revisits that may come first, the beginnings that are completed, and the fits tried for each.
_FIRST_REVISITS, _BEGINNINGS, _MOST_TRIALS = 3, 2, 10
# Merit, as the log of a likelihood.
_WORTH = 0.35  # of each unit of a revisit's evidence, whose bumps are not independent
_LINK_COST, _MOST_STRAIN = 0.5, 6.0  # what a true link costs, and what a revisit may cost beyond its worth
_CORNER_WORTH, _SQUARE_WORTH, _LAP_WORTH = 6.0, 80.0, 10.0


class _Links(NamedTuple):
    later: Integers
    earlier: Integers
    turns_rad: Table  # between their headings

    def terms(self, graph: Graph, by_place: bool = True) -> list[Terms]:
        later, earlier, apart = self.later, self.earlier, graph.places[self.later] - graph.places[self.earlier]
        errors_rad = graph.poses[later, HEADING] - graph.poses[earlier, HEADING] - self.turns_rad
        terms = [Terms.of(errors_rad, _SAME_RAD, (3 * later + HEADING, 1), (3 * earlier + HEADING, -1))]
        for axis in (np.array(1 + 0j), np.array(1j))[: 2 * by_place]:
            terms.append(Terms.of((apart / axis).real, _SAME_M, *along(later, axis), *along(earlier, -axis)))
        return terms

    def joined(self, other: _Links) -> _Links:
        return _Links._make(map(np.concatenate, zip(self, other, strict=True)))


def _readings(revisit: Revisit, nodes: Integers, odometry: Graph, graph: Graph, doubt_turns: float) -> list[_Links]:
    """Drift may have added more than half a turn between two passes, so the number of whole turns can be in doubt."""
    some = np.s_[min(_EVERY, len(revisit.later) // 2) :: _EVERY]
    later, earlier = nodes[revisit.later[some]], nodes[revisit.earlier[some]]
    counted_rad, fitted_rad = (each.poses[later, HEADING] - each.poses[earlier, HEADING] for each in (odometry, graph))
    turns_rad = counted_rad + revisit.angles_rad[some]
    turns = float(np.median(fitted_rad - turns_rad)) / math.tau
    wholes = range(round(turns - doubt_turns), round(turns + doubt_turns) + 1)
    return [_Links(later, earlier, turns_rad + math.tau * whole) for whole in wholes]


class _Account(NamedTuple):
    """A fit to some of the revisits."""

    graph: Graph
    links: _Links
    cost: float = 0.0
    evidence: float = 0.0

    def trying(self, new: _Links, evidence: float) -> _Account:
        """Headings come first, since they are linear."""
        graph = self.graph.improved(self.links.terms(self.graph) + new.terms(self.graph, by_place=False))
        links = self.links.joined(new)
        for _ in range(2):
            graph = graph.improved(links.terms(graph))
        return _Account(
            graph, links, graph.cost(links.terms(graph)) - _LINK_COST * len(links.later), self.evidence + evidence
        )

    def merit(self, lines: Chords, square_worth: float) -> float:
        """A wrong account leaves no square walls, and has the robot turn twice or not at all in a lap."""
        has_lap = bool((abs(np.round(self.links.turns_rad / math.tau)) == 1).any())
        return _WORTH * self.evidence - self.cost + square_worth * lines.axis(self.graph)[1] ** 2 + _LAP_WORTH * has_lap


def _completed(account: _Account, revisits: list[Revisit], nodes: Integers, odometry: Graph) -> _Account:
    """With each revisit that does not strain it."""
    trials = 0
    for revisit in revisits:
        readings = _readings(revisit, nodes, odometry, account.graph, _DOUBT_TURNS)
        errors = np.concatenate([terms.errors for terms in readings[0].terms(account.graph)])
        if len(readings) == 1 and errors @ errors < len(errors):
            cost = account.cost + float(errors @ errors) / 2 - _LINK_COST * len(readings[0].later)
            account = _Account(
                account.graph, account.links.joined(readings[0]), cost, account.evidence + revisit.evidence
            )
        elif trials < _MOST_TRIALS:
            trial = min((account.trying(new, revisit.evidence) for new in readings), key=lambda each: each.cost)
            trials += 1
            if trial.cost - account.cost < _MOST_STRAIN + _WORTH * revisit.evidence:
                account = trial
    return account


def _legs_on_walls(odometry: Graph, nodes: Integers, revisits: list[Revisit]) -> int:
    """Until it first crosses the floor after its last long revisit. The short ones that follow are often false."""
    least = min(_LONG_EVIDENCE, revisits[0].evidence)
    last = max(int(nodes[revisit.later[-1]]) for revisit in revisits if revisit.evidence >= least)
    steps = odometry.steps[last + 1 :]
    return last + 1 + int(np.argmax([*((abs(steps.distance_m) > _CROSSING_M) & (abs(steps.arc_rad) < 0.3)), True]))


def close_laps(odometry: Graph, wall_m: float) -> Graph | None:
    """The run until it last leaves the walls that it has lapped, or None if it never came round again.

    `wall_m` is how far one pass along a wall lies from another.
    """
    nodes = trail_nodes(odometry)
    if len(nodes) < 2 * LEAST_LOOP:
        return None
    steps, model, lines = odometry.steps, odometry.model, Chords.of(odometry).lines(odometry)
    gained_rad2 = model.variance(steps.turn_rad, steps.distance_m, steps.after_bump) + odometry.twists_rad2
    revisits = find_revisits(odometry.places[nodes], np.diff(gained_rad2.cumsum()[nodes], prepend=0), wall_m)
    if not revisits:
        return None
    legs = _legs_on_walls(odometry, nodes, revisits)
    revisits = [revisit for revisit in revisits if nodes[revisit.later[-1]] < legs]
    square_worth = min(max(_CORNER_WORTH * lines.square_corners(odometry), 0), _SQUARE_WORTH)
    nothing = _Account(odometry, _Links(nodes[:0], nodes[:0], np.zeros(0)))
    beginnings = [
        (nothing.trying(links, revisit.evidence), revisits[:number] + revisits[number + 1 :])
        for number, revisit in enumerate(revisits[:_FIRST_REVISITS])
        for links in _readings(revisit, nodes, odometry, odometry, _FIRST_DOUBT_TURNS)
    ]
    beginnings.sort(key=lambda pair: -pair[0].merit(lines, square_worth))
    accounts = [_completed(account, rest, nodes, odometry) for account, rest in beginnings[:_BEGINNINGS]]
    best = max([nothing, *accounts], key=lambda account: account.merit(lines, square_worth))
    return best.graph.improved(best.links.terms(best.graph)).run(0, legs) if best.evidence else None
