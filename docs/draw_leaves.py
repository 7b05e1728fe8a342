"""Draws the picture of each floor leaf, from runs of the simulator in small rooms.

    python docs/draw_leaves.py [LEAF...]

It writes docs/images/leaves/LEAF.png. The robot is the reference one with no drift, so that the shapes are plain.
"""

import math
import sys
from collections.abc import Callable, Sequence
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Ellipse, Patch, Rectangle, Wedge
from PIL import Image

from robot.controller import Finish
from robot.legs import Journey, Limits
from robot.maps.plan import FloorPlan, Mask, Point
from robot.motion import Pose
from robot.navigation.mission import Mission, packed
from robot.policy import Policy
from robot.profile import RobotProfile
from robot.track import Table
from sim.controllers import make_controller
from sim.drawing import palette
from sim.floor.body import FloorBody
from sim.navigation.controller import Navigator

FOLDER = Path(__file__).parent / "images" / "leaves"
ROBOT = RobotProfile()
PIXEL_M, RIM_M = 0.05, 0.1
INK, WALL, GREY, BLUE, RED, ORANGE, GREEN, DIRT = (
    "#{:02x}{:02x}{:02x}".format(*getattr(palette, name))
    for name in ("INK", "WALL", "FAINT", "BLUE", "RED", "ORANGE", "GREEN", "LEAST_DIRT")
)

type Box = tuple[float, float, float, float]  # left, bottom, right and top, in metres


class Room(NamedTuple):
    width_m: float
    height_m: float
    furniture: Sequence[Box] = ()
    dirt: Sequence[Box] = ()  # with none, all of it is unswept

    def mask(self, boxes: Sequence[Box]) -> Mask:
        mask = np.zeros((round(self.height_m / PIXEL_M), round(self.width_m / PIXEL_M)), bool)
        for box in boxes:
            left, bottom, right, top = (round(side_m / PIXEL_M) for side_m in box)
            mask[bottom:top, left:right] = True
        return mask


class Motion(NamedTuple):
    """One motion, as it was truly driven."""

    path: Table
    start: Pose
    end: Pose
    turn_deg: float
    bumped: bool
    step: int
    leaf: int  # its node in the tree, in preorder
    covariance: Table | None  # of the position at its start, for a tree that uses a map

    def at(self, share: float) -> Point:
        x_m, y_m = self.path[round(share * (len(self.path) - 1))]
        return x_m, y_m


def run(
    tree: Any, room: Room, start: tuple[float, float, float], steps: int, seed: int = 0, dock: bool = False
) -> list[Motion]:
    """The motions of so many decisions. The start is x, y and degrees."""
    free, pose = ~room.mask(room.furniture), Pose(*start[:2], math.radians(start[2]))
    plan, swept = FloorPlan("room", free, np.zeros_like(free), PIXEL_M), ~room.mask(room.dirt) if room.dirt else None
    mission = Mission(plan=plan.to_data(), start=pose, swept=packed(swept), returns=dock)
    controller = make_controller(Policy(world="floor", tree=tree), ROBOT, seed, False, mission)
    body, journey, motions = FloorBody(plan, ROBOT, 0, seed, pose), Journey(controller, Limits(seconds=900)), []
    while not isinstance(journey.next, Finish) and controller.steps <= steps:
        covariance = controller.guide.covariance[:2, :2].copy() if isinstance(controller, Navigator) else None
        before, leg = body.pose, journey.record(body.drive(journey.next))
        path = np.array([before[:2], *(point[1:] for point in body.take_path())])
        if leg.step:  # every run begins by standing still
            assert leg.leaf >= 0, "the guard took over, so the picture would not be of the leaf"
            turn_deg, bumped = leg.outcome.turn_cdeg / 100, bool(leg.outcome.end)
            motions.append(Motion(path, before, body.pose, turn_deg, bumped, leg.step, leg.leaf, covariance))
        journey.decide(leg)
    return motions


class Panel:
    """A room seen from above."""

    def __init__(self, axes: Axes, room: Room, title: str) -> None:
        self.axes, self.room = axes, room
        width_m, height_m = room[:2]
        axes.set(xlim=(-RIM_M, width_m + RIM_M), ylim=(-RIM_M, height_m + RIM_M), xticks=[], yticks=[], facecolor=WALL)
        axes.set_aspect("equal", anchor="N")
        axes.set_title(title, fontsize=11, color=INK)
        axes.set_xlabel(f"{width_m:g} by {height_m:g} m", fontsize=8, color=WALL, loc="right", labelpad=2)
        axes.add_patch(Rectangle((0, 0), width_m, height_m, color="white", zorder=0))
        for left, bottom, right, top in room.furniture:
            axes.add_patch(Rectangle((left, bottom), right - left, top - bottom, color=WALL, zorder=1.5))

    def unswept(self, motions: Sequence[Motion]) -> None:
        """Shade the dirt that these motions leave."""
        fine, room = 5, self.room
        dirty = room.mask(room.dirt or [(0, 0, *room[:2])]).repeat(fine, 0).repeat(fine, 1)
        y_m, x_m = (np.indices(dirty.shape) + 0.5) * PIXEL_M / fine
        for x, y in (point for motion in motions for point in motion.path):
            dirty &= np.hypot(x_m - x, y_m - y) > ROBOT.swath_m / 2
        colours = ListedColormap(["white", DIRT])
        self.axes.imshow(dirty, colours, vmin=0, vmax=1, extent=(0, room[0], 0, room[1]), origin="lower", zorder=1)

    def path(self, motions: Sequence[Motion], colour: str = BLUE) -> None:
        for motion in motions:
            self.axes.plot(*motion.path.T, color=colour, linewidth=1.8)
            if np.hypot(*np.diff(motion.path, axis=0).T).sum() > self.room.width_m / 7:
                arrow = {"arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": 0, "mutation_scale": 13}
                middle = len(motion.path) // 2
                self.axes.annotate("", motion.path[middle + 1], motion.path[middle], arrowprops=arrow)
            if motion.bumped:
                self.axes.plot(*motion.end[:2], "o", color=RED, markersize=4.5, zorder=4)

    def robot(self, pose: Pose) -> None:
        self.axes.add_patch(Circle(pose[:2], ROBOT.radius_m, fill=False, color=INK, zorder=3))

    def turn(self, motion: Motion, radius_m: float) -> Point:
        """Shade its turn on the spot. Returns a point in that shade."""
        (x_m, y_m, heading_rad), turn_deg = motion.start, motion.turn_deg
        first_deg, last_deg = sorted([math.degrees(heading_rad), math.degrees(heading_rad) + turn_deg])
        self.axes.add_patch(Wedge((x_m, y_m), radius_m, first_deg, last_deg, color=ORANGE, alpha=0.55, linewidth=0))
        middle_rad = heading_rad + math.radians(turn_deg) / 2
        return x_m + 0.75 * radius_m * math.cos(middle_rad), y_m + 0.75 * radius_m * math.sin(middle_rad)

    def note(self, text: str, place: Point, target: Sequence[float] | None = None) -> None:
        box = {"boxstyle": "round,pad=0.2", "facecolor": "white", "edgecolor": "none", "alpha": 0.9}
        line = {"arrowstyle": "-", "color": INK, "linewidth": 0.7, "shrinkB": 0} if target else None
        x_m, y_m, *_ = target or place
        self.axes.annotate(
            text,
            (x_m, y_m),
            place,
            ha="center",
            va="center",
            fontsize=9.5,
            color=INK,
            bbox=box,
            arrowprops=line,
            zorder=6,
        )


def panels(figure: Figure, *rooms: tuple[Room, str]) -> list[Panel]:
    """Side by side, at one height."""
    shapes = [(room.width_m + 2 * RIM_M) / (room.height_m + 2 * RIM_M) for room, _ in rooms]
    figure.set_size_inches(9.6, 9.3 / sum(shapes) + 0.85 + 0.2 * rooms[0][1].count("\n"))
    row = figure.subplots(1, len(rooms), width_ratios=shapes, squeeze=False)[0]
    return [Panel(axes, room, title) for axes, (room, title) in zip(row, rooms, strict=True)]


def drive(figure: Figure) -> None:
    room, start = Room(2.4, 2.2), (0.3, 1.0, -50)
    plain, scattered, curved = panels(
        figure,
        (room, "turn_deg 100, distance_m 1.2"),
        (room, "and scatter_deg 30, in six runs"),
        (room, "or curve_deg_per_m 70"),
    )
    for panel, more, seeds in (
        (plain, {}, 1),
        (scattered, {"scatter_deg": 30}, 6),
        (curved, {"curve_deg_per_m": 70}, 1),
    ):
        tree = ["bumped", 0.5, {"do": "drive"}, {"do": "drive", "turn_deg": 100, "distance_m": 1.2} | more]
        for seed in range(seeds):
            before, motion = run(tree, room, start, 2, seed)
            panel.path([motion])
        panel.path([before], GREY)
        panel.robot(motion.start)
        if panel is plain:
            panel.note("turn_deg: it\nturns away\nfrom the bump", (1.92, 0.33), panel.turn(motion, 0.3))
            panel.note("distance_m: then\nit drives this far", (0.75, 1.5), motion.at(0.75))
        elif panel is scattered:
            panel.note("Each turn is up to\n30° more or less", (1.2, 1.8))
        else:
            panel.note("It turns 70° more\nin each metre", (1.2, 1.8), motion.at(0.8))


def follow(figure: Figure) -> None:
    near, rooms = Room(2, 1.5), Room(3.2, 2.4, [(0, 0.9, 1.5, 1), (2, 0.9, 3.2, 1)])
    close, wide, tight = panels(
        figure,
        (near, "Hops, with the wall on its right"),
        (rooms, "curve_deg_per_m 60"),
        (rooms, "curve_deg_per_m 400"),
    )
    before, *hops = run({"do": "follow", "turn_deg": 70, "curve_deg_per_m": 150}, near, (0.2, 0.4, -35), 3)
    close.path([before], GREY)
    close.path(hops)
    close.robot(hops[0].start)
    close.note("turn_deg: it turns\nleft at a bump", (0.55, 1.15), close.turn(hops[0], 0.25))
    close.note("curve_deg_per_m:\nit curves back", (1.45, 0.75), hops[1].at(0.4))
    for panel, curve, steps, text in (
        (wide, 60, 4, "Long hops can\npass a doorway"),
        (tight, 400, 14, "Tight hops\nfind it"),
    ):
        before, *hops = run({"do": "follow", "curve_deg_per_m": curve}, rooms, (0.25, 1.4, -25), steps)
        panel.path([before], GREY)
        panel.path(hops)
        panel.robot(before.start)
        panel.note(text, (1.5, 1.95))


def comb(figure: Figure) -> None:
    deep, shallow, whole = Room(2.6, 2.6), Room(2.2, 2.6, [(0, 1.9, 2.2, 2.6)]), Room(3.2, 2.6)
    free, blocked, many = panels(
        figure, (deep, "One lane, with look_m 1.5"), (shallow, "A lane that meets a wall"), (whole, "Lane after lane")
    )
    for panel, look_m in ((free, 1.5), (blocked, 4)):
        motions = run({"do": "comb", "look_m": look_m}, panel.room, (0.75, 0.4, -90), 5)
        leave, out, turn, back = lane = [motion for motion in motions if motion.step == 5]
        panel.path(motions[: -len(lane)], GREY)
        panel.path(lane)
        panel.robot(leave.start)
        if panel is free:
            panel.note("leave_turn_deg", (2.05, 0.25), panel.turn(leave, 0.22))
            panel.note("leave_radius_m", (0.55, 0.7), leave.at(0.8))
            panel.note("Out, for the\nbest gain", (0.5, 1.35), out.at(0.65))
            panel.note("u_turn_deg, u_turn_radius_m", (1.3, 2.35), turn.at(0.5))
            panel.note("Back to\nthe wall", (2, 1.3), back.at(0.3))
        else:
            panel.note("far_turn_deg", (1.72, 2.2), panel.turn(turn, 0.2))
            panel.note("far_radius_m", (1.75, 1.15), turn.at(0.6))
    motions = run({"do": "comb"}, whole, (0.3, 0.4, -90), 15)
    many.unswept(motions)
    many.path(motions)
    many.robot(motions[0].start)


def seek(figure: Figure) -> None:
    room = Room(2.6, 1.8, [(1.4, 0.7, 1.9, 1.1)])
    for panel, steps in zip(panels(figure, (room, "After 22 moves"), (room, "After 70 moves")), (22, 70), strict=True):
        motions = run({"do": "seek"}, room, (0.24, 0.24, 0), steps)
        # The lattice lies a quarter of a swath from the start.
        x_m, y_m = (np.arange(0.24 - 0.75 * ROBOT.swath_m, side_m, ROBOT.swath_m) for side_m in room[:2])
        panel.unswept(motions)
        panel.axes.plot(*np.meshgrid(x_m, y_m), ".", color=WALL, markersize=3)
        panel.path(motions)
        panel.robot(motions[0].start)
        if steps == 22:
            panel.note("Start", (0.35, 0.55))
            panel.note("After a bump, it heads\nfor other unswept points", (2, 1.45), motions[-1].end)
            panel.note("Each move goes to the\nnext point of this grid", (0.75, 1.3), (x_m[2], y_m[3]))


def explore(figure: Figure) -> None:
    room = Room(5, 3, [(2.4, 1.3, 3.3, 1.9)])
    tree = ["bumped", 0.5, {"do": "drive"}, {"do": "explore"}]
    wall, island = panels(figure, (room, "A crossing that meets a wall"), (room, "One that meets an island"))
    for panel, seed in ((wall, 4), (island, 3)):
        before, crossing, *hops = run(tree, room, (1.0, 0.9, -120), 2, seed)
        panel.path([before], GREY)
        panel.path([crossing, *hops])
        panel.robot(crossing.start)
        turned = panel.turn(crossing, 0.35)
        if panel is wall:
            panel.note("It turns by a random angle", (2.6, 0.3), turned)
            panel.note(
                "hops 5: it follows what it meets,\nand then the tree decides again", (2.7, 2.5), hops[-1].at(0.5)
            )
        else:
            panel.note("It goes on hopping\nround an island", (1.1, 2.5), hops[2].at(0.5))


def stop(figure: Figure) -> None:
    room = Room(4, 1.8)
    here, home = panels(
        figure, (room, "A tree that stops once it has driven 3 m"), (room, "One that uses a map, with --dock")
    )
    for panel, cleaning in ((here, "follow"), (home, "sweep")):
        motions = run(
            ["travelled_m", 3, {"do": cleaning}, {"do": "stop"}], room, (0.5, 0.5, -20), 99, dock=panel is home
        )
        cleaned = [motion for motion in motions if motion.leaf == 1]
        panel.path(cleaned, GREY)
        panel.path(motions[len(cleaned) :])
        panel.robot(motions[-1].end)
        if panel is here:
            panel.note("stop: the run ends here", (3.1, 1.1), motions[-1].end)
            panel.note("Start", (0.5, 1), motions[0].start)
        else:
            panel.note("stop is chosen here", (3.1, 1.1), cleaned[-1].end)
            panel.note("It drives back to its start, and\ntouches walls to be sure of it", (1.2, 1.4), motions[-1].end)


def sweep(figure: Figure) -> None:
    room = Room(3.6, 2.4, [(2.2, 1.4, 2.8, 2.4)])
    titles = (
        "The first six strokes,\nwith the usual numbers",
        "20 strokes with lone_dirt 5:\nit keeps to the edge of the dirt",
        "20 strokes with lone_dirt 0:\nit cuts across, and leaves scraps",
    )
    first, tidy, untidy = panels(figure, *((room, title) for title in titles))
    for panel, lone_dirt, steps in ((first, 5, 6), (tidy, 5, 20), (untidy, 0, 20)):
        motions = run({"do": "sweep", "lone_dirt": lone_dirt}, room, (0.5, 0.5, 0), steps)
        panel.unswept(motions)
        panel.path(motions)
        panel.robot(motions[0].start)
        for motion in motions * (panel is first):
            panel.note(str(motion.step), motion.at(0.3))
    first.note("Each is the line or\narc that cleans fastest", (1.1, 1.5))


def travel(figure: Figure) -> None:
    walls, dirt = (
        [(1.1, 0, 1.2, 1.5), (3.6, 0, 3.7, 2.2), (4.6, 0.9, 4.7, 3)],
        [(0.4, 0.5, 0.85, 0.95), (4.9, 1.6, 5.9, 2.9)],
    )
    room = Room(6, 3, walls, dirt)
    near, far = panels(figure, (room, "halving_m 0.5: near dirt wins"), (room, "halving_m 30: more dirt wins"))
    for panel, halving_m in ((near, 0.5), (far, 30)):
        motions = run({"do": "travel", "halving_m": halving_m, "eagerness": 10}, room, (1.7, 1, 90), 15)
        dirty = room.mask(dirt)
        arrival = next(
            number
            for number, motion in enumerate(motions)
            if dirty[*(motion.path[:, ::-1] / PIXEL_M).astype(int).T].any()
        )
        panel.unswept([])
        panel.path(motions[: arrival + 1])
        panel.robot(motions[0].start)
        panel.note("A little dirt, nearby", (2.2, 0.35), (0.8, 0.55))
        panel.note("Much dirt,\nfurther off", (5.35, 2.5))


def touch(figure: Figure) -> None:
    room, wandering = Room(3.4, 2.6), {"do": "drive", "distance_m": 4, "curve_deg_per_m": 75}
    motions = run(["travelled_m", 3, wandering, {"do": "touch"}], room, (1.9, 0.55, 0), 4)
    both = panels(figure, (room, "A touch, after 4 m with no bump"), (room, "The next one"))
    for panel, (motion, after) in zip(both, pairwise(motions[1:]), strict=True):
        panel.path(motions[: motion.step - 1], GREY)
        panel.path([motion])
        for (x_m, y_m, _), covariance in ((motion.start, motion.covariance), (after.start, after.covariance)):
            assert covariance is not None
            variances, directions = np.linalg.eigh(covariance)
            (width_m, height_m), angle = 4 * np.sqrt(variances), math.degrees(math.atan2(*directions[::-1, 0]))
            panel.axes.add_patch(Ellipse((x_m, y_m), width_m, height_m, angle=angle, color=GREEN, alpha=0.4))
    first, second = both
    first.note("Green: where\nit might be", (0.5, 1.5), (1.15, 1.05))
    first.note("After the bump, it is sure\nhow far off this wall is", (2.65, 0.25), (1.7, 0.17))
    second.note("A wall at right angles\nsettles the other direction", (2, 2.33), (3.23, 2.1))


def save(draw: Callable[[Figure], None]) -> None:
    figure = Figure(dpi=100, layout="constrained")
    draw(figure)
    key = {
        "This leaf's path (the robot's centre)": Line2D([], [], color=BLUE),
        "Earlier path": Line2D([], [], color=GREY),
        "Bump": Line2D([], [], color=RED, marker="o", markersize=4.5, linestyle=""),
        "Robot": Line2D([], [], color=INK, marker="o", markersize=11, fillstyle="none", linestyle=""),
        "Turn on the spot": Patch(color=ORANGE, alpha=0.55),
        "Unswept floor": Patch(color=DIRT),
    }
    shown = {
        "Earlier path": any(line.get_color() == GREY for axes in figure.axes for line in axes.lines),
        "Bump": any(line.get_color() == RED for axes in figure.axes for line in axes.lines),
        "Robot": any(isinstance(patch, Circle) for axes in figure.axes for patch in axes.patches),
        "Turn on the spot": any(isinstance(patch, Wedge) for axes in figure.axes for patch in axes.patches),
        "Unswept floor": any(axes.images for axes in figure.axes),
    }
    key = {name: sample for name, sample in key.items() if shown.get(name, True)}
    figure.legend(key.values(), key, loc="outside lower center", ncols=len(key), frameon=False, fontsize=9)
    figure.savefig(drawn := BytesIO())
    image = Image.open(drawn).convert("RGB")
    image.quantize(64, Image.Quantize.FASTOCTREE).save(FOLDER / f"{draw.__name__}.png", optimize=True)


if __name__ == "__main__":
    leaves = {draw.__name__: draw for draw in (drive, follow, comb, seek, explore, stop, sweep, travel, touch)}
    if unknown := set(sys.argv[1:]) - set(leaves):
        sys.exit(f"No picture of {', '.join(sorted(unknown))}. Choose from {', '.join(leaves)}.")
    FOLDER.mkdir(exist_ok=True)
    for name in sys.argv[1:] or leaves:
        save(leaves[name])
