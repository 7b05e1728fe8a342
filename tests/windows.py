"""Works a view through a real window's event queue, on SDL's invisible driver."""

from contextlib import contextmanager
from unittest.mock import patch

import numpy as np

from sim.drawing import window as windows
from sim.drawing.window import pygame


class Hands:
    def __init__(self, view, size_px):
        self.window = windows.Window(view, "test", size_px)
        self.window.draw()

    def _post(self, kind, **fields):
        pygame.event.post(pygame.event.Event(kind, **fields))
        while self.window.take_input():
            pass
        self.window.draw()

    def press(self, *names):
        for name in names:
            self._post(pygame.KEYDOWN, key=pygame.key.key_code(name), unicode="")

    def _place_px(self, point):
        return [round(value * self.window.canvas.scale) for value in point]

    def click(self, point, drag_to=None):
        self._post(pygame.MOUSEBUTTONDOWN, button=pygame.BUTTON_LEFT, pos=self._place_px(point))
        if drag_to:
            self.move(drag_to)
        self._post(pygame.MOUSEBUTTONUP, button=pygame.BUTTON_LEFT, pos=self._place_px(drag_to or point))

    def move(self, point):
        self._post(pygame.MOUSEMOTION, pos=self._place_px(point))

    def wait(self, seconds=0.0):
        self.window.view.advance(seconds)
        self.window.draw()

    def picture(self):
        return pixels(self.window.canvas)


def pixels(canvas):
    return pygame.surfarray.array3d(canvas.surface).swapaxes(0, 1)


def count_pixels(picture, colour):
    return int((np.asarray(picture)[..., :3] == colour).all(axis=-1).sum())


@contextmanager
def hands_on(view, size_px=(1200, 750)):
    with patch.object(windows, "INVISIBLE_DRIVERS", ()), windows.display():
        yield Hands(view, size_px)
