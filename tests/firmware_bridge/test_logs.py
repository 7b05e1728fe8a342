import base64
import errno
import io
import json
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.reader import make_reader
from mcap.records import MessageIndex
from mcap.writer import CompressionType, IndexType, Writer

import evosweep
from evosweep import InputError, load_policy, read_log
from firmware_bridge.logs.integrity import DamageError, messages
from robot.legs import Leg
from robot.maps.swept import SweptMap
from robot.motion import Motion, Outcome, Pose
from robot.profile import RobotProfile
from robot.track import Track
from tests.samples import FLAT, SPIRAL

QUICK = {"steps": 2, "width": 3, "height": 3, "robot": {"speed_m_s": 2, "turn_deg_s": 600}}


@pytest.fixture(params=["finished", "as written"])
def log_file(request, tmp_path):
    if request.param == "as written":
        request.getfixturevalue("logs_as_written")
    return Path(evosweep.run(SPIRAL, emulated=True, log=tmp_path / "r.mcap", **QUICK).log)


@pytest.fixture(scope="module")
def roomba_log(tmp_path_factory):
    path = tmp_path_factory.mktemp("log") / "r.mcap"
    return Path(evosweep.run("champion", emulated=True, chassis="roomba", map=FLAT, minutes=3, log=path).log)


def contents(log):
    return log.header, log.legs, log.readings, log.end, log.damage, log.truth.tolist()


def rewritten(source, target, keep=lambda topic: True, **options):
    """As a tool such as `mcap compress` or `mcap filter` would, with its own ids and records."""
    with target.open("wb") as file:
        writer, channels = Writer(file, **options), {}
        writer.start(library="another tool")
        writer.add_metadata("made", {"by": "another tool"})
        writer.register_channel("/unused", "json", 0)
        for path in source if isinstance(source, list) else [source]:
            for schema, channel, message in make_reader(io.BytesIO(path.read_bytes())).iter_messages():
                if channel.topic not in channels:
                    schema_id = writer.register_schema(schema.name, schema.encoding, schema.data)
                    channels[channel.topic] = writer.register_channel(channel.topic, "json", schema_id)
                if keep(channel.topic):
                    writer.add_message(channels[channel.topic], message.log_time, message.data, 0)
        writer.add_attachment(0, 0, "note.txt", "text/plain", b"hello")
        writer.finish()
    return target


def test_a_finished_log_is_small_and_its_index_leads_to_every_message(roomba_log):
    data = roomba_log.read_bytes()
    summary = make_reader(io.BytesIO(data)).get_summary()
    indexed = [
        MessageIndex.read(ReadDataStream(io.BytesIO(data[offset + 9 :])))
        for chunk in summary.chunk_indexes
        for offset in chunk.message_index_offsets.values()
    ]
    assert sum(len(index.records) for index in indexed) == summary.statistics.message_count == len(list(messages(data)))
    assert len(data) < 2_000_000 * 3 / 30
    assert [file.name for file in roomba_log.parent.iterdir()] == ["r.mcap"]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"compression": CompressionType.LZ4, "chunk_size": 5000},
        {"compression": CompressionType.NONE, "enable_crcs": False, "index_types": IndexType.NONE},
        {"use_chunking": False, "enable_data_crcs": True},
    ],
    ids=["zstd", "lz4", "bare", "unchunked"],
)
def test_a_log_that_another_tool_has_rewritten_reads_the_same(roomba_log, tmp_path, options):
    assert contents(read_log(rewritten(roomba_log, tmp_path / "x.mcap", **options))) == contents(read_log(roomba_log))


@pytest.mark.parametrize(
    ("copies", "topics", "cause"),
    [(2, "/run /leg", "more than one run"), (1, "/leg /end", "lacks the /run"), (1, "/pose", "not an evosweep log")],
)
def test_a_merged_or_gutted_log_is_refused(roomba_log, tmp_path, copies, topics, cause):
    with pytest.raises(InputError, match=cause):
        read_log(rewritten([roomba_log] * copies, tmp_path / "x.mcap", lambda topic: topic in topics.split()))


def test_a_log_that_unpacks_past_the_limit_is_refused(roomba_log, monkeypatch):
    monkeypatch.setattr("firmware_bridge.logs.integrity.MAX_LOG_BYTES", 2 * roomba_log.stat().st_size)
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        read_log(roomba_log)


def test_a_log_that_cannot_be_compacted_stays_whole(tmp_path, monkeypatch, caplog):
    def fill_the_disk(source, target):
        target.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("firmware_bridge.logs.writing.compact", fill_the_disk)
    result = evosweep.run(SPIRAL, emulated=True, log=tmp_path / "r.mcap", **QUICK)
    assert (result.cut_short, read_log(result.log).complete) == (False, True)
    assert "no compression or index: No space left" in caplog.text
    assert [file.name for file in tmp_path.iterdir()] == ["r.mcap"]


def test_a_file_that_took_the_name_of_a_moved_log_is_left_alone(tmp_path):
    log = tmp_path / "r.mcap"

    def move(leg):
        if leg.step == 1 and not (tmp_path / "moved.mcap").exists():
            log.rename(tmp_path / "moved.mcap")
            log.write_text("another")

    evosweep.run(SPIRAL, emulated=True, log=log, on_leg=move, **QUICK)
    assert (log.read_text(), read_log(tmp_path / "moved.mcap").complete) == ("another", True)


def test_the_mcap_library_reads_it_and_each_message_fits_its_schema(log_file):
    with log_file.open("rb") as file:
        found = list(make_reader(file, validate_crcs=True).iter_messages())
    latest = {}
    for schema, _, message in found:
        latest[schema.name] = json.loads(message.data)
        jsonschema.validate(latest[schema.name], json.loads(schema.data))
    assert latest["evosweep.Run"]["policy"] == SPIRAL.to_data()
    assert latest["foxglove.PoseInFrame"]["pose"]["position"] == {"x": 0.25, "y": 0.25, "z": 0}
    grid = latest["foxglove.Grid"]
    assert (grid["column_count"], list(base64.b64decode(grid["data"]))) == (2, [1, 0, 1, 1])
    assert grid["pose"]["position"] == {"x": -0.125, "y": -0.125, "z": 0}


def changed_bytes(data, first=0):
    for place in range(first, len(data)):
        changed = bytearray(data)
        changed[place] ^= 1 << place % 8
        yield bytes(changed)


def test_every_changed_byte_is_caught_in_a_whole_log(log_file):
    for changed in changed_bytes(log_file.read_bytes()):
        with pytest.raises(DamageError):
            list(messages(changed))


def test_every_changed_byte_of_a_chunk_is_caught_in_a_killed_log(tmp_path, logs_as_written):
    whole = Path(evosweep.run(SPIRAL, emulated=True, log=tmp_path / "r.mcap", **QUICK).log).read_bytes()
    first_chunk, last_chunk = whole.index(b"evosweep") + 8, whole.rindex(b'{"timestamp":{"sec"') - 31 - 49
    assert whole[first_chunk] == whole[last_chunk] == Opcode.CHUNK
    for changed in changed_bytes(whole[:last_chunk], first_chunk):
        with pytest.raises(DamageError):
            list(messages(changed))


@pytest.mark.parametrize("zeros", [0, 1, 20, 4096])
def test_a_log_cut_anywhere_is_sound_as_far_as_it_goes_whatever_zeros_follow(log_file, zeros):
    whole = log_file.read_bytes()
    everything, most = list(messages(whole)), 0
    for length in range(len(whole) + 1):
        found = list(messages(whole[:length] + bytes(zeros)))
        assert found == everything[: len(found)]
        assert len(found) >= most
        most = len(found)
    assert found == everything


def test_bytes_missing_from_the_middle_or_added_at_the_end_are_caught(log_file):
    whole = log_file.read_bytes()
    holed = whole[:2000] + bytes(100) + whole[2100:]
    for data in (whole[:2000] + whole[2100:], whole[:2000] + whole[-100:], holed, whole + b"x", whole + whole):
        with pytest.raises(DamageError):
            list(messages(data))


@pytest.mark.parametrize("data", [b"", b"time_s,x_m,y_m\n", b"\x89MCAP0\r\n"])
def test_what_is_no_log_is_refused(tmp_path, data):
    (tmp_path / "x.mcap").write_bytes(data)
    with pytest.raises(InputError, match=r"x\.mcap"):
        read_log(tmp_path / "x.mcap")


@pytest.mark.parametrize("heading_rad", [0, 0.3, np.pi / 4])
def test_a_swept_lane_has_its_true_area_and_counts_once(heading_rad):
    leg = Leg(1, 0, 1.0, Pose(0, 0, heading_rad), Motion(), Outcome(distance_mm=8000))
    first, second = SweptMap(load_policy("bounce"), RobotProfile()).add(Track.of([leg, leg]))
    assert first == second == pytest.approx(8 * 0.25 + np.pi * 0.125**2, rel=0.06)


def test_legs_sweep_the_same_together_as_one_by_one(roomba_log):
    log = read_log(roomba_log)
    swept = SweptMap(log.header.policy, log.header.profile)
    assert [swept.add(Track.of([leg]))[0] for leg in log.legs] == log.swept_m2_by_leg


def test_a_forecast_of_the_battery_is_read_back_exactly(tmp_path):
    legs = []
    run = evosweep.run("bounce", emulated=True, chassis="roomba", steps=3, log=tmp_path / "r.mcap", on_leg=legs.append)
    assert read_log(run.log).legs == legs
    assert all(leg.outcome.battery_s > 3600 for leg in legs)


def test_a_log_with_no_forecast_of_the_battery_opens_whole():
    file = Path(__file__).parents[1] / "stored/0.1.0/roomba.mcap"
    assert not any(b"battery_s" in message for _, _, message in messages(file.read_bytes()))
    log = read_log(file)
    assert (log.header.version, log.complete, {leg.outcome.battery_s for leg in log.legs}) == (1, True, {-1})
