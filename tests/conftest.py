import os

import pytest
from hypothesis import settings

os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
pytest.register_assert_rewrite("tests.chassis_suite")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_saved_calibration(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("EVOSWEEP_HOME", str(tmp_path_factory.mktemp("home")))
