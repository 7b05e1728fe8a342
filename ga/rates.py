"""The rates of the two tree searches. All are settings."""

from pydantic import Field

from robot.records import Record
from robot.tree import MAX_NODES


class ClassicRates(Record):
    survivors: float = Field(0.45, gt=0, le=0.5, description="Share that survives; each also gives one mutated copy")
    branching: float = Field(0.5, ge=0, le=0.8, description="A random tree branches with this to the power of depth")
    mutation: float = Field(0.01, gt=0, le=1, description="Chance that each node mutates")
    grow: float = Field(0.1, ge=0, le=1, description="Chance that a mutating leaf grows into a test")
    cut: float = Field(0.03, ge=0, le=1, description="Chance that a mutating test is cut down to a leaf")


class DefaultRates(Record):
    elite: float = Field(0.04, ge=0, le=0.5, description="Share that survives unchanged")
    newcomers: float = Field(0.05, ge=0, le=0.5, description="Share that is new and random")
    crossover: float = Field(0.4, ge=0, le=1, description="Chance that a child has two parents")
    mutation: float = Field(0.3, ge=0, le=1, description="Chance that such a child also mutates; all others do")
    tournament: int = Field(4, ge=1, le=1000, description="Each parent is the best of this many")
    node_cost: float = Field(0.0002, ge=0, le=1, description="Score that each node must earn")
    max_nodes: int = Field(63, ge=1, le=MAX_NODES)
