"""A pose graph: the pose after each leg of some runs, and each run's biases, fitted by Gauss-Newton."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.sparse.linalg import splu

from robot.arithmetic import DEGREE
from robot.estimation import kalman
from robot.estimation.kalman import DISTANCE_GAIN, HEADING, SIZE, TURN_GAIN, Noise, X, Y
from robot.estimation.motion_model import MotionModel
from robot.maps.plan import Mask
from robot.motion import LAST_OBSTACLE, LEFT_BUMPER, RADIANS_PER_CDEG, RIGHT_BUMPER
from robot.track import Integers, Table, Track
from sim.compiling import kernel
from sim.localising.following import Steps, steps_of

type Points = NDArray[np.complex128]  # x + iy

# A run's biases are those of the filter, and then the turn away from each bump on one side.
USUAL_BIASES = np.array([1.0, 1.0, 0.0, 0.0])
_KICK, _KICK_RAD = 3, 0.5 * DEGREE
_MEAN_GAIN_DEVIATION = 1e-4  # no bump tells the scale, and a smaller map would fit its errors better
_CALIBRATED_SHARE = 0.2  # of the turn bias. Smaller turns flatten ragged walls, which fits better but swells the map
_DAMPING = 1e-4  # it holds whatever nothing else does


class Terms(NamedTuple):
    """Errors in standard deviations. Each has a row of the unknowns that it depends on, and of how much."""

    errors: Table
    unknowns: Integers
    slopes: Table

    @classmethod
    def of(cls, errors: Table, deviations: Table | float, *parts: tuple[ArrayLike, ArrayLike]) -> Self:
        unknowns, slopes = (
            np.column_stack([np.broadcast_to(part, errors.shape) for part in side]) for side in zip(*parts, strict=True)
        )
        return cls(errors / deviations, unknowns, slopes / np.reshape(deviations, (-1, 1)))

    def softened(self, deviations: float) -> Terms:
        """An error that is much larger than this counts for little (Cauchy)."""
        return self.times(1 / np.hypot(1, self.errors / deviations))

    def times(self, weights: Table) -> Terms:
        return Terms(self.errors * weights, self.unknowns, self.slopes * weights[:, None])


def along(nodes: Integers, directions: Points) -> list[tuple[ArrayLike, ArrayLike]]:
    """The parts of a term that grows as these nodes move in these directions."""
    return [(3 * nodes + X, directions.real), (3 * nodes + Y, directions.imag)]


def _least_squares(jacobian: Any, targets: Table, dense: int) -> Table:
    """The last `dense` unknowns touch a whole run each, which would slow the factoring, so they are kept apart."""
    normal = (jacobian.T @ jacobian + _DAMPING * sparse.eye_array(jacobian.shape[1])).tocsc()
    pulls, border = jacobian.T @ targets, normal[:, -dense:].toarray()
    factors = splu(normal[:-dense, :-dense], "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    solved = factors.solve(np.column_stack([border, pulls])[:-dense])
    left = np.column_stack([border, pulls])[-dense:] - border[:-dense].T @ solved
    last = np.linalg.solve(left[:, :-1], left[:, -1])
    return np.concatenate([solved[:, -1] - solved[:, :-1] @ last, last])


@kernel
def _predict(
    steps: Steps, means: Table, twists_rad2: Table, noise: Noise, jacobians: Table, covariances: Table
) -> None:
    """Move each mean by its step."""
    for leg in range(len(steps)):
        step, mean, way = steps[leg], means[leg], kalman.travel(means[leg], steps[leg])
        kalman.fill_jacobian(jacobians[leg], mean, step, way)
        covariances[leg, HEADING, HEADING] = kalman.turn_variance(step, noise) + twists_rad2[leg]
        kalman.propagate(covariances[leg], jacobians[leg], mean, step, way, noise)
        mean[X], mean[Y], mean[HEADING] = mean[X] + way.dx_m, mean[Y] + way.dy_m, way.set_off_rad + way.bend_rad


@dataclass(frozen=True, eq=False)
class Graph:
    """A node is the end of a leg, and the runs lie end to end. Headings are not wrapped."""

    model: MotionModel
    steps: Steps
    ends: Integers  # of each leg
    runs: Integers  # of each node
    poses: Table
    biases: Table  # of each run
    is_calibrated: bool = False  # its turns are known to be about right

    @classmethod
    def of_run(cls, track: Track, model: MotionModel) -> Self:
        """By odometry, from the origin."""
        count = len(track.end)
        graph = cls(model, steps_of(track), track.end, np.zeros(count, int), np.zeros((count, 3)), USUAL_BIASES[None])
        return graph.reckoned(0.0)

    def reckoned(self, kick_rad: float) -> Self:
        """Its one run afresh, if each bump on one side turned the robot away by this much."""
        graph = replace(self, poses=np.zeros_like(self.poses), biases=np.append(USUAL_BIASES[:_KICK], kick_rad)[None])
        moves = graph._predicted()[0]
        headings_rad = moves[:, HEADING].cumsum()
        places = ((moves[:, :HEADING] @ (1, 1j)) * np.exp(1j * (headings_rad - moves[:, HEADING]))).cumsum()
        return replace(graph, poses=np.column_stack([places.real, places.imag, headings_rad]))

    def joined(self, other: Graph) -> Self:
        ours, theirs = (
            (graph.steps, graph.ends, graph.runs + first, graph.poses, graph.biases)
            for graph, first in ((self, 0), (other, len(self.biases)))
        )
        steps, ends, runs, poses, biases = list[Any](map(np.concatenate, zip(ours, theirs, strict=True)))
        return replace(self, steps=steps.view(np.recarray), ends=ends, runs=runs, poses=poses, biases=biases)

    def run(self, number: int, legs: int | None = None) -> Self:
        """Or only so many of its legs."""
        own = np.flatnonzero(self.runs == number)[:legs]
        columns = self.steps[own], self.ends[own], self.runs[own] - number, self.poses[own]
        return type(self)(self.model, *columns, self.biases[number, None])

    def turned(self, angle_rad: float) -> Self:
        """About its first place, which becomes the origin."""
        places = (self.places - self.places[0]) * np.exp(1j * angle_rad)
        return replace(self, poses=np.column_stack([places.real, places.imag, self.poses[:, HEADING] + angle_rad]))

    @property
    def turn_gain(self) -> float:
        """Of the first run."""
        return float(self.biases[0, TURN_GAIN - 3])

    @property
    def met(self) -> Mask:
        """Whether an obstacle of any kind ended each leg."""
        return (self.ends > 0) & (self.ends <= LAST_OBSTACLE)

    @property
    def twists_rad2(self) -> Table:
        """What each leg allows for a twist before it."""
        return np.asarray(self.steps.after_bump * self.model.twist_share * self.model.rad_per_twist**2)

    @cached_property
    def places(self) -> Points:
        return np.asarray(self.poses[:, X] + 1j * self.poses[:, Y])

    @property
    def sides(self) -> Integers:
        """Of the bump at each node: 1 on the left, -1 on the right, and else 0."""
        return np.asarray((self.steps.bumpers == LEFT_BUMPER).astype(int) - (self.steps.bumpers == RIGHT_BUMPER))

    @property
    def follows(self) -> Mask:
        """Whether each node is in the same run as the one before."""
        return np.asarray(np.diff(self.runs, prepend=-1) == 0)

    def path(self, gap_m: float) -> Points:
        """Points along the way, about that far apart."""
        nodes, steps = np.flatnonzero(self.follows), self.steps[self.follows]
        before, nothing = self.poses[nodes - 1], np.zeros(len(nodes), int)
        set_off_rad, arcs_cdeg = self.poses[nodes, HEADING] - steps.arc_rad, steps.arc_rad / RADIANS_PER_CDEG
        track = Track(
            before[:, X], before[:, Y], set_off_rad, nothing, 1000 * steps.distance_m, arcs_cdeg, nothing, nothing
        )
        legs, shares, x_m, y_m = track.points(gap_m)
        points = x_m + 1j * y_m
        points += shares * (self.places[nodes] - points[shares == 1])[legs]
        return np.asarray(points[shares > 0])

    def _predicted(self) -> tuple[Table, Table, Table]:
        """Each pose as its leg leads on from the one before, the Jacobian of that, and its covariance."""
        count, biases, kicks = len(self.steps), self.biases[self.runs], -np.roll(self.sides, 1)
        means = np.column_stack([np.roll(self.poses, 1, axis=0), biases[:, :_KICK]])
        means[:, HEADING] += kicks * biases[:, _KICK]
        jacobians, covariances = np.tile(np.eye(3, SIZE), (count, 1, 1)), np.zeros((count, SIZE, SIZE))
        _predict(self.steps, means, self.twists_rad2, Noise.of(self.model), jacobians, covariances)
        by_kick = jacobians[:, :, HEADING, None] * kicks[:, None, None]
        return means[:, :3], np.concatenate([jacobians, by_kick], axis=2), covariances[:, :3, :3]

    def _odometry(self) -> Terms:
        nodes = np.flatnonzero(self.follows)
        predicted, jacobians, covariances = (table[nodes] for table in self._predicted())
        whitening, three = np.linalg.inv(np.linalg.cholesky(covariances)), np.arange(3)
        biases = self.poses.size + len(USUAL_BIASES) * self.runs[nodes, None] + np.arange(len(USUAL_BIASES))
        unknowns = np.hstack([3 * nodes[:, None] + three, 3 * nodes[:, None] - 3 + three, biases])
        slopes = np.concatenate([whitening, -whitening @ jacobians], axis=2)
        errors = whitening @ (self.poses[nodes] - predicted)[..., None]
        return Terms(errors.ravel(), unknowns.repeat(3, axis=0), slopes.reshape(-1, unknowns.shape[1]))

    def _priors(self) -> list[Terms]:
        model, unknowns = self.model, self.poses.size + np.arange(self.biases.size).reshape(self.biases.shape)
        turn_bias = model.turn_bias(_CALIBRATED_SHARE if self.is_calibrated else 1)
        deviations = (model.distance_bias(), turn_bias, model.veer_rad_per_m(), _KICK_RAD)
        errors, gain = self.biases - USUAL_BIASES, DISTANCE_GAIN - 3
        shares = np.bincount(self.runs) / len(self.runs)
        gains = zip(unknowns[:, gain], shares, strict=True)
        scale = Terms.of(np.array([errors[:, gain] @ shares]), _MEAN_GAIN_DEVIATION, *gains)
        return [Terms.of(errors.ravel(), np.tile(deviations, len(errors)), (unknowns.ravel(), 1)), scale]

    def cost(self, terms: Sequence[Terms] = ()) -> float:
        """The log of how unlikely it is, with these terms."""
        return sum(float(each.errors @ each.errors) for each in (self._odometry(), *self._priors(), *terms)) / 2

    def improved(self, terms: Sequence[Terms]) -> Self:
        """By one step."""
        everything, size = (self._odometry(), *self._priors(), *terms), self.poses.size + self.biases.size
        jacobian = sparse.vstack(
            [
                sparse.csr_array(
                    (slopes.ravel(), unknowns.ravel(), np.arange(len(errors) + 1) * slopes.shape[1]),
                    (len(errors), size),
                )
                for errors, unknowns, slopes in everything
            ]
        )
        step = _least_squares(jacobian, -np.concatenate([each.errors for each in everything]), self.biases.size)
        poses, biases = np.split(step, [self.poses.size])
        return replace(
            self, poses=self._shifted(poses.reshape(-1, 3)), biases=self.biases + biases.reshape(self.biases.shape)
        )

    def _shifted(self, shifts: Table) -> Table:
        """A leg that the step turns keeps its length, so that large turns do no harm."""
        turns_rad, legs = shifts[:, HEADING], np.diff(self.places, prepend=0) * self.follows
        excess = (legs * (np.exp(1j * turns_rad) - 1 - 1j * turns_rad)).cumsum()
        excess -= excess[~self.follows][self.runs]
        return np.asarray(self.poses + shifts + np.column_stack([excess.real, excess.imag, np.zeros(len(excess))]))
