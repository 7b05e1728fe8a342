"""Getting a Roomba to talk, and saying why one will not."""

from firmware_bridge.link import Link
from firmware_bridge.roomba.codec import PADDING, PASSIVE, START, START_STREAM, Sample, StreamDecoder
from robot.errors import ChassisError

MODE_CHANGE_S = 0.02  # a robot may miss a command that follows a change of mode sooner

_FIRST_TRY_S = 0.6
_TRY_AFTER_PULSE_S = 3.0
_PULSES = 2
_PULSE_MS = 1000  # three pulses of under half a second would select 19200 baud
_PULSE_EVERY_MS = 60_000
_GREETING_S, _MOST_LISTENS = 0.1, 3  # some links deliver in bursts
_AGREEING_FRAMES = 3


def listen(link: Link, seconds: float) -> bytes:
    heard, until_s = b"", link.now_s() + seconds
    while (left_s := until_s - link.now_s()) > 0:
        heard += link.read(left_s)
    return heard


def wake(link: Link, decoder: StreamDecoder) -> Sample:
    """Put the robot in Passive mode with its stream running, and return a sample. Raises ChassisError."""
    heard = bytearray()
    link.set_wake_line(False)  # opening a port asserts it
    for pulse in range(1 + _PULSES):
        if pulse:
            link.set_wake_line(True)
            heard += listen(link, _PULSE_MS / 1000)
            link.set_wake_line(False)
        until_s = link.now_s() + (_TRY_AFTER_PULSE_S if pulse else _FIRST_TRY_S)
        while link.now_s() < until_s:
            # Frames can be left over from before, so only a second answer shows the mode that START has set.
            if _greet(link, decoder, heard) and (sample := _greet(link, decoder, heard)):
                return sample
    if sum(byte > 127 for byte in heard) > len(heard) / 8:
        raise ChassisError(
            f"{link.name}: the robot's data makes no sense, so the baud rate is probably wrong. Try --baud 57600, "
            "or take its battery out for a moment to bring back 115200.",
            "wrong_baud",
        )
    raise ChassisError(
        f"{link.name}: the robot will not wake. Press its CLEAN button once, so that it lights up, and try again. "
        "If it is lit, check the cable and the baud rate (--baud 115200 or 57600).",
        "no_answer",
    )


def _greet(link: Link, decoder: StreamDecoder, heard: bytearray) -> Sample | None:
    link.write(PADDING + START)
    data = listen(link, 2 * MODE_CHANGE_S)
    link.write(START_STREAM)
    frames: list[tuple[int, tuple[int, ...]]] = []
    for _ in range(_MOST_LISTENS):
        data += listen(link, _GREETING_S)
        heard += data
        frames, data = frames + decoder.feed(data), b""
        if len(frames) >= _AGREEING_FRAMES:
            break
    samples = [Sample._make(values) for _, values in frames[-_AGREEING_FRAMES:]]
    modes = [sample.mode for sample in samples]
    return samples[-1] if modes in ([PASSIVE] * _AGREEING_FRAMES, [PASSIVE + 1] * _AGREEING_FRAMES) else None


def keep_awake(link: Link, time_ms: int) -> None:
    """Call it at each sample. A Passive robot sleeps after five minutes, even while it streams."""
    if (phase_ms := time_ms % _PULSE_EVERY_MS) >= _PULSE_EVERY_MS - 2 * _PULSE_MS:
        link.set_wake_line(phase_ms < _PULSE_EVERY_MS - _PULSE_MS)
