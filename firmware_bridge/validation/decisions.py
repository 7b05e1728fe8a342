"""Feeds a log's outcomes back through a policy, and compares every decision. Needs no simulator."""

import math
from typing import NamedTuple

from firmware_bridge.logs.reading import RunLog
from firmware_bridge.run import new_journey
from firmware_bridge.validation.checks import Check
from robot.controller import Finish
from robot.legs import Leg
from robot.policy import Policy


class Decisions(NamedTuple):
    steps: int
    mismatches: int
    check: Check


def check_policy(log: RunLog, policy: Policy) -> Check:
    ran = log.header.policy
    for part in ("world", "tree", "tape", "cell_m"):
        if getattr(policy, part) != getattr(ran, part):
            return Check("policy", "fail", f"this is not the policy that ran: its {part} differs")
    return Check("policy", "pass", "it is the policy that ran")


def check_decisions(log: RunLog, policy: Policy) -> Decisions:
    journey = new_journey(log.header.model_copy(update={"policy": policy}))
    faults: dict[int, str] = {}
    for logged in log.legs:
        if isinstance(journey.next, Finish):
            faults.setdefault(logged.step, f"the policy had ended the run ({journey.next.reason})")
            continue
        leg = journey.record(logged.outcome)
        if fault := _difference(logged, leg):
            faults.setdefault(logged.step, fault)
        journey.decide(leg)
    reason = f"all {log.steps:,} are those that the policy makes"
    if log.end and log.end.steps != log.steps:
        faults.setdefault(
            log.steps + 1, f"the run ended after {log.end.steps:,} steps, but the log holds {log.steps:,}"
        )
    if faults:
        reason = f"{len(faults):,} of {log.steps:,} differ, first at step {min(faults)}: {faults[min(faults)]}"
    return Decisions(log.steps, len(faults), Check.of("decisions", not faults, reason))


def _difference(logged: Leg, replayed: Leg) -> str | None:
    if logged.motion != replayed.motion:
        return f"the log has {logged.motion}, and the policy gives {replayed.motion}"
    # Sines differ in their last bit from one machine to another.
    if (logged.step, logged.time_s) != (replayed.step, replayed.time_s) or math.dist(logged.pose, replayed.pose) > 1e-6:
        return "the logged step, time or pose does not follow from the outcomes before it"
    return None
