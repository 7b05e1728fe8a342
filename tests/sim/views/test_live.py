import subprocess
import sys

import pytest

import evosweep
from firmware_bridge import live
from firmware_bridge.validation.tail import LogTail
from sim.views.live import LiveView
from tests.samples import SPIRAL
from tests.windows import hands_on


def stand_in_window(monkeypatch, code):
    popen = subprocess.Popen
    monkeypatch.setattr(live.subprocess, "Popen", lambda _, **options: popen([sys.executable, "-c", code], **options))


def test_the_view_follows_a_growing_log_and_the_leg_under_way(tmp_path, capsys, logs_as_written):
    path = tmp_path / "run.mcap"
    tail, view, seen = LogTail(str(path)), LiveView(), []
    with evosweep.emulate(tcp=True) as emulator:
        evosweep.run(SPIRAL, port=emulator.port, steps=6, log=tmp_path / "whole.mcap")
    whole, data = evosweep.read_log(tmp_path / "whole.mcap"), (tmp_path / "whole.mcap").read_bytes()
    with hands_on(view) as hands:
        path.write_bytes(data[: data.index(b'{"step":4')])
        latest = evosweep.read_log(path).readings[-1]
        halfway = latest._replace(time_ms=latest.time_ms + 400, distance_mm=latest.distance_mm + 125)
        for reading in (None, halfway):
            view.news = tail.look(reading)
            hands.wait(10)
            seen.append(view.player.recording.legs[-1])
            assert view.player.at_end
        hands.press("s")
        assert capsys.readouterr().out == "stop\n"
        path.write_bytes(data)
        view.news = tail.look(halfway)
        hands.wait(10)
        assert "s" not in hands.window.canvas.keys and view.player.recording.legs == whole.legs
    assert seen[0] == whole.legs[3]
    assert (seen[1].step, seen[1].leaf, seen[1].outcome.distance_mm) == (4, whole.legs[4].leaf, 125)


def test_a_key_in_the_window_stops_the_robot(tmp_path, monkeypatch):
    stand_in_window(monkeypatch, "input(); input(); print('stop')")
    with evosweep.emulate(tcp=True, realtime=True) as emulator:
        result = evosweep.run(SPIRAL, port=emulator.port, steps=60, log=tmp_path / "run.mcap", watch=True)
        assert result.stop_reason == "stop_requested" and result.stop_confirmed and not emulator.moving


@pytest.mark.parametrize("code", ["raise SystemExit(1)", "import time; time.sleep(0.5)"])
def test_a_window_that_closes_or_hangs_does_not_harm_the_run(tmp_path, monkeypatch, code):
    stand_in_window(monkeypatch, code)
    assert evosweep.run(SPIRAL, emulated=True, log=tmp_path / "run.mcap", watch=True).stop_reason == "steps"


def test_the_run_imports_no_pygame_and_goes_on_with_no_display(tmp_path):
    code = (
        "import evosweep, sys; result = evosweep.run('bounce', emulated=True, steps=3, log='run.mcap', watch=True);"
        "print(result.stop_reason, 'pygame' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout == "steps False\n" and "no display" in done.stderr
