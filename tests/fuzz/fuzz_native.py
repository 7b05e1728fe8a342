"""Fuzzes the native decoder, and the driver and emulator behind it.

pip install atheris
python tests/fuzz/fuzz_native.py -max_total_time=600 -timeout=10 -max_len=600 -len_control=0
"""

import inspect
import sys
import zlib
from contextlib import suppress

from firmware_bridge.emulators.virtual import VirtualLink
from firmware_bridge.native import codec
from firmware_bridge.native.codec import MAX_FRAME_BYTES, PAYLOADS, VERSION, Decoder, Kind, encode, split_frames
from firmware_bridge.native.driver import NativeChassis
from firmware_bridge.native.emulator import NativeEmulator
from robot.errors import ChassisError
from robot.motion import Motion, Outcome, Pose
from robot.profile import RobotProfile

CONNECTION = 1


def with_sound_frames(data):
    """A fuzzer cannot guess a CRC, so pieces that start with an odd byte become frames that pass it."""
    stream = b""
    for piece in data.split(b"\xff\x00"):
        if len(piece) > 1 and piece[0] & 1:
            kind = list(Kind)[piece[0] >> 1 & 7]
            size = len(piece) - 2 if piece[0] & 16 else PAYLOADS[kind].size
            body = bytes([kind, CONNECTION + (piece[0] >> 7), 0, 0, 0, piece[1] & 3, 0]) + piece[2:].ljust(size)[:size]
            body += zlib.crc32(body).to_bytes(4, "little")
            piece = b"\xc0" + body.replace(b"\xdb", b"\xdb\xdd").replace(b"\xc0", b"\xdb\xdc") + b"\xc0"
        stream += piece
    return stream


def check_decoder(stream, chunk_bytes):
    decoder, frames = Decoder(), []
    for start in range(0, len(stream), chunk_bytes):
        frames += decoder.feed(stream[start : start + chunk_bytes])
        assert len(decoder._pending) <= 2 * MAX_FRAME_BYTES + 1
    assert frames == Decoder().feed(stream)
    assert decoder.feed(encode(Kind.STOP, 9, 9))[-1] == (Kind.STOP, 9, 9, b"")


class _Babbler:
    """A Device that says one piece of a stream for each frame that it is sent."""

    def __init__(self, stream):
        self._pieces = iter(split_frames(stream))

    def exchange(self, received, now_s):
        return next(self._pieces, b"")

    def next_event_s(self):
        return float("inf")


def check_driver(stream):
    """Whatever it hears, it gives one outcome at most for each motion, and ends in a ChassisError."""
    chassis = NativeChassis(VirtualLink(_Babbler(stream)), CONNECTION)
    with suppress(ChassisError):
        chassis.prepare(chassis.connect().profile or RobotProfile())
        while True:
            chassis.begin(Motion())
            while not (outcomes := [news for news in chassis.poll() if isinstance(news, Outcome)]):
                pass
            assert len(outcomes) == 1
    chassis.halt()


class _OpenFloor:
    """A Body with nothing in its way."""

    profile, pose = RobotProfile(), Pose()

    def rehearse(self, motion):
        arc_cdeg = motion.distance_mm * motion.curve_cdeg_per_m // 1000
        return Outcome(motion.turn_cdeg, motion.distance_mm, arc_cdeg, 50 + abs(motion.distance_mm))

    drive = rehearse

    def take_path(self):
        return []


def check_emulator(stream):
    emulator, decoder = NativeEmulator(_OpenFloor(), realtime=True), Decoder()
    pieces = [encode(Kind.HELLO, CONNECTION, 0, VERSION), *split_frames(stream)]
    for number, piece in enumerate(pieces):
        decoder.feed(emulator.exchange(piece, number * 0.03))
    decoder.feed(emulator.exchange(b"", len(pieces) * 0.03 + 0.5))
    assert not (decoder.damaged or emulator.moving or emulator.brushes_on)


def check(data):
    stream = with_sound_frames(data)
    check_decoder(stream, 1 + len(data) % 50)
    check_driver(stream)
    check_emulator(stream)


if __name__ == "__main__":
    import atheris

    for owner in (codec, Decoder, NativeChassis, NativeEmulator):
        for _, function in inspect.getmembers(owner, inspect.isfunction):
            atheris.instrument_func(function)
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
