import pytest

from firmware_bridge.emulators.native import NativeEmulator
from firmware_bridge.emulators.virtual import VirtualLink
from firmware_bridge.native.driver import NativeChassis
from robot.profile import RobotProfile
from tests.chassis_suite import ChassisSuite, Rig, box_scene


class TestNativeEmulator(ChassisSuite):
    @pytest.fixture
    def rig(self):
        emulator = NativeEmulator(box_scene().body(RobotProfile()), realtime=True)
        link = VirtualLink(emulator)

        def wait_s(seconds):
            until_s = link.now_s() + seconds
            while link.now_s() < until_s:
                link.read(until_s - link.now_s())

        return Rig(NativeChassis(link, 7), link, lambda: emulator.body.pose[:2], lambda: emulator.moving, wait_s)
