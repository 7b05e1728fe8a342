import pytest

from firmware_bridge.emulators.suite import ChassisSuite
from tests.roomba_rigs import roomba_rig


class TestRoomba(ChassisSuite):
    @pytest.fixture(params=[{}, {"quirks": 1, "sensor-corrupt": 0.001}], ids=["sound", "quirky"])
    def rig(self, request):
        return roomba_rig(request.param)[0]
