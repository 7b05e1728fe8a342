"""A picture of a policy alone."""

import numpy as np

from robot.files import StrPath
from robot.grid.cells import MOVES
from robot.policy import Policy
from sim.drawing import palette
from sim.drawing.backdrop import Backdrop
from sim.drawing.canvas import Box, Canvas, width_em
from sim.drawing.saving import save_frames
from sim.drawing.stage import Viewport
from sim.drawing.tree_layout import Outline, page_layout
from sim.drawing.trees import GREATEST_EM, TapePicture, TreePicture, policy_title
from sim.drawing.widgets import draw_card, draw_frame
from sim.target.saved import arena_plan, course_if_any

WIDEST_EM = 90
ALL_DETAILS = 100
MARGINS = 44, 100  # the frame and the card
LEAST_WIDTH = 520
GREATEST_SIDE = 8000
SCALE = 1.25


def save_policy_picture(file: StrPath, policy: Policy, title: str, status: str) -> None:
    """A tree gets as much room as its labels need. A tape is shown beside its route."""
    if policy.tape:
        save_frames(file, [lambda canvas: _draw_tape(canvas, draw_frame(canvas, title, status, ()), policy)])
        return
    layout = page_layout(Outline(policy.genome, policy.language), width_em, WIDEST_EM, ALL_DETAILS)
    size = np.multiply((layout.width, layout.height), GREATEST_EM) + MARGINS
    width_px, height_px = (size.clip((LEAST_WIDTH, 0), GREATEST_SIDE) * SCALE).astype(int).tolist()

    def draw(canvas: Canvas) -> None:
        card = draw_card(canvas, draw_frame(canvas, title, status, ()), policy_title(policy))
        TreePicture(policy, layout=layout).draw(canvas, card)

    save_frames(file, [draw], (width_px, height_px), SCALE)


def _draw_tape(canvas: Canvas, box: Box, policy: Policy) -> None:
    left, right = box.columns(box.width * 0.66)
    TapePicture(policy).draw(canvas, draw_card(canvas, right, policy_title(policy)))
    course = course_if_any(policy)
    moves = np.array([(0, 0), *(MOVES[move] for move in policy.genome)]) * (1, -1)
    route_m = moves.cumsum(axis=0) * policy.cell_m + (course.start_m if course else 0)
    backdrop = Backdrop.of_plan(arena_plan(policy)) if course else Backdrop.around(route_m, policy.cell_m, False)
    legend = [("route", palette.BLUE), ("start", palette.RED), ("target", palette.ORANGE)]
    viewport = Viewport(canvas, draw_card(canvas, left, "Route", legend), backdrop)
    viewport.paint(canvas, viewport.before)
    with canvas.clipped(viewport.box):
        if course:
            viewport.draw_goal(canvas, *course.goal_m, course.size_m)
        canvas.line(viewport.to_units(route_m), palette.BLUE, 3)
        canvas.disc(tuple(viewport.to_units(route_m[0])), 6, palette.RED)
        viewport.draw_scale(canvas)
