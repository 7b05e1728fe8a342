"""A rough floor plan from what one run's odometry and bumpers found."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from robot.errors import InputError
from robot.estimation.contact_model import likeliest_bearing_rad
from robot.maps.plan import USUAL_PIXEL_M, FloorPlan, Mask, check_size
from robot.motion import End, Outcome, Pose
from robot.profile import RobotProfile
from sim.maps.drift import without_drift

LONGEST_TRACK_M = 1500  # by then drift has blurred the map more than further driving adds to it
BRIDGED_GAP_M = 0.6  # unvisited floor narrower than this, between two tracks, is taken to be clear
LARGEST_FILLED_HOLE_M2 = 2.0
BUMP_RADIUS_M = 0.12
CLIFF_RADIUS_M = 0.25
_WALL_ENDS = (End.BUMP_LEFT, End.BUMP_RIGHT, End.BUMP_BOTH, End.VIRTUAL_WALL)


def sketch_plan(name: str, outcomes: Sequence[Outcome], robot: RobotProfile, drifts: bool = True) -> FloorPlan:
    """The run starts at the origin, facing along x. Raises InputError if the robot never drove."""
    driven_m = np.cumsum([abs(outcome.distance_mm) / 1000 for outcome in outcomes])
    if not driven_m.any():
        raise InputError(f"{name}: the robot never drove in this run, so it shows no floor. Map a longer run.")
    used = int(np.searchsorted(driven_m, LONGEST_TRACK_M)) + 1
    pose = Pose()
    track: list[Pose] = []
    bumps: list[Pose] = []
    cliffs: list[Pose] = []
    for outcome in without_drift(outcomes[:used], robot.drift) if drifts else outcomes[:used]:
        turn_cdeg, distance_mm, arc_cdeg = outcome.turn_cdeg, outcome.distance_mm, outcome.arc_cdeg
        parts = math.ceil(abs(distance_mm) / 1000 / USUAL_PIXEL_M)
        track += [pose.moved(turn_cdeg, distance_mm * part / parts, arc_cdeg * part / parts) for part in range(parts)]
        pose = pose.after(outcome)
        if outcome.end in _WALL_ENDS:
            bumps.append(_ahead(pose, likeliest_bearing_rad(outcome.end), robot.radius_m + BUMP_RADIUS_M))
        elif outcome.end == End.CLIFF:
            cliffs.append(_ahead(pose, 0.0, robot.radius_m + CLIFF_RADIUS_M))
    track.append(pose)
    border_m = robot.radius_m + BRIDGED_GAP_M + 2 * CLIFF_RADIUS_M
    points_m = np.array(track)[:, :2]
    low_m = np.floor((points_m.min(axis=0) - border_m) / USUAL_PIXEL_M) * USUAL_PIXEL_M
    width, height = np.ceil((points_m.max(axis=0) + border_m - low_m) / USUAL_PIXEL_M).astype(int).tolist()
    check_size(name, width, height)

    def near(poses: list[Pose], radius_m: float) -> Mask:
        marks = np.zeros((height, width), bool)
        columns, rows = ((np.reshape(poses, (-1, 3))[:, :2] - low_m) // USUAL_PIXEL_M).astype(int).T
        marks[rows, columns] = True
        return _grown(marks, radius_m)

    # The extra pixel lets the robot fit along its own track in spite of rounding.
    driven = near(track, robot.radius_m + USUAL_PIXEL_M)
    cliff = near(cliffs, CLIFF_RADIUS_M) & ~driven
    met = near(bumps, BUMP_RADIUS_M) | cliff
    bridged = ~_grown(~_grown(driven, BRIDGED_GAP_M / 2), BRIDGED_GAP_M / 2)
    free = driven | ((bridged | _small_clear_holes(bridged, met)) & ~met)
    note = (
        f"This map is drawn from the run's first {driven_m[:used][-1]:,.0f} m. Drift bends it, and it lacks "
        "any room that the robot missed. Compare it with your home, and mend it."
    )
    return FloorPlan(name, free, cliff, USUAL_PIXEL_M, (float(low_m[0]), float(low_m[1])), (note,)).cropped()


def _ahead(pose: Pose, bearing_rad: float, distance_m: float) -> Pose:
    return pose._replace(heading_rad=pose.heading_rad + bearing_rad).moved(0, distance_m * 1000, 0)


def _grown(mask: Mask, radius_m: float) -> Mask:
    return np.asarray(ndimage.distance_transform_edt(~mask) * USUAL_PIXEL_M <= radius_m) if mask.any() else mask


def _small_clear_holes(floor: Mask, met: Mask) -> Mask:
    """Patches that the robot drove all round without meeting anything."""
    labels, _ = ndimage.label(~floor)
    is_clear = np.bincount(labels.ravel()) * USUAL_PIXEL_M**2 <= LARGEST_FILLED_HOLE_M2
    is_clear[[0, labels[0, 0]]] = False
    is_clear[labels[met]] = False
    return np.asarray(is_clear[labels])
