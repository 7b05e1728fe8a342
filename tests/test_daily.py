"""The systemd units of docs/daily.md. Nothing here starts or changes a service."""

import configparser
import os
import re
import shlex
import subprocess
import sys
import time
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from tests.toolchain import require

PAGE = (Path(__file__).parents[1] / "docs" / "daily.md").read_text(encoding="utf-8")
UNITS = dict(re.findall(r"^```ini\n# /etc/systemd/system/(\S+)\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))


def setting(unit, section, name):
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(UNITS[unit])
    return parser[section][name]


def command(unit, name):
    return shlex.split(setting(unit, "Service", name).replace("%%", "%").replace("$$", "$"))


GATE = setting("evosweep.timer", "Timer", "Unit")


def test_systemd_finds_no_fault(tmp_path):
    require({"systemd": "systemd-analyze"})
    program = command("evosweep.service", "ExecStart")[0]  # it must exist here
    for name, text in UNITS.items():
        (tmp_path / name).write_text(text.replace(program, sys.executable))
    verify = ["systemd-analyze", "verify", "--man=no", *(tmp_path / name for name in UNITS)]
    ended = subprocess.run(verify, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    # A misspelt setting is only a warning, and the machine's own units may have warnings too.
    assert "evosweep" not in ended.stderr


def test_the_timer_reaches_the_robot_only_once_the_clock_is_set():
    assert setting(GATE, "Unit", "ConditionPathExists") == "/run/systemd/timesync/synchronized"
    assert command(GATE, "ExecStart")[-1] == "evosweep.service"
    assert [name for name, text in UNITS.items() if "[Install]" in text] == ["evosweep.timer"]


@pytest.mark.skipif(os.name != "posix", reason="it needs a shell")
@pytest.mark.parametrize("late_minutes", [-7 * 60, -1, 0, 1, 5, 6, 60, 12 * 60, 14 * 60])
def test_a_timer_that_fires_at_a_wrong_hour_starts_nothing(late_minutes):
    due = datetime.strptime(setting("evosweep.timer", "Timer", "OnCalendar"), "*-*-* %H:%M")
    fired = due + timedelta(minutes=late_minutes)
    # A time zone in which it is that minute now.
    behind_s = int(time.time() - 3600 * fired.hour - 60 * fired.minute - 10) % 86_400
    zone = time.strftime("HERE%H:%M:%S", time.gmtime(behind_s))
    ended = subprocess.run(command(GATE, "ExecCondition"), env=os.environ | {"TZ": zone})
    assert ended.returncode == (0 if 0 <= late_minutes <= 5 else 1)


def test_the_run_lacks_only_its_cable(cli):
    ended = cli(*command("evosweep.service", "ExecStart")[1:])
    assert "CABLE: " in ended.err
    assert "no such port" in ended.err
