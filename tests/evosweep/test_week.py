"""Comparing the logs of one home."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import evosweep
from sim.drawing import palette
from sim.maps.misses import Job, Lattice, Misses, too_short
from sim.maps.reading import read_map
from tests.samples import FLAT, SPIRAL
from tests.windows import count_pixels

ROOMS = FLAT.with_name("rooms.txt")


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    """On three days the bedroom's door was shut."""
    folder = tmp_path_factory.mktemp("week")
    (shut := folder / "shut.txt").write_text(ROOMS.read_text().replace("##....#######", "#############", 1))
    for day in (1, 2, 3):
        evosweep.run("champion", emulated=True, map=shut, minutes=8, seed=day, log=folder / f"day{day}.mcap")
    evosweep.run("navigator", emulated=True, map=ROOMS, only="kitchen", minutes=4, log=folder / "kitchen.mcap")
    evosweep.run("champion", emulated=True, map=ROOMS, steps=2, log=folder / "x-brief.mcap")
    evosweep.run(SPIRAL, emulated=True, steps=5, log=folder / "x-grid.mcap")
    data = bytearray((folder / "day1.mcap").read_bytes())
    data[len(data) // 2] ^= 255
    (folder / "x-damaged.mcap").write_bytes(data)
    (folder / "x-junk.mcap").write_text("hello")
    shutil.copy(folder / "day1.mcap", folder / "x-copy.mcap")
    return folder


def test_a_week_names_the_room_that_is_missed_whatever_else_is_among_its_logs(logs, cli):
    ended = cli("compare", logs / "*.mcap", "--map", ROOMS, "--csv", "a.csv", "--save", "a.png", "--json")
    rows = {Path(row["name"]).stem: row for row in ended.json["rows"]}
    assert ended.code == 0 and [name for name in rows if rows[name]["counted"]] == ["day1", "day2", "day3", "kitchen"]
    place = ended.json["missed"][0]
    assert (place["zones"], place["missed_runs"], place["asked_runs"]) == (["bedroom"], 3, 3)
    assert 1.5 < place["area_m2"] < 2.5 and place["x_m"] > 4.5 and place["y_m"] > 2.4
    alone, row = evosweep.validate(logs / "day2.mcap", map=ROOMS), rows["day2"]
    assert [row["coverage"], *row["interval"]] == pytest.approx(
        [alone.coverage_estimated, *alone.coverage_estimated_range], abs=1e-6
    )
    assert row["ending"] == "minutes" and rows["kitchen"]["coverage"] < rows["kitchen"]["job_coverage"]
    for name, words in {"brief": "too short", "grid": "grid room", "damaged": "damaged", "junk": "not an"}.items():
        assert rows[f"x-{name}"]["coverage"] is None and words in rows[f"x-{name}"]["remark"]
    assert "the same run" in rows["x-copy"]["remark"]
    table = list(csv.DictReader(Path("a.csv").read_text().splitlines()))
    assert len(table) == len(rows) and table[0]["started"] == evosweep.read_log(logs / "day1.mcap").started
    with Image.open("a.png") as picture:
        assert count_pixels(picture, palette.paler(palette.RED, 0.85)) > 10_000


def test_logs_bring_their_own_map_if_most_agree_on_it(logs, caplog):
    week = evosweep.compare(logs / "day[12].mcap", logs / "x-brief.mcap", minutes=2, seed=3)
    assert week.map.endswith("shut.txt") and "different maps" in caplog.text and "`seed` has no effect" in caplog.text
    assert all(row.duration_s == 120 and 0.1 < row.coverage < 0.5 for row in week.rows[:2])
    assert "2 of 2 runs" in str(week) and "2 of 2 runs" in week._repr_html_() and len(repr(week)) < 200
    with pytest.raises(evosweep.InputError, match="different maps"):
        evosweep.compare(logs / "day1.mcap", logs / "kitchen.mcap")


def test_watch_sends_logs_elsewhere(logs):
    with pytest.raises(evosweep.InputError, match="give several to `compare`"):
        evosweep.watch(logs / "day*.mcap")


def test_with_no_map_at_all_it_still_lists_the_runs(logs, tmp_path):
    week = evosweep.compare([logs / "x-grid.mcap", logs / "x-junk.mcap"])
    assert [row.ending for row in week.rows] == ["steps", None] and "Give --map" in str(week)
    with pytest.raises(evosweep.InputError, match="no map to draw on"):
        evosweep.compare(logs / "x-grid.mcap", save=tmp_path / "a.png")


def test_only_most_of_the_runs_that_were_asked_make_a_miss():
    lattice = Lattice.over(plan := read_map(ROOMS))
    kitchen, bedroom = plan.zones["kitchen"], plan.zones["bedroom"]
    full, shut, only = (
        Job.of(asked, swept, asked.sum())
        for asked, swept in ((plan.free, plan.free), (plan.free, ~bedroom), (kitchen, kitchen))
    )
    assert np.array_equal(Misses(lattice, [shut, shut, full, only, only, only]).often, bedroom)
    for jobs in ([shut], [shut, shut, full, full], [shut, only, only]):
        assert not Misses(lattice, jobs).often.any()
    stopped, quick = Job.of(plan.free, kitchen, 60), Job.of(plan.free, plan.free, 60)
    assert too_short([full, full, only, stopped, quick]) == [False, False, False, True, False]
