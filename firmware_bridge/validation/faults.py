"""What the estimated path, or the lack of one, says is wrong with a robot or its map."""

import cmath
import itertools

import numpy as np

from firmware_bridge.logs.reading import RunLog
from firmware_bridge.validation.checks import Check, skipped
from robot.clock import clock_text
from robot.motion import LEFT_BUMPER, RIGHT_BUMPER
from robot.track import Table, Track
from sim.floor.body import HALF_AXLE_RADII
from sim.localising.cleaning import Cleaning
from sim.localising.following import SAME_M
from sim.localising.placing import Stretch
from sim.maps.findings import place_text, spans_text

LEAST_SILENT_S, LEAST_SILENT_BUMPS = 180.0, 5  # for which one bumper alone closes
WELL_PLACED_SHARE = 0.8
CROSSING_M, LEAST_CROSSINGS = 1.0, 15  # a drive so long meets a wall at any angle, unless it repeats itself
LEAST_SLIP, LEAST_SLIPPING_S = 0.05, 60.0
LEAST_NOTED_ERROR = 0.06
LONGEST_UNFOUND_S, LEAST_PLACED_SHARE = 300.0, 0.5
FEW_BUMPS = 15
UNPLACED_ERROR = 0.3  # of odometry, as a share of the way
NOOK_M, NOOK_S = 1.5, 60.0


def check_faults(log: RunLog, cleaning: Cleaning, start_is_set: bool = False) -> list[Check]:
    """One cause would set off the checks after it, so those are skipped. A tape's start is set: it need not bump."""
    bumpers = _check_bumpers(log, cleaning)
    if bumpers.result == "fail":
        return [bumpers, *skipped("a dead bumper hides where it went", "placement", "standing", "wheel_slip")]
    placement = _check_placement(log, cleaning)
    if placement.result == "fail" and start_is_set and log.bumps < FEW_BUMPS:
        placement = placement._replace(result="skipped")
    if placement.result == "fail":
        return [bumpers, placement, *skipped("where it went is unknown", "standing", "wheel_slip")]
    return [bumpers, placement, _check_standing(cleaning), _check_wheels(cleaning)]


def _check_bumpers(log: RunLog, cleaning: Cleaning) -> Check:
    """A sound robot may keep a wall on one side, or circle a room. But it is not lost, and crosses to few places."""
    bumpers, times_s = log.track.bumpers, log.track.ends_s
    bumps = np.flatnonzero(bumpers)
    closings = {side: np.flatnonzero(bumpers & bit) for side, bit in (("left", LEFT_BUMPER), ("right", RIGHT_BUMPER))}
    for side, closed in closings.items():
        since_s = times_s[closed[-1]] if len(closed) else 0.0
        others = bumps[times_s[bumps] > since_s]
        if len(others) < LEAST_SILENT_BUMPS or np.ptp(times_s[others]) < LEAST_SILENT_S:
            continue
        crossed_s = times_s[others[log.track.distance_mm[others] >= 1000 * CROSSING_M]]
        if cleaning.placed_share(since_s) < WELL_PLACED_SHARE or _places_at(cleaning, crossed_s) >= LEAST_CROSSINGS:
            when = f"has not closed since {clock_text(since_s)}" if len(closed) else "never closed"
            reason = f"the {side} bumper is dead: it {when}, while the other closed {len(others):,} times"
            return Check("bumpers", "fail", f"{reason}. Free or mend it, and press it during `evosweep check`")
    return Check(
        "bumpers", "pass", f"the left closed {len(closings['left']):,} times, and the right {len(closings['right']):,}"
    )


def _places_at(cleaning: Cleaning, times_s: Table) -> int:
    """How many different ones."""
    places_m = cleaning.path[np.searchsorted(cleaning.path[:-1, 0], times_s), 1:]
    return len(np.unique(places_m // SAME_M, axis=0))


def _check_standing(cleaning: Cleaning) -> Check:
    if not cleaning.standing:
        return Check("standing", "pass", "it was never seen to stand with its wheels turning")
    before = cleaning.path[cleaning.path[:, 0] <= cleaning.standing[0].from_s]
    is_placed = len(before) and before[-1, 0] > cleaning.standing[0].from_s - 1
    near = f", soon after it left {place_text(*before[-1, 1:])}" if is_placed else ""
    reason = f"it stood with its wheels turning {spans_text(cleaning.standing)}{near}"
    reason += ". Look for what it ran aground on, such as a rug, a threshold or a lamp's foot"
    if not cleaning.coverage:  # with no path, the two cannot be told apart
        reason += ". Or a wheel slips, and it went round in circles"
    return Check("standing", "fail", reason)


def _slip_of(stretch: Stretch, radius_m: float) -> float:
    """The share of its travel that the left wheel loses, or the right if it is negative."""
    return stretch.veer_rad_per_m * 2 * HALF_AXLE_RADII * radius_m


def _check_wheels(cleaning: Cleaning) -> Check:
    stretches = [
        stretch for stretch in cleaning.stretches if stretch.span.to_s - stretch.span.from_s >= LEAST_SLIPPING_S
    ]
    if not stretches:
        return Check("wheel_slip", "skipped", "too little of the run was placed on the map")
    for stretch in stretches:
        if abs(slip := _slip_of(stretch, cleaning.reach.radius_m)) >= LEAST_SLIP:
            since = f" from {clock_text(stretch.span.from_s)} on" * (stretch is not stretches[0])
            reason = f"the {'left' if slip > 0 else 'right'} wheel slips: it loses {abs(slip):.0%} of its travel{since}"
            return Check("wheel_slip", "fail", f"{reason}. Clean its tread and axle, or replace it")
    return Check("wheel_slip", "pass", f"both wheels grip{miscount_remark(cleaning)}")


def miscount_remark(cleaning: Cleaning) -> str:
    """Nothing, unless the robot needs calibrating."""
    longest = max(cleaning.stretches, key=lambda stretch: len(stretch.path))
    if max(abs(longest.distance_gain - 1), abs(longest.turn_gain - 1)) < LEAST_NOTED_ERROR:
        return ""
    gains = f"drives {longest.distance_gain:.2f} and turns {longest.turn_gain:.2f} times as far as it counts"
    return f". It {gains}: correct that with `evosweep calibrate LOG --map MAP`"


def _check_placement(log: RunLog, cleaning: Cleaning) -> Check:
    """It is judged on the time when the robot was not standing."""
    unplaced_s = sum(to_s - from_s for from_s, to_s in cleaning.unplaced)
    placed_s = cleaning.placed_share() * log.duration_s
    if placed_s < LEAST_PLACED_SHARE * (placed_s + unplaced_s) and placed_s + unplaced_s > LONGEST_UNFOUND_S:
        return Check("placement", "fail", _why_lost(log, cleaning))
    if cleaning.coverage is None:
        return Check("placement", "skipped", "the run is too short to be found on the map, which takes some 30 bumps")
    remarks = [f"{cleaning.placed_share():.0%} of the run is placed on the map"]
    remarks += [f"It could not be placed {spans_text(cleaning.unplaced)}"] * bool(cleaning.unplaced)
    if not cleaning.is_sure:
        remarks.append("It met few different walls, so the place may be wrong")
    for before, after in itertools.pairwise(cleaning.stretches):
        if _was_carried(log.track, before, after):
            remarks.append(f"It was carried at about {clock_text(before.span.to_s)}")
    for twin in cleaning.twins[:1]:
        elsewhere = f"{spans_text([twin.span])} it could as well have set out from {place_text(*twin.start[:2])}"
        remarks.append(f"The home looks the same from two poses: {elsewhere}, and missed other floor")
    return Check("placement", "pass", ". ".join(remarks))


def _was_carried(track: Track, before: Stretch, after: Stretch) -> bool:
    """It moved between the two, and not as its wheels counted."""
    left, found = before.stop, after.first
    counted_m = complex(track.x_m[found] - track.x_m[left], track.y_m[found] - track.y_m[left])
    counted_m *= cmath.rect(1, after.start.heading_rad - track.heading_rad[found])
    moved_m = complex(*(after.start[:2] - before.path[-1, 1:]))
    doubt_m = SAME_M + UNPLACED_ERROR * np.abs(track.distance_mm[left:found]).sum() / 1000
    return bool(abs(moved_m) > SAME_M and abs(moved_m - counted_m) > doubt_m)


def _why_lost(log: RunLog, cleaning: Cleaning) -> str:
    track, times_s = log.track, log.track.ends_s
    if log.bumps < FEW_BUMPS:
        return f"it bumped only {log.bumps} times, which is too seldom to find it on the map"
    # Over a short time, drift has little say.
    later = np.searchsorted(times_s, times_s + NOOK_S).clip(max=len(times_s) - 1)
    if np.quantile(np.hypot(track.x_m[later] - track.x_m, track.y_m[later] - track.y_m), 0.95) < NOOK_M:
        return "it never left one small space, which cannot be found on the map. Look for what shut it in"
    fits = f"only {cleaning.placed_share():.0%} of the run fits" if cleaning.coverage else "the run fits nowhere on"
    remedy = "Check the map, its scale, and how much has moved"
    if log.duration_s < 2 * LONGEST_UNFOUND_S:
        remedy += ". Among much clutter, it can also take a longer run to be found"
    return f"this is not that home: {fits} {cleaning.reach.plan.name}. {remedy}"
