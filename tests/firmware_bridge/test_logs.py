import base64
import json

import jsonschema
import numpy as np
import pytest
from mcap.reader import make_reader

import evosweep
from evosweep import InputError, load_policy, read_log
from firmware_bridge.logs.integrity import DamageError, messages
from firmware_bridge.swept import SweptMap, Track
from robot.legs import Leg
from robot.motion import Motion, Outcome, Pose
from robot.profile import RobotProfile
from tests.samples import SPIRAL


@pytest.fixture(scope="module")
def log_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("log") / "r.mcap"
    evosweep.run(SPIRAL, emulated=True, steps=2, width=3, height=3, robot={"speed_m_s": 2, "turn_deg_s": 600}, log=path)
    return path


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


def test_every_changed_byte_is_caught_in_whole_and_cut_logs(log_file):
    whole = log_file.read_bytes()
    last_chunk = whole.rindex(b'{"timestamp":{"sec"') - 31 - 49
    for data in (whole, whole[:last_chunk]):
        for place in range(len(data)):
            changed = bytearray(data)
            changed[place] ^= 1 << place % 8
            with pytest.raises(DamageError):
                list(messages(bytes(changed)))


def test_a_log_cut_anywhere_is_sound_as_far_as_it_goes(log_file):
    whole = log_file.read_bytes()
    everything = list(messages(whole))
    for length in range(len(whole)):
        found = list(messages(whole[:length]))
        assert found == everything[: len(found)]
    assert found == everything


def test_bytes_missing_from_the_middle_or_added_at_the_end_are_caught(log_file):
    whole = log_file.read_bytes()
    for data in (whole[:4000] + whole[4100:], whole[:4000] + whole[-100:], whole + b"x", whole + whole):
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
