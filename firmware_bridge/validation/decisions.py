"""Feeds a log's outcomes back through a policy, and compares every decision. Needs no simulator."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from firmware_bridge.logs.reading import RunLog
from firmware_bridge.logs.records import RunHeader
from firmware_bridge.validation.checks import Check
from robot.controller import Finish
from robot.legs import Leg
from robot.policy import Policy


class Decisions(NamedTuple):
    steps: int
    mismatches: int
    check: Check


class Replay:
    """Feeds a log's outcomes back through its policy, to learn what each decision sensed."""

    def __init__(self, header: RunHeader) -> None:
        self.journey = None if header.policy.why_not_runnable() else header.new_journey()
        self.senses: list[dict[str, float]] = []

    def catch_up(self, legs: Sequence[Leg]) -> list[dict[str, float]]:
        journey = self.journey
        for leg in legs[len(self.senses) :]:
            if journey is None or journey.next != leg.motion:
                break
            self.senses.append(journey.controller.senses())
            journey.decide(journey.record(leg.outcome))
        return self.senses


def check_policy(log: RunLog, policy: Policy) -> Check:
    ours, theirs = (of.to_data() | {"controller": of.own.controller} for of in (policy, log.header.policy))
    for part in ("world", "controller", "tree", "tape", "cell_m"):
        if ours.get(part) != theirs.get(part):
            return Check("policy", "fail", f"this is not the policy that ran: its {part} differs")
    return Check("policy", "pass", "it is the policy that ran")


def check_decisions(log: RunLog, policy: Policy) -> Decisions:
    if cause := policy.why_not_runnable():
        return Decisions(0, 0, Check("decisions", "skipped", cause.rstrip(".")))
    journey = log.header.model_copy(update={"policy": policy}).new_journey()
    problems: dict[int, str] = {}
    for logged in log.legs:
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


def _difference(logged: Leg, replayed: Leg) -> str | None:
    if logged.motion != replayed.motion:
        return f"the log has {logged.motion}, and the policy gives {replayed.motion}"
    # Sines differ in their last bit from one machine to another.
    if (logged.step, logged.time_s) != (replayed.step, replayed.time_s) or math.dist(logged.pose, replayed.pose) > 1e-6:
        return "the logged step, time or pose does not follow from the outcomes before it"
    return None
