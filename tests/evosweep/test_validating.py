from pathlib import Path

import pytest

import evosweep
from evosweep import Policy, read_log
from firmware_bridge.logs.writing import LogWriter
from tests.samples import FLAT, SPIRAL


def failed(validation):
    return {check.name for check in validation.checks if check.result == "fail"}


@pytest.fixture
def log(tmp_path):
    return evosweep.run(SPIRAL, emulated=True, steps=60, log=tmp_path / "r.mcap").log


def test_a_healthy_run_passes_from_its_log_alone(log):
    validation = evosweep.validate(log)
    assert (validation.verdict, validation.skipped, validation.decisions, validation.mismatches) == ("pass", [], 60, 0)
    assert 0.1 < validation.coverage_odometry == validation.coverage_true == validation.coverage_predicted < 0.2


def test_another_policy_fails(cli, log, tmp_path):
    Policy(world="grid", tree="up").save(tmp_path / "up.json")
    for policy in ("up.json", "bounce"):
        ended = cli("validate", log, "--policy", policy, "--json")
        assert (ended.code, ended.json["verdict"]) == (1, "fail")
        assert ended.json["mismatches"] > 20


@pytest.mark.parametrize("place", [3, 30, 2000, 12_000, -50])
def test_a_changed_byte_fails(cli, log, tmp_path, place):
    data = bytearray((tmp_path / log).read_bytes())
    data[place] ^= 0x20
    (tmp_path / "changed.mcap").write_bytes(data)
    ended = cli("validate", "changed.mcap", "--json")
    assert (ended.code, ended.json["checks"][0]["result"]) == (1, "fail")
    assert cli("replay", "changed.mcap", "--json").code != 0


@pytest.mark.parametrize("forge", [lambda leg: None, lambda leg: leg._replace(motion=leg.motion._replace(turn_cdeg=1))])
def test_a_log_rewritten_with_good_checksums_fails(log, tmp_path, forge):
    original = read_log(log)
    writer = LogWriter(tmp_path / "forged.mcap", original.header)
    for leg in filter(None, (forge(leg) if leg.step == 30 else leg for leg in original.legs)):
        writer.add_leg(leg, [])
    writer.close(original.end, original.swept)
    assert failed(evosweep.validate(tmp_path / "forged.mcap")) == {"decisions"}


@pytest.mark.parametrize("fault", [{"slip": 0.5}, {"brush": 0.5}])
def test_a_chassis_that_cleans_far_less_fails(tmp_path, fault):
    log = evosweep.run(SPIRAL, emulated=True, fault=fault, log=tmp_path / "r.mcap").log
    assert failed(evosweep.validate(log)) >= {"true_coverage"}
    assert "decisions" not in failed(evosweep.validate(log))


def test_an_unknown_room_skips_its_checks_and_a_wrong_one_fails(start_emulator, tmp_path):
    log = evosweep.run(SPIRAL, port=start_emulator(seed=4, width=4, height=4).port, log=tmp_path / "r.mcap").log
    unknown = evosweep.validate(log)
    assert (unknown.verdict, unknown.skipped, unknown.coverage_odometry) == (
        "unchecked",
        ["coverage", "true_coverage"],
        None,
    )
    assert unknown.swept_m2 == 16 * 0.25**2
    assert evosweep.validate(log, seed=4, width=4, height=4).coverage_odometry == 1
    assert evosweep.validate(log, width=4, height=4).verdict == "pass"
    assert failed(evosweep.validate(log, width=20)) == {"coverage"}


def test_a_log_with_no_room_is_unchecked_and_exits_0(cli, emulated_chassis):
    evosweep.run(SPIRAL, port=emulated_chassis.port, steps=3, log="r.mcap")
    ended = cli("validate", "r.mcap", "--report", "r.html")
    assert ended.code == 0
    assert ended.out.endswith("Verdict: unchecked (nothing failed, but no coverage was checked)\n")
    assert "No coverage was checked" in Path("r.html").read_text()


@pytest.mark.parametrize(
    ("chassis", "fault", "reason", "verdict"),
    [
        ("roomba", "stall=10", "stall", "fail"),
        ("roomba", "lift=10", "lifted", "fail"),
        ("roomba", "overcurrent=10", "overcurrent", "fail"),
        ("roomba", "mute=20", "chassis_silent", "fail"),
        ("native", "restart=0.01", "chassis_restarted", "fail"),
        ("roomba", "low-battery=40", "battery", "pass"),
        ("roomba", "button=40", "button", "pass"),
    ],
)
def test_how_a_run_ended_is_named_and_fails_unless_it_was_blameless(cli, chassis, fault, reason, verdict):
    evosweep.run("champion", emulated=True, chassis=chassis, map=FLAT, fault=fault, log="r.mcap", truth="t.csv")
    ended = cli("validate", "r.mcap", "--truth", "t.csv", "--json")
    assert (ended.code, ended.json["verdict"], ended.json["stop_reason"]) == (int(verdict == "fail"), verdict, reason)
    [ending] = [check for check in ended.json["checks"] if check["name"] == "ending"]
    assert ending["result"] == verdict
    assert f"({reason})" in ending["reason"]


def test_a_stuck_run_fails(tmp_path):
    (tmp_path / "cupboard.txt").write_text("cell_m: 0.05\n" + ".......\n" * 7)
    log = evosweep.run("bounce", emulated=True, map=tmp_path / "cupboard.txt", log=tmp_path / "r.mcap").log
    validation = evosweep.validate(log)
    assert (validation.verdict, validation.stop_reason) == ("fail", "stuck")


def test_a_stall_fails_even_if_the_program_was_killed_before_it_said_so(tmp_path, logs_as_written):
    log = tmp_path / "r.mcap"
    evosweep.run("bounce", emulated=True, chassis="roomba", map=FLAT, fault="stall=3", log=log)
    log.write_bytes(log.read_bytes().partition(b'{"stop_reason"')[0])
    validation = evosweep.validate(log)
    assert (validation.complete, validation.verdict, validation.stop_reason) == (False, "fail", "stall")
