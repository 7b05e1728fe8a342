"""The numbers that a map-guided robot keeps, which its senses read and its leaves write."""

from dataclasses import dataclass, field

# Why a job ended.
UNDER_WAY, DONE, LOST, NO_WAY_BACK = range(4)
# Why it stopped cleaning.
CLEAN, BATTERY, LIMIT = 1, 2, 3

WIDENING_DOUBT = 5.0  # at which it also tries poses nearby, and is unsure until no doubt is left


@dataclass(slots=True)
class Place:
    """Where it believes that it is, in the map's frame. The pose means nothing until it is found."""

    found: int = 0
    x_m: float = 0.0
    y_m: float = 0.0
    heading_rad: float = 0.0
    spread_m: float = 1.0  # a standard deviation
    doubt: float = 0.0  # the log of the odds that recent steps give against it
    surprised: int = 0  # the latest bump was with something that the map lacks
    bumped: int = 0
    met_beam: int = 0  # the latest motion ended at a virtual wall or a force field
    contact_rad: float = 0.0  # the direction of that bump
    things: int = 0  # that it has noted
    blocked: int = 0  # bumps in a row that came at once
    cornered: int = 0  # the guard is freeing it, or its way home is blocked
    # The search.
    crossing_m: float = 0.0  # the mean straight run from wall to wall
    steps: int = 0
    sure_step: int = 0  # the latest that left no doubt
    widened: int = 0  # since then
    scattered: int = 0
    evidence: float = 0.0
    searches: int = 0
    search_bumps: int = 0
    losses: int = 0
    # The start.
    knows_home: int = 0
    home_step: int = 0  # at which a search showed it
    home_x_m: float = 0.0
    home_y_m: float = 0.0
    home_heading_rad: float = 0.0


@dataclass(slots=True)
class Taste:
    """How strokes are valued. The `sweep` leaf says what each means."""

    overhead_s: float = 0.2
    lone_dirt: float = 5.0
    bump_s: float = 0.1
    daring_m: float = 0.012
    touch_gain: float = 1.0


@dataclass(slots=True)
class Job:
    taste: Taste = field(default_factory=Taste)
    # The best stroke from here, which is stale once the taste has changed.
    worth: float = 0.0
    turn_rad: float = 0.0
    distance_m: float = 0.0
    bend_rad: float = 0.0
    stale: int = 1
    # Travel.
    halving_m: float = 3.5
    eagerness: float = 1.0
    haste: float = 0.6
    goal: int = -1
    goal_dirt: float = 0.0
    nearest_m: float = 0.0  # that it has come to the goal
    setbacks: int = 0
    # Progress.
    left: float = 1.0  # the share of the floor that it expects to be unswept
    left_before: float = 1.0
    since_s: float = 0.0  # it had that much left
    poor_spells: int = 0
    # The end.
    returns: int = 0  # to its start, once it is done
    faces_dock: int = 0
    recalled: int = 0
    has_turned_back: int = 0
    homing_motions: int = 0
    homing_setbacks: int = 0
    fixes: int = 0  # walls touched to be sure of its start
    approaches: int = 0
    arrived: int = 0
    ending: int = UNDER_WAY
