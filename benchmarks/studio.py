"""How fast the player draws and seeks, and what watching costs a training that runs flat out.

    python benchmarks/studio.py MAP

It opens windows, so it needs a display; a virtual one will do (`xvfb-run -s "-screen 0 1920x1080x24"`).
The player replays a two-hour log of `champion` on the map. The baseline of a frame is one that only fills the window,
and that of watching is the same training with no window.
"""

import argparse
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import evosweep
from evosweep.settings import ReplaySettings, TrainSettings
from evosweep.training import Trainer
from evosweep.watching import log_player
from robot.signals import StopRequest
from sim.drawing.window import Window, display
from sim.views.pacing import PacedTraining
from sim.views.tree_training import TreeTrainingView

SIZES_PX = (1280, 800), (1920, 1080)
PLAY_S = 5
SEEKS = 200
TRAININGS = {"default": 300, "classic": 200}  # generations
PAIRS = 5


class Blank:
    def draw(self, canvas):
        canvas.clear()


def drawing_ms(window, before):
    """The wall time and CPU time of one frame."""
    wall_s, cpu_s = time.perf_counter(), time.process_time()
    before()
    window.draw()
    return 1000 * (time.perf_counter() - wall_s), 1000 * (time.process_time() - cpu_s)


def measure_player(log, size_px):
    blank = Window(Blank(), "benchmark", size_px)
    blank_ms = statistics.median(drawing_ms(blank, lambda: None)[1] for _ in range(100))
    player = log_player(log, ReplaySettings())
    window, duration_s = Window(player, "benchmark", size_px), player.recording.duration_s
    player.seek(duration_s - (PLAY_S + 6) * player.speed)  # the fullest picture
    window.draw()
    frame_ms = statistics.median(drawing_ms(window, lambda: player.advance(1 / 60))[1] for _ in range(300))
    began_s, frames = time.perf_counter(), []
    window.show(lambda: frames.append(None) or time.perf_counter() - began_s < PLAY_S)
    random = Random(0)
    # Going back redraws the trail, so the worst seeks are those to just before the end.
    times_s = [random.uniform(0, duration_s) for _ in range(SEEKS)] + [duration_s - back_s for back_s in range(20)]
    seeks = [drawing_ms(window, lambda time_s=time_s: player.seek(time_s)) for time_s in times_s]
    wall_ms, cpu_ms = zip(*seeks, strict=True)
    print(
        f"{size_px[0]}x{size_px[1]}: {(len(frames) - 1) / PLAY_S:.1f} frames/s\n"
        f"  a frame: {frame_ms:.1f} ms of CPU, {frame_ms / blank_ms:.1f}x a blank one\n"
        f"  a seek and its frame: median {statistics.median(wall_ms):.0f} ms, "
        f"at most {max(wall_ms):.0f} ms ({max(cpu_ms):.0f} ms of CPU)"
    )


def training_s(settings, watched):
    """The wall time and CPU time from the first generation to the last."""
    marks = []

    def mark(_):
        marks.append((time.perf_counter(), time.process_time()))

    if watched:
        training = PacedTraining(Trainer(settings), mark)
        view = TreeTrainingView(training)
        window = Window(view, "benchmark")
        window.draw()
        window.canvas.keys["f"]()
        with ThreadPoolExecutor(1) as thread:
            thread.submit(training.work)
            window.show(lambda: not training.result)
            training.stop()
    else:
        Trainer(settings).run(StopRequest(), mark)
    return marks[-1][0] - marks[0][0], marks[-1][1] - marks[0][1]


def measure_watching(algorithm, generations):
    settings = TrainSettings(algorithm=algorithm, generations=generations, seed=1)
    pairs = [(training_s(settings, True), training_s(settings, False)) for _ in range(PAIRS)]
    wall, cpu = (statistics.median(watched[kind] / alone[kind] for watched, alone in pairs) for kind in (0, 1))
    print(f"{algorithm}, {generations} generations flat out: {wall:.2f}x the time unwatched ({cpu:.2f}x the CPU)")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("map")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "run.mcap"
        evosweep.run("champion", emulated=True, map=parser.parse_args().map, minutes=120, log=file)
        log = evosweep.read_log(file)
    print(f"The log holds {log.duration_s / 60:.0f} minutes and {len(log.legs):,} motions.")
    with display():
        for size_px in SIZES_PX:
            measure_player(log, size_px)
        for algorithm, generations in TRAININGS.items():
            measure_watching(algorithm, generations)


if __name__ == "__main__":
    main()
