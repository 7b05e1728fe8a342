"""Ties each bump to the walls that other passes met, and straight walls to the home's axes if it has any."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.spatial import KDTree

from robot.arithmetic import DEGREE
from robot.track import Integers
from sim.mapping.chords import Chords, facings, trail_nodes
from sim.mapping.graph import Graph, Terms, along

# A bump is tied to chords within this, at each step.
WIDE_GATES_M = (0.35, 0.3, 0.25, 0.2, 0.15, 0.12, 0.1, 0.1)
NARROW_GATES_M = WIDE_GATES_M[3:]
LEAST_SQUARENESS = 0.45

_NEIGHBOURS, _SAME_PASS_LEGS = 10, 6
# A chord's slant is partly chance, so tighter ties would keep two passes from sliding along each other.
_WALL_M, _SOFT = 0.07, 1.5  # a deviation from a chord, and how many of them are usual
_BUMP_M, _LIKE_COSINE = 0.1, 0.5  # a deviation from another bump, which must face much the same way
_LINE_M, _LINE_RAD, _LINE_SOFT = 0.03, 1.0 * DEGREE, 3.0  # of a line from an axis
_SLACK_RAD_PER_M = 0.3  # of the gate


class Ties(NamedTuple):
    """Bumps, each with a chord of another pass that it lies on."""

    nodes: Integers
    chords: Chords

    @classmethod
    def find(cls, graph: Graph, chords: Chords, gate_m: float) -> Self:
        nodes, places, ways = trail_nodes(graph), graph.places, chords.ways(graph)
        middles, bumps = (each[:, None].view(float) for each in (places[chords.starts] + ways / 2, places[nodes]))
        near = KDTree(middles).query(bumps, list(range(1, min(_NEIGHBOURS, len(ways)) + 1)))[1]
        units, nodes = (ways / abs(ways))[near], np.broadcast_to(nodes[:, None], near.shape)
        offsets = (places[nodes] - places[chords.starts[near]]) / units
        is_tie = (abs(offsets.imag) < gate_m) & (abs(2 * offsets.real - abs(ways)[near]) < abs(ways)[near] + 0.02)
        is_tie &= ((facings(graph)[nodes] / units).imag < -0.1) & (abs(nodes - chords.starts[near]) > _SAME_PASS_LEGS)
        return cls(nodes[is_tie], Chords(chords.starts[near[is_tie]], chords.ends[near[is_tie]]))

    def terms(self, graph: Graph) -> Terms:
        (starts, ends), ways = self.chords, self.chords.ways(graph)
        shares, normals = (graph.places[self.nodes] - graph.places[starts]) / ways, 1j * ways / abs(ways)
        parts = [
            *along(self.nodes, normals),
            *along(starts, (shares.real - 1) * normals),
            *along(ends, -shares.real * normals),
        ]
        terms = Terms.of(shares.imag * abs(ways), _WALL_M, *parts)
        # A bump's own error is in each of its ties.
        return terms.softened(_SOFT).times(1 / np.sqrt(np.bincount(self.nodes)[self.nodes], dtype=float))


def _gathering(graph: Graph, tied: Integers, gate_m: float) -> list[Terms]:
    """Draws each other bump to the nearest like it from another pass. Nothing else holds a run among clutter."""
    nodes, facing = trail_nodes(graph), facings(graph)
    places, loose = graph.places[nodes, None].view(float), ~np.isin(nodes, tied)
    apart_m, near = KDTree(places).query(places[loose], list(range(1, min(_NEIGHBOURS, len(nodes)) + 1)))
    ours, theirs = nodes[loose], nodes[near]
    is_like = (apart_m < gate_m + _BUMP_M) & (abs(theirs - ours[:, None]) > _SAME_PASS_LEGS)
    is_like &= (facing[theirs] / facing[ours, None]).real > _LIKE_COSINE
    has_like = is_like.any(axis=1)
    ours, theirs = ours[has_like], theirs[has_like, is_like.argmax(axis=1)[has_like]]
    into, apart = facing[ours] + facing[theirs], graph.places[ours] - graph.places[theirs]
    return [
        Terms.of((apart / axis).real, deviation_m, *along(ours, axis), *along(theirs, -axis)).softened(_SOFT)
        for axis, deviation_m in ((into / abs(into), _BUMP_M), (1j * into / abs(into), 3 * _BUMP_M))
    ]


def _squaring(graph: Graph, lines: Chords, axis_rad: float, slack_rad: float) -> Terms:
    """A line that is far from both axes counts for nothing (Geman and McClure)."""
    ways = lines.ways(graph)
    errors_rad, turning = np.angle((ways * np.exp(-1j * axis_rad)) ** 4) / 4, 1j * ways / abs(ways) ** 2
    own_rad = np.hypot(_LINE_M / abs(ways), _LINE_RAD)
    terms = Terms.of(
        errors_rad, np.hypot(own_rad, slack_rad / 2), *along(lines.ends, turning), *along(lines.starts, -turning)
    )
    return terms.times(1 / (1 + np.square(errors_rad / np.hypot(_LINE_SOFT * own_rad, slack_rad))))


def tighten(graph: Graph, gates_m: Sequence[float]) -> Graph:
    """It must have some chords."""
    chords = Chords.of(graph)
    lines = chords.lines(graph)
    for number, gate_m in enumerate(gates_m):
        ties, (axis_rad, squareness) = Ties.find(graph, chords, gate_m), lines.axis(graph)
        terms = [ties.terms(graph), *_gathering(graph, ties.nodes, gate_m)]
        if number and squareness > LEAST_SQUARENESS and lines.square_corners(graph) > 0:
            terms.append(_squaring(graph, lines, axis_rad, _SLACK_RAD_PER_M * (gate_m - gates_m[-1])))
        graph = graph.improved(terms)
    return graph
