from random import Random

import pytest

import evosweep
from evosweep.emulation import Emulator
from evosweep.settings import EmulateSettings
from firmware_bridge.emulators.link_faults import BOOT_TEXT, LINK_FAULTS, LONGEST_DELAY_S, Wire
from firmware_bridge.logs.reading import read_log
from firmware_bridge.native.codec import Decoder, Kind, encode, split_frames
from robot.errors import ChassisError, InputError
from robot.policy import Policy
from tests.firmware_bridge.native_suite import hello

NOISY = {"corrupt": 0.002, "drop": 0.002, "noise": 0.002}
FRAMES = [encode(Kind.STOPPED, 1, sequence) for sequence in range(1000)]
DIRT_SEEKER = Policy(
    world="grid", tree=["dirt:0,-1", 1e-9, ["dirt:1,0", 1e-9, ["dirt:0,1", 1e-9, "left", "down"], "right"], "up"]
)


def carried(faults, data, chunk_bytes=7):
    wire = Wire(faults, Random(1), None)
    return b"".join(wire.carry(data[start : start + chunk_bytes], 0) for start in range(0, len(data), chunk_bytes))


@pytest.mark.parametrize("rate", [0.01, 0.5, 1])
def test_byte_faults_strike_at_their_rates(rate):
    data, strikes = bytes(50_000), pytest.approx(50_000 * rate, rel=0.15 if rate < 0.5 else 0.02)
    assert len(data) - carried({"corrupt": rate}, data).count(0) == strikes
    assert len(data) - len(carried({"drop": rate}, data)) == strikes
    assert len(carried({"noise": rate}, data)) - len(data) == strikes


def test_a_tiny_rate_is_no_trouble():
    assert carried({"corrupt": 5e-324}, b"sound") == b"sound"


def test_whole_frames_are_repeated():
    frames = split_frames(Wire({"duplicate": 0.3}, Random(1), split_frames).carry(b"".join(FRAMES), 0))
    assert list(dict.fromkeys(frames)) == FRAMES
    assert len(frames) == pytest.approx(1300, abs=50)


def test_late_frames_are_overtaken_only_where_there_are_frames():
    for split in (split_frames, None):
        wire = Wire({"delay": 0.3}, Random(1), split)
        early = b"".join(wire.carry(frame, 0) for frame in FRAMES)
        assert 0 < wire.next_due_s() < LONGEST_DELAY_S
        frames = split_frames(early + wire.carry(b"", LONGEST_DELAY_S))
        assert sorted(frames) == sorted(FRAMES)
        assert (frames == FRAMES) == (split is None)


def device_with(seed=0, **faults):
    return Emulator(EmulateSettings(seed=seed, fault=faults), realtime=True).device


def test_it_is_deaf_then_prints_its_boot_text_each_time_the_port_opens():
    device = device_with(restart_on_open=3, boot_text=1)
    for opened_s in (10, 20):
        assert {device.exchange(hello(), opened_s + tenth / 10) for tenth in range(30)} == {b""}
        assert device.exchange(b"", opened_s + 3) == BOOT_TEXT
        assert Decoder().feed(device.exchange(hello(), opened_s + 3))[0].kind == Kind.WELCOME
        device.exchange(b"", opened_s + 4)


@pytest.mark.parametrize(
    ("faults", "words"), [({"drop": 1.5}, "0 to 1"), ({"restart-on-open": 4}, "0 to 3"), ({"corupt": 1}, "'corrupt'")]
)
def test_a_wrong_fault_is_refused(faults, words):
    with pytest.raises(InputError, match=words):
        device_with(**faults)


def test_every_fault_is_documented(request):
    page = (request.config.rootpath / "docs" / "emulator.md").read_text("utf-8")
    assert [name for name in LINK_FAULTS if f"`{name}" not in page] == []


@pytest.fixture
def run(tmp_path):
    def run(**settings):
        log = tmp_path / f"{len(list(tmp_path.iterdir()))}.mcap"
        return evosweep.run(DIRT_SEEKER, log=log, **({"steps": 60} | settings))

    return run


def legs(result):
    return list(read_log(result.log).legs)


@pytest.mark.parametrize(
    ("faults", "counts"),
    [
        (NOISY, {"retries", "damaged_frames"}),
        ({"duplicate": 0.3}, {"repeated_frames"}),
        ({"delay": 0.3}, {"retries", "repeated_frames"}),
        ({"boot-text": 1, "restart-on-open": 3}, set()),
    ],
)
def test_a_run_is_the_same_as_on_a_sound_link_and_counts_what_happened(run, faults, counts):
    sound, faulty = run(emulated=True), run(emulated=True, fault=faults)
    assert (faulty.stop_reason, faulty.stop_confirmed) == ("steps", True)
    assert legs(faulty) == legs(sound)
    assert counts <= faulty.health.keys()
    assert not {"retries", "damaged_frames"} & sound.health.keys()
    assert read_log(faulty.log).end.health == faulty.health


def test_the_seed_fixes_the_faults():
    first, again, other = (device_with(seed, corrupt=0.01).exchange(hello() * 50, 0) for seed in (1, 1, 2))
    assert first == again != other


def test_a_run_on_a_noisy_port_is_the_same_too(run):
    with evosweep.emulate(fault=NOISY | {"duplicate": 0.1, "boot-text": 1, "restart-on-open": 0.3}) as emulator:
        assert legs(run(port=emulator.port)) == legs(run(emulated=True))


@pytest.mark.parametrize("place", ["in process", "port", "tcp", "real time"])
@pytest.mark.parametrize(("fault", "reason"), [("restart", "chassis_restarted"), ("unplug", "port_lost")])
def test_after_a_restart_or_a_lost_port_it_says_why_and_the_log_is_whole(run, place, fault, reason):
    after_s = 0.3 if place == "real time" else 20
    if place == "in process":
        result = run(emulated=True, fault={fault: after_s})
    else:
        with evosweep.emulate(fault={fault: after_s}, tcp=place == "tcp", realtime=place == "real time") as emulator:
            result = run(port=emulator.port)
        assert not emulator.moving
    assert (result.stop_reason, result.cut_short, result.stop_confirmed) == (reason, True, fault == "restart")
    assert after_s - 3 < result.duration_s <= after_s
    validation = evosweep.validate(result.log)
    assert (validation.verdict, validation.complete, validation.stop_reason) == ("fail", True, reason)
    assert [check.name for check in validation.checks if check.result == "fail"] == ["ending"]


def test_a_dead_link_never_starts(run, tmp_path):
    with pytest.raises(ChassisError, match="silent"):
        run(emulated=True, fault="drop")
    assert not list(tmp_path.iterdir())
