"""The search that some settings ask for, in each world."""

from collections.abc import Callable
from typing import Any, NamedTuple

from evosweep.settings import TrainSettings
from ga.classic import ClassicSearch
from ga.default import DefaultSearch
from ga.floor_default import BlendingSearch
from ga.floor_genes import FloorGenes
from ga.grid_genes import GridGenes, UsefulGridGenes
from ga.search import Search
from ga.tapes import ClassicTapeSearch, TapeGenes
from ga.tapes_default import DefaultTapeSearch
from ga.trees import Mutation, Selection
from robot.errors import InputError
from robot.floor.language import FLOOR
from sim.task import Fitness


class Operators(NamedTuple):
    """The user's own parts of a tree search."""

    fitness: Fitness | None = None
    selection: Selection | None = None
    mutation: Mutation | None = None


def _grid(settings: TrainSettings, task: Any, own: Operators) -> Search[Any]:
    if settings.algorithm == "classic":
        return ClassicSearch(GridGenes(), settings.population or 100, settings.classic, own.selection, own.mutation)
    genes = UsefulGridGenes(settings.blind)
    return DefaultSearch(genes, settings.population or 400, settings.default, own.selection, own.mutation)


def _floor(settings: TrainSettings, task: Any, own: Operators) -> Search[Any]:
    genes = FloorGenes(FLOOR, task.robot.senses)
    if settings.algorithm == "classic":
        return ClassicSearch(genes, settings.population or 100, settings.classic, own.selection, own.mutation)
    return BlendingSearch(genes, settings.population or 128, settings.default, own.selection, own.mutation)


def _target(settings: TrainSettings, task: Any, own: Operators) -> Search[Any]:
    if any(own):
        raise InputError("the target world breeds tapes, and takes no fitness, selection or mutation of your own.")
    genes = TapeGenes(task.lifespan, task.target.mutation_rate, task.target.crossover, task.useful_part)
    return (ClassicTapeSearch if settings.algorithm == "classic" else DefaultTapeSearch)(genes, task.crowd_size)


# Each is given its own world's Task.
SEARCHES: dict[str, Callable[[TrainSettings, Any, Operators], Search[Any]]] = {
    "grid": _grid,
    "floor": _floor,
    "target": _target,
}
