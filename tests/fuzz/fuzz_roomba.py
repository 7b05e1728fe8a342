"""Fuzzes the Roomba stream decoder, the driver behind it, and the emulator's command reader.

pip install atheris
python tests/fuzz/fuzz_roomba.py decoder|driver|emulator -max_total_time=600 -timeout=10 -len_control=0
"""

import struct
import sys
from contextlib import suppress

import numpy as np

from firmware_bridge.emulators.virtual import VirtualLink
from firmware_bridge.kinds import find_profile
from firmware_bridge.roomba import driver
from firmware_bridge.roomba.codec import FRAME_S, PACKET_CODES, SAMPLE_PACKETS, Sample, StreamDecoder
from firmware_bridge.roomba.emulator.device import RoombaEmulator
from robot.errors import ChassisError
from robot.maps.plan import FloorPlan
from robot.motion import Motion, Outcome
from sim.floor.scene import FloorScene

ROOMBA = find_profile("roomba")
RESTING = Sample(*[0] * len(Sample._fields))._replace(battery_mv=15_000, mode=1)
_FLOOR = np.ones((12, 12), bool)
CUPBOARD = FloorScene(FloorPlan("cupboard", _FLOOR, ~_FLOOR, 0.05))


def frame_of(sample):
    body = b"".join(
        struct.pack(">B" + PACKET_CODES[packet], packet, value)
        for packet, value in zip(SAMPLE_PACKETS, sample, strict=True)
    )
    frame = bytes([19, len(body)]) + body
    return frame + bytes([-sum(frame) % 256])


def pieces_of(data):
    """A fuzzer seldom guesses a checksum, so a piece that starts with an odd byte edits a sample and sends that."""
    sample = list(RESTING._replace(mode=2))
    for piece in data.split(b"\xff\x00"):
        if piece and piece[0] & 1:
            for field, value in zip(piece[1::2], piece[2::2], strict=False):
                sample[field % len(sample)] = value
            yield from [frame_of(sample)] * (1 + piece[0] // 64)
        else:
            yield piece


def check_decoder(data):
    stream, chunk_bytes = b"".join(pieces_of(data)), 1 + len(data) % 70
    decoder, values = StreamDecoder(), []
    for start in range(0, len(stream), chunk_bytes):
        values += [sample for _, sample in decoder.feed(stream[start : start + chunk_bytes])]
        assert len(decoder._pending) <= 1024
    assert values == [sample for _, sample in StreamDecoder().feed(stream)]
    assert all(frame_of(sample) in stream for sample in set(values))
    assert decoder.feed(2 * frame_of(RESTING))[-1][1] == RESTING


class _Babbler:
    """A Device that rests until it is given pieces, says one at each frame, and then falls silent."""

    def __init__(self):
        self.pieces, self._frames, self._resting = None, 0, frame_of(RESTING)

    def exchange(self, received, now_s):
        if now_s < self.next_event_s():
            return b""
        self._frames += 1
        return self._resting if self.pieces is None else next(self.pieces, b"")

    def next_event_s(self):
        return (self._frames + 1) * FRAME_S

    def set_wake_line(self, asserted, now_s):
        pass


def check_driver(data):
    """Whatever it hears, it gives one outcome for each motion, and ends in a ChassisError."""
    babbler, pieces = _Babbler(), list(pieces_of(data))
    chassis = driver.open_roomba(VirtualLink(babbler))
    chassis.prepare(chassis.connect().profile)
    babbler.pieces = iter(pieces)
    with suppress(ChassisError):
        for motion in [Motion(), Motion(300, 20, 9000), Motion(0, -10)] * (len(pieces) + 1):
            chassis.begin(motion)
            while not (outcomes := [news for news in chassis.poll() if isinstance(news, Outcome)]):
                pass
            assert len(outcomes) == 1
    chassis.halt()


def check_emulator(data):
    """Whatever it is sent, it stays in its cupboard."""
    emulator = RoombaEmulator(CUPBOARD, ROOMBA, {})
    for number, piece in enumerate([b"\x80\x83", *data.split(b"\xff\x00")]):
        emulator.exchange(piece, number * 0.1)
    assert all(0.16 < place_m < 0.44 for place_m in emulator.body.pose[:2])


TARGETS = {"decoder": check_decoder, "driver": check_driver, "emulator": check_emulator}


if __name__ == "__main__":
    import atheris

    atheris.instrument_all()
    target = TARGETS[sys.argv.pop(1)]
    atheris.Setup(sys.argv, target)
    atheris.Fuzz()
