import pytest

from firmware_bridge.emulators.link_faults import FaultyLink
from firmware_bridge.emulators.suite import ChassisSuite, box_scene
from firmware_bridge.native.codec import split_frames
from firmware_bridge.native.emulator import NativeEmulator
from robot.profile import RobotProfile
from tests.firmware_bridge.native_suite import ProtocolSuite, native_rig


@pytest.fixture
def device():
    return NativeEmulator(box_scene().body(RobotProfile()), realtime=True)


class TestNativeEmulator(ChassisSuite, ProtocolSuite):
    @pytest.fixture
    def rig(self, device):
        return native_rig(device, lambda: device.body.pose)


class TestOverABadCable(ChassisSuite):
    @pytest.fixture
    def rig(self, device):
        faults = {"corrupt": 0.0005, "drop": 0.0005, "noise": 0.0005, "duplicate": 0.2, "restart-on-open": 3}
        return native_rig(FaultyLink(device, faults | {"boot-text": 1}, 1, split_frames), lambda: device.body.pose)
