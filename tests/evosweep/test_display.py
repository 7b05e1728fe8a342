"""What a notebook shows."""

import evosweep
from robot.display import MOST_LINES
from tests.samples import FLAT


def test_every_result_is_short_as_text_and_a_table_as_html(tmp_path):
    trained = evosweep.train(generations=30)
    ran = evosweep.run("champion", emulated=True, map=FLAT, minutes=5, log=tmp_path / "<b>.mcap")
    shown = [
        (trained, "dirt"),
        (evosweep.load_policy("champion"), "circled_deg &lt; 433"),
        (evosweep.evaluate(trained.policy), "episodes"),
        (ran, "&lt;b&gt;.mcap"),
        (evosweep.read_log(ran.log), "&lt;b&gt;.mcap"),
        (evosweep.replay(ran.log), "swept_m2"),
        (evosweep.validate(ran.log), "Verdict: pass"),
        (evosweep.check(emulated=True), "bumpers"),
        (evosweep.survey_map(FLAT), "floor_m2"),
    ]
    for result, words in shown:
        assert words in result._repr_html_() and "<b>.mcap" not in result._repr_html_()
        assert len(repr(result)) < (2000 if hasattr(result, "checks") else 500)


def test_a_long_listing_is_cut():
    policy = evosweep.Policy(world="target", tape=["up", "left"] * 5000)
    assert policy._repr_html_().count("\n") == MOST_LINES and "more lines" in policy._repr_html_()
    assert repr(policy) == "<target policy, 10,000 moves>"
