"""The library with other motors, and on boards that simavr does not run."""

import re
import zipfile
from pathlib import Path

import pytest

from firmware_bridge.arduino.export import LIBRARY, SKETCHES
from tests.firmware_bridge.arduino.building import CORE, TOOLCHAIN, UNO, run_tool
from tests.toolchain import require

TIMED_SKETCH, PORTABLE_SKETCH = (LIBRARY / "examples" / name / f"{name}.ino" for name in SKETCHES)

# Each is a compiler with what it must be told of the board. The Arduino builder would take two seconds for each.
AVR = ("avr-g++", "-std=gnu++11", "-Os", "-DARDUINO=10819", "-I", CORE / "cores/arduino")
USB = ("-DUSB_VID=0x2341", "-DUSB_PID=0x8036")
LEONARDO = (*AVR, *USB, "-mmcu=atmega32u4", "-DF_CPU=16000000L", "-I", CORE / "variants/leonardo")
SLOW_PRO_MINI = (*AVR, "-mmcu=atmega328p", "-DF_CPU=8000000L", "-I", CORE / "variants/standard")
NO_AVR = ("g++", "-I", Path(__file__).with_name("esp32"))


@pytest.fixture
def sketch_in_the_docs(tmp_path, pytestconfig):
    sketch = tmp_path / "DcRobot" / "DcRobot.ino"
    sketch.parent.mkdir()
    sketch.write_text(re.search("(?s)```cpp(.*?)```", (pytestconfig.rootpath / "docs/arduino.md").read_text())[1])
    return sketch


def complaints(sketch, board):
    require(TOOLCHAIN | {"g++": "g++"})
    return run_tool(*board, "-fsyntax-only", "-Wall", "-I", LIBRARY / "src", "-include", "Arduino.h", "-xc++", sketch)


def test_the_zip_is_a_library_with_which_the_sketch_in_the_docs_compiles(workshop, sketch_in_the_docs, tmp_path):
    zipfile.ZipFile(workshop.firmware.library).extractall(tmp_path / "libraries")
    assert workshop.compile(sketch_in_the_docs, UNO, f"-libraries={tmp_path / 'libraries'}").warnings == []


@pytest.mark.parametrize("board", [LEONARDO, NO_AVR], ids=["leonardo", "no avr"])
def test_the_sketches_for_any_board_compile(sketch_in_the_docs, board):
    assert complaints(sketch_in_the_docs, board) == complaints(PORTABLE_SKETCH, board) == ""


@pytest.mark.parametrize("board", [LEONARDO, SLOW_PRO_MINI, NO_AVR], ids=["leonardo", "8 MHz", "no avr"])
def test_the_timed_sketch_refuses_another_board_and_names_the_right_sketch(board):
    with pytest.raises(RuntimeError, match=f"open {PORTABLE_SKETCH.stem}"):
        complaints(TIMED_SKETCH, board)


def test_an_esp32_must_be_given_pins_of_its_own():
    with pytest.raises(RuntimeError, match="flash memory"):
        complaints(PORTABLE_SKETCH, (*NO_AVR, "-DARDUINO_ARCH_ESP32"))


def test_unequal_dc_motors_follow_their_arcs(tmp_path):
    require({"g++": "g++"})
    sources = Path(__file__).with_name("dc_motors.cpp"), LIBRARY / "src" / "EvosweepWheels.cpp"
    run_tool("g++", "-std=c++11", "-I", LIBRARY / "src", *sources, "-o", tmp_path / "drive")
    for arc in [(2000, 0), (-100, 0), (0, 9000), (0, -500), (500, 9000), (500, -9000), (20, 300)]:
        arrived, distance_mm, turn_cdeg = map(int, run_tool(tmp_path / "drive", *map(str, arc)).split())
        assert arrived
        assert distance_mm == pytest.approx(arc[0], abs=4)
        assert turn_cdeg == pytest.approx(arc[1], abs=150)
