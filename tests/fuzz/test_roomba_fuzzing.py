"""A quick, seeded run of the Roomba fuzz target."""

from random import Random

from tests.fuzz.fuzz_roomba import check


def test_the_decoder_driver_and_emulator():
    random = Random(0)
    for _ in range(100):
        pieces = (random.randbytes(random.choice([1, 1, 3, 3, 5, 60])) for _ in range(random.randrange(60)))
        check(b"\xff\x00".join(pieces))
