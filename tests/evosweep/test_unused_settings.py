from pathlib import Path

import pytest

import evosweep
from evosweep import InputError
from tests.samples import FLAT, SPIRAL


@pytest.fixture
def files(cli, start_emulator):
    SPIRAL.save("grid.json")
    Path("flat.txt").write_text(FLAT.read_text())
    port = start_emulator(map=FLAT).port
    evosweep.run("bounce", port=port, steps=3, log="port.mcap")
    return port


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("evaluate bounce --steps 10", "steps"),
        ("evaluate bounce --furniture 0", "furniture"),
        ("evaluate bounce --blind", "blind"),
        ("evaluate grid.json --drift 2", "drift"),
        ("evaluate grid.json --map flat.txt --width 20", "width"),
        ("train --world floor --blind", "blind"),
        ("train --world floor --steps 10", "steps"),
        ("train --goal 1,2", "target"),
        ("train --drift 2", "drift"),
        ("train --set classic.mutation=0.1", "classic"),
        ("train --world target --set default.elite=0.1", "default"),
        ("train --world target --set Target.Crossover=random", "target.crossover"),
        ("watch bounce --walls 2 --save a.png", "walls"),
        ("run bounce --emulated --dirt full", "dirt"),
        ("run grid.json --emulated --chassis roomba --width 5", "width"),
        ("run bounce --port loop:// --blind", "blind"),
        ("emulate --drift 3", "drift"),
        ("validate port.mcap --drift 2", "drift"),
        ("validate port.mcap --map flat.txt --furniture 2", "furniture"),
        ("validate port.mcap --path a.csv", "path"),
        ("calibrate port.mcap --map flat.txt --port loop://", "port"),
        ("replay port.mcap --map flat.txt --csv a.csv", "map"),
        ("replay port.mcap --size 800x600 --json", "size"),
    ],
)
def test_a_flag_whose_loss_would_mislead_is_refused(cli, files, command, name):
    before = set(Path().iterdir())
    ended = cli(*command.split())
    assert ended.code == 2
    assert f"`{name}` has no effect here" in ended.err
    assert set(Path().iterdir()) == before


def test_so_is_an_argument(files):
    for call, name in (
        (lambda: evosweep.evaluate("bounce", steps=10), "steps"),
        (lambda: evosweep.validate("port.mcap", robot="roomba"), "robot"),
        (lambda: evosweep.replay("port.mcap", map=FLAT), "map"),
        (lambda: evosweep.check(port=files, minutes=1), "minutes"),
        (lambda: evosweep.calibrate(port=files, map=FLAT), "map"),
    ):
        with pytest.raises(InputError, match=f"`{name}` has no effect here"):
            call()
    assert evosweep.evaluate("bounce", episodes=1, blind=False, steps=None, map=[]).episodes == 1


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("train --world target --rooms 3 --generations 1", "rooms"),
        ("train s.yaml --generations 1", "classic"),
        ("watch grid.json --steps 2 --frames 5 --save a.png", "frames"),
        ("check --emulated --baud 57600", "baud"),
        ("evaluate grid.json --robot roomba --episodes 1", "robot"),
    ],
)
def test_a_harmless_one_or_one_in_a_settings_file_is_mentioned(cli, files, caplog, command, name):
    Path("s.yaml").write_text("classic:\n  mutation: 0.1\n")
    assert cli(*command.split()).code == 0
    assert f"`{name}` has no effect here" in caplog.text
