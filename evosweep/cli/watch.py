"""The command `watch`, and the flags that it shares with the other views."""

from typing import Annotated

from typer import Option

from evosweep.cli import common as flag
from evosweep.cli.common import given, report
from robot.clock import clock_text

Save = Annotated[str | None, Option(metavar="FILE", help="Draw to a .png or .gif file, and open no window.")]
Size = Annotated[str | None, Option(metavar="WxH", help="Of the window or picture, in pixels.")]
Frames = Annotated[int | None, Option(metavar="N", help="Of a GIF, which shows ten a second. [default: 80]")]


def watch(
    policy: flag.PolicyArgument,
    save: Save = None,
    size: Size = None,
    frames: Frames = None,
    map: flag.Map = None,
    seed: flag.Seed = None,
    steps: flag.Steps = None,
    minutes: flag.Minutes = None,
    world: flag.SceneWorld = None,
    robot: flag.Robot = None,
    drift: flag.Drift = None,
    blind: flag.Blind = None,
    width: flag.Width = None,
    height: flag.Height = None,
    dirt: flag.Dirt = None,
    furniture: flag.Furniture = None,
    walls: flag.Walls = None,
    as_json: flag.Json = False,
) -> None:
    """Play a policy in a fresh room, in a window or into a picture."""
    flags = given(locals(), "policy")
    from evosweep.studio import watching

    result = watching.watch(policy, **flags)
    took = f"{result.steps:,} steps and {clock_text(result.duration_s)} of the robot's time"
    away_m = result.goal_distance_m
    does = f"cleans {result.coverage:.1%}" if away_m is None else f"comes to {away_m:.2f} m from the target"
    text = f"With seed {result.seed} it {does} in {took}."
    report(as_json, result, f"{text} Saved {save}" if save else text)
