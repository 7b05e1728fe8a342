"""A quick, seeded run of the Roomba fuzz targets."""

from random import Random

import pytest

from tests.fuzz.fuzz_roomba import TARGETS


@pytest.mark.parametrize("target", TARGETS)
def test_random_input(target):
    random = Random(0)
    for _ in range(100):
        pieces = (random.randbytes(random.choice([1, 1, 3, 3, 5, 60])) for _ in range(random.randrange(60)))
        TARGETS[target](b"\xff\x00".join(pieces))
