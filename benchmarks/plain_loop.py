"""The baseline for grid training: the classic experiment with each tree walked through each room by one compiled loop.

It has one thread, float dirt and no shortcuts. Only the walking is timed; the trees come from evosweep's own search.
"""

import time
from random import Random

import numpy as np
from numba import njit

from ga.classic import ClassicSearch
from ga.grid_genes import GridGenes
from ga.rates import ClassicRates
from robot.grid.cells import LOOKS
from robot.tree import flatten
from sim.grid.episode import CELL_NUMBERS

WIDTH = 22
OFFSETS = np.array([dy * WIDTH + dx for dx, dy in LOOKS]).astype(np.uint64)
IS_FLOOR = np.pad(np.ones((20, 20), bool), 1).ravel()


@njit
def dirt_collected(offsets, thresholds, highs, rooms, is_floor):
    collected = 0.0
    for room in rooms:
        dirt, here = room.copy(), np.uint64(11 * WIDTH + 11)
        for _ in range(401):
            collected += dirt[here]
            dirt[here] = 0.0
            node = np.uint64(0)
            while highs[node]:
                node = node + np.uint64(1) if dirt[here + offsets[node]] < thresholds[node] else highs[node]
            if is_floor[here + offsets[node]]:
                here += offsets[node]
    return collected


def plain_loop_s(seed, generations=100):
    search, draws, seconds = ClassicSearch(GridGenes(), 100, ClassicRates()), np.random.default_rng(seed), 0.0
    for generation in range(generations):
        rooms = draws.random((100, WIDTH * WIDTH)) * IS_FLOOR
        flats = (flatten(tree, CELL_NUMBERS) for tree in search.ask(Random(f"{seed}/{generation}")))
        trees = [(OFFSETS[flat.senses], flat.thresholds, flat.highs.astype(np.uint64)) for flat in flats]
        dirt_collected(*trees[0], rooms[:0], IS_FLOOR)  # compiles it
        began_s = time.perf_counter()
        scores = [dirt_collected(*tree, rooms, IS_FLOOR) for tree in trees]
        seconds += time.perf_counter() - began_s
        search.tell(np.array(scores))
    return seconds
