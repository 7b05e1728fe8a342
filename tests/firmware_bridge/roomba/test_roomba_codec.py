import pytest

from firmware_bridge.roomba.codec import StreamDecoder, byte_sum, count_change, drive_direct
from tests.fuzz.fuzz_roomba import RESTING, frame_of

REAL_FRAME = bytes.fromhex("13 07 07 00 23 02 16 41 AA B9")  # packets 7, 35 and 22, from a real robot
CHARGING_TEXT = b"bat:   min 0  sec 10  mV 17061  mA 1016  tenths-deg-C 348  mAH 2696  state 5\n\r"


def test_it_decodes_a_frame_from_a_real_robot():
    assert StreamDecoder((7, 35, 22)).feed(REAL_FRAME) == [(0, (0, 2, 16_810))]


def test_a_checksum_that_leaves_out_the_header_is_refused():
    assert StreamDecoder((7, 35, 22)).feed(REAL_FRAME[:-1] + bytes([REAL_FRAME[-1] + 19])) == []


@pytest.mark.parametrize("chunk_bytes", [1, 7, 50, 1000])
def test_text_old_frames_and_header_bytes_in_the_data_hide_no_frame(chunk_bytes):
    samples = [RESTING._replace(left_counts=0x132F, right_counts=0x0700 + number) for number in range(3)]
    stream = REAL_FRAME + frame_of(samples[0]) + CHARGING_TEXT + frame_of(samples[1]) + b"\x13" + frame_of(samples[2])
    decoder = StreamDecoder()
    chunks = (stream[start : start + chunk_bytes] for start in range(0, len(stream), chunk_bytes))
    assert [frame for chunk in chunks for frame in decoder.feed(chunk)] == [(0, sample) for sample in samples]


def test_a_change_to_any_byte_loses_that_frame_alone_and_is_counted():
    frame = frame_of(RESTING)
    for place in range(len(frame)):
        damaged = frame[:place] + bytes([frame[place] ^ 0x10]) + frame[place + 1 :]
        assert StreamDecoder().feed(frame + damaged + frame) == [(0, RESTING), (1, RESTING)]


@pytest.mark.parametrize(("new", "old", "change"), [(5, 65_530, 11), (65_530, 5, -11), (32_770, 32_760, 10)])
def test_encoders_wrap_both_ways(new, old, change):
    assert count_change(new, old) == change


def test_the_right_wheel_comes_first():
    assert drive_direct(right_mm_s=-200, left_mm_s=500) == bytes.fromhex("91 FF38 01F4")


def test_the_quick_sum_is_right_for_the_longest_and_heaviest_frame():
    assert all(byte_sum(b"\xff" * size) == 255 * size % 256 for size in range(257))
