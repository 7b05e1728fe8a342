"""The default search over tapes: keep the useful part of the best, reshape it, and grow it on in straight runs."""

from random import Random

from ga.search import Child
from ga.tapes import DIRECTIONS, TapeSearch

PARENT_SHARE = 0.04
NEWCOMER_SHARE = 0.05
REGROW_CHANCE = 0.25  # that a child drops the end of its parent's route
LONGEST_RUN = 80
MOST_FURTHER_CHANGES = 10  # each is made at the mutation rate


class DefaultTapeSearch(TapeSearch):
    def breed(self, random: Random) -> list[Child[bytes]]:
        if not self.candidates:
            return [(self._grown(b"", random), ()) for _ in range(self.size)]
        parents = self.finalists()[: max(1, round(self.size * PARENT_SHARE))]
        routes = [self.useful_part(parent) for parent in parents]
        children: list[Child[bytes]] = [(self._grown(b"", random), ()) for _ in range(int(self.size * NEWCOMER_SHARE))]
        while len(children) < self.size - 1:
            rank = min(random.randrange(len(parents)), random.randrange(len(parents)))
            children.append((self._grown(self._mutant(routes[rank], random), random), (parents[rank],)))
        # The best goes last, so that a child that is just as good takes its place and the route can drift.
        return [*children, (self._grown(routes[0], random), ())]

    def _mutant(self, route: bytes, random: Random) -> bytes:
        if random.random() < REGROW_CHANCE:
            return route[: len(route) - _length(len(route), random)]
        for _ in range(1 + sum(random.random() < self.mutation_rate for _ in range(MOST_FURTHER_CHANGES))):
            length = _length(len(route), random)
            first = random.randint(0, len(route) - length)
            route = (
                route[:first] + random.choice(_CHANGES)(route[first : first + length], random) + route[first + length :]
            )
        return route

    def _grown(self, route: bytes, random: Random) -> bytes:
        """Fill the tape with random runs. None turns straight back."""
        tape = bytearray(route)
        move = random.randrange(DIRECTIONS)
        while len(tape) < self.lifespan:
            tape += bytes([move]) * _length(LONGEST_RUN, random)
            move ^= random.choice((2, 3))
        return bytes(tape[: self.lifespan])


def _length(longest: int, random: Random) -> int:
    """From 1 to `longest`, or 0 if that is 0. Each scale of length is about as likely as any other."""
    return min(longest, int((longest + 1) ** random.random() ** 0.7))


# Each change to a stretch of the route leaves its end where it was, so the rest of the route still holds.


def _straightened(stretch: bytes, random: Random) -> bytes:
    """Cancel opposite moves, and make the rest in two runs."""
    runs = [bytes([move]) * (stretch.count(move) - stretch.count(move ^ 1)) for move in range(DIRECTIONS)]
    return b"".join(runs if random.random() < 0.5 else reversed(runs))


def _swapped(stretch: bytes, random: Random) -> bytes:
    cut = random.randint(0, len(stretch))
    return stretch[cut:] + stretch[:cut]


def _shifted(stretch: bytes, random: Random) -> bytes:
    """Move the stretch sideways, with a detour or by taking one out."""
    move, count = random.randrange(DIRECTIONS), _length(4, random)
    for _ in range(count):
        there, back = bytes([move]), bytes([move ^ 1])
        stretch = stretch[1:] if stretch.startswith(back) else there + stretch
        stretch = stretch[:-1] if stretch.endswith(there) else stretch + back
    return stretch


_CHANGES = (_straightened, _straightened, _swapped, _shifted)
