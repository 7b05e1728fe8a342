"""Closes the laps of one run, with nothing known of the home."""

import math
from typing import NamedTuple

import numpy as np

from robot.arithmetic import DEGREE
from robot.estimation.kalman import HEADING
from robot.track import Integers, Table
from sim.mapping.chords import Chords, trail_nodes
from sim.mapping.graph import Graph, Terms, along
from sim.mapping.revisits import LEAST_LOOP, Revisit, find_revisits

_SAME_M, _SAME_RAD, _EVERY = 0.2, 0.15, 4  # deviations of a revisit, at every so many of its bumps
_MOST_KICK_RAD, _DOUBT_TURNS = 1.6 * DEGREE, 0.3  # of drift: at each bump, and once a revisit has been taken
_CROSSING_M, _LONG_EVIDENCE = 0.8, 25.0
# Effort: the revisits that may come first, the readings of each, those that are completed, and the fits tried for each.
_FIRST_REVISITS, _FIRST_READINGS, _BEGINNINGS, _MOST_TRIALS = 4, 5, 4, 10
# Merit, as the log of a likelihood.
_WORTH = 0.35  # of each unit of a revisit's evidence, whose bumps are not independent
_RIVAL_MERIT = 50.0  # by which a beginning may trail the best: one that takes two laps for one looks good at first
_LINK_COST, _MOST_STRAIN = 0.5, 6.0  # what a true link costs, and what a revisit may cost beyond its worth
_CORNER_WORTH, _SQUARE_WORTH, _AREA_WORTH = 6.0, 80.0, 15.0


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

    @property
    def turned_rad(self) -> float:
        return float(self.graph.poses[-1, HEADING] - self.graph.poses[0, HEADING])

    def trying(self, new: _Links, evidence: float) -> _Account:
        """Headings come first, since they are linear."""
        graph = self.graph.improved(self.links.terms(self.graph) + new.terms(self.graph, by_place=False))
        links = self.links.joined(new)
        for _ in range(3):
            graph = graph.improved(links.terms(graph))
        return _Account(
            graph, links, graph.cost(links.terms(graph)) - _LINK_COST * len(links.later), self.evidence + evidence
        )

    def merit(self, lines: Chords) -> float:
        """An account that is a turn out curls up or crosses itself, so it goes round less floor and is not square."""
        graph, places = self.graph, self.graph.places - self.graph.places.mean()
        area_m2 = -np.sign(graph.sides.sum()) * (places[:-1].conj() * places[1:]).imag.sum() / 2
        square = min(max(_CORNER_WORTH * lines.square_corners(graph), 0), _SQUARE_WORTH) * lines.axis(graph)[1] ** 2
        return _WORTH * self.evidence - self.cost + square + _AREA_WORTH * math.log(max(area_m2, 1))


def _beginnings(revisit: Revisit, nodes: Integers, odometry: Graph, lines: Chords) -> list[_Account]:
    """Fits to one revisit. A robot that each bump twists can be several turns out in a lap."""
    kicks, guesses = np.append(0, -odometry.sides[:-1]).cumsum(), []
    between = float(np.median(kicks[nodes[revisit.later]] - kicks[nodes[revisit.earlier]])) or 1.0
    for links in _readings(revisit, nodes, odometry, odometry, 0.5 + abs(between) * _MOST_KICK_RAD / math.tau):
        counted_rad = odometry.poses[links.later, HEADING] - odometry.poses[links.earlier, HEADING]
        kick_rad = np.clip(np.median(links.turns_rad - counted_rad) / between, -_MOST_KICK_RAD, _MOST_KICK_RAD)
        graph = odometry.reckoned(float(kick_rad))
        guesses.append((_Account(graph, _Links(nodes[:0], nodes[:0], np.zeros(0)), graph.cost()), links))
    guesses.sort(key=lambda guess: guess[0].cost)
    guesses[2:] = sorted(guesses[2:], key=lambda guess: -guess[0].merit(lines))  # the two of least drift always count
    return [account.trying(links, revisit.evidence) for account, links in guesses[:_FIRST_READINGS]]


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
    # One that spans a single lap leaves less doubt than one that spans several.
    revisits.sort(key=lambda revisit: -revisit.evidence / math.sqrt(revisit.later[0] - revisit.earlier[0]))
    beginnings = [
        (account, revisits[:number] + revisits[number + 1 :])
        for number, revisit in enumerate(revisits[:_FIRST_REVISITS])
        for account in _beginnings(revisit, nodes, odometry, lines)
    ]
    beginnings.sort(key=lambda pair: -pair[0].merit(lines))
    accounts: list[_Account] = []
    for account, rest in beginnings:
        is_new = all(abs(account.turned_rad - other.turned_rad) > math.pi for other in accounts)
        is_rival = account.merit(lines) > beginnings[0][0].merit(lines) - _RIVAL_MERIT
        if is_new and is_rival and len(accounts) < _BEGINNINGS:
            accounts.append(_completed(account, rest, nodes, odometry))
    best = max(accounts, key=lambda account: account.merit(lines))
    is_likely = best.cost < _MOST_STRAIN + _WORTH * best.evidence
    return best.graph.improved(best.links.terms(best.graph)).run(0, legs) if is_likely else None
