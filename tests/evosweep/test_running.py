import csv
import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
import serial

import evosweep
from evosweep import Policy, read_log
from firmware_bridge.emulators.serving import default_endpoint
from firmware_bridge.kinds import find_profile
from firmware_bridge.motions import BumperWatch
from firmware_bridge.native import driver
from ga.grid_genes import UsefulGridGenes
from ga.trees import random_tree
from robot.motion import End, Outcome
from robot.profile import calibration_file
from sim.grid.episode import simulate
from tests.samples import SPIRAL, wait_until

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and pseudo-terminals")
# A quick robot, so that a run in real time has several steps a second.
QUICK = {"name": "quick", "speed_m_s": 2, "turn_deg_s": 600}


def without_repeats(cells):
    return [cell for place, cell in enumerate(cells) if place == 0 or cell != cells[place - 1]]


@pytest.mark.parametrize("tcp", [False, True], ids=["pty", "tcp"])
@pytest.mark.parametrize("blind", [False, True], ids=["sighted", "blind"])
def test_a_run_visits_exactly_the_simulators_cells(start_emulator, tmp_path, tcp, blind):
    random = Random(f"{tcp}{blind}")
    trees = [SPIRAL.tree, *(random_tree(UsefulGridGenes(blind), random, 0.8) for _ in range(4))]
    for seed, tree in enumerate(trees):
        emulator = start_emulator(tcp=tcp, blind=blind, seed=seed, furniture=seed, walls=seed % 2)
        result = evosweep.run(Policy(world="grid", tree=tree), port=emulator.port, log=tmp_path / f"{seed}.mcap")
        room = emulator.scene.room
        predicted = simulate(tree, room, 400, blind).cells
        assert without_repeats([room.cell_at(x, y) for _, x, y in emulator.true_path]) == without_repeats(predicted)
        assert (result.steps, result.blind, result.cut_short) == (len(predicted) - 1, blind, False)
        assert result.stop_confirmed


def test_a_second_run_reads_dirt_in_its_own_frame(emulated_chassis, tmp_path):
    evosweep.run(Policy(world="grid", tree="up"), port=emulated_chassis.port, steps=1, log=tmp_path / "1.mcap")
    evosweep.run(Policy(world="grid", tree="stay"), port=emulated_chassis.port, steps=1, log=tmp_path / "2.mcap")
    dirt = read_log(tmp_path / "2.mcap").legs[0].outcome.dirt
    assert [place for place, level in enumerate(dirt) if level == 0] == [3, 4]  # the cell behind it, and its own


def test_the_demo_does_the_whole_job_and_keeps_earlier_logs(cli, tmp_path):
    (tmp_path / "d").mkdir()
    (tmp_path / "d" / "run.mcap").write_text("earlier")
    ended = cli("demo", "--out", "d", "--json")
    assert (ended.code, ended.json["verdict"]) == (0, "pass")
    assert ended.json["coverage_true"] >= 0.999 and ended.json["coverage_estimated"] > 0.85
    assert all(Path(ended.json[name]).is_file() for name in ("map", "map_picture", "navigator_gif"))
    assert (tmp_path / "d" / "run.mcap").read_text() == "earlier"


def test_limits_summary_and_csv(cli, tmp_path):
    SPIRAL.save(tmp_path / "p.json")
    ran = cli("run", "p.json", "--emulated", "--steps", 12, "--log", "r.mcap", "--json").json
    assert (ran["steps"], ran["stop_reason"], ran["swept_m2"]) == (12, "steps", 13 * 0.25**2)
    summary = cli("replay", "r.mcap", "--csv", "r.csv", "--json").json
    assert (summary["steps"], summary["complete"], summary["distance_m"]) == (12, True, 3.0)
    with (tmp_path / "r.csv").open() as file:
        last = list(csv.DictReader(file))[-1]
    assert [last[name] for name in ("step", "x_m", "y_m", "action")] == ["12", "0.5", "2.5", "go right"]
    timed = cli("run", "p.json", "--emulated", "--minutes", 0.5, "--json").json
    assert timed["stop_reason"] == "minutes"
    assert 30 <= timed["duration_s"] < 33


def test_a_log_is_never_overwritten(cli, tmp_path):
    SPIRAL.save(tmp_path / "p.json")
    cli("run", "p.json", "--emulated", "--steps", 2, "--log", "r.mcap")
    before = (tmp_path / "r.mcap").read_bytes()
    for command in (
        ["run", "p.json", "--emulated", "--log"],
        ["run", "p.json", "--emulated", "--truth"],
        ["replay", "r.mcap", "--csv"],
        ["train", "--out"],
    ):
        assert cli(*command, "r.mcap").code == 2
    assert (tmp_path / "r.mcap").read_bytes() == before


def test_the_profile_in_force(start_emulator, tmp_path, monkeypatch):
    def speed_in_force(**settings):
        port = start_emulator(robot={"speed_m_s": 0.2}).port
        return read_log(evosweep.run(SPIRAL, port=port, steps=1, **settings).log).header.profile.speed_m_s

    monkeypatch.chdir(tmp_path)
    calibration_file("native").write_text("speed_m_s: 0.15")
    assert speed_in_force() == 0.2  # a real robot's calibration says nothing of the emulator
    monkeypatch.setattr("firmware_bridge.native.driver.EMULATOR_NAME", "other")
    assert speed_in_force() == 0.15
    assert speed_in_force(robot={"speed_m_s": 0.1}) == 0.1


def test_a_partial_profile_lies_over_the_calibration_and_the_chassis(cli, start_emulator):
    def profile(*where):
        ran = cli("run", "bounce", "--chassis", "roomba", "--robot", "slow.yaml", "--steps", 1, *where, "--json")
        return read_log(ran.json["log"]).header.profile

    Path("slow.yaml").write_text("speed_m_s: 0.2\ndrift:\n  deg_per_bump: 3")
    drift = find_profile("roomba").drift.model_copy(update={"deg_per_bump": 3})
    slow = find_profile("roomba").model_copy(update={"speed_m_s": 0.2, "drift": drift})
    assert profile("--emulated").model_dump(exclude={"senses"}) == slow.model_dump(exclude={"senses"})
    calibration_file("roomba").write_text("turn_scale: 1.05\ndrift:\n  turn_bias: 0.02")
    real = profile("--port", start_emulator(chassis="roomba").port, "--minutes", 0.001)
    assert (real.swath_m, real.turn_scale, real.speed_m_s) == (0.175, 1.05, 0.2)
    assert real.drift == drift.model_copy(update={"turn_bias": 0.02})


def test_a_partial_profile_lies_over_the_policys_in_the_simulator():
    tree, slow = evosweep.load_policy("bounce").tree, {"speed_m_s": 0.2}
    policy = Policy(world="floor", tree=tree, robot=find_profile("roomba"))
    whole = find_profile("roomba").model_dump() | slow
    assert evosweep.evaluate(policy, episodes=2, robot=slow) == evosweep.evaluate(policy, episodes=2, robot=whole)


@posix_only
@pytest.mark.parametrize("how", ["2>&-", "<&- 2>&-", "2>/dev/full"])
def test_it_runs_with_standard_error_closed_or_failing(tmp_path, how):
    command = f"{sys.executable} -m evosweep run bounce --emulated --steps 3 --log r.mcap --json {how}"
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    ended = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, env=environment)
    assert (ended.returncode, json.loads(ended.stdout)["steps"]) == (0, 3)
    assert read_log(tmp_path / "r.mcap").complete


def test_check_reads_the_sensors_and_moves_nothing(cli, emulated_chassis):
    checked = cli("check", "--port", emulated_chassis.port, "--seconds", 0.5, "--json").json
    assert "dirt_grid" in checked["senses"]
    assert checked["reading"]["moving"] == 0
    assert len(emulated_chassis.true_path) == 1
    assert isinstance(cli("ports", "--json").json["ports"], list)


@posix_only
def test_ports_that_will_not_do_are_named_with_a_remedy(cli, tmp_path, monkeypatch, emulated_chassis):
    SPIRAL.save(tmp_path / "p.json")
    monkeypatch.setattr(driver, "CONNECT_S", 0.2)
    silent = default_endpoint()
    complaints = {
        str(tmp_path / "ttyNone"): "no such port",
        emulated_chassis.port: "busy",
        silent.port: "silent",
        "p.json": "cannot open it as a serial port",
        "loop://": "not the native protocol",
    }
    with serial.Serial(emulated_chassis.port, exclusive=True):
        for port, complaint in complaints.items():
            ended = cli("run", "p.json", "--port", port)
            assert ended.code == 2
            assert ended.err.startswith(f"error: {port}: ")
            assert complaint in ended.err
    silent.close()
    assert not list(tmp_path.glob("*.mcap"))


@pytest.fixture
def live_run(tmp_path, spawn, start_emulator):
    """Starts `run` in its own process on a chassis that keeps real time, and waits for a few steps."""

    def start(**options):
        emulator = start_emulator(realtime=True, robot=QUICK)
        SPIRAL.save(tmp_path / "p.json")
        process = spawn("run", "p.json", "--port", emulator.port, "--log", "r.mcap", "--json", **options)
        wait_until(lambda: len(emulator.true_path) > 40 and emulator.moving)
        return process, emulator

    return start


@posix_only
@pytest.mark.parametrize(
    ("name", "reason"), [("SIGINT", "interrupted"), ("SIGTERM", "terminated"), ("SIGHUP", "hung_up")]
)
def test_a_signal_stops_the_robot_and_closes_the_log(live_run, tmp_path, name, reason):
    process, emulator = live_run(preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
    process.send_signal(getattr(signal, name))
    result = json.loads(process.communicate(timeout=30)[0])
    assert (process.returncode, result["stop_reason"], result["stop_confirmed"]) == (1, reason, True)
    assert not emulator.moving
    assert not emulator.device.brushes_on
    assert read_log(tmp_path / "r.mcap").complete


@posix_only
def test_under_nohup_a_hang_up_is_ignored(live_run):
    process, emulator = live_run(preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    process.send_signal(signal.SIGHUP)
    points = len(emulator.true_path)
    wait_until(lambda: len(emulator.true_path) > points + 30, timeout_s=10)
    assert process.poll() is None


def test_after_a_kill_the_robot_stops_and_the_log_validates(live_run, tmp_path):
    process, emulator = live_run()
    process.kill()
    wait_until(lambda: not emulator.moving and not emulator.device.brushes_on, timeout_s=5)
    room, summary = emulator.scene.room, evosweep.replay(tmp_path / "r.mcap")
    steps_made = len({room.cell_at(x, y) for _, x, y in emulator.true_path}) - 1
    assert not summary.complete
    assert steps_made - 1 <= summary.steps <= steps_made
    validation = evosweep.validate(tmp_path / "r.mcap", policy=SPIRAL, seed=0)
    assert (validation.verdict, validation.decisions) == ("pass", summary.steps)
    assert validation.stop_reason == "killed"


def test_an_error_in_the_host_stops_the_robot(start_emulator, tmp_path):
    emulator = start_emulator(realtime=True)

    def on_leg(leg):
        if leg.step == 0 and emulator.device.brushes_on:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        evosweep.run(SPIRAL, port=emulator.port, log=tmp_path / "r.mcap", on_leg=on_leg)
    assert not emulator.moving
    assert read_log(tmp_path / "r.mcap").end.stop_reason == "error"


@posix_only
def test_a_full_disk_stops_the_robot_and_leaves_a_sound_log(spawn, emulated_chassis, tmp_path):
    import resource

    SPIRAL.save(tmp_path / "p.json")
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))}
    quiet = {"env": os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}}
    process = spawn("run", "p.json", "--port", emulated_chassis.port, "--log", "r.mcap", "--json", **limit, **quiet)
    out, err = process.communicate(timeout=60)
    assert (process.returncode, json.loads(out)["stop_reason"]) == (1, "log_not_written")
    assert "r.mcap: cannot write it" in err
    assert "Traceback" not in err
    assert not emulated_chassis.device.brushes_on
    validation = evosweep.validate(tmp_path / "r.mcap")
    assert (validation.verdict, validation.stop_reason) == ("unchecked", "killed")
    assert validation.decisions > 3


@pytest.mark.parametrize("policy", ["p.json", "champion"])
def test_running_and_the_decision_check_need_no_heavy_library(start_emulator, tmp_path, policy):
    SPIRAL.save(tmp_path / "p.json")
    bare = "import sys; sys.modules.update(dict.fromkeys(['numba', 'pygame', 'scipy', 'matplotlib'])); "
    bare += "from evosweep.cli import main; main()"

    def call(*arguments):
        return subprocess.run([sys.executable, "-c", bare, *arguments], cwd=tmp_path, capture_output=True, text=True)

    port = start_emulator(world="floor" if policy == "champion" else "grid").port
    assert call("run", policy, "--port", port, "--steps", "5", "--log", "r.mcap").returncode == 0
    validation = json.loads(call("validate", "r.mcap", "--json").stdout)
    assert (validation["verdict"], validation["decisions"]) == ("unchecked", 5)
    training = call("train")
    assert training.returncode == 2
    assert "needs numba" in training.stderr


def test_a_file_that_hides_one_of_our_packages_is_named(tmp_path):
    (tmp_path / "sim.py").touch()
    ended = subprocess.run([sys.executable, "-c", "import evosweep"], cwd=tmp_path, capture_output=True, text=True)
    assert f"{tmp_path / 'sim.py'} hides evosweep's own `sim`" in ended.stderr


def test_following_a_wall_is_no_held_bumper_even_if_no_reading_shows_it_clear():
    hop = Outcome(turn_cdeg=4000, distance_mm=300, end=End.BUMP_RIGHT, bumpers=2)
    watch = BumperWatch("port")
    for _ in range(50):
        watch.check(hop)
    with pytest.raises(evosweep.ChassisError, match="right side of the bumper"):
        for _ in range(15):
            watch.check(hop._replace(distance_mm=0))
