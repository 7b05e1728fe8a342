"""What is shown of a policy that uses a map."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import evosweep
from evosweep.settings import ReplaySettings
from evosweep.watching import log_player
from firmware_bridge.validation.evidence import Evidence
from firmware_bridge.validation.report import write_report
from firmware_bridge.validation.tail import LogTail
from firmware_bridge.validation.verdict import Validation
from robot.legs import Limits
from robot.navigation.mission import Mission, packed
from robot.policy import Policy, load_policy
from sim.drawing import palette
from sim.drawing.backdrop import KEEP_OUT, Backdrop
from sim.drawing.canvas import Box, Canvas
from sim.drawing.recording import points_at
from sim.drawing.trees import TreePicture
from sim.floor.scene import FloorScene
from sim.maps.reading import load_map
from sim.views.live import LiveView
from sim.views.recordings import simulate
from tests.windows import count_pixels, hands_on

MAPS = Path(__file__).parents[3] / "examples" / "maps"
FLAT, ROOMS = str(MAPS / "flat.txt"), str(MAPS / "rooms.txt")
NAVIGATOR = load_policy("navigator")


def test_the_believed_path_keeps_near_the_true_one():
    scene = FloorScene(load_map(FLAT, NAVIGATOR.robot), seed=2)
    recording, _ = simulate(NAVIGATOR, scene, NAVIGATOR.robot, limits=Limits(seconds=400))
    (_, _, believed), (_, _, true) = recording.trails
    times_s = np.linspace(200, 400, 50)
    assert np.median(np.hypot(*(points_at(believed, times_s) - points_at(true, times_s)).T)) < 0.15
    assert not recording.belief.is_placed(0) and recording.is_placed(np.array(0.0))


def test_the_live_view_of_a_port_shows_the_robot_only_once_it_is_found(tmp_path, logs_as_written):
    whole, path = tmp_path / "whole.mcap", tmp_path / "run.mcap"
    with evosweep.emulate(tcp=True, map=FLAT, seed=2) as emulator:
        result = evosweep.run(NAVIGATOR, port=emulator.port, map=FLAT, steps=110, log=whole)
    data, tail, view, shown = whole.read_bytes(), LogTail(str(path)), LiveView(), []
    with hands_on(view) as hands:
        for size in (data.index(b'{"step":3,'), data.index(b'{"step":50,'), len(data)):
            path.write_bytes(data[:size])
            view.news = tail.look(None)
            hands.wait(1000)
            room = hands.picture()[view.player._stage.area.top : view.player._stage.area.bottom, :600]
            shown.append((view.player.recording, count_pixels(room, palette.BLUE)))
    (searching, no_robot), _, (last, robot) = shown
    assert searching.backdrop.known and searching.backdrop is last.backdrop and last.truth is None
    assert no_robot == 0 and robot > 20 and np.isinf(searching.swept_s).all()
    assert np.array_equal(last.swept_s, replace(last, earlier=None).swept_s)
    assert last.coverage(np.array([last.duration_s]))[0] == pytest.approx(result.coverage_estimated, abs=1e-4)
    path.write_bytes(data[: data.index(b'{"step":3,')])
    never_found = log_player(evosweep.read_log(path), ReplaySettings()).recording
    assert not never_found.backdrop.known and not never_found.patches


def test_zones_are_drawn_and_are_not_missed(tmp_path, monkeypatch):
    log = evosweep.run(NAVIGATOR, emulated=True, map=ROOMS, only=["kitchen"], steps=3, log=tmp_path / "run.mcap").log
    player = log_player(evosweep.read_log(log), ReplaySettings())
    with hands_on(player) as hands:
        assert all(count_pixels(hands.picture(), colour) > 1000 for colour in (palette.HATCHING, palette.NOT_ASKED))
    plan = load_map(ROOMS, NAVIGATOR.robot)
    patches = player.recording.patches
    assert patches and all(plan.look_up(plan.zones["kitchen"], patch[1:]) for patch in patches)
    assert sum(patch.area_m2 for patch in patches) < 2

    monkeypatch.setattr("firmware_bridge.validation.report._charts", lambda *_: [])  # which simulates many runs
    as_on_a_port = Evidence(evosweep.read_log(log), FloorScene(plan), None)
    write_report(tmp_path / "r.html", log, Validation("pass", [], []), as_on_a_port)
    page = (tmp_path / "r.html").read_text()
    assert all(words in page for words in ("url(#hatching)", "not in this job", "was to clean", "believed path"))


def test_floor_that_an_earlier_run_cleaned_counts_as_clean():
    plan = load_map(ROOMS, NAVIGATOR.robot)
    only, swept = plan.zones["kitchen"] | plan.zones["bedroom"], plan.zones["bedroom"]
    mission = Mission(plan=plan.to_data(), only=packed(only), avoid=packed(plan.keep_out), swept=packed(swept))
    backdrop = Backdrop.of_plan(plan, NAVIGATOR.robot).with_zones(mission)
    assert not backdrop.dirt[swept | ~only].any() and (backdrop.kinds[plan.keep_out & plan.free] == KEEP_OUT).all()
    totals = backdrop.growth(np.where(backdrop.dirt > 0, 1.0, np.inf))[1]
    assert 0.3 < totals[0] < 0.7 and totals[-1] == pytest.approx(1)


@pytest.mark.parametrize("tests", [1, 6, 15])
def test_all_the_numbers_of_the_lit_leaf_can_be_read(tests, monkeypatch):
    tree = {"do": "sweep", "overhead_s": 0.451, "lone_dirt": 2.917, "daring_m": 0.011, "touch_gain": 0.572}
    for _ in range(tests):
        tree = ["stroke_worth", 0.4, {"do": "travel"}, tree]
    canvas, written = Canvas((880, 560), interactive=False), []

    def note(text, at, size, *_, most=1e4, **more):
        written.append(text if canvas.text_width(text, size) <= most else "")

    monkeypatch.setattr(canvas, "text", note)
    TreePicture(Policy(world="floor", tree=tree)).draw(canvas, Box(0, 0, 395, 340), leaf=2 * tests)
    assert all(number in " ".join(written) for number in ("0.451", "2.917", "0.011", "0.572"))
