"""The commands `replay` and `validate`."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from evosweep.cli import common as flag
from evosweep.cli.common import given, report, tell
from evosweep.cli.watch import Frames, Save, Size
from robot.clock import clock_text

if TYPE_CHECKING:
    from evosweep.replaying import Summary
    from evosweep.validating import Validation

MapRunOn = Annotated[str | None, Option("--map", metavar="FILE", help="The map that it ran on.")]
TruthIn = Annotated[str | None, Option(metavar="PATH.csv", help="The true path, from an emulator or a camera.")]
EmulatorSeed = Annotated[int | None, Option(metavar="N", help="The seed that `emulate` was given.")]


def replay(
    log: flag.LogArgument,
    csv: Annotated[str | None, Option(metavar="FILE", help="Write a row for each motion.")] = None,
    save: Save = None,
    size: Size = None,
    frames: Frames = None,
    map: MapRunOn = None,
    truth: TruthIn = None,
    seed: EmulatorSeed = None,
    world: flag.SceneWorld = None,
    width: flag.Width = None,
    height: flag.Height = None,
    dirt: flag.Dirt = None,
    furniture: flag.Furniture = None,
    walls: flag.Walls = None,
    as_json: flag.Json = False,
) -> None:
    """Summarise a log, and play it in a window or export it. The flags from --map on say where it ran."""
    flags = given(locals(), "log", "csv")
    from evosweep import replaying

    plays = not (save or csv or as_json)
    summary = replaying.replay(log) if plays else replaying.replay(log, csv=csv, **flags)
    report(as_json, summary, _describe_summary(summary))
    if save:
        tell(f"Saved {save}")
    elif plays and (flags or (summary.steps and find_spec("pygame"))):
        from sim.drawing.window import NoDisplayError

        try:
            replaying.replay(log, watch=True, **flags)
        except NoDisplayError as error:
            if flags:
                tell(f"--{' and --'.join(flags)} went unused: {error}")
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
    map: MapRunOn = None,
    truth: TruthIn = None,
    report_file: Annotated[
        str | None, Option("--report", metavar="FILE.html", help="Write a page with pictures.")
    ] = None,
    drift: flag.Drift = None,
    world: flag.SceneWorld = None,
    seed: EmulatorSeed = None,
    width: flag.Width = None,
    height: flag.Height = None,
    dirt: flag.Dirt = None,
    furniture: flag.Furniture = None,
    walls: flag.Walls = None,
    as_json: flag.Json = False,
) -> None:
    """Check a log against its policy and the simulator. The flags from --world on rebuild an emulator's room."""
    flags = given(locals(), "log", "report_file")
    from evosweep import validating

    result = validating.validate(log, report=report_file, **flags)
    report(as_json, result, describe_validation(result))
    if report_file:
        tell(f"Saved {report_file}")
    raise Exit(int(result.verdict == "fail"))


def describe_validation(result: "Validation") -> str:
    shares = {
        "by odometry": result.coverage_odometry,
        "true": result.coverage_true,
        "predicted": result.coverage_predicted,
    }
    coverage = ", ".join(f"{share:.1%} {name}" for name, share in shares.items() if share is not None)
    failed = ", ".join(check.name for check in result.checks if check.result == "fail")
    remark = {"fail": f" ({failed})", "unchecked": " (nothing failed, but no coverage was checked)", "pass": ""}
    return "\n".join(
        [
            *(f"{check.result.upper():8} {check.name}: {check.reason}" for check in result.checks),
            f"Swept {result.swept_m2:.1f} m2 by odometry.{f' Coverage: {coverage}.' if coverage else ''}",
            f"Verdict: {result.verdict}{remark[result.verdict]}",
        ]
    )
