"""The demo's second half: an owner's survey, map and clean, in a generated home.

Each of its two stages has a process of its own, so that `navigator` is compiled while the map is being made.
"""

import json
import sys
from pathlib import Path
from typing import Any

import evosweep
from evosweep.cli import spare_needless_work
from evosweep.cli.printing import report
from robot.errors import EvosweepError

HOME_SEED = 16  # a small home, which is quick to draw and easy to follow
SURVEY_MINUTES = 22  # three ideal times. It would go on for as long again, looking for furniture
TRUE_HOME = "true-home.yaml"


def make_map(folder: Path, suffix: str) -> dict[str, Any]:
    """`suffix` makes the log's name new."""
    from sim.maps.homes import generate_home
    from sim.maps.ros import write_ros_map

    made, picture = folder / "home.yaml", folder / "home.png"
    write_ros_map(folder / TRUE_HOME, generate_home(HOME_SEED))
    survey = evosweep.run(
        "surveyor",
        emulated=True,
        true_map=folder / TRUE_HOME,
        minutes=SURVEY_MINUTES,
        log=folder / f"survey{suffix}.mcap",
    )
    mapped = evosweep.survey_map(survey.log, save=[made, picture])
    return {"floor_m2": mapped.floor_m2, "ideal_s": mapped.ideal_s, "map": str(made), "map_picture": str(picture)}


def clean(folder: Path, suffix: str) -> dict[str, Any]:
    """By the map that the other stage tells of on standard input."""
    from evosweep.cli.demo import FRAMES
    from sim.navigation.controller import compile_navigator

    compile_navigator(evosweep.load_policy("navigator"))
    mapped: dict[str, Any] = json.loads(sys.stdin.read() or "{}")
    if "map" not in mapped:
        return mapped
    log, film, minutes = folder / f"clean{suffix}.mcap", folder / "navigator.gif", 3 * mapped.pop("ideal_s") / 60
    cleaned = evosweep.run(
        "navigator", emulated=True, map=mapped["map"], true_map=folder / TRUE_HOME, minutes=minutes, log=log
    )
    evosweep.replay(log, save=film, frames=FRAMES)
    return mapped | {"coverage_estimated": cleaned.coverage_estimated, "navigator_gif": str(film)}


if __name__ == "__main__":
    spare_needless_work()
    try:
        report(True, {"map": make_map, "clean": clean}[sys.argv[1]](Path(sys.argv[2]), sys.argv[3]), "")
    except EvosweepError as error:
        report(True, {"error": str(error)}, "")
