"""Watching several policies in one episode."""

import pytest
from PIL import Image

import evosweep
from sim.drawing import palette
from tests.samples import FLAT, SPIRAL
from tests.windows import count_pixels, hands_on


def test_each_does_what_it_does_alone(cli):
    where = "--map", FLAT, "--minutes", 1, "--seed", 3, "--size", "640x400", "--json"
    together = cli("watch", "bounce", "champion", *where, "--save", "a.gif", "--frames", 3).json
    for row in together["rows"]:
        alone = cli("watch", row["name"], *where, "--save", "a.png").json
        assert (row["coverage"], row["steps"]) == (alone["coverage"], alone["steps"])
    with Image.open("a.gif") as film:
        assert film.n_frames == 3
    assert "limit of 8" in cli("watch", *["bounce"] * 9).err


def test_a_grid_tree_gets_as_long_as_a_floor_tree(tmp_path):
    (room := tmp_path / "room.txt").write_text("cell_m: 0.25\n" + "......\n" * 6)
    few_steps = SPIRAL.model_copy(update={"steps": 3})
    result = evosweep.watch([few_steps, "bounce"], map=room, save=tmp_path / "a.png")
    assert result.rows[0].duration_s == pytest.approx(result.rows[1].duration_s, abs=8)
    assert "bounce" in result._repr_html_()


@pytest.mark.parametrize(("count", "size_px"), [(2, (320, 900)), (3, (1800, 200)), (8, (900, 600))])
def test_one_timeline_plays_them_all_in_any_window(monkeypatch, count, size_px):
    def present(make_player, settings):
        with hands_on(player := make_player(), size_px) as hands:
            hands.press("right", "right")
            assert player.paused and 0 < player.time_s < 5
            hands.press("end")
            assert player.time_s == max(side.recording.duration_s for side in player.sides)
            assert all(count_pixels(hands.picture(), colour) for colour in palette.RIVALS[:count])
            hands.press("n")
            assert player.time_s == 0

    monkeypatch.setattr("evosweep.watching._present", present)
    result = evosweep.watch([SPIRAL] * (count - 1), evosweep.Policy(world="grid", tree="up"), steps=30)
    assert result.seed == 1 and result.rows[0].steps == 30 > result.rows[-1].steps
