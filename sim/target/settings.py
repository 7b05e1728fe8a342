"""The target world's own settings."""

from typing import Annotated, Literal

from pydantic import Field

from robot.records import Record, pair
from robot.tape import MAX_TAPE_MOVES

MAX_ARENA_UNITS = 2_000
MAX_OBSTACLES = 1_000

Point = Annotated[tuple[float, float], pair(",;", "a point. Give x and y, as in 1.5,2")]
Units = Annotated[int, Field(ge=0, le=MAX_ARENA_UNITS)]


class TargetSettings(Record):
    """Sizes are in units. So are places in the arena, from its upper-left corner; on a map they are in metres."""

    start: Point | None = Field(None, description="None: the arena's centre, or the roomiest place on a map")
    goal: Point | None = Field(None, description="None: a far place that follows from the seed")
    lifespan: int | None = Field(
        None, ge=1, le=MAX_TAPE_MOVES, description="Moves on a tape. None: 300, or more if the goal is far"
    )
    mutation_rate: float = Field(0.05, ge=0, le=1)
    crossover: Literal["halves", "alternate", "random"] = Field("halves", description="Of the classic search")
    robot_size: float = Field(25, ge=1, le=500, description="The side of a robot, and how near the goal it must come")
    must_arrive: int | None = Field(
        None, ge=1, description="In the window, the target moves on once this many arrive. None: half the crowd"
    )
    margin: float = Field(10, ge=0, le=100, description="Room that the default search likes to leave beside a chassis")
    move: float = Field(5, ge=1, le=100, description="The length of one move")
    unit_m: float = Field(0.01, ge=0.001, le=0.05, description="The length of a unit on a chassis")
    width: int = Field(700, ge=10, le=MAX_ARENA_UNITS, description="Of the arena")
    height: int = Field(400, ge=10, le=MAX_ARENA_UNITS, description="Of the arena")
    obstacles: tuple[tuple[Units, Units, Units, Units], ...] = Field(
        (), max_length=MAX_OBSTACLES, description="Rectangles in the arena, each [left, top, width, height]"
    )
