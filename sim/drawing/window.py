"""Shows a view in a window."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import pygame

from robot.errors import EvosweepError
from robot.maps.plan import Point
from sim.drawing.canvas import Canvas, Spot
from sim.drawing.widgets import View

FRAME_S = 1 / 60
USUAL_SIZE_PX = 1280, 800
LEAST_SIZE_PX = 320, 200
# SDL falls back on these where there is no display. They open a window that nobody can see or close.
INVISIBLE_DRIVERS = ("dummy", "evdev", "offscreen")
KEY_ALIASES = {"=": "+", "[+]": "+", "[-]": "-", "enter": "return", "q": "escape"}


class NoDisplayError(EvosweepError):
    def __init__(self) -> None:
        super().__init__("there is no display to open a window on. Add --save FILE.gif or --save FILE.png instead.")


@contextmanager
def display() -> Iterator[None]:
    """Raises NoDisplayError."""
    # SDL would otherwise turn SIGTERM into a quit event, and leave its handler behind.
    os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
    # Left to look for one, SDL prints errors of its own, or takes over the console from an ssh session.
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"))):
        raise NoDisplayError
    try:
        pygame.display.init()
    except pygame.error as error:
        raise NoDisplayError from error
    try:
        if pygame.display.get_driver() in INVISIBLE_DRIVERS:
            raise NoDisplayError
        if pygame.display.get_driver() == "x11":  # or each frame goes through OpenGL, which is slow without a GPU
            os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
        yield
    finally:
        pygame.display.quit()


class Window:
    """Make it inside `display()`."""

    def __init__(self, view: View, title: str, size_px: tuple[int, int] | None = None) -> None:
        self.view = view
        if size_px is None:
            width_px, height_px = pygame.display.get_desktop_sizes()[0]
            size_px = min(USUAL_SIZE_PX[0], width_px * 9 // 10), min(USUAL_SIZE_PX[1], height_px * 9 // 10)
        pygame.display.set_caption(f"evosweep: {title}".encode(errors="replace").decode())
        pygame.display.set_mode(size_px, pygame.RESIZABLE)
        pygame.key.set_repeat(350, 60)
        self.canvas = Canvas(size_px, interactive=True)
        self._dragged: Spot | None = None

    def show(self, keep_going: Callable[[], bool] = lambda: True) -> None:
        """Until it is closed."""
        latest_s = draw_at_s = time.monotonic()
        while keep_going() and not self.view.closed:
            now_s, began_cpu_s = time.monotonic(), time.thread_time()
            if self.take_input() or now_s >= draw_at_s:
                self.view.advance(now_s - latest_s)
                self.draw()
                latest_s = now_s
                share = self.view.drawing_share()
                draw_at_s = time.monotonic() + (time.thread_time() - began_cpu_s) * (1 - share) / share
            # A little early, because sleeps run over.
            time.sleep(max(0.0, now_s + 0.95 * FRAME_S - time.monotonic()))

    def draw(self) -> None:
        screen = pygame.display.get_surface()
        assert screen is not None
        size_px = max(screen.get_width(), LEAST_SIZE_PX[0]), max(screen.get_height(), LEAST_SIZE_PX[1])
        if size_px != self.canvas.surface.get_size():
            self.canvas = Canvas(size_px, interactive=True)
        self.view.draw(self.canvas)
        screen.blit(self.canvas.surface, (0, 0))
        pygame.display.flip()

    def take_input(self) -> bool:
        """Act on waiting events up to the first key or click, whose effect the next must see. True if there was one."""
        while (event := pygame.event.poll()).type != pygame.NOEVENT:
            if event.type == pygame.QUIT:
                self.view.closed = True
            elif event.type == pygame.KEYDOWN:
                name = "+" if event.unicode == "+" else pygame.key.name(event.key)
                if action := self.canvas.keys.get(KEY_ALIASES.get(name, name)):
                    action()
                    return True
            elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
                point = self._point(event.pos)
                if spot := next((spot for spot in self.canvas.spots if spot.box.holds(point)), None):
                    self._dragged = spot if spot.drags else None
                    spot.on_press(point)
                    return True
            elif event.type == pygame.MOUSEBUTTONUP:
                self._dragged = None
            elif event.type == pygame.MOUSEMOTION:
                self.canvas.mouse = self._point(event.pos)
                if self._dragged:
                    self._dragged.on_press(self.canvas.mouse)
        return False

    def _point(self, place_px: tuple[int, int]) -> Point:
        return place_px[0] / self.canvas.scale, place_px[1] / self.canvas.scale
