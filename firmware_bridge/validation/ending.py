"""Says how a run ended, and fails one that the robot or its link cut short."""

from firmware_bridge.logs.reading import RunLog
from firmware_bridge.motions import REMEDIES
from firmware_bridge.validation.checks import Check
from robot.clock import clock_text
from robot.motion import LAST_OBSTACLE, End

KILLED = "killed"

# These are no fault of the robot or its link. Any other way to be cut short is, also one that a later driver adds.
BLAMELESS = {
    "interrupted": "Ctrl-C stopped it",
    "terminated": "another program stopped it",
    "hung_up": "its terminal was closed",
    "stop_requested": "it was stopped from its window",
    "button": "a button on the robot stopped it",
    "battery": "the battery ran low",
    KILLED: "the log has no end, as after `kill -9`, a power cut or a full disk",
}


def stop_reason(log: RunLog) -> str | None:
    """None if damage hides it."""
    if log.end:
        return log.end.stop_reason
    if log.legs and (end := log.legs[-1].outcome.end) > LAST_OBSTACLE:
        return End(min(end, max(End))).reason
    return None if log.damage else KILLED


def check_ending(log: RunLog) -> Check:
    reason, ran = stop_reason(log), f"{clock_text(log.duration_s)} and {log.steps:,} steps"
    if reason is None:
        return Check("ending", "skipped", "the log is damaged")
    if reason in BLAMELESS:
        return Check("ending", "pass", f"{BLAMELESS[reason]} ({reason}), so it is judged on the {ran} that it ran")
    if log.end and not log.end.cut_short:
        return Check("ending", "pass", f"it ran to its end ({reason}), in {ran}")
    cause = (log.end and log.end.message.removeprefix(f"{log.header.port}: ")) or REMEDIES.get(reason)
    return Check("ending", "fail", f"it was cut short ({reason}) after {ran}{f'. {cause}' if cause else ''}")
