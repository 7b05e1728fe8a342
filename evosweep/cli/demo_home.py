"""The demo's second half, which has a process of its own: an owner's survey, map and clean, in a generated home."""

import sys
from pathlib import Path

from evosweep import replay, run, survey_map
from evosweep.cli.printing import report
from robot.errors import EvosweepError
from sim.maps.homes import generate_home
from sim.maps.ros import write_ros_map

HOME_SEED = 16  # a small home, which is quick to draw and easy to follow


def map_and_clean(folder: Path, suffix: str, frames: int) -> dict[str, object]:
    """`suffix` makes the logs' names new."""
    home, made, picture, film = (folder / name for name in ("true-home.yaml", "home.yaml", "home.png", "navigator.gif"))
    write_ros_map(home, generate_home(HOME_SEED))
    survey = run("surveyor", emulated=True, true_map=home, log=folder / f"survey{suffix}.mcap")
    mapped = survey_map(survey.log, save=[made, picture])
    log, minutes = folder / f"clean{suffix}.mcap", 3 * mapped.ideal_s / 60
    cleaned = run("navigator", emulated=True, map=made, true_map=home, minutes=minutes, log=log)
    replay(log, save=film, frames=frames)
    files = {"map": made, "map_picture": picture, "navigator_gif": film}
    figures = {"floor_m2": mapped.floor_m2, "coverage_estimated": cleaned.coverage_estimated}
    return figures | {name: str(file) for name, file in files.items()}


if __name__ == "__main__":
    try:
        report(True, map_and_clean(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])), "")
    except EvosweepError as error:
        report(True, {"error": str(error)}, "")
