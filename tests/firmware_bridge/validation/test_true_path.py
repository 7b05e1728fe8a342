import numpy as np
import pytest

import evosweep
from evosweep import InputError, read_log
from firmware_bridge.validation.true_path import match_true_path
from sim.maps.paths import gaps_m, read_path, write_path
from tests.samples import FLAT, SPIRAL


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    def run(policy="champion", minutes=1, **settings):
        log = tmp_path_factory.mktemp("run") / "r.mcap"
        return read_log(evosweep.run(policy, emulated=True, minutes=minutes, log=log, **{"map": FLAT} | settings).log)

    return run


@pytest.fixture(scope="module")
def log(run):
    return run(chassis="roomba")


def filmed(path, frames_per_s, jitter_m, clock_gain):
    """By a camera that was started early and stopped late."""
    times_s = np.arange(-20, path[-1, 0] + 15, 1 / frames_per_s)
    places_m = np.column_stack([np.interp(times_s, path[:, 0], column) for column in path.T[1:]])
    places_m += np.random.default_rng(0).normal(0, jitter_m, places_m.shape)
    return np.column_stack([1.8e9 + times_s * clock_gain, places_m])


def test_each_run_is_found_in_an_emulators_path_of_several(start_emulator, tmp_path):
    truth = tmp_path / "truth.csv"
    emulator, logs, own_paths = start_emulator(map=FLAT, truth=truth), [], []
    for number, (policy, minutes) in enumerate([("champion", 1), ("bounce", 5), ("champion", 1), ("champion", 4)]):
        first = max(0, len(emulator.true_path) - 1)
        logs.append(evosweep.run(policy, port=emulator.port, minutes=minutes, log=tmp_path / f"{number}.mcap").log)
        own_paths.append(np.array(emulator.true_path[first:]))
    for log, own in zip(logs, own_paths, strict=True):
        found = match_true_path(read_log(log), read_path(truth), truth)
        assert found[[0, -1], 1:] == pytest.approx(own[[0, -1], 1:], abs=0.08)
        assert gaps_m(found).sum() == pytest.approx(gaps_m(own).sum(), abs=0.15)
    write_path(tmp_path / "own.csv", own_paths[0])
    among_all, alone = (evosweep.validate(logs[0], map=FLAT, truth=file) for file in (truth, tmp_path / "own.csv"))
    assert among_all.coverage_true == pytest.approx(alone.coverage_true, abs=0.002)


@pytest.mark.parametrize(
    ("frames_per_s", "jitter_m", "clock_gain"), [(30, 0.005, 1), (15, 0.01, 1.05), (2, 0.01, 1.02)]
)
def test_a_cameras_path_is_put_on_the_logs_clock(log, frames_per_s, jitter_m, clock_gain):
    found = match_true_path(log, filmed(log.truth, frames_per_s, jitter_m, clock_gain), "t.csv")
    true_m = np.column_stack([np.interp(found[:, 0], log.truth[:, 0], column) for column in log.truth.T[1:]])
    assert found[[0, -1], 0].tolist() == [0, log.duration_s]
    assert np.linalg.norm(found[:, 1:] - true_m, axis=1).max() < 0.15


@pytest.mark.parametrize(
    "settings",
    [
        {"fault": "slip=0.5"},
        {"fault": "dead-left-bumper"},
        {"chassis": "roomba", "fault": "dead-right-bumper"},
        {"policy": SPIRAL, "map": None, "fault": "slip=0.5"},
        {"drift": 10},
        {"steps": 1},
    ],
    ids=str,
)
def test_a_troubled_or_tiny_run_keeps_its_own_path(run, settings):
    log = run(**settings)
    assert gaps_m(match_true_path(log, log.truth, "t.csv")).sum() == pytest.approx(gaps_m(log.truth).sum(), abs=0.05)


@pytest.mark.parametrize("seed", range(1, 7))
def test_the_path_of_another_run_is_refused(run, log, seed):
    with pytest.raises(InputError, match=r"t\.csv: no part of this path"):
        match_true_path(log, run(seed=seed, minutes=1 if seed % 2 else 11).truth, "t.csv")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda path: path[: len(path) // 2], "the whole of that run"),
        (lambda path: path[len(path) // 4 :], "the whole of that run"),
        (lambda path: path * (1, 1, -1), "mirror image"),
        (lambda path: path * (1e6, 1, 1), "in seconds"),
    ],
    ids=["stopped early", "started late", "y down", "microseconds"],
)
def test_a_path_that_is_partial_or_in_other_terms_is_refused(log, change, cause):
    with pytest.raises(InputError, match=cause):
        match_true_path(log, change(log.truth), "t.csv")
