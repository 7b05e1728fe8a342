import math

import numpy as np
import pytest
from PIL import Image, ImageSequence

import evosweep
from evosweep.scenes import make_scene
from evosweep.settings import ReplaySettings, SceneSettings
from evosweep.watching import log_player
from robot.legs import Limits
from robot.policy import load_policy
from robot.tree import flatten, numbered, walk
from sim.drawing import palette
from sim.drawing.player import Player
from sim.grid.episode import simulate as simulate_grid
from sim.maps.reach import Reach
from sim.views.recordings import simulate
from tests.samples import SPIRAL
from tests.windows import count_pixels, hands_on

ROOM = "\n".join(["#" * 18, *["#" + " " * 16 + "#"] * 12, "#" * 18])


def grid_player(steps=60):
    scene = make_scene(SceneSettings(seed=3), "grid", SPIRAL)
    return Player(simulate(SPIRAL, scene, SPIRAL.robot, limits=Limits(steps))[0], "spiral", "Ended."), scene


@pytest.fixture(scope="module")
def floor_run():
    policy = load_policy("champion")
    scene = make_scene(SceneSettings(seed=4), "floor", policy)
    return simulate(policy, scene, policy.robot, limits=Limits(seconds=300))[0], scene


def test_the_dirt_shown_is_the_simulators_at_every_step():
    player, scene = grid_player()
    shown = player.recording.coverage(player.recording.decisions_s)
    assert shown == pytest.approx([simulate_grid(SPIRAL.tree, scene.room, n, False).coverage for n in range(61)])


def test_the_floor_shown_is_the_true_coverage(floor_run):
    recording, scene = floor_run
    reach = Reach(scene.plan, recording.profile.radius_m, recording.profile.swath_m)
    times_s = np.array([20, 100, recording.duration_s])
    assert recording.coverage(times_s) == pytest.approx([reach.coverage(recording.truth, t) for t in times_s], abs=1e-3)


def test_the_robot_faces_the_way_that_it_truly_drives(floor_run):
    recording = floor_run[0]
    long_legs = [leg for leg in recording.legs if leg.outcome.distance_mm > 1000 and abs(leg.outcome.arc_cdeg) < 9000]
    assert long_legs
    for leg in long_legs:
        before, after = recording.pose_at(leg.time_s - 1.1), recording.pose_at(leg.time_s - 1)
        bearing_rad = math.atan2(after.y_m - before.y_m, after.x_m - before.x_m)
        assert math.cos(bearing_rad - before.heading_rad) > 0.98


def test_the_senses_shown_lead_to_the_leaf_that_is_lit(tmp_path):
    log = evosweep.run(SPIRAL, emulated=True, steps=50, log=tmp_path / "run.mcap").log
    recording = log_player(evosweep.read_log(log), ReplaySettings()).recording
    tree = flatten(SPIRAL.tree, numbered(SPIRAL.language.senses))
    leaves = [walk(tree, np.array(list(senses.values()))) for senses in recording.senses[1:]]
    assert leaves == [leg.leaf for leg in recording.legs[1:]] and len(set(leaves)) > 1


def test_a_moment_looks_the_same_however_it_was_reached(floor_run):
    pictures = []
    for route_s in ([120], [30, 60, 119, 120], [280, 120]):
        player = Player(floor_run[0], "")
        with hands_on(player) as hands:
            for time_s in route_s:
                player.seek(time_s)
                hands.wait()
            pictures.append(hands.picture())
    for picture in pictures[1:]:  # trails and bumps may lie over one another in another order
        assert (picture != pictures[0]).any(axis=2).mean() < 0.001


def test_keys_and_the_timeline_work_the_player():
    player, _ = grid_player()
    recording = player.recording
    with hands_on(player) as hands:
        hands.press("+", "=")
        hands.wait(1)
        assert player.time_s == player.speed == 4
        hands.press("space")
        hands.wait(1)
        assert player.time_s == 4
        hands.press("home", "right", "right", "right", "left")
        assert recording.legs[recording.leg_at(player.time_s)].step == 2
        (timeline,) = (spot.box for spot in hands.window.canvas.spots if spot.drags)
        hands.click((timeline.left + 20, timeline.centre[1]), drag_to=(timeline.centre[0], 5))
        assert player.time_s == pytest.approx(recording.duration_s / 2, rel=0.01)
        hands.move((timeline.right, timeline.centre[1]))
        assert not player.at_end
        hands.press("end", "space")
        assert player.time_s == 0 and not player.paused
        hands.click(hands.window.canvas.spots[0].box.centre)
        assert player.paused
        hands.press("escape")
        hands.window.show()


@pytest.mark.parametrize("size_px", [(1, 1), (320, 900), (1800, 200), (640, 420)])
def test_any_window_size_keeps_every_control_in_view(floor_run, size_px):
    with hands_on(Player(floor_run[0], "x" * 500), size_px) as hands:
        hands.press("end", "t")
        canvas = hands.window.canvas
        assert all(canvas.box.holds((spot.box.right, spot.box.bottom)) for spot in canvas.spots)
        assert count_pixels(hands.picture(), palette.RED)


def test_a_gif_shows_the_dirt_going_and_ends_like_the_png(cli):
    SPIRAL.save("spiral.json")
    result = cli("watch", "spiral.json", "--save", "a.GIF", "--frames", 5, "--size", "600x400", "--json")
    assert (result.code, result.json["coverage"], result.json["steps"]) == (0, 1, 400)
    cli("watch", "spiral.json", "--save", "a.png", "--size", "600x400")
    with Image.open("a.GIF") as film, Image.open("a.png") as still:
        frames = [np.asarray(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(film)]
        assert np.abs(frames[-1] - np.asarray(still)).mean() < 3
    brightness = [frame[:, :300].mean() for frame in frames]
    assert len(frames) == 5 and brightness == sorted(set(brightness))


def test_replay_draws_the_true_path_only_where_it_is_known(tmp_path):
    (tmp_path / "room.txt").write_text(ROOM)
    where = {"map": tmp_path / "room.txt", "seed": 2}
    with evosweep.emulate(tcp=True, truth=tmp_path / "truth.csv", drift=0, **where) as emulator:
        log = evosweep.read_log(evosweep.run("bounce", port=emulator.port, steps=12, log=tmp_path / "run.mcap").log)
    unknown = log_player(log, ReplaySettings()).recording
    assert unknown.truth is None and not unknown.backdrop.known
    known = log_player(log, ReplaySettings(map=where["map"], truth=tmp_path / "truth.csv")).recording
    assert known.backdrop.known and math.dist(known.believed[-1, 1:], known.truth[-1, 1:]) < 0.05


def test_without_a_display_watch_says_what_to_do_and_replay_only_summarises(cli, spawn):
    watching = spawn("watch", "bounce")
    out, err = watching.communicate()
    assert (watching.returncode, out) == (2, "") and "--save" in err and len(err.splitlines()) == 1
    cli("run", "bounce", "--emulated", "--steps", 5, "--log", "run.mcap")
    result = cli("replay", "run.mcap")
    assert (result.code, result.err) == (0, "") and "Steps" in result.out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--save", "film.mp4"], ".png or .gif"),
        (["--save", "a.png", "--size", "big"], "960x600"),
        (["--save", "a.png", "--size", "99999x400"], "3840"),
        (["--save", "a.gif", "--frames", "1"], "frames"),
        (["--save", "plan.png", "--map", "plan.png@0.05"], "this command reads that file"),
    ],
)
def test_bad_pictures_are_refused(cli, tmp_path, arguments, words):
    Image.new("L", (60, 60), 255).save("plan.png")
    result = cli("watch", "bounce", *arguments)
    assert result.code == 2 and words in result.err
    assert [file.name for file in tmp_path.iterdir()] == ["plan.png"]


def test_tapes_and_trees_are_drawn(cli):
    cli("train", "--world", "target", "--goal", "600,100", "--generations", 20, "--out", "tape.json")
    for command, policy, colour in (
        ("show", "tape.json", palette.ORANGE),
        ("watch", "tape.json", palette.RED),
        ("show", "champion", palette.paler(palette.GREEN, 0.16)),
    ):
        assert cli(command, policy, "--save", "picture.png").code == 0
        with Image.open("picture.png") as picture:
            assert count_pixels(picture, colour) > 50
