"""The time from the read that brings a motion's outcome to the end of the write of the next motion.

    python benchmarks/link_latency.py [--minutes 120]

`champion` runs with its log against `evosweep emulate` in another process. The baseline sends the same motions through
the same driver and port, with no policy and no log. CPU time leaves out any wait for a busy computer.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np

import evosweep
from evosweep.connecting import connect
from evosweep.settings import RunSettings
from firmware_bridge.native.driver import NativeChassis
from firmware_bridge.ports import SerialLink
from robot.motion import Outcome


@contextmanager
def timed_port():
    """Yields a new emulator's port, and a list that gathers the (wall, CPU) milliseconds before each motion."""
    gaps_ms, read_at = [], np.zeros(2)
    read, begin = SerialLink.read, NativeChassis.begin

    def timed_read(link, timeout_s):
        data = read(link, timeout_s)
        read_at[:] = time.perf_counter(), time.thread_time()
        return data

    def timed_begin(chassis, motion):
        begin(chassis, motion)
        gaps_ms.append(1000 * ((time.perf_counter(), time.thread_time()) - read_at))

    command = [sys.executable, "-m", "evosweep", "emulate", "--world", "floor"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as emulator:
        try:
            with patch.object(SerialLink, "read", timed_read), patch.object(NativeChassis, "begin", timed_begin):
                yield emulator.stdout.readline().strip(), gaps_ms
        finally:
            emulator.terminate()


def describe(name, gaps_ms):
    table = np.percentile(gaps_ms[1:], (50, 99, 100), axis=0)  # the first motion follows no outcome
    for clock, (median, p99, most) in zip(("wall", "CPU"), table.T, strict=True):
        print(f"{name:9}{clock:5} median {median:.2f} ms, 99th percentile {p99:.2f} ms, longest {most:.1f} ms")
    return table[1, 0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=120, help="of the robot's time")
    with tempfile.TemporaryDirectory() as folder, timed_port() as (port, with_policy):
        result = evosweep.run("champion", port=port, minutes=parser.parse_args().minutes, log=Path(folder, "run.mcap"))
        motions = [leg.motion for leg in evosweep.read_log(result.log).legs]
    with timed_port() as (port, bare), connect(RunSettings(port=port)) as (_, chassis, info, _):
        chassis.prepare(info.profile)
        for motion in motions:
            chassis.begin(motion)
            while not any(isinstance(news, Outcome) for news in chassis.poll()):
                pass
    print(f"{len(motions):,} motions, ended by {result.stop_reason}")
    print(f"{describe('champion', with_policy) / describe('baseline', bare):.1f}x the baseline at the 99th percentile")
