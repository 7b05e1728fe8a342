"""Whether every motion is carried out exactly once, in order, with corrupt, drop and noise each at 0.002.

    python benchmarks/link_faults.py [--motions 100000] [--rooms 20]

The chassis keeps real time on a virtual clock, so its watchdog is in play. Its body notes each motion that it drives.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from random import Random

import evosweep
from evosweep.scenes import make_scene
from evosweep.settings import SceneSettings
from firmware_bridge.emulators.link_faults import FaultyLink
from firmware_bridge.emulators.virtual import VirtualLink
from firmware_bridge.native.driver import NativeChassis
from firmware_bridge.native.emulator import NativeEmulator
from robot.motion import Motion, Outcome
from robot.profile import RobotProfile
from sim.grid.body import GridBody
from sim.maps.paths import read_path

FAULTS = {"corrupt": 0.002, "drop": 0.002, "noise": 0.002}
DIRT_SEEKER = ["dirt:0,-1", 1e-9, ["dirt:1,0", 1e-9, ["dirt:0,1", 1e-9, "left", "down"], "right"], "up"]


class NotingBody(GridBody):
    def __init__(self):
        super().__init__(make_scene(SceneSettings(), "grid").room, RobotProfile())
        self.driven = []

    def drive(self, motion):
        self.driven.append((motion, super().drive(motion)))
        return self.driven[-1][1]


def drive_motions(count):
    body, random = NotingBody(), Random(0)
    link = VirtualLink(FaultyLink(NativeEmulator(body, realtime=True), FAULTS, seed=0))
    chassis = NativeChassis(link, connection=1)
    chassis.prepare(chassis.connect().profile)
    heard = []
    for _ in range(count):
        motion = Motion(random.randint(-9000, 9000), random.randint(1, 250))
        chassis.begin(motion)
        while not (outcomes := [news for news in chassis.poll() if isinstance(news, Outcome)]):
            pass
        heard += [(motion, outcome) for outcome in outcomes]
        link.device.take_path()
    right = sum(ours == theirs for ours, theirs in zip(heard, body.driven, strict=False))
    print(f"{count:,} motions asked, {len(body.driven):,} driven, {right:,} in order and with their true outcome")
    print(f"{link.now_s() / 3600:.1f} h of the robot's time; {dict(chassis.health)}")
    return count == len(body.driven) == right


def cells_cleaned(seed, faults, folder):
    policy, truth = evosweep.Policy(world="grid", tree=DIRT_SEEKER), folder / f"{seed}-{len(faults)}.csv"
    room = {"seed": seed, "furniture": seed % 4}
    evosweep.run(policy, emulated=True, fault=faults, truth=truth, log=folder / f"{seed}-{len(faults)}.mcap", **room)
    cell_at = make_scene(SceneSettings(**room), "grid", policy).room.cell_at
    return list(dict.fromkeys(cell_at(x_m, y_m) for _, x_m, y_m in read_path(truth).tolist()))


def compare_rooms(count):
    with tempfile.TemporaryDirectory() as name:
        pairs = [[cells_cleaned(seed, faults, Path(name)) for faults in ({}, FAULTS)] for seed in range(count)]
    same = sum(sound == faulty for sound, faulty in pairs)
    print(f"{same} of {count} grid runs clean the same cells in the same order ({sum(len(a) for a, _ in pairs)} cells)")
    return same == count


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--motions", type=int, default=100_000)
    parser.add_argument("--rooms", type=int, default=20)
    arguments = parser.parse_args()
    sys.exit(not all([compare_rooms(arguments.rooms), drive_motions(arguments.motions)]))
