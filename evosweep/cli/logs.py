"""The commands `replay` and `validate`."""

from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from evosweep.cli import common as flag
from evosweep.cli.common import clock_text, given, report

if TYPE_CHECKING:
    from evosweep.replaying import Summary
    from evosweep.validating import Validation


def replay(
    log: flag.LogArgument,
    csv: Annotated[str | None, Option(metavar="FILE", help="Write a row for each motion.")] = None,
    as_json: flag.Json = False,
) -> None:
    """Summarise a log, and export it."""
    from evosweep import replaying

    summary = replaying.replay(log, csv=csv)
    report(as_json, summary, _describe_summary(summary))
    raise Exit(int(summary.damage is not None))


def _describe_summary(summary: "Summary") -> str:
    if summary.damage:
        ending = f"DAMAGED: {summary.damage}; these figures are from before that"
    else:
        ending = summary.stop_reason or "unknown: the log was cut short"
    rows = {
        "Started": summary.started,
        "Policy": f"{summary.world}{', blind' * summary.blind}",
        "Chassis": f"{summary.chassis} on {summary.port}",
        "Steps": f"{summary.steps:,} in {clock_text(summary.duration_s)} of the robot's time",
        "Driven": f"{summary.distance_m:.1f} m, with {summary.bumps:,} bumps",
        "Swept": f"{summary.swept_m2:.1f} m2 by odometry",
        "Ended": ending,
        "Link": ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in summary.health.items()),
    }
    return "\n".join(f"{name:8} {text}" for name, text in rows.items() if text)


def validate(
    log: flag.LogArgument,
    policy: Annotated[str | None, Option(metavar="POLICY", help="[default: the policy inside the log]")] = None,
    map: Annotated[str | None, Option(metavar="FILE", help="The map that it ran on.")] = None,
    truth: Annotated[
        str | None, Option(metavar="PATH.csv", help="The true path, from an emulator or a camera.")
    ] = None,
    drift: flag.Drift = None,
    world: flag.SceneWorld = None,
    seed: Annotated[int | None, Option(metavar="N", help="The seed that `emulate` was given.")] = None,
    width: flag.Width = None,
    height: flag.Height = None,
    dirt: flag.Dirt = None,
    furniture: flag.Furniture = None,
    walls: flag.Walls = None,
    as_json: flag.Json = False,
) -> None:
    """Check a log against its policy and the simulator. The flags from --world on rebuild an emulator's room."""
    flags = given(locals(), "log")
    from evosweep import validating

    result = validating.validate(log, **flags)
    report(as_json, result, describe_validation(result))
    raise Exit(int(result.verdict == "fail"))


def describe_validation(result: "Validation") -> str:
    shares = {
        "by odometry": result.coverage_odometry,
        "true": result.coverage_true,
        "predicted": result.coverage_predicted,
    }
    coverage = ", ".join(f"{share:.1%} {name}" for name, share in shares.items() if share is not None)
    return "\n".join(
        [
            *(f"{check.result.upper():8} {check.name}: {check.reason}" for check in result.checks),
            f"Swept {result.swept_m2:.1f} m2 by odometry.{f' Coverage: {coverage}.' if coverage else ''}",
            f"Verdict: {result.verdict}",
        ]
    )
