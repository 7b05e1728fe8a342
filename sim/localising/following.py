"""Runs the map filter over a stretch of a log, until it is lost, and traces the likeliest hypothesis back."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from robot.estimation import hypotheses, map_filter
from robot.estimation.hypotheses import Hypotheses
from robot.estimation.kalman import DISTANCE_GAIN, HEADING, SIZE, TURN_GAIN, Noise, Step, counted_m
from robot.estimation.map_filter import NOWHERE, ROOM_TO_BRANCH, Workspace
from robot.estimation.motion_model import MotionModel
from robot.maps.clearance import Clearance
from robot.maps.plan import Mask
from robot.motion import RADIANS_PER_CDEG
from robot.profile import Drift
from robot.track import Table, Track
from sim.compiling import kernel

type Steps = Any  # a numpy record array, whose rows are like a Step

FEW = 300  # hypotheses, once the robot is found
MANY_PER_CONTACT = 10
LONGEST_SEARCH = 60  # bumps
# Evidence, as the log of a likelihood.
FOUND, LOST, HOPELESS, DOUBTFUL = 20.0, 40.0, -16.0, 18.0
IMPOSSIBLE = -7.0  # of one step, such as one through a wall, which no trace may end on
ROUGHNESS_TOLL = 0.15
RECENT_LEGS, RECENT_M, FREE_VISITS = 60, 0.3, 2
# Poses that are nearer than this to each other are the same answer.
SAME_M, SAME_RAD = 0.6, 0.6

_HANDOVER = np.diag(np.square([0.08, 0.08, 0.07, 0.015, 0.015, 0.02]))  # the doubt in a traced mean
_STEP = np.dtype([(name, float if kind is float else np.int64) for name, kind in Step.__annotations__.items()])


class Biases(NamedTuple):
    """What is believed of the distance gain, the turn gain and the veer."""

    mean: Table
    covariance: Table


class Trace(NamedTuple):
    """One account of some legs in a row."""

    first: int
    means: Table  # at the end of each leg
    evidence: Table  # that each gives for it
    bumped: Mask
    noise: Noise

    @property
    def stop(self) -> int:
        return self.first + len(self.means)

    def fresh_evidence(self) -> Table:
        """Less where it has just been: a robot that shuttles between two walls fits any two that far apart."""
        places, visits = self.means[:, :HEADING] @ (1, 1j), np.ones(len(self.means))
        for lag in range(2, min(RECENT_LEGS, len(places))):
            visits[lag:] += abs(places[lag:] - places[:-lag]) < RECENT_M
        return np.asarray(self.evidence * (FREE_VISITS / visits).clip(max=1))

    def between(self, first: int, stop: int) -> Trace:
        part = slice(first - self.first, stop - self.first)
        return Trace(first, self.means[part], self.evidence[part], self.bumped[part], self.noise)


def steps_of(track: Track) -> Steps:
    steps = np.zeros(len(track.end), _STEP).view(np.recarray)
    steps.turn_rad, steps.arc_rad = track.turn_cdeg * RADIANS_PER_CDEG, track.arc_cdeg * RADIANS_PER_CDEG
    steps.bumpers = track.bumpers
    steps.after_bump[1:] = steps.bumpers[:-1] > 0
    steps.distance_m = list(map(counted_m, (track.distance_mm / 1000).tolist(), steps.bumpers.tolist(), strict=True))
    return steps


def _backwards(steps: Steps) -> Steps:
    """Each undoes the turn after a leg and then its drive, and ends at the bump before it."""
    undoing = np.zeros_like(steps).view(np.recarray)
    undoing.turn_rad[:-1], undoing.distance_m, undoing.arc_rad = -steps.turn_rad[1:], -steps.distance_m, -steps.arc_rad
    undoing.after_bump, undoing.bumpers[1:], undoing.facing_rad = steps.bumpers > 0, steps.bumpers[:-1], -steps.turn_rad
    return undoing[::-1].copy()


@kernel
def _seed(into: Hypotheses, clearance: Clearance, bumpers: int, means: Table, covariances: Table) -> None:
    """Everywhere that those bumpers could close, or with none, just at the means."""
    hypotheses.clear(into, len(into.means))
    for number in range(len(means)):
        if bumpers:
            map_filter.scatter(into, clearance, bumpers, means[number], covariances[number], 1.0)
        else:
            hypotheses.add(into, means[number], covariances[number], 1.0, 0, NOWHERE)
    hypotheses.normalise(into)


@kernel
def _update(
    before: Hypotheses,
    after: Hypotheses,
    most: int,
    clearance: Clearance,
    steps: Steps,
    number: int,
    noise: Noise,
    space: Workspace,
) -> float:
    return map_filter.update(before, after, most, clearance, steps[number], noise, space)


def same_poses(means: NDArray[np.floating], others: Table) -> NDArray[np.bool_]:
    apart = means[..., :DISTANCE_GAIN] - others[..., :DISTANCE_GAIN]
    return np.asarray(
        (np.hypot(apart[..., 0], apart[..., 1]) < SAME_M) & (np.cos(apart[..., HEADING]) > math.cos(SAME_RAD))
    )


def _toll(noise: Noise) -> float:
    """On the evidence of a bump. The rougher a robot is taken to be, the more it explains by chance."""
    return ROUGHNESS_TOLL * math.log(noise.rad2_per_rad / Noise.of(MotionModel(Drift())).rad2_per_rad)


class _Following:
    def __init__(self, clearance: Clearance, noise: Noise, many: int) -> None:
        self._clearance, self._noise, self._many = clearance, noise, many
        self._now, self._next = (Hypotheses.with_room(ROOM_TO_BRANCH * many) for _ in range(2))

    def run(self, bumpers: int, means: Table, covariances: Table, steps: Steps, avoid: Table) -> tuple[Table, Table]:
        """The means and evidence from the seeds on, so one more than the steps. `avoid` has a pose for some steps."""
        _seed(self._now, self._clearance, bumpers, means, covariances)
        space, history, evidence = Workspace.new(), [self._remember(avoid[:1])], [0.0]
        searching, total, peak, peak_at = bool(bumpers), 0.0, 0.0, 0
        tolls = ((steps.bumpers > 0) * _toll(self._noise)).tolist()
        for number, bumps in enumerate((steps.bumpers > 0).cumsum().tolist()):
            most = self._many if searching else FEW
            likelihood = _update(self._now, self._next, most, self._clearance, steps, number, self._noise, space)
            self._now, self._next = self._next, self._now
            if not likelihood:
                total = -math.inf
                break
            history.append(self._remember(avoid[number + 1 : number + 2]))
            evidence.append(math.log(likelihood) - tolls[number])
            total += evidence[-1]
            if total >= peak:
                peak, peak_at = total, number + 1
            if searching and (total > FOUND or bumps > LONGEST_SEARCH):
                searching = False
            if total < (HOPELESS if searching else peak - LOST):
                break
        last = len(history) - 1 if total > peak - DOUBTFUL else peak_at
        while last and evidence[last] < IMPOSSIBLE:
            last -= 1
        place, traced = history[last][2], []
        for kept, parents, _ in history[last::-1]:
            traced.append(kept[place])
            place = parents[place]
        return np.array(traced[::-1], float), np.array(evidence[: last + 1])

    def _remember(self, avoid: Table) -> tuple[NDArray[np.float32], NDArray[np.int32], int]:
        count = self._now.tallies.item(0)[0]
        means, notes = self._now.means[:count].astype(np.float32), self._now.notes.view(np.ndarray)[:count]
        if len(avoid):
            notes["weight"][same_poses(means, avoid)] = 0
        return means, notes["parent"].astype(np.int32), int(notes["weight"].argmax())


def _trace(steps: Steps, first: int, means: Table, evidence: Table, noise: Noise) -> Trace:
    return Trace(first, means, evidence, steps.bumpers[first : first + len(means)] > 0, noise)


def _beliefs(biases: Sequence[Biases]) -> tuple[Table, Table]:
    """With no pose yet."""
    means, covariances = np.zeros((len(biases), SIZE)), np.zeros((len(biases), SIZE, SIZE))
    means[:, DISTANCE_GAIN:], covariances[:, DISTANCE_GAIN:, DISTANCE_GAIN:] = map(np.array, zip(*biases, strict=True))
    return means, covariances


def search(
    clearance: Clearance,
    steps: Steps,
    first: int,
    biases: Sequence[Biases],
    noise: Noise,
    breadth: float,
    other_than: Trace | None = None,
) -> Trace:
    """Look everywhere for the robot at the bump that ends leg `first`, and follow it."""
    following = _Following(clearance, noise, FEW + round(breadth * MANY_PER_CONTACT * len(clearance.contacts)))
    avoid = other_than.means[first - other_than.first :] if other_than else np.zeros((0, SIZE))
    later = steps[first + 1 : other_than.stop if other_than else None]
    return _trace(steps, first, *following.run(int(steps.bumpers[first]), *_beliefs(biases), later, avoid), noise)


def extend_forwards(clearance: Clearance, steps: Steps, trace: Trace, leg: int) -> Trace:
    """Only what follows from its mean at the end of this leg."""
    start = trace.between(leg, leg + 1).means
    following = _Following(clearance, trace.noise, FEW)
    return _trace(steps, leg, *following.run(0, start, _HANDOVER[None], steps[leg + 1 :], start[:0]), trace.noise)


def extend_backwards(clearance: Clearance, steps: Steps, trace: Trace, leg: int, back_to: int) -> Trace:
    """Replace all before the end of this leg by following the robot back in time."""
    undoing, kept = _backwards(steps[back_to : leg + 1])[:-1], trace.between(leg, trace.stop)
    following = _Following(clearance, trace.noise, FEW)
    means, evidence = following.run(0, kept.means[:1], _HANDOVER[None], undoing, kept.means[:0])
    means[1:, HEADING] += undoing.facing_rad[: len(means) - 1] * means[1:, TURN_GAIN]
    # Undoing a leg gives its evidence, and the pose before it.
    evidence = np.concatenate([[0.0], evidence[:0:-1], kept.evidence[1:]])
    return _trace(steps, leg + 1 - len(means), np.vstack([means[:0:-1], kept.means]), evidence, trace.noise)
