"""Feeds a log's outcomes back through a policy, and compares every decision."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from firmware_bridge.logs.reading import RunLog
from firmware_bridge.logs.records import RunHeader
from firmware_bridge.validation.checks import Check
from robot.controller import Finish
from robot.legs import Journey, Leg
from robot.motion import LAST_OBSTACLE, Motion
from robot.navigation.mission import REVISION
from robot.policy import Policy
from sim.controllers import NO_COMPILER, can_simulate, make_controller
from sim.drawing.belief import Fix


class Decisions(NamedTuple):
    steps: int
    mismatches: int
    check: Check


def why_not_replayable(header: RunHeader) -> str | None:
    if header.policy.needs_map:
        if not header.mission:
            return "this policy uses a map, and the run had none"
        if header.mission.revision != REVISION:
            return (
                f"revision {header.mission.revision} of the navigation made this log, and this program has {REVISION}"
            )
        if not can_simulate():
            return NO_COMPILER
    return header.policy.why_not_runnable()


def _new_journey(header: RunHeader) -> Journey:
    return header.new_journey(make_controller(header.policy, header.profile, header.seed, header.blind, header.mission))


class Replay:
    """Feeds a log's outcomes back through its policy, to learn what each decision sensed and believed."""

    def __init__(self, header: RunHeader) -> None:
        self.journey = None if why_not_replayable(header) else _new_journey(header)
        self.senses: list[dict[str, float]] = []
        self.fixes: list[Fix] = []  # after each leg, of a policy that uses a map
        self._has_map = header.policy.needs_map

    def catch_up(self, legs: Sequence[Leg]) -> list[dict[str, float]]:
        journey = self.journey
        for leg in legs[len(self.senses) :]:
            if journey is None or journey.next != leg.motion:
                break
            self.senses.append(journey.controller.senses())
            journey.decide(journey.record(leg.outcome))
            if self._has_map and (leg.outcome.end <= LAST_OBSTACLE or journey.trouble):  # or it never heard of it
                self.fixes.append(Fix.of(journey.controller))
        return self.senses


def check_policy(log: RunLog, policy: Policy) -> Check:
    ours, theirs = (of.to_data() | {"controller": of.own.controller} for of in (policy, log.header.policy))
    for part in ("world", "controller", "tree", "tape", "cell_m"):
        if ours.get(part) != theirs.get(part):
            return Check("policy", "fail", f"this is not the policy that ran: its {part} differs")
    return Check("policy", "pass", "it is the policy that ran")


def check_decisions(log: RunLog, policy: Policy) -> Decisions:
    header = log.header.model_copy(update={"policy": policy})
    if cause := why_not_replayable(header):
        return Decisions(0, 0, Check("decisions", "skipped", cause.rstrip(".")))
    journey = _new_journey(header)
    problems: dict[int, str] = {}
    old, new = header.guard_revision, policy.language.guard_revision
    for logged in log.legs:
        if old != new and not problems:
            if isinstance(journey.next, Motion) and _is_shortened(journey.next, logged):
                journey.next = logged.motion
            if _guard_differs(journey, logged):
                cause = f"revision {old} of the guard made this log, and this program has {new}"
                return Decisions(0, 0, Check("decisions", "skipped", f"{cause}. They agree until step {logged.step:,}"))
        if isinstance(journey.next, Finish):
            problems.setdefault(logged.step, f"the policy had ended the run ({journey.next.reason})")
            continue
        leg = journey.record(logged.outcome)
        if problem := _difference(logged, leg):
            problems.setdefault(logged.step, problem)
        journey.decide(leg)
    reason = f"all {log.steps:,} are those that the policy makes"
    if log.end and log.end.steps != log.steps:
        problems.setdefault(
            log.steps + 1, f"the run ended after {log.end.steps:,} steps, but the log holds {log.steps:,}"
        )
    if problems:
        reason = f"{len(problems):,} of {log.steps:,} differ, first at step {min(problems)}: {problems[min(problems)]}"
        reason += ". Has your own code changed since?" * bool(policy.own)
    return Decisions(log.steps, len(problems), Check.of("decisions", not problems, reason))


def _is_shortened(motion: Motion, logged: Leg) -> bool:
    """As a guard may do."""
    return 0 < motion.distance_mm < logged.motion.distance_mm and motion[::2] == logged.motion[::2]


def _guard_differs(journey: Journey, logged: Leg) -> bool:
    if isinstance(journey.next, Finish):
        return journey.next.reason == "stuck"
    return journey.next != logged.motion and -1 in (logged.leaf, journey.controller.leaf)


def _difference(logged: Leg, replayed: Leg) -> str | None:
    if logged.motion != replayed.motion:
        return f"the log has {logged.motion}, and the policy gives {replayed.motion}"
    # Sines differ in their last bit from one machine to another.
    if (logged.step, logged.time_s) != (replayed.step, replayed.time_s) or math.dist(logged.pose, replayed.pose) > 1e-6:
        return "the logged step, time or pose does not follow from the outcomes before it"
    return None
