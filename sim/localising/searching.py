"""Decides where in a log to search for the robot, on what assumptions, and which accounts of it to believe."""

import heapq
from collections.abc import Sequence
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from robot.arithmetic import DEGREE
from robot.estimation.kalman import DISTANCE_GAIN, HEADING, TURN_GAIN, Noise
from robot.estimation.motion_model import MotionModel
from robot.maps.clearance import Clearance
from robot.maps.plan import FloorPlan, Mask
from robot.profile import Drift, RobotProfile
from robot.track import Table
from sim.floor.body import HALF_AXLE_RADII
from sim.localising.following import FOUND, Biases, Steps, Trace, extend_backwards, extend_forwards, same_poses, search
from sim.threads import run_jobs

# No robot is taken to be steadier than this, whatever its profile says.
STEADIEST = Drift(
    deg_per_quarter_turn=1.1,
    deg_per_bump=0.6,
    deg_per_root_m=0.6,
    turn_bias=0.02,
    bias_deg_per_m=1.2,
    distance_bias=0.03,
    twist_share=0.06,
)
ROUGH_TIMES, USUAL_GAIN_ERROR = 2.5, 0.06
# Of a map made from logs: the deviation of a wall's place, and the likelihood of a bump with something that it lacks.
FRESH_MAP, WORN_MAP, FRESH_GUESSED_SHARE = (0.045, 0.3), (0.025, 0.06), 0.4
CARRIED = 25.0  # the evidence that it takes to believe that the robot was moved
TURN_GAINS = (0.87, 1.0, 1.13)  # of a robot that was never calibrated
SLIPS = (0.1, 0.2, 0.3, 0.4)  # shares of one wheel's travel
SURE = 60.0  # evidence after which no other assumption is tried
OVERLAP_LEGS = 400
# A search needs the first many unplaced bumps, and one on every assumption the second, once the biases are known.
LEAST_BUMPS, WIDE_BUMPS = 4, 100
MOST_FAILURES, MOST_WIDE_FAILURES, BUMPS_PER_EXTRA_FAILURE = 10, 4, 250
CHANCE_EVIDENCE = 0.2  # for each bump, which the best of many wrong accounts can reach
PLACE_M, MOST_VISITS = 0.4, 4
RIVAL_SLACK, RIVAL_SLACK_SHARE, UNSURE_SLACK_SHARE = 8.0, 0.04, 0.3  # of evidence
_TELLING_LEGS = 15

_columns = attrgetter("means", "evidence", "bumped")


class Assumption(NamedTuple):
    biases: Sequence[Biases]  # any one of them
    noise: Noise
    breadth: float  # how many hypotheses it needs, against the usual


def _biases(mean: Sequence[float] | Table, deviations: Sequence[float]) -> Biases:
    return Biases(np.array(mean), np.diag(np.square(deviations)))


def assumed_drift(profile: RobotProfile) -> Drift:
    return Drift(**{name: max(least, getattr(profile.drift, name)) for name, least in STEADIEST})


def noise_on(plan: FloorPlan, model: MotionModel) -> Noise:
    """The more of a made map's floor is guessed, the vaguer are its walls and the more things it lacks."""
    noise = Noise.of(model)
    if plan.guessed is None:
        return noise
    share = min(int((plan.guessed & plan.free).sum()) / int(plan.free.sum()) / FRESH_GUESSED_SHARE, 1.0)
    wall_m, unmapped = (worn + share * (fresh - worn) for fresh, worn in zip(FRESH_MAP, WORN_MAP, strict=True))
    return noise._replace(wall_m2=wall_m * wall_m, unmapped=unmapped)


def usual_assumption(plan: FloorPlan, model: MotionModel, turn_gain: float = 1.0) -> Assumption:
    biases = _biases((1, turn_gain, 0), (model.distance_bias(), model.turn_bias(), model.veer_rad_per_m()))
    return Assumption([biases], noise_on(plan, model), 1)


def _assumptions(plan: FloorPlan, profile: RobotProfile) -> list[Assumption]:
    """That it is much as its profile says, that it is uncalibrated and rough, and that a wheel slips."""
    drift = assumed_drift(profile)
    model, rough = MotionModel(drift), noise_on(plan, MotionModel(drift, ROUGH_TIMES))
    rough = rough._replace(rad2_per_twist=4 * model.rad_per_twist**2)
    axle_m = 2 * HALF_AXLE_RADII * profile.radius_m
    slipping = [
        _biases((1 - slip / 2, 1 - slip / 2, side * slip / axle_m), (0.03, 0.03, 0.035 / axle_m))
        for slip in SLIPS
        for side in (1, -1)
    ]
    return [
        usual_assumption(plan, model),
        Assumption([_biases((1, gain, 0), (0.07, 0.045, 3 * DEGREE)) for gain in TURN_GAINS], rough, 2),
        Assumption(slipping, rough, 2),
    ]


def _as_before(trace: Trace) -> Assumption:
    return Assumption([_biases(trace.means[-1, DISTANCE_GAIN:], (0.015, 0.015, DEGREE))], trace.noise, 1)


def _whole_if(clearance: Clearance, steps: Steps, back_to: int, least: float, trace: Trace) -> list[Trace]:
    """None if it has less evidence. Its beginning, where it was unsure, is followed back from where it was not."""
    if net_evidence(trace) < least:
        return []
    totals = trace.evidence.cumsum()
    sure_at = trace.first + int(np.argmax(totals >= min(SURE, totals.max())))
    return [extend_backwards(clearance, steps, trace, sure_at, back_to)]


def _surest_bump(trace: Trace, within: int) -> int:
    """The leg, of its first so many, whose bump begins the legs that the map explains best."""
    early = trace.fresh_evidence()[:within].clip(max=2)
    fits = np.convolve(early, np.ones(_TELLING_LEGS))[_TELLING_LEGS - 1 :] + _TELLING_LEGS * (early > 0)
    return trace.first + int(np.argmax(np.where(trace.bumped[:within], fits, -np.inf)))


def _rival(clearance: Clearance, steps: Steps, trace: Trace) -> Trace:
    """The best account that is nowhere like this one."""
    return search(clearance, steps, _surest_bump(trace, 5 * _TELLING_LEGS), *_as_before(trace), other_than=trace)


def _retraced(clearance: Clearance, steps: Steps, back_to: int, trace: Trace, noise: Noise) -> Trace:
    leg = _surest_bump(trace, len(trace.means))
    return extend_backwards(
        clearance, steps, extend_forwards(clearance, steps, trace._replace(noise=noise), leg), leg, back_to
    )


def net_evidence(trace: Trace) -> float:
    """Its evidence beyond chance, where no place counts more than a few times: a robot in a nook fits many a nook."""
    _, places, visits = np.unique(
        np.floor(trace.means[:, :HEADING] / PLACE_M) @ (1, 1j), return_inverse=True, return_counts=True
    )
    telling = np.where(trace.bumped, trace.evidence - CHANCE_EVIDENCE, trace.evidence.clip(max=0))
    return float(telling @ (MOST_VISITS / visits[places]).clip(max=1))


def _search_each(clearance: Clearance, steps: Steps, first: int, assumptions: Sequence[Assumption]) -> list[Trace]:
    """The first assumption, and unless that leaves no doubt, the others."""
    traces = {0: search(clearance, steps, first, *assumptions[0])}

    def search_another(number: int) -> None:
        traces[number + 1] = search(clearance, steps, first, *assumptions[number + 1])

    gain_error = np.abs(traces[0].means[-1] - 1)[[DISTANCE_GAIN, TURN_GAIN]].max()
    if net_evidence(traces[0]) < (FOUND if traces[0].stop == len(steps) and gain_error < USUAL_GAIN_ERROR else SURE):
        run_jobs(search_another, len(assumptions) - 1, None)
    return [trace for _, trace in sorted(traces.items())]


def _next_search(unplaced: Mask, tried: Mask) -> tuple[int, int]:
    """Among the bumps, where to begin and how many are then unplaced and untried: in the longest such run."""
    parts = np.cumsum(tried | ~unplaced)
    free = np.flatnonzero(unplaced & ~tried)
    if not len(free):
        return 0, 0
    run = free[parts[free] == np.bincount(parts[free]).argmax()]
    return int(run[len(run) // 2 if run[0] and tried[run[0] - 1] else 0]), len(run)


def find_traces(plan: FloorPlan, clearance: Clearance, all_steps: Steps, profile: RobotProfile) -> list[Trace]:
    """Accounts of parts of the log, which may overlap and disagree."""
    traces: list[Trace] = []
    assumptions, bumps = _assumptions(plan, profile), np.flatnonzero(all_steps.bumpers)
    usual_noise = assumptions[0].noise
    unplaced, tried = np.ones(len(bumps), bool), np.zeros(len(bumps), bool)
    failures, wide_failures, extra = 0, 0, len(bumps) // BUMPS_PER_EXTRA_FAILURE
    while len(clearance.contacts) and failures < MOST_FAILURES + extra:
        bump, room = _next_search(unplaced, tried)
        if room < LEAST_BUMPS:
            break
        tried[bump], first = True, int(bumps[bump])
        # A trace may run well into those beside it, since they could be the wrong ones.
        before, after = bumps[:bump][~unplaced[:bump]], bumps[bump:][~unplaced[bump:]]
        back_to = max(0, before[-1] - OVERLAP_LEGS) if len(before) else 0
        steps = all_steps[: after[0] + OVERLAP_LEGS] if len(after) else all_steps
        known = [_as_before(trace) for trace in heapq.nlargest(1, traces, net_evidence) if net_evidence(trace) >= SURE]
        is_wide = (not known or room >= WIDE_BUMPS) and wide_failures < MOST_WIDE_FAILURES + extra // 2
        found = _search_each(clearance, steps, first, (known + assumptions)[: None if is_wide else 1])
        whole_if = partial(_whole_if, clearance, steps, back_to)
        # Less will do for an account of a whole log, which has had no chance to pick the part that suits it.
        leasts = (FOUND / 2 if not bump and trace.stop == len(all_steps) else FOUND for trace in found)
        found = [whole for least, trace in zip(leasts, found, strict=True) for whole in whole_if(least, trace)]
        best = max(found, key=net_evidence, default=None)
        if best and best.noise != usual_noise:  # it may be uncalibrated, and not rough
            found.append(_retraced(clearance, steps, back_to, best, usual_noise))
            best = max(found, key=net_evidence)
        if best:
            found += whole_if(FOUND / 2, _rival(clearance, steps, best))
        if not best or net_evidence(best) < SURE:
            failures, wide_failures = failures + 1, wide_failures + is_wide
        for trace in found:
            unplaced &= (bumps < trace.first) | (bumps >= trace.stop)
        traces += found
    return traces


def choose(traces: Sequence[Trace], legs: int) -> list[Trace]:
    """The pieces, in order, with the most evidence, where each costs as much as finding the robot does (Viterbi).

    A piece begins with the pose before its first motion, which is the last leg of any piece before it.
    """
    totals, entered = [-np.inf] * len(traces), [0] * len(traces)
    best, last_piece = 0.0, [(0, 0, 0)] * legs  # of the best account up to each leg: its trace, first and stop
    beginning: dict[int, list[int]] = {}
    for number, trace in enumerate(traces):
        beginning.setdefault(trace.first + 1, []).append(number)
    active: list[int] = []
    evidence = [trace.fresh_evidence().tolist() for trace in traces]
    for leg in range(1, legs):
        active = [number for number in active + beginning.get(leg, []) if leg < traces[number].stop]
        afresh, last_piece[leg] = best - FOUND / 2 - min(2 * best, CARRIED), last_piece[leg - 1]
        for number in active:
            if afresh > totals[number]:
                totals[number], entered[number] = afresh, leg - 1
            totals[number] += evidence[number][leg - traces[number].first]
            if totals[number] >= best:
                best, last_piece[leg] = totals[number], (number, entered[number], leg + 1)
    pieces: list[Trace] = []
    number, first, stop = last_piece[-1]
    until = legs
    while stop:
        # Doubtful legs at either end are still its best account, unless another piece has them.
        trace, before = traces[number], last_piece[first]
        until = min(until, trace.stop)
        pieces.append(trace.between(max(trace.first, before[2] - 1), until))
        (number, first, stop), until = before, pieces[-1].first + 1
    return pieces[::-1]


def join(pieces: Sequence[Trace]) -> list[Trace]:
    """With those made one that meet in the same pose."""
    joined: list[Trace] = []
    for piece in pieces:
        if joined and (last := joined[-1]).stop == piece.first + 1 and same_poses(last.means[-1], piece.means[0]):
            means, evidence, bumped = (
                np.concatenate([ours, theirs[1:]]) for ours, theirs in zip(_columns(last), _columns(piece), strict=True)
            )
            joined[-1] = Trace(last.first, means, evidence, bumped, last.noise)
        else:
            joined.append(piece)
    return joined


def twin_of(piece: Trace, traces: Sequence[Trace]) -> Trace | None:
    """Another account of nearly all the same legs, which is elsewhere and about as good."""
    slack_share = RIVAL_SLACK_SHARE if net_evidence(piece) >= SURE else UNSURE_SLACK_SHARE
    for trace in traces:
        first, stop = max(piece.first, trace.first), min(piece.stop, trace.stop)
        if stop - first >= 0.9 * len(piece.means):
            ours, theirs = piece.between(first, stop), trace.between(first, stop)
            least = ours.fresh_evidence().sum() * (1 - slack_share) - RIVAL_SLACK
            if theirs.fresh_evidence().sum() >= least and same_poses(ours.means, theirs.means).mean() < 0.5:
                return theirs
    return None
