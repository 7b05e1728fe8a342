"""Refines a trace with all of its bumps, later ones too, and fits the noise: an iterated Rauch-Tung-Striebel smoother.

Each pass works on departures from the last one's means. It then weighs each bump and each twist afresh, by how well
all the others predict it.
"""

import math
from typing import NamedTuple

import numpy as np

from robot.arithmetic import wrap
from robot.estimation import kalman
from robot.estimation.kalman import HEADING, SIZE, Noise, X, Y
from robot.estimation.map_filter import mapped_bump
from robot.maps.clearance import Clearance, gap_at
from robot.track import Table
from sim.compiling import kernel
from sim.localising.following import Steps, Trace

_FIRST_COVARIANCE = np.diag(np.square([0.3, 0.3, 0.3, 0.1, 0.1, 0.2]))
LEAST_WALL_M2 = 0.01**2
_TRACED_M2 = 0.015**2  # a trace lies about this near to each wall that it took to be touched

_Strain = tuple[Table, Table]  # how hard the bumps pull on each leg's error, and the expected square of that

_PASS = np.dtype(
    [(name, float, SIZE) for name in ("predicted", "filtered")]
    + [(name, float, (SIZE, SIZE)) for name in ("predicted_covariance", "filtered_covariance", "jacobian")]
    + [(name, float, 3) for name in ("by_bend", "chord_m")]
    + [("away", float, 2)]
    + [(name, float) for name in ("gap_m", "gap_m2", "mapped", "twisted")]  # the last two are probabilities
    + [(name, float) for name in ("blind_x_m", "blind_y_m", "blind_m2")]  # as all other bumps would have it
)


class Effort(NamedTuple):
    passes: int
    prior_legs: float  # the noise that was assumed counts as much as this many telling legs


FOR_PATH, FOR_NOISE = Effort(6, 10), Effort(60, 1)


class Smoothed(NamedTuple):
    """A row for each leg of a trace."""

    means: Table
    covariances: Table
    turn_errors_rad: Table  # by which each leg set off on another heading than its turn gives
    mapped: Table  # the probability that a bump was with something on the map
    gaps_m: Table
    noise: Noise


@kernel
def _filter(clearance: Clearance, steps: Steps, means: Table, noise: Noise, rows: np.recarray) -> None:
    departure, covariance, lean, mean = np.zeros(SIZE), _FIRST_COVARIANCE.copy(), np.empty(SIZE), np.empty(SIZE)
    for leg in range(len(steps)):
        step, row = steps[leg], rows[leg]
        if leg:
            way = kalman.travel(means[leg - 1], step)
            kalman.fill_jacobian(row.jacobian, means[leg - 1], step, way)
            covariance[HEADING, HEADING] += kalman.turn_variance(step, noise) + row.twisted * noise.rad2_per_twist
            kalman.propagate(covariance, row.jacobian, means[leg - 1], step, way, noise)
            row.by_bend[X], row.by_bend[Y], row.by_bend[HEADING] = way.dx_by_bend_m, way.dy_by_bend_m, 1
            row.chord_m[X], row.chord_m[Y] = way.dx_m, way.dy_m
            for place in range(SIZE):
                mean[place] = means[leg - 1, place]
            kalman.arrive(mean, way)
            for place in range(SIZE):
                mean[place] -= means[leg, place]
                mean[place] = wrap(mean[place]) if place == HEADING else mean[place]
                for inner in range(SIZE):
                    mean[place] += row.jacobian[place, inner] * departure[inner]
            departure, mean = mean, departure
        kalman.copy_belief(departure, covariance, row.predicted, row.predicted_covariance)
        if step.bumpers:
            likelihood = -1.0
            for gaps_m in (clearance.gaps_m, clearance.fixed_gaps_m):
                gap_m, x, y = gap_at(clearance, gaps_m, means[leg, X], means[leg, Y])
                blind_gap_m = gap_m + x * row.blind_x_m + y * row.blind_y_m
                other = mapped_bump(step, means[leg, HEADING], blind_gap_m, row.blind_m2 + noise.wall_m2, x, y)
                if other > likelihood:
                    likelihood, row.gap_m, row.away[X], row.away[Y] = other, gap_m, x, y
            row.mapped = likelihood / (likelihood + noise.unmapped) + 1e-9
            # Such that it moves the robot by that share of what a sure bump would, however vague the rest leave it.
            row.gap_m2 = (noise.wall_m2 + row.blind_m2) / row.mapped - row.blind_m2
            gap_m = row.gap_m + row.away[X] * departure[X] + row.away[Y] * departure[Y]
            kalman.touch(departure, covariance, lean, gap_m, row.away[X], row.away[Y], row.gap_m2)
        kalman.copy_belief(departure, covariance, row.filtered, row.filtered_covariance)


def _apply(matrices: Table, vectors: Table) -> Table:
    return np.asarray((matrices @ vectors[..., None])[..., 0])


def _form(vectors: Table, matrices: Table) -> Table:
    """v' M v, over as many places as v has."""
    size = vectors.shape[1]
    return np.asarray((vectors * _apply(matrices[:, :size, :size], vectors)).sum(axis=1))


def _backward_pass(rows: np.recarray, precisions: Table) -> tuple[Table, Table]:
    gains = rows.filtered_covariance[:-1] @ rows.jacobian[1:].swapaxes(1, 2) @ precisions[1:]
    departures, covariances = rows.filtered.copy(), rows.filtered_covariance.copy()
    departures[:-1] -= _apply(gains, rows.predicted[1:])
    covariances[:-1] -= gains @ rows.predicted_covariance[1:] @ gains.swapaxes(1, 2)
    for leg in reversed(range(len(gains))):
        gain = gains[leg]
        departures[leg] += gain @ departures[leg + 1]
        covariances[leg] += gain @ covariances[leg + 1] @ gain.T
    return departures, covariances


def _refitted(variance: float, assumed: float, prior_legs: float, amounts: Table, strain: _Strain) -> float:
    """A step towards the likeliest variance for each unit of amount, at which the pulls are as large as expected."""
    pulls, stiffnesses = strain
    seen, expected = variance * (amounts @ pulls**2), variance * (amounts @ stiffnesses)
    return float((variance * seen + prior_legs * assumed) / (expected + prior_legs))


def smooth(clearance: Clearance, all_steps: Steps, trace: Trace, effort: Effort) -> Smoothed:
    steps, means, assumed = all_steps[trace.first : trace.stop], trace.means.copy(), trace.noise
    rows, noise, driven_m = np.zeros(len(steps), _PASS).view(np.recarray), assumed, np.abs(steps.distance_m)
    rows.jacobian, rows.blind_m2, rows.twisted = np.eye(SIZE), _TRACED_M2, 3 * noise.twist_share * steps.after_bump
    rows.gap_m2 = np.inf  # where there is no bump
    for _ in range(effort.passes):
        _filter(clearance, steps, means, noise, rows)
        precisions = np.linalg.inv(rows.predicted_covariance)
        departures, covariances = _backward_pass(rows, precisions)
        means += departures
        pull, stiffness = (
            _apply(precisions, departures - rows.predicted),
            precisions - precisions @ covariances @ precisions,
        )
        turn, bend, stretch = (
            ((way * pull[:, :3]).sum(axis=1), _form(way, stiffness).clip(0))
            for way in (rows.jacobian[:, :3, HEADING], rows.by_bend, rows.chord_m)
        )
        twist_rad2 = rows.twisted * noise.rad2_per_twist
        turn_errors_rad = turn[0] * (kalman.turn_variance(steps, noise) + twist_rad2)
        rows.twisted, twists_rad2, turn = _twists(*turn, twist_rad2, steps, noise)
        gaps_m, wall = _leave_each_bump_out(rows, departures, covariances)
        twists, prior = rows.twisted.sum(), effort.prior_legs
        noise = Noise(
            _refitted(noise.rad2_per_rad, assumed.rad2_per_rad, prior, np.abs(steps.turn_rad), turn),
            _refitted(noise.rad2_per_m, assumed.rad2_per_m, prior, driven_m, bend),
            _refitted(noise.rad2_per_bump, assumed.rad2_per_bump, prior, steps.after_bump, turn),
            float((rows.twisted @ twists_rad2 + prior * assumed.rad2_per_twist) / (twists + prior)),
            float((twists + prior * assumed.twist_share) / (steps.after_bump.sum() + prior)),
            _refitted(noise.m2_per_m, assumed.m2_per_m, prior, 1 / driven_m.clip(1e-3), stretch),
            max(_refitted(noise.wall_m2, assumed.wall_m2, prior, np.ones(len(steps)), wall), LEAST_WALL_M2),
            noise.unmapped,
        )
    return Smoothed(means, covariances, turn_errors_rad, rows.mapped.copy(), gaps_m, noise)


def _twists(
    pulls: Table, stiffnesses: Table, allowed_rad2: Table, steps: Steps, noise: Noise
) -> tuple[Table, Table, _Strain]:
    """The probability of a twist before each leg, its mean square if there was one, and the strain on the rest."""
    pulls, stiffnesses = np.array([pulls, stiffnesses]) / (1 - allowed_rad2 * stiffnesses).clip(
        1e-6
    )  # with none allowed
    eased = 1 / (1 + noise.rad2_per_twist * stiffnesses)
    left_rad2 = noise.rad2_per_twist * eased
    log_odds = (np.log(eased) + pulls**2 * left_rad2) / 2 + math.log(noise.twist_share / (1 - noise.twist_share + 1e-9))
    twisted = steps.after_bump * (1 + np.tanh(log_odds / 2)) / 2
    strain = pulls * np.sqrt(1 - twisted + twisted * eased**2), stiffnesses * (1 - twisted + twisted * eased)
    return twisted, left_rad2 + (pulls * left_rad2) ** 2, strain


def _leave_each_bump_out(rows: np.recarray, departures: Table, covariances: Table) -> tuple[Table, _Strain]:
    """Note where the others would put each. Returns the gaps, and the pull and stiffness of the walls' places."""
    gaps_m, trust = rows.gap_m + (rows.away * departures[:, :HEADING]).sum(axis=1), 1 / rows.gap_m2
    along_m2 = _form(rows.away, covariances)
    others_share = (1 - along_m2 * trust).clip(1e-3)
    shifts_m = _apply(covariances[:, :HEADING, :HEADING], rows.away) * (gaps_m * trust / others_share)[:, None]
    (rows.blind_x_m, rows.blind_y_m), rows.blind_m2 = shifts_m.T, along_m2 / others_share
    return gaps_m, (gaps_m * trust, trust * others_share * rows.mapped)
