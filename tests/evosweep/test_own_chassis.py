"""Users' own chassis: passed in, found by entry point, and checked by the suite."""

import runpy
import sys
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import pytest

import evosweep
from evosweep import End, InputError, Outcome, Reading
from evosweep.testing import ChassisSuite, Rig

EXAMPLE = Path(__file__).parents[2] / "examples" / "own_chassis.py"
TOY = runpy.run_path(str(EXAMPLE))["TOY"]


class TestTheExample(ChassisSuite):
    chassis = TOY


def test_the_suite_finds_a_driver_that_hides_bumps():
    class Numb(TOY.driver):
        def finish(self, end, bumpers=0):
            return super().finish(End.DONE)

    with pytest.raises(AssertionError):
        ChassisSuite().test_a_bump_ends_the_motion_and_it_can_back_away(Rig.emulated(replace(TOY, driver=Numb)))


def test_its_class_drives_a_port(start_emulator, tmp_path):
    emulator = start_emulator(chassis=TOY)
    assert evosweep.check(port=emulator.port, chassis=TOY.driver, seconds=0.1).name == "toy"
    policy = evosweep.Policy(world="floor", tree={"turn_deg": 10, "distance_m": 0.03})
    ran = evosweep.run(policy, port=emulator.port, chassis=TOY.driver, steps=2, log=tmp_path / "r.mcap")
    assert ran.stop_confirmed and evosweep.replay(ran.log).chassis == "toy_driver"


def test_its_emulator_has_the_faults_of_the_body_and_the_link(tmp_path):
    settings = {"chassis": TOY, "emulated": True, "minutes": 3}
    assert evosweep.run("bounce", **settings, fault="unplug=5", log=tmp_path / "a.mcap").stop_reason == "port_lost"
    numb = evosweep.run("bounce", **settings, fault=["dead-left-bumper", "dead-right-bumper"], log=tmp_path / "b.mcap")
    assert numb.bumps == 0 < evosweep.run("bounce", **settings, log=tmp_path / "c.mcap").bumps


class Wired(evosweep.Chassis):
    """It has no port, and each motion is over at once."""

    stops, news = 0, ()

    def connect(self):
        return evosweep.ChassisInfo("wired", ("bumpers",), None)

    def prepare(self, profile):
        pass

    def begin(self, motion):
        self.news = [Reading(), Outcome(motion.turn_cdeg, motion.distance_mm, 0, 1000)]

    def poll(self):
        return self.news

    def stop(self):
        self.stops += 1
        return True


def test_one_with_no_port_is_stopped_after_every_run(tmp_path):
    chassis = Wired()
    for number in (1, 2):
        assert evosweep.run("bounce", chassis=chassis, steps=3, log=tmp_path / f"{number}.mcap").stop_confirmed
        assert chassis.stops == number


def test_an_installed_plug_in_names_it_for_the_command_line(tmp_path, monkeypatch, cli):
    (info := tmp_path / "mine-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[evosweep.chassis]\ntoy = own_chassis:TOY\n")
    for folder in (tmp_path, EXAMPLE.parent):
        monkeypatch.syspath_prepend(folder)
    with patch.dict(sys.modules):
        assert cli("run", "bounce", "--chassis", "Toy", "--emulated", "--minutes", 1, "--log", "toy.mcap").code == 0
        assert "Did you mean 'toy'" in cli("check", "--chassis", "tooy", "--emulated").err
        assert cli("watch", "bounce", "--robot", "toy", "--minutes", 1, "--save", "toy.png").code == 0
    assert evosweep.read_log("toy.mcap").header.profile.name == "toy"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"chassis": 3, "emulated": True}, "not a chassis"),
        ({"chassis": Wired(), "emulated": True}, "has no emulator"),
        ({"chassis": Wired(), "port": "loop://"}, "uses no port"),
        ({"chassis": Wired(), "drift": 2}, "describes an emulator"),
        ({"chassis": replace(TOY, name="roomba"), "emulated": True}, "built in"),
        ({"chassis": replace(TOY, driver=str), "emulated": True}, "Derive it"),
        ({"chassis": TOY, "emulated": True, "dock": True}, "no dock"),
    ],
)
def test_wrong_use_is_refused(settings, words, tmp_path):
    with pytest.raises(InputError, match=words):
        evosweep.run("bounce", **settings, log=tmp_path / "r.mcap")


def test_a_name_cannot_lead_its_calibration_to_another_folder():
    with pytest.raises(InputError, match="name it with"):
        replace(TOY, name="../toy")
