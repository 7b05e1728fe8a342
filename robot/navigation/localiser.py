"""Runs the map filter as the robot drives: it searches, follows, and searches again once it is lost."""

import math

from robot.arithmetic import bearing, bell, direction, logarithm, wrap
from robot.estimation import map_filter
from robot.estimation.contact_model import likeliest_bearing_rad
from robot.estimation.hypotheses import Hypotheses, add, clear, copy_set, heaviest, normalise
from robot.estimation.kalman import (
    DISTANCE_GAIN,
    HEADING,
    SIZE,
    TURN_GAIN,
    Step,
    X,
    Y,
    copy_belief,
    counted_m,
)
from robot.estimation.map_filter import NOWHERE
from robot.maps.clearance import gap_at
from robot.motion import BOTH_BUMPERS, RADIANS_PER_CDEG, End, Outcome, Pose
from robot.navigation.chart import FEW, RECALLED_STEPS, SEVERAL, Guide
from robot.navigation.dirt import forget_sweeps, forget_things, give_up_ahead, is_by_thing, mark_way, note_thing
from robot.navigation.state import WIDENING_DOUBT, Place
from robot.track import Table

UNKNOWN = Pose(math.nan, math.nan, math.nan)

_VIRTUAL_WALL = End.VIRTUAL_WALL.value
_FORWARDS, _TURNING_BACK, _BACKWARDS = range(3)  # through the steps

# Evidence, as the log of a likelihood.
_LOST, _UNSURE, _FOUND, _CERTAIN, _HOPELESS, _IMPOSSIBLE = 14.0, 4.5, 7.0, 25.0, -12.0, -30.0
_OLD_NEWS, _SHORT_M = -0.1, 0.1  # the least, of a bump with a known thing or just after another
_CHANCE = 0.25  # of a bump, which a wrong account can earn
_EXPECTED = 0.3  # more, of a robot that is found: part of what a right account earns
_LONGEST_SEARCH = 60  # bumps
_PROVING_STEPS = 12
_MOST_BIAS_TIMES = 3
_AGREEMENT = 0.98
_SAME_M, _SAME_RAD = 0.6, 0.6
_TIGHT_M = 0.1
_NEARBY_M, _NEARBY_RAD = 0.4, 0.2  # a lost robot is most often about this far from where it believed
_NEARBY_WEIGHT = 0.008
_UNMAPPED_M, _AT_ONCE_M = 0.035, 0.03


def place_at(guide: Guide, place: Place, start: Pose) -> None:
    """Give it its start, which may be UNKNOWN."""
    x_m, y_m, heading_rad = start
    if math.isnan(x_m):
        return
    _fresh_biases(guide, place)
    guide.mean[X], guide.mean[Y], guide.mean[HEADING] = x_m, y_m, wrap(heading_rad)
    clear(guide.hypotheses, FEW)
    add(guide.hypotheses, guide.mean, guide.covariance, 1.0, 0, NOWHERE)
    place.found = place.knows_home = 1
    place.spread_m = 0.0
    place.home_x_m, place.home_y_m, place.home_heading_rad = x_m, y_m, heading_rad


def _fresh_biases(guide: Guide, place: Place) -> None:
    """After searches that came to nothing, it allows for a robot that was never calibrated."""
    copy_belief(guide.mean, guide.chart.prior, guide.mean, guide.covariance)
    times = min(max(place.searches, 1), _MOST_BIAS_TIMES)
    for row in range(DISTANCE_GAIN, SIZE):
        guide.mean[row] = 1.0 if row <= TURN_GAIN else 0.0
        guide.covariance[row, row] *= times * times


def _step(guide: Guide, number: int, way: int) -> Step:
    """Undoing one undoes the turn after it and then its drive, and ends at the bump before it."""
    this, before = guide.steps[number % RECALLED_STEPS], guide.steps[(number - 1) % RECALLED_STEPS]
    bumpers_before = int(before[3]) if number else 0
    if way != _FORWARDS:
        turn_rad = guide.steps[(number + 1) % RECALLED_STEPS, 0] if way == _BACKWARDS else 0.0
        return Step(-turn_rad, -this[1], -this[2], 1 if this[3] else 0, bumpers_before, -this[0])
    return Step(this[0], this[1], this[2], 1 if bumpers_before else 0, int(this[3]), 0.0)


def _advance(guide: Guide, hypotheses: Hypotheses, step: Step, most: int) -> float:
    """Returns the step's evidence. The guide's mean, covariance and `before` become the likeliest hypothesis's."""
    chart, spare = guide.chart, guide.spare
    likelihood = map_filter.update(hypotheses, spare, most, chart.clearance, step, chart.noise, guide.space)
    if not likelihood:
        return _IMPOSSIBLE
    best = heaviest(spare)
    copy_belief(spare.means[best], spare.covariances[best], guide.mean, guide.covariance)
    for row in range(SIZE):
        guide.before[row] = hypotheses.means[spare.notes[best].parent, row]
    copy_set(spare, hypotheses)
    return logarithm(likelihood) - (_CHANCE if step.bumpers else 0.0)


def _is_same(mean: Table, other: Table) -> bool:
    dx_m, dy_m = mean[X] - other[X], mean[Y] - other[Y]
    return bool(dx_m * dx_m + dy_m * dy_m < _SAME_M * _SAME_M and abs(wrap(mean[HEADING] - other[HEADING])) < _SAME_RAD)


def _spread_m(guide: Guide, hypotheses: Hypotheses) -> float:
    variance = 0.0
    for number in range(hypotheses.tallies[0].count):
        mean, covariance = hypotheses.means[number], hypotheses.covariances[number]
        dx_m, dy_m = mean[X] - guide.mean[X], mean[Y] - guide.mean[Y]
        variance += hypotheses.notes[number].weight * (dx_m * dx_m + dy_m * dy_m + covariance[X, X] + covariance[Y, Y])
    return math.sqrt(variance / 2)


def _take_likeliest(guide: Guide) -> None:
    best = heaviest(guide.hypotheses)
    copy_belief(guide.hypotheses.means[best], guide.hypotheses.covariances[best], guide.mean, guide.covariance)


def _scatter(guide: Guide, place: Place, bumpers: int) -> None:
    """Around where it believed, if it did, and unless it still does, everywhere that those bumpers could close."""
    chart, spare, hypotheses = guide.chart, guide.spare, guide.hypotheses
    clear(spare, len(spare.means))
    place.searches += 0 if place.found else 1
    _fresh_biases(guide, place)
    if place.found or (place.losses and not place.search_bumps):
        for number in range(hypotheses.tallies[0].count):
            weight = hypotheses.notes[number].weight
            change_m = hypotheses.notes[number].change_x_m, hypotheses.notes[number].change_y_m
            add(spare, hypotheses.means[number], hypotheses.covariances[number], weight, 0, change_m)
        guide.covariance[X, X] = guide.covariance[Y, Y] = _NEARBY_M * _NEARBY_M / 16
        guide.covariance[HEADING, HEADING] = _NEARBY_RAD * _NEARBY_RAD
        for number in range(49):
            across, up = number % 7 - 3, number // 7 - 3
            guide.mean[X], guide.mean[Y] = place.x_m + _NEARBY_M / 2 * across, place.y_m + _NEARBY_M / 2 * up
            add(spare, guide.mean, guide.covariance, _NEARBY_WEIGHT * bell((across * across + up * up) / 4), 0, NOWHERE)
    if not place.found:
        map_filter.scatter(spare, chart.clearance, bumpers, guide.mean, guide.covariance, 1.0)
        place.scattered, place.evidence, place.search_bumps = 1, 0.0, 1
    normalise(spare)
    copy_set(spare, hypotheses)
    _take_likeliest(guide)


def _settle(guide: Guide, place: Place) -> bool:
    """Whether the search is over. In a home that looks the same from two places, either will do in the end."""
    hypotheses, agreeing = guide.hypotheses, 0.0
    for number in range(hypotheses.tallies[0].count):
        if _is_same(hypotheses.means[number], guide.mean):
            agreeing += hypotheses.notes[number].weight
    if place.evidence < (_FOUND if agreeing > _AGREEMENT else _CERTAIN):
        return False
    for number in range(hypotheses.tallies[0].count):
        if not _is_same(hypotheses.means[number], guide.mean):
            hypotheses.notes[number].weight = 0.0
    normalise(hypotheses)
    return True


def _note_contact(guide: Guide, place: Place, outcome: Outcome) -> float:
    """Returns the cells' worth of dirt that turns out to lie under something."""
    clearance = guide.chart.clearance
    place.contact_rad, place.surprised = place.heading_rad + likeliest_bearing_rad(outcome.end), 1
    gap_m, away_x, away_y = gap_at(clearance, clearance.gaps_m, place.x_m, place.y_m)
    cosine, sine = direction(place.contact_rad)
    if gap_m < _UNMAPPED_M + place.spread_m / 2 and away_x * cosine + away_y * sine < -0.2:
        place.contact_rad, place.surprised = bearing(-away_x, -away_y), 0
    if place.spread_m > 2 * _TIGHT_M:
        return 0.0
    taken = give_up_ahead(guide, place) if place.met_beam else 0.0
    return taken + (note_thing(guide, place) if place.surprised else 0.0)


def _remember(guide: Guide, place: Place, outcome: Outcome) -> int:
    """Returns the bumpers that ended it."""
    bumpers = outcome.end if outcome.end <= BOTH_BUMPERS else 0
    row = guide.steps[place.steps % RECALLED_STEPS]
    row[0], row[2], row[3] = outcome.turn_cdeg * RADIANS_PER_CDEG, outcome.arc_cdeg * RADIANS_PER_CDEG, bumpers
    row[1] = counted_m(outcome.distance_mm / 1000, bumpers)
    place.steps, place.bumped = place.steps + 1, 1 if outcome.end else 0
    place.met_beam = 1 if outcome.end == _VIRTUAL_WALL else 0
    place.blocked = place.blocked + 1 if outcome.end and row[1] < _AT_ONCE_M else 0
    return bumpers


def _judged(guide: Guide, step: Step, evidence: float) -> float:
    """A robot that is found must earn more by a bump, but is not blamed twice for one thing."""
    if not step.bumpers:
        return evidence
    if abs(step.distance_m) < _SHORT_M or is_by_thing(guide, guide.mean[X], guide.mean[Y]):
        return max(evidence - _EXPECTED, _OLD_NEWS)
    return evidence - _EXPECTED


def _follow(guide: Guide, place: Place) -> float:
    """Filter the latest step, and mark what it swept. Returns the cells' worth of dirt that went.

    If that ends a search, the filter then runs back over the search's steps, to learn what they swept and where they
    began. Both are one loop, so that the compiler has one copy of the filter to make.
    """
    latest = number = place.steps - 1
    way, doubt, taken, spread_m = _FORWARDS, place.doubt, 0.0, place.spread_m
    while True:
        hypotheses, step = guide.retraced if way else guide.hypotheses, _step(guide, number, way)
        is_tight = spread_m < _TIGHT_M and doubt < 1 and not guide.chart.has_no_go
        evidence = _advance(
            guide, hypotheses, step, (FEW if is_tight else SEVERAL) if place.found else guide.chart.many
        )
        evidence = _judged(guide, step, evidence) if place.found else evidence
        doubt, before_m, spread_m = max(0.0, doubt - evidence), spread_m, _spread_m(guide, hypotheses)
        if place.found and doubt < (_UNSURE if way else _LOST):
            taken += mark_way(guide, guide.before, step, guide.mean, (before_m + spread_m) / 2, latest)
        if way == _FORWARDS:
            place.spread_m, place.doubt, place.evidence = spread_m, doubt, place.evidence + evidence
            if place.found or not place.scattered or not _settle(guide, place):
                return taken
            place.found, place.scattered, place.doubt, way, doubt = 1, 0, 0.0, _TURNING_BACK, 0.0
            clear(guide.retraced, FEW)
            add(guide.retraced, guide.mean, guide.covariance, 1.0, 0, NOWHERE)
            continue
        if not number and doubt < _LOST and not place.knows_home:
            place.knows_home, place.home_x_m, place.home_y_m = 1, guide.mean[X], guide.mean[Y]
            place.home_heading_rad, place.home_step = guide.mean[HEADING], latest
        if doubt > _LOST or number <= max(place.sure_step, latest - RECALLED_STEPS + 2):
            _take_likeliest(guide)
            place.spread_m = _spread_m(guide, guide.hypotheses)
            return taken
        number, way = number - 1, _BACKWARDS


def _must_scatter(place: Place, bumpers: int) -> bool:
    if place.found:
        scatters = place.doubt > WIDENING_DOUBT and not place.widened
        place.widened |= scatters
        return scatters
    is_hopeless = place.evidence < _HOPELESS or place.search_bumps > _LONGEST_SEARCH
    scatters = bumpers > 0 and (not place.scattered or is_hopeless)
    place.search_bumps += bumpers > 0 and not scatters
    return scatters


def localise(guide: Guide, place: Place, outcome: Outcome) -> tuple[float, bool]:
    """Take in an outcome. Returns the cells' worth of dirt that went, and whether it has just got lost."""
    bumpers = _remember(guide, place, outcome)
    taken = _follow(guide, place) if place.found or place.scattered or place.losses else 0.0
    place.x_m, place.y_m, place.heading_rad = guide.mean[X], guide.mean[Y], guide.mean[HEADING]
    is_lost = place.found > 0 and place.doubt > _LOST
    if is_lost:
        place.found, place.losses, place.search_bumps = 0, place.losses + 1, 0
        if place.home_step and place.sure_step < place.home_step + _PROVING_STEPS:  # it was never truly found
            place.knows_home = place.home_step = place.sure_step = 0
        forget_sweeps(guide, place.sure_step + 1)
        forget_things(guide, place, place.sure_step + 2)
    if place.found and not place.doubt:
        place.sure_step, place.widened = place.steps - 1, 0
    if place.found and outcome.end:
        taken += _note_contact(guide, place, outcome)
    if _must_scatter(place, bumpers):
        _scatter(guide, place, bumpers)
    return taken, is_lost
