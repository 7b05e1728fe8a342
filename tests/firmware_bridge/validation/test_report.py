import base64
import io
import re
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image

import evosweep
from evosweep.settings import SceneSettings
from evosweep.validating import gather_evidence
from firmware_bridge.validation.verdict import coverage_over_time
from robot.motion import Reading
from robot.profile import RobotProfile
from sim.drawing.palette import MISSED
from tests.samples import SPIRAL
from tests.windows import count_pixels

HOSTILE = '<script>alert(1)</script><img src="x">'


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(file.read_text(encoding="utf-8"))
        self.text = "|".join(self.texts)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def reported(tmp_path, log, **settings):
    return evosweep.validate(log, report=tmp_path / "report.html", **settings), Page(tmp_path / "report.html")


def emulated(tmp_path, policy=SPIRAL, **settings):
    return evosweep.run(policy, emulated=True, log=tmp_path / "run.mcap", **settings).log


def test_the_page_is_whole_in_itself_and_users_text_stays_text(tmp_path):
    result, page = reported(tmp_path, emulated(tmp_path, steps=100, robot={"name": HOSTILE}))
    assert "Verdict: pass" in page.texts and all(check.reason in page.texts for check in result.checks)
    assert {"Coverage map", "Coverage over time", "bounce", "planner", "Link health", HOSTILE} <= set(page.texts)
    assert not page.tags & {"script", "img", "link"}
    (link,) = page.links
    with Image.open(io.BytesIO(base64.b64decode(link.removeprefix("data:image/png;base64,")))) as picture:
        assert count_pixels(picture, MISSED) == 400 - 101


def test_branches_are_counted_by_decision(tmp_path):
    log = emulated(tmp_path, steps=100)
    _, page = reported(tmp_path, log)
    counts = {move: int(count) for count, move in re.findall(r"\|(\d+)\|[\d.]+%\|go (\w+)\|", page.text)}
    ups = sum(leg.leaf == 6 for leg in evosweep.read_log(log).legs)
    assert len(counts) == 4 and sum(counts.values()) == 100 and counts["up"] == ups


@pytest.mark.parametrize(
    ("policy", "settings"), [(SPIRAL, {"steps": 80, "fault": "brush=0.5"}), ("bounce", {"minutes": 6, "seed": 4})]
)
def test_the_curves_end_at_the_figures_of_the_validation(tmp_path, policy, settings):
    log = emulated(tmp_path, policy, **settings)
    result, evidence = evosweep.validate(log), gather_evidence(evosweep.read_log(log), SceneSettings(), None)
    curves = coverage_over_time(evidence, evidence.recording())
    ends = {line.label: line.ys[-1] for line in curves.own}
    assert ends["this run, true"] == pytest.approx(result.coverage_true, abs=0.002)
    assert ends.get("this run, estimated") == pytest.approx(result.coverage_estimated, abs=0.002)
    assert curves.simulated[0].ys[-1] == pytest.approx(result.coverage_predicted, abs=0.03)
    assert (curves.band.low <= curves.band.high).all()


def test_dirt_hits_are_placed_where_they_happened(tmp_path):
    evidence = gather_evidence(evosweep.read_log(emulated(tmp_path, steps=8)), SceneSettings(), None)
    # It drives straight up, and the chassis's clock says nothing of the robot's time.
    evidence.log.readings = [Reading(99_000 + n, 250 * n, dirt_hits=7 * (n >= 3)) for n in range(9)]
    evidence.log.header = evidence.log.header.model_copy(update={"profile": RobotProfile(senses=["dirt_hits"])})
    recording = evidence.annotated()
    assert recording.dirt_hits[:, 1:] - recording.start[:2] == pytest.approx(np.array([[0, 0.75]]))


@pytest.mark.parametrize("share", [0.002, 0.5])
def test_a_damaged_log_gets_a_report(tmp_path, share):
    emulated(tmp_path, steps=100)
    data = bytearray((tmp_path / "run.mcap").read_bytes())
    data[int(len(data) * share)] ^= 1
    (tmp_path / "bad.mcap").write_bytes(data)
    _, page = reported(tmp_path, tmp_path / "bad.mcap")
    assert "Verdict: fail" in page.texts and "damaged" in page.text
    assert ("Coverage map" in page.texts) == (share == 0.5)


def test_an_unknown_room_gets_no_made_up_prediction(tmp_path):
    with evosweep.emulate(tcp=True) as emulator:
        log = evosweep.run(SPIRAL, port=emulator.port, steps=30, log=tmp_path / "run.mcap").log
    _, page = reported(tmp_path, log)
    assert "The room is unknown" in page.text and "predicted" not in page.texts
    assert "predicted" in reported(tmp_path, log, world="grid")[1].texts


def test_a_report_does_not_replace_another_kind_of_file(cli, tmp_path):
    SPIRAL.save("policy.json")
    result = cli("validate", emulated(tmp_path, steps=3), "--report", "policy.json")
    assert result.code == 2 and ".html" in result.err and evosweep.load_policy("policy.json") == SPIRAL
