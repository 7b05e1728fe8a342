"""How good the maps are that `map` makes, and how long it takes.

    python benchmarks/mapping.py accuracy [MAP...]   a survey and three cleans, with a real robot's drift
    python benchmarks/mapping.py roomba [MAP...]     the same, through the Roomba driver and emulator
    python benchmarks/mapping.py speed [MAP]         of mapping 3 and 30 logs of 45 minutes, against placing them

Without maps it uses eight generated homes. No run is given the true map, or more than three ideal times.
"""

import argparse
import logging
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

import evosweep
from firmware_bridge.kinds import find_profile
from robot.profile import RobotProfile
from sim.localising.cleaning import Cleaning
from sim.maps.homes import generate_home
from sim.maps.reach import Reach
from sim.maps.reading import read_map
from sim.maps.ros import write_ros_map
from sim.navigation.simulator import REAL_DRIFT

ROUGH, ROOMBA = RobotProfile(drift=REAL_DRIFT), find_profile("roomba")
logging.disable(logging.WARNING)


def overlap(true, made):
    """The floor that both have, over that of either, where they lie best on each other."""
    ours, theirs = (reach.plan.centres_m(np.argwhere(reach.floor)) @ (1, 1j) for reach in (made, true))
    ours = ours - ours.mean()

    def loss(pose):
        places = ours * np.exp(1j * pose[2]) + complex(*pose[:2])
        shared_m2 = true.plan.look_up(true.floor, places[:, None].view(float)).mean() * made.floor_m2
        return -shared_m2 / (true.floor_m2 + made.floor_m2 - shared_m2)

    poses = sorted(((theirs.mean().real, theirs.mean().imag, turn) for turn in np.radians(range(0, 360, 3))), key=loss)
    simplices = (pose + np.vstack([np.zeros(3), np.diag((0.4, 0.4, 0.05))]) for pose in np.array(poses[:4]))
    return -min(
        minimize(loss, each[0], method="Nelder-Mead", options={"initial_simplex": each}).fun for each in simplices
    )


def _owners_path(robot, settings, plan, seed):
    """With the true map, with none, and then the overlap and coverage of each made map. NaN once one is refused."""
    true, logs = Reach(plan, robot.radius_m, robot.swath_m), []
    with tempfile.TemporaryDirectory() as folder:
        write_ros_map(home := Path(folder) / "true.yaml", plan)

        def run(policy, **more):
            logs.append(Path(folder) / f"{len(logs)}.mcap")
            limits = {"minutes": 3 * true.ideal_s(robot.speed_m_s) / 60, "seed": 10 * seed + len(logs)}
            evosweep.run(policy, emulated=True, true_map=home, log=logs[-1], **settings, **limits, **more)
            return true.coverage(evosweep.read_log(logs[-1]).truth)

        row = [run("navigator", map=home), run("champion")]
        run("surveyor")
        for number in range(3):
            try:
                evosweep.survey_map(logs[2:], save=(made := Path(folder) / f"made{number}.yaml"))
            except evosweep.InputError:
                return row + [np.nan] * (8 - len(row))
            row += [overlap(true, Reach(read_map(made), robot.radius_m, robot.swath_m)), run("navigator", map=made)]
    return row


def _report(job, plans, seeds):
    with ProcessPoolExecutor() as pool:
        rows = np.array(list(pool.map(job, *zip(*((plan, seed) for plan in plans for seed in seeds), strict=True))))
    print("Medians of {} runs. With the true map {:.3f}; champion {:.3f}".format(len(rows), *np.median(rows[:, :2], 0)))
    print("| Logs | Refused | Overlap | Worst | Coverage of the next clean |\n" + "|---" * 5 + "|")
    for number in range(3):
        overlaps, coverages = rows[:, 2 + 2 * number : 4 + 2 * number].T
        figures = np.isnan(overlaps).sum(), np.nanmedian(overlaps), np.nanmin(overlaps), np.nanmedian(coverages)
        print("| Survey and {} cleans | {} | {:.3f} | {:.2f} | {:.3f} |".format(number, *figures))


def accuracy(plans, seeds):
    _report(partial(_owners_path, ROUGH, {"robot": ROUGH}), plans, seeds)


def roomba(plans, seeds):
    _report(partial(_owners_path, ROOMBA, {"chassis": "roomba"}), plans, seeds)


def _timed_mapping(logs):
    began_s = time.process_time()
    evosweep.survey_map(logs)
    return time.process_time() - began_s, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def speed(plans, seeds):
    with tempfile.TemporaryDirectory() as folder:
        write_ros_map(home := Path(folder) / "true.yaml", plans[0])
        logs = [Path(folder) / f"{number}.mcap" for number in range(30)]
        same = {"emulated": True, "true_map": home, "robot": ROUGH, "minutes": 45}
        evosweep.run("surveyor", log=logs[0], **same)
        evosweep.survey_map(logs[0], save=(made := Path(folder) / "made.yaml"))
        for seed, log in enumerate(logs[1:], 1):
            evosweep.run("navigator", map=made, log=log, seed=seed, **same)
        reach, tracks = (
            Reach(plans[0], ROUGH.radius_m, ROUGH.swath_m),
            [evosweep.read_log(log).track for log in logs[:3]],
        )
        evosweep.survey_map(logs[:2]), Cleaning(tracks[0], ROUGH, reach)  # these compile
        began_s = time.process_time()
        for track in tracks:
            Cleaning(track, ROUGH, reach)
        placing_s = (time.process_time() - began_s) / len(tracks)
        for count in (3, 30):
            with ProcessPoolExecutor(1) as fresh:
                took_s, megabytes = fresh.submit(_timed_mapping, logs[:count]).result()
            ratio = took_s / count / placing_s
            print(
                f"{count} logs: {took_s:.1f} s of CPU and {megabytes:.0f} MB, {ratio:.1f}x placing them on the true map"
            )


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (accuracy, roomba, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("maps", nargs="*")
    parser.add_argument("--seeds", type=int, default=3, help="on each map")
    chosen = parser.parse_args()
    jobs[chosen.job](list(map(read_map, chosen.maps)) or list(map(generate_home, range(8))), range(chosen.seeds))
