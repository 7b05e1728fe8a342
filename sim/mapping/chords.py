"""Pieces of wall, as bumps in a row show them. Every place is that of the robot's centre."""

import math
from typing import NamedTuple, Self

import numpy as np

from robot.estimation.contact_model import likeliest_bearing_rad
from robot.estimation.kalman import HEADING
from robot.motion import LEFT_BUMPER
from robot.track import Integers
from sim.mapping.graph import Graph, Points

TRAIL_GAP_M = 0.12
LONGEST_CHORD_M, _MOST_DETOUR, _LEAST_LEAN = 0.6, 1.6, 0.3
_CHANCE_SQUARENESS, _CHANCE_CORNERS = 0.15, 3
_LEAST_LINE_M, _LONGEST_LINE_M, _MOST_BULGE_M = 1.2, 3.0, 0.08


def trail_nodes(graph: Graph) -> Integers:
    """Where it met something, less any that lie close to the one before."""
    nodes, last, places = [], complex(math.inf), graph.places.tolist()
    for node in np.flatnonzero(graph.met).tolist():
        if abs(places[node] - last) > TRAIL_GAP_M:
            nodes.append(node)
            last = places[node]
    return np.array(nodes, int)


def facings(graph: Graph) -> Points:
    """At each node, the rough direction of what it met. A cliff is taken to be on the side of the latest bump."""
    sides, nodes = graph.sides, np.arange(len(graph.ends))
    sides = np.where(graph.steps.bumpers, sides, sides[np.maximum.accumulate(nodes * (sides != 0))])
    return np.asarray(np.exp(1j * (graph.poses[:, HEADING] + sides * likeliest_bearing_rad(LEFT_BUMPER))))


class Chords(NamedTuple):
    """Pairs of nodes that seem to be on one wall, which lies to the right of the way from start to end."""

    starts: Integers
    ends: Integers

    @classmethod
    def of(cls, graph: Graph) -> Self:
        nodes, facing = trail_nodes(graph), facings(graph)
        nodes = nodes[graph.steps.bumpers[nodes] > 0]  # a robot backs off from a cliff
        first, second = nodes[:-1], nodes[1:]
        ways, driven_m = np.diff(graph.places[nodes]), np.diff(abs(graph.steps.distance_m).cumsum()[nodes])
        leftward = ((facing[first] + facing[second]) / 2 * abs(ways) / ways).imag
        is_short = (abs(ways) < LONGEST_CHORD_M) & (driven_m < _MOST_DETOUR * abs(ways) + 0.1)
        is_wall = is_short & (graph.runs[first] == graph.runs[second]) & (abs(leftward) > _LEAST_LEAN)
        return cls(np.where(leftward > 0, second, first)[is_wall], np.where(leftward > 0, first, second)[is_wall])

    def ways(self, graph: Graph) -> Points:
        return np.asarray(graph.places[self.ends] - graph.places[self.starts])

    def lines(self, graph: Graph) -> Chords:
        """Straight runs of them."""
        order = np.argsort(np.where(self.starts < self.ends, self.starts, -self.starts))  # along each wall
        starts, ends, places = self.starts[order].tolist(), self.ends[order].tolist(), graph.places.tolist()

        def is_straight(first: int, last: int) -> bool:
            *points, way = (places[end] - places[starts[first]] for end in ends[first : last + 1])
            bulge_m2 = max(abs((point * way.conjugate()).imag) for point in points)
            return bool(abs(points[-1]) < _LONGEST_LINE_M and bulge_m2 < _MOST_BULGE_M * abs(way))

        lines, first = [], 0
        while first < len(starts):
            last = first
            while last + 1 < len(starts) and starts[last + 1] == ends[last] and is_straight(first, last + 1):
                last += 1
            if last > first and abs(places[ends[last]] - places[starts[first]]) > _LEAST_LINE_M:
                lines.append((starts[first], ends[last]))
                first = last
            first += 1
        return Chords(*np.array(lines, int).reshape(-1, 2).T)

    def axis(self, graph: Graph) -> tuple[float, float]:
        """The direction that most of them lie along or square to, and from 0 to 1 how much they do."""
        ways = self.ways(graph)
        mean = (abs(ways) ** 2 * np.exp(4j * np.angle(ways))).sum() / ((abs(ways) ** 2).sum() + 1e-9)
        return float(np.angle(mean)) / 4, float(abs(mean))

    def square_corners(self, graph: Graph) -> float:
        """Of lines: how many more of their corners are square than chance would have it. Drift hardly changes this."""
        angles_rad = np.diff(np.angle(self.ways(graph)))
        return (
            float((np.cos(4 * angles_rad) - _CHANCE_SQUARENESS)[abs(np.sin(angles_rad)) > 0.5].sum()) - _CHANCE_CORNERS
        )
