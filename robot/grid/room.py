"""The kind of room that a grid tree is trained for."""

from typing import Literal

from pydantic import Field

from robot.records import Record

MAX_SIDE_CELLS = 1000


class RoomKind(Record):
    width: int = Field(20, ge=1, le=MAX_SIDE_CELLS, description="Cells")
    height: int = Field(20, ge=1, le=MAX_SIDE_CELLS, description="Cells")
    dirt: Literal["uniform", "clumped", "full"] = "uniform"
    furniture: int = Field(0, ge=0, le=10_000, description="Pieces of furniture")
    walls: int = Field(0, ge=0, le=100, description="Inner walls, each with a doorway")
