from pathlib import Path

import pytest

from firmware_bridge.arduino.export import LIBRARY
from tests.firmware_bridge.arduino.simulated_uno import run_tool
from tests.toolchain import require


def test_unequal_dc_motors_follow_their_arcs(tmp_path):
    require({"g++": "g++"})
    sources = Path(__file__).with_name("dc_motors.cpp"), LIBRARY / "src" / "EvosweepWheels.cpp"
    run_tool("g++", "-std=c++11", "-I", LIBRARY / "src", *sources, "-o", tmp_path / "drive")
    for arc in [(2000, 0), (-100, 0), (0, 9000), (0, -500), (500, 9000), (500, -9000), (20, 300)]:
        arrived, distance_mm, turn_cdeg = map(int, run_tool(tmp_path / "drive", *map(str, arc)).split())
        assert arrived
        assert distance_mm == pytest.approx(arc[0], abs=4)
        assert turn_cdeg == pytest.approx(arc[1], abs=150)
