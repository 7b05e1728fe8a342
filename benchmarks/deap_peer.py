"""The classic task in DEAP, written as its documentation teaches for the artificial ant: the robot's own methods are
the primitives, and `eaSimple` runs the search."""

import random
import time
from functools import partial

from deap import algorithms, base, creator, gp, tools

SIDE, STEPS, ROOMS, POPULATION = 20, 400, 100, 100


class Robot:
    def enter(self, room):
        self.dirt = [row[:] for row in room]
        self.x = self.y = SIDE // 2 + 1
        self.collected = 0.0
        self.move(0, 0)

    def move(self, dx, dy):
        if 0 < self.x + dx <= SIDE and 0 < self.y + dy <= SIDE:
            self.x += dx
            self.y += dy
            self.collected += self.dirt[self.y][self.x]
            self.dirt[self.y][self.x] = 0.0

    def choose(self, dx, dy, threshold, low, high):
        (low if self.dirt[self.y + dy][self.x + dx] < threshold else high)()

    def test(self, dx, dy, threshold, low, high):
        return partial(self.choose, dx, dy, threshold, low, high)


def random_room():
    inside = range(1, SIDE + 1)
    return [[random.random() if x in inside and y in inside else 0.0 for x in range(SIDE + 2)] for y in range(SIDE + 2)]


def seconds_for_each_tree(generations):
    """DEAP scores only the trees that changed, so this is its time for each tree that it scored in all the rooms."""
    random.seed(1)
    robot, rooms = Robot(), [random_room() for _ in range(ROOMS)]
    primitives = gp.PrimitiveSet("main", 0)
    for number, (dx, dy) in enumerate((dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)):
        for tenths in range(1, 10):
            primitives.addPrimitive(partial(robot.test, dx, dy, tenths / 10), 2, name=f"test_{number}_{tenths}")
    for name, step in {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0), "stay": (0, 0)}.items():
        primitives.addTerminal(partial(robot.move, *step), name=name)

    def evaluate(individual):
        routine, collected = gp.compile(individual, primitives), 0.0
        for room in rooms:
            robot.enter(room)
            for _ in range(STEPS):
                routine()
            collected += robot.collected
        return (collected,)

    creator.create("Fitness", base.Fitness, weights=(1.0,))
    creator.create("Individual", gp.PrimitiveTree, fitness=creator.Fitness)
    toolbox = base.Toolbox()
    toolbox.register("tree", gp.genHalfAndHalf, pset=primitives, min_=1, max_=2)
    toolbox.register("individual", tools.initIterate, creator.Individual, toolbox.tree)
    toolbox.register("evaluate", evaluate)
    toolbox.register("select", tools.selTournament, tournsize=7)
    toolbox.register("mate", gp.cxOnePoint)
    toolbox.register("mutate", gp.mutUniform, expr=partial(gp.genFull, min_=0, max_=2), pset=primitives)
    population = tools.initRepeat(list, toolbox.individual, POPULATION)
    began_s = time.perf_counter()
    _, logbook = algorithms.eaSimple(population, toolbox, 0.5, 0.2, generations, verbose=False)
    return (time.perf_counter() - began_s) / sum(logbook.select("nevals"))
