"""Finds and follows a robot on a map by its bumps and wheel counts: a Gaussian sum filter.

Each hypothesis is an extended Kalman filter of the pose and the three biases. At each step it branches on whether the
last bump twisted the robot, on where in its spread it ends if that is too wide to be sure which wall is met, and on
whether a bump is with something that the map has. Nothing is drawn at random.

A weight is a likelihood over that of knowing nothing, where a bump is about as likely after 0.1 to 1 m as after 1 to
10 m. So the log of their sum is the evidence that a step gives for the hypotheses.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from robot.arithmetic import DEGREE, arc_steps, bearing, bell, direction, wrap
from robot.estimation import kalman
from robot.estimation.contact_model import bumper_likelihood, side_of
from robot.estimation.hypotheses import Hypotheses, add, clear, normalise, prune
from robot.estimation.kalman import HEADING, SIZE, Noise, Step, Travel, X, Y, copy_belief
from robot.maps.clearance import Clearance, gap_at, nearest_vertex
from robot.track import Table

CONTACT_SPACING_M = 0.2
NOWHERE = (1e9, 1e9)
ROOM_TO_BRANCH = 3  # times the hypotheses that are kept

_SCATTER_RAD = 27 * DEGREE  # between the headings that are tried at a contact
_PIECE_M = 0.09  # the deviation of each piece of a split
_MOST_PIECES_A_SIDE = 8
_PROBE_M = 0.08
_LATTICE_M = 0.01  # of overlap, which may come of reading the nearest vertex
# Likelihoods.
_MOVABLE_GONE, _FIXED_GONE = 0.12, 0.003
_CHANGED_AGAIN, _CHANGE_REACH_M = 0.65, 0.9  # near the latest change, a new or missing thing is no surprise
_WALL_DOUBT_PER_M = 6.0  # the longer the way through a wall, the less likely that it has gone
_WELL_INSIDE_M, _CENTRE_INSIDE_RADII = 0.04, -0.9
_SHORTEST_RUN_M, _USUAL_RUN_M = 0.1, 0.8
_BUMP_GAIN = 0.8
_LEAST_SQUARENESS = 0.3


class Workspace(NamedTuple):
    """Compiled code allocates nothing."""

    means: Table
    covariances: Table
    jacobian: Table
    leans: Table

    @classmethod
    def new(cls) -> Self:
        return cls(np.zeros((3, SIZE)), np.zeros((3, SIZE, SIZE)), np.eye(3, SIZE), np.zeros((2, SIZE)))


def scatter(
    into: Hypotheses, clearance: Clearance, bumpers: int, mean: Table, covariance: Table, weight: float
) -> None:
    """Add every pose in which these bumpers could have closed, with the biases of this belief, whose pose is lost."""
    side = side_of(bumpers)
    headings = 3 if side else 1
    covariance[X, X] = covariance[Y, Y] = CONTACT_SPACING_M * CONTACT_SPACING_M / 8
    covariance[HEADING, HEADING] = _SCATTER_RAD * _SCATTER_RAD / 6
    for contact in range(len(clearance.contacts)):
        mean[X], mean[Y] = clearance.contacts[contact, 0], clearance.contacts[contact, 1]
        _, away_x, away_y = gap_at(clearance, clearance.gaps_m, mean[X], mean[Y])
        for number in range(headings):
            mean[HEADING] = wrap(bearing(-away_x, -away_y) - side * (number + 0.85) * _SCATTER_RAD)
            add(into, mean, covariance, weight / headings / len(clearance.contacts), 0, NOWHERE)


def update(
    before: Hypotheses, after: Hypotheses, most: int, clearance: Clearance, step: Step, noise: Noise, space: Workspace
) -> float:
    """Fill `after` with the `most` likeliest that follow from `before`. Returns the likelihood of the step."""
    clear(after, ROOM_TO_BRANCH * most)
    mean, covariance = space.means[0], space.covariances[0]
    twist_share = noise.twist_share * step.after_bump
    for parent in range(before.tallies[0].count):
        note = before.notes[parent]
        for twist in (0, -1, 1):
            weight = note.weight * (twist_share / 2 if twist else 1 - twist_share)
            if weight >= after.tallies[0].least_weight:
                copy_belief(before.means[parent], before.covariances[parent], mean, covariance)
                mean[HEADING] += twist * math.sqrt(noise.rad2_per_twist)
                covariance[HEADING, HEADING] += (
                    kalman.turn_variance(step, noise) + abs(twist) * noise.rad2_per_twist / 2
                )
                _branch(after, clearance, step, noise, space, weight, parent, (note.change_x_m, note.change_y_m))
    prune(after, most)
    return normalise(after) * math.sqrt(1 + abs(step.distance_m) / _USUAL_RUN_M)


def _widest_lean(covariance: Table, jacobian: Table, leans: Table) -> float:
    """The variance of the step's end in the direction where it is greatest. The first lean becomes its P H'."""
    xx, xy, yy = 0.0, 0.0, 0.0
    for row in range(SIZE):
        with_x, with_y = 0.0, 0.0
        for column in range(SIZE):
            with_x += covariance[row, column] * jacobian[X, column]
            with_y += covariance[row, column] * jacobian[Y, column]
        leans[0, row], leans[1, row] = with_x, with_y
        xx, xy, yy = xx + jacobian[X, row] * with_x, xy + jacobian[X, row] * with_y, yy + jacobian[Y, row] * with_y
    variance = (xx + yy) / 2 + math.sqrt((xx - yy) * (xx - yy) / 4 + xy * xy)
    x, y = (variance - yy, xy) if xx > yy else (xy, variance - xx)
    length = math.sqrt(x * x + y * y) + 1e-30
    for row in range(SIZE):
        leans[0, row] = (leans[0, row] * x + leans[1, row] * y) / length
    return variance


def _branch(
    after: Hypotheses,
    clearance: Clearance,
    step: Step,
    noise: Noise,
    space: Workspace,
    weight: float,
    parent: int,
    change_m: tuple[float, float],
) -> None:
    """Split the workspace's first belief into pieces, move each, and add what the step's end makes of it."""
    mean, covariance, lean = space.means[0], space.covariances[0], space.leans[0]
    piece, touched, touched_covariance = space.means[1], space.means[2], space.covariances[2]
    way = kalman.travel(mean, step)
    kalman.fill_jacobian(space.jacobian, mean, step, way)
    variance = _widest_lean(covariance, space.jacobian, space.leans)
    piece_m = max(_PIECE_M, math.sqrt(variance) * 1.2 / _MOST_PIECES_A_SIDE)
    between = variance - piece_m * piece_m  # the variance of the pieces' means
    pieces = int(math.sqrt(between) * 1.2 / piece_m + 0.5) if between > piece_m * piece_m else 0
    if pieces:
        kalman.correct(mean, covariance, lean, 0.0, variance * variance / between)
        weight *= 2 * piece_m / math.sqrt(math.tau * between)
    kalman.propagate(covariance, space.jacobian, mean, step, way, noise)
    slack_m2 = noise.wall_m2 + min((covariance[X, X] + covariance[Y, Y]) / 4, _PIECE_M * _PIECE_M)
    for number in range(-pieces, pieces + 1):
        offset_m = 2 * piece_m * number
        for row in range(SIZE):
            piece[row] = mean[row] + lean[row] * offset_m / variance
        share = weight * bell(offset_m * offset_m / between) if number else weight
        x_m, y_m, piece_way = piece[X], piece[Y], kalman.travel(piece, step) if number else way
        kalman.arrive(piece, piece_way)
        apart_x_m, apart_y_m = piece[X] - change_m[0], piece[Y] - change_m[1]
        is_near = apart_x_m * apart_x_m + apart_y_m * apart_y_m < _CHANGE_REACH_M * _CHANGE_REACH_M
        gone, vertex = _CHANGED_AGAIN if is_near else _MOVABLE_GONE, nearest_vertex(clearance, piece[X], piece[Y])
        by_movable, here_m = clearance.gaps_m[vertex] < clearance.fixed_gaps_m[vertex], (piece[X], piece[Y])
        inside = by_movable and clearance.gaps_m[vertex] < -_WELL_INSIDE_M
        for is_fixed in range(1 + by_movable if step.bumpers else 0):
            gaps_m = clearance.fixed_gaps_m if is_fixed else clearance.gaps_m
            gap_m, away_x, away_y = gap_at(clearance, gaps_m, piece[X], piece[Y])
            gap_m2 = kalman.variance_along(covariance, away_x, away_y) + noise.wall_m2
            mapped = share * mapped_bump(step, piece[HEADING], gap_m, gap_m2, away_x, away_y)
            if mapped >= after.tallies[0].least_weight:
                copy_belief(piece, covariance, touched, touched_covariance)
                kalman.touch(touched, touched_covariance, space.leans[1], gap_m, away_x, away_y, noise.wall_m2)
                touched[HEADING] = wrap(touched[HEADING])
                mapped *= _passage(clearance, x_m, y_m, piece_way, touched, slack_m2, gone)
                add(after, touched, touched_covariance, mapped, parent, here_m if is_fixed and inside else change_m)
        if step.bumpers:
            share *= _CHANGED_AGAIN if is_near else noise.unmapped
        if share >= after.tallies[0].least_weight:
            share *= _passage(clearance, x_m, y_m, piece_way, piece, slack_m2, gone)
            add(after, piece, covariance, share, parent, here_m if step.bumpers or inside else change_m)


def mapped_bump(step: Step, heading_rad: float, gap_m: float, gap_m2: float, away_x: float, away_y: float) -> float:
    """The likelihood of a bump with the nearest obstacle. `gap_m2` is the gap's variance."""
    cosine, sine = direction(heading_rad + step.facing_rad)
    ahead, leftward = -(away_x * cosine + away_y * sine), away_x * sine - away_y * cosine
    per_m = bell(gap_m * gap_m / gap_m2) / math.sqrt(gap_m2) * max(ahead, _LEAST_SQUARENESS)
    return (
        _BUMP_GAIN * per_m * (abs(step.distance_m) + _SHORTEST_RUN_M) * bumper_likelihood(step.bumpers, ahead, leftward)
    )


def _passage(
    clearance: Clearance, x_m: float, y_m: float, way: Travel, end: Table, slack_m2: float, gone: float
) -> float:
    """The likelihood that nothing was met on the way from x, y, which is sheared to arrive at `end`.

    `gone` is the likelihood that a movable thing is no longer there.
    """
    probes = int(abs(way.length_m) / _PROBE_M) + 1
    dx_m, dy_m, cosine, sine = arc_steps(way.set_off_rad, way.length_m / probes, way.bend_rad / probes)
    shear_x_m, shear_y_m = (end[X] - x_m - way.dx_m) / probes, (end[Y] - y_m - way.dy_m) / probes
    any_m, fixed_m, inside_m = 0.0, 0.0, 0.0
    for _ in range(probes):
        x_m, y_m = x_m + dx_m + shear_x_m, y_m + dy_m + shear_y_m
        dx_m, dy_m = dx_m * cosine - dy_m * sine, dx_m * sine + dy_m * cosine
        vertex = nearest_vertex(clearance, x_m, y_m)
        if clearance.gaps_m[vertex] < -_LATTICE_M:
            any_m = max(any_m, -_LATTICE_M - np.float64(clearance.gaps_m[vertex]))
            if clearance.fixed_gaps_m[vertex] < -_LATTICE_M:
                fixed_m = max(fixed_m, -_LATTICE_M - np.float64(clearance.fixed_gaps_m[vertex]))
                inside_m += _PROBE_M * (clearance.fixed_gaps_m[vertex] < _CENTRE_INSIDE_RADII * clearance.radius_m)
    if not any_m:
        return 1.0
    past_fixed = max(_FIXED_GONE, bell(fixed_m * fixed_m / slack_m2)) * bell(_WALL_DOUBT_PER_M * inside_m)
    return min(max(gone, bell(any_m * any_m / slack_m2)), past_fixed)
