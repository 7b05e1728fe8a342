import json
from random import Random

import numpy as np
import pytest

from ga.tapes import ClassicTapeSearch, TapeGenes
from ga.tapes_default import DefaultTapeSearch

GENES = TapeGenes(30, 0.05, "halves", lambda tape: tape[:9])


def children(tapes, scores, crossover="halves", mutation_rate=0.0):
    search = ClassicTapeSearch(TapeGenes(len(tapes[0]), mutation_rate, crossover, bytes), 2000)
    search.restore({"tapes": tapes, "scores": scores})
    search.ask(Random(0))
    search.tell(np.zeros(2000))
    return search.save()["tapes"]


def test_crossovers():
    parents = ["0000", "1111"]
    assert set(children(parents, [1, 1])) == {*parents, "0011", "1100"}
    assert set(children(parents, [1, 1], "alternate")) == {*parents, "0101", "1010"}
    assert len(set(children(parents, [1, 1], "random"))) == 16


def test_parents_are_drawn_in_proportion_and_the_crashed_never():
    genes = "".join(children(["00", "11", "22"], [0.1, 0.3, 0]))
    assert genes.count("1") / len(genes) == pytest.approx(0.75, abs=0.03)
    assert "2" not in genes


def test_genes_are_redrawn_at_the_mutation_rate():
    genes = "".join(children(["0" * 20], [1], mutation_rate=0.2))
    assert genes.count("0") / len(genes) == pytest.approx(0.8 + 0.2 / 4, abs=0.01)


def test_after_all_crash_it_starts_anew():
    assert len(set(children(["0" * 20] * 3, [0, 0, 0]))) == 2000


@pytest.mark.parametrize(
    "make",
    [lambda: ClassicTapeSearch(GENES, 20), lambda: DefaultTapeSearch(GENES, 20)],
)
def test_a_restored_search_goes_on_exactly_even_with_new_sizes(make):
    search, restored = make(), make()
    search.tell(np.array([tape.count(3) for tape in search.ask(Random(0))], float))
    restored.restore(json.loads(json.dumps(search.save())))
    for size, lifespan in ((7, 50), (1, 1), (30, 12)):
        for each in (search, restored):
            each.size, each.lifespan = size, lifespan
            assert [len(tape) for tape in each.ask(Random(1))] == [lifespan] * size
            each.tell(np.ones(size))
        assert restored.candidates == search.candidates
