"""The search that some settings ask for, in each world."""

from collections.abc import Callable
from typing import Any, NamedTuple

from evosweep.settings import TrainSettings
from ga.classic import ClassicSearch
from ga.default import DefaultSearch
from ga.floor_default import BlendingSearch
from ga.floor_genes import FloorGenes
from ga.grid_genes import GridGenes, UsefulGridGenes
from ga.rates import DefaultRates
from ga.search import Search
from ga.tapes import ClassicTapeSearch, TapeGenes
from ga.tapes_default import DefaultTapeSearch
from ga.trees import Mutation, Selection
from robot.errors import InputError, note
from robot.floor.language import MAPLESS, FloorLanguage
from robot.policy import LANGUAGES
from robot.profile import RobotProfile
from robot.records import suggest
from sim.task import Fitness


class Operators(NamedTuple):
    """The user's own parts of a tree search."""

    fitness: Fitness | None = None
    selection: Selection | None = None
    mutation: Mutation | None = None


def with_checked_choices(settings: TrainSettings, add_declared: bool) -> TrainSettings:
    """Raises InputError for a sense or leaf that there is not, or that the robot lacks the sensor for.

    With `add_declared`, a list that was not given takes in the user's own, so that the checkpoint records them.
    """
    built_in, robot = LANGUAGES[settings.world], settings.robot or RobotProfile()
    if not built_in.senses:
        return settings
    language = built_in.with_declared()
    for kind, chosen, known in (
        ("senses", settings.senses, language.senses),
        ("leaves", settings.leaves, language.leaves),
    ):
        for name in set(chosen or ()) - set(known):
            raise InputError(f"settings: {kind}: there is no {name!r:.60}. {suggest(name, list(known))}")
    for name in settings.senses or ():
        if (sensor := language.senses[name].sensor) and sensor not in robot.senses:
            raise InputError(f"settings: senses: {name} needs a robot with `{sensor}`. Give --robot, or leave it out.")
    if not add_declared or language is built_in:
        return settings
    assert isinstance(language, FloorLanguage)
    usual = FloorGenes(language if settings.navigates else MAPLESS.with_declared(), robot.senses)
    senses, leaves = settings.senses or usual.senses, settings.leaves or usual.leaves
    if own := [name for name in (*senses, *leaves) if name not in (*built_in.senses, *built_in.leaves)]:
        note("Trees may use your own %s.", ", ".join(own))
    return settings.model_copy(update={"senses": senses, "leaves": leaves}) if own else settings


def _rates(settings: TrainSettings) -> DefaultRates:
    """With room for the start, however large it is."""
    least = settings.start.policy.nodes if settings.start else 0
    return settings.default.model_copy(update={"max_nodes": max(least, settings.default.max_nodes)})


def _grid(settings: TrainSettings, task: Any, own: Operators) -> Search[Any]:
    is_classic = settings.algorithm == "classic"
    genes = (GridGenes() if is_classic else UsefulGridGenes(settings.blind)).only(settings.senses, settings.leaves)
    if is_classic:
        return ClassicSearch(genes, settings.population or 100, settings.classic, own.selection, own.mutation)
    return DefaultSearch(genes, settings.population or 400, _rates(settings), own.selection, own.mutation)


def _floor(settings: TrainSettings, task: Any, own: Operators) -> Search[Any]:
    genes = FloorGenes(task.language, task.robot.senses).only(settings.senses, settings.leaves)
    if settings.algorithm == "classic":
        return ClassicSearch(genes, settings.population or 100, settings.classic, own.selection, own.mutation)
    kind = DefaultSearch if settings.random_search else BlendingSearch  # a blend of strangers is nonsense
    return kind(genes, settings.population or task.population, _rates(settings), own.selection, own.mutation)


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


def make_search(settings: TrainSettings, task: Any, own: Operators) -> Search[Any]:
    search = SEARCHES[settings.world](settings, task, own)
    search.at_random = settings.random_search
    if settings.start:
        search.begin_with(settings.start.policy.genome)
    return search
