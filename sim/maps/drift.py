"""Takes much of the drift out of a finished run's odometry.

Drift smears a track over more floor than the robot really covered. So of the heading errors that the robot's profile
makes likely, this looks for those that leave the track most compact.
"""

import math
from collections.abc import Sequence
from random import Random

import numpy as np

from robot.arithmetic import DEGREE
from robot.estimation.motion_model import MotionModel
from robot.motion import RADIANS_PER_CDEG, Outcome
from robot.profile import Drift
from robot.track import Table

CELL_M = 0.1
COST_PER_M2 = 4.0  # of floor covered, against half the squares of the errors in standard deviations
STRETCH_VARIANCE = 20 * DEGREE**2  # the random drift of each stretch with about this variance is one unknown
MAX_STRETCHES = 40
TRIES = 200  # after each stretch is added
LEAST_SHRINKING = 0.08  # even a track with no drift can be squeezed a little


def without_drift(outcomes: Sequence[Outcome], drift: Drift) -> Sequence[Outcome]:
    """The same outcomes with their turns and arcs corrected, or as they were if that explains too little."""
    track = _Track(outcomes, MotionModel(drift))
    errors = _most_compact(track, Random(0))
    if track.area_m2(errors) > (1 - LEAST_SHRINKING) * track.area_m2(0 * errors):
        return outcomes
    changes_cdeg = np.diff(np.round(errors @ track.effects_rad / RADIANS_PER_CDEG)[track.bounds], prepend=0)
    return [
        outcome._replace(turn_cdeg=outcome.turn_cdeg + turn_cdeg, arc_cdeg=outcome.arc_cdeg + arc_cdeg)
        for outcome, (turn_cdeg, arc_cdeg) in zip(
            outcomes, changes_cdeg.astype(int).reshape(-1, 2).tolist(), strict=True
        )
    ]


class _Track:
    """A run in steps of at most a cell, and how each unknown error would turn each step."""

    def __init__(self, outcomes: Sequence[Outcome], model: MotionModel) -> None:
        steps: list[tuple[float, float, float]] = []  # the turn in cdeg, the length and the variance added
        self.bounds: list[int] = []  # each outcome's first and last step
        for outcome in outcomes:
            count = max(1, math.ceil(abs(outcome.distance_mm) / 1000 / CELL_M))
            length_m = outcome.distance_mm / 1000 / count
            turn_variance = model.variance(outcome.turn_cdeg * RADIANS_PER_CDEG, bumps=bool(outcome.end))
            self.bounds += [len(steps), len(steps) + count]
            steps.append((outcome.turn_cdeg, 0.0, turn_variance))
            steps += [(outcome.arc_cdeg / count, length_m, model.variance(distance_m=length_m))] * count
        turns_cdeg, self.lengths_m, variances = np.array(steps).T
        self.headings_rad = turns_cdeg.cumsum() * RADIANS_PER_CDEG
        variances = variances.cumsum()
        stretch_variance = max(STRETCH_VARIANCE, variances[-1] / MAX_STRETCHES)
        progress = variances / stretch_variance
        stretches = np.arange(int(progress[-1]) + 1)
        self.stretch_ends: list[int] = np.searchsorted(progress, stretches + 1, side="right").clip(1).tolist()
        # A row for each unknown: the two biases of the whole run, then the stretches.
        self.effects_rad = np.vstack(
            [
                self.lengths_m.cumsum() * model.veer_rad_per_m(),
                self.headings_rad * model.turn_bias(),
                (progress - stretches[:, None]).clip(0, 1) * math.sqrt(stretch_variance),
            ]
        )

    def area_m2(self, errors: Table, steps: int | None = None) -> float:
        """What the first steps cover, as a stripe two cells wide, if these were the errors."""
        headings_rad = self.headings_rad[:steps] + np.einsum("u,us->s", errors, self.effects_rad[:, :steps])
        points = (np.exp(1j * headings_rad) * self.lengths_m[:steps]).cumsum() / CELL_M
        rows, columns = ((axis - axis.min()).astype(int) for axis in (points.imag, points.real))
        covered = np.zeros((rows.max() + 2, columns.max() + 2), bool)
        covered[rows, columns] = True
        covered[1:] |= covered[:-1]
        covered[:, 1:] |= covered[:, :-1]
        return int(np.count_nonzero(covered)) * CELL_M**2


def _most_compact(track: _Track, random: Random) -> Table:
    """Anneal the errors while the track grows a stretch at a time, so that each is fitted to a sound map."""

    def cost(errors: Table, steps: int) -> float:
        return COST_PER_M2 * track.area_m2(errors, steps) + float(errors @ errors) / 2

    errors, last = np.zeros(len(track.effects_rad)), len(track.stretch_ends) - 1
    for stretch in [*range(last), *[last] * 4]:
        steps = track.stretch_ends[stretch]
        current = cost(errors, steps)
        for _ in range(TRIES):
            tried = _nudged(errors, stretch, random)
            if (tried_cost := cost(tried, steps)) < current + random.expovariate(2):
                errors, current = tried, tried_cost
    return errors


def _nudged(errors: Table, stretch: int, random: Random) -> Table:
    nudged, nudge = errors.copy(), random.gauss(0, random.choice((0.3, 1.0)))
    if random.random() < 0.2:
        nudged[random.choice((0, 0, 0, 1))] += nudge / 2
        return nudged
    back = min(stretch, int(random.expovariate(0.7))) if random.random() < 0.5 else random.randint(0, stretch)
    nudged[2 + stretch - back] += nudge
    if back and random.random() < 0.5:  # keep the later headings as they are
        nudged[3 + stretch - back] -= nudge
    return nudged
