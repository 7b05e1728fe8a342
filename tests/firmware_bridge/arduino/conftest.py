import pytest

from firmware_bridge.emulators.suite import box_scene
from robot.motion import Pose
from tests.firmware_bridge.arduino.building import TOOLCHAIN, Workshop
from tests.firmware_bridge.arduino.simulated_board import SimulatedBoard, load_simulator
from tests.toolchain import require


@pytest.fixture(scope="session")
def workshop(tmp_path_factory):
    require(TOOLCHAIN)
    return Workshop(tmp_path_factory.mktemp("firmware"))


@pytest.fixture(scope="session")
def simulate(workshop):
    """Puts a build on a board in the room of the chassis suite."""
    simulator = load_simulator(workshop.simulator())
    return lambda build, **options: SimulatedBoard(simulator, build, box_scene().plan, Pose(), **options)
