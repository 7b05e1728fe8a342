"""A compiled stepper sketch, run by simavr as a robot in a room."""

import ctypes
import math
import threading
from contextlib import contextmanager

import numpy as np
from scipy.ndimage import binary_dilation

from firmware_bridge.emulators.serving import default_endpoint, serve
from robot.motion import LEFT_BUMPER, RADIANS_PER_CDEG, RIGHT_BUMPER

# The robot that the sketch describes.
M_PER_STEP = math.pi * 0.070 / 1600
TRACK_M = 0.230
RADIUS_M = 0.170

CLIFF_SWITCH = 4
BUMPER_TRAVEL_M = 0.005  # beyond this the wheels slip
HEAD_ON_RAD = math.radians(10)
SLICE_S = 0.002


class _Board(ctypes.Structure):
    _fields_ = (
        ("last_step_s", ctypes.c_double),
        ("steps", ctypes.c_int32 * 2),
        ("brushes_on", ctypes.c_int32),
        ("sent_bytes", ctypes.c_int32),
        ("sent", ctypes.c_uint8 * 4096),
    )


def load_simulator(library):
    simulator = ctypes.CDLL(library)
    simulator.board_open.restype = ctypes.POINTER(_Board)
    return simulator


class SimulatedBoard:
    """A Device. Its step pulses move a disc on a floor plan, whose walls press its bumpers."""

    def __init__(self, simulator, build, plan, pose, with_bootloader=False):
        chip, pins = build.model.chip.encode(), build.model.pins.replace(" ", "").encode()
        bootloader = bytes(build.model.bootloader) if with_bootloader else None
        self.pose = pose
        self.held_switches = 0  # pressed by the test, whatever the walls do
        self.bumped_at_s = None  # when a switch last went from clear to pressed
        self._simulator, self._handle = simulator, simulator.board_open(chip, pins, bytes(build.elf), bootloader)
        self.pins = self._handle.contents
        self._walls_m = plan.centres_m(np.argwhere(binary_dilation(plan.free) & ~plan.free))
        self._half_pixel_m = plan.pixel_m / 2
        self._clear_m = 0.0  # how far it can go before the walls need another look
        self._bumpers, self._switches = 0, None
        self._steps = (0, 0)
        self._now_s = 0.0
        self._unread = b""
        self._path, self._noted_m = [(0.0, pose.x_m, pose.y_m)], pose[:2]

    @property
    def moving(self):
        return self._now_s - self.pins.last_step_s < 0.03

    @property
    def ram_bytes(self):
        return self._simulator.board_ram_bytes(self._handle)

    def restart(self, now_s):
        self.exchange(b"", now_s)
        self._simulator.board_restart(self._handle)
        self._switches = None

    def set_wake_line(self, asserted, now_s):
        pass

    def next_event_s(self):
        return self._now_s + SLICE_S

    def take_path(self):
        path, self._path = self._path, []
        return path

    def exchange(self, received, now_s):
        while self._now_s < now_s:
            self._set_switches()
            self._now_s = min(now_s, self._now_s + SLICE_S)
            taken = self._simulator.board_run(
                self._handle, ctypes.c_double(self._now_s), self._unread, len(self._unread)
            )
            assert taken >= 0, "the firmware crashed"
            self._unread = self._unread[taken:]
            self._roll()
        self._unread += received
        sent, self.pins.sent_bytes = ctypes.string_at(self.pins.sent, self.pins.sent_bytes), 0
        return sent

    def _set_switches(self):
        switches = self._bumpers | self.held_switches
        if switches != self._switches:
            if switches and not self._switches:
                self.bumped_at_s = self._now_s
            self._switches = switches
            self._simulator.board_set_switches(self._handle, switches)

    def _roll(self):
        steps = tuple(self.pins.steps)
        if steps == self._steps:
            return
        left_m, right_m = ((now - before) * M_PER_STEP for now, before in zip(steps, self._steps, strict=True))
        self._steps = steps
        distance_m, turn_cdeg = (left_m + right_m) / 2, (right_m - left_m) / TRACK_M / RADIANS_PER_CDEG
        pose = self.pose.moved(0, distance_m * 1000, turn_cdeg)
        self._clear_m -= abs(distance_m)
        if self._clear_m <= 0:
            pose = self._meet_walls(pose)
        self.pose = pose
        if math.dist(self._noted_m, pose[:2]) > 0.02:
            self._noted_m = pose[:2]
            self._path.append((self._now_s, *self._noted_m))

    def _meet_walls(self, pose):
        """Press the bumpers that touch a wall. Returns the pose, held back if it would be inside one."""
        offsets_m = self._walls_m - pose[:2]
        offsets_m -= offsets_m.clip(-self._half_pixel_m, self._half_pixel_m)  # to the nearest point of each square
        gaps_m = np.hypot(*offsets_m.T) - RADIUS_M
        self._clear_m, self._bumpers = gaps_m.min(), 0
        # A flat wall touches at one point, though many of its squares are nearly as close.
        for x_m, y_m in offsets_m[gaps_m <= min(0, self._clear_m + 1e-4)]:
            bearing_rad = math.remainder(math.atan2(y_m, x_m) - pose.heading_rad, math.tau)
            self._bumpers |= LEFT_BUMPER * (-HEAD_ON_RAD < bearing_rad < math.pi / 2)
            self._bumpers |= RIGHT_BUMPER * (-math.pi / 2 < bearing_rad < HEAD_ON_RAD)
        return self.pose._replace(heading_rad=pose.heading_rad) if self._clear_m < -BUMPER_TRAVEL_M else pose


class _Unhurried:
    """Lets the board's clock fall behind the wall's on a busy computer, where catching up would leave it deaf."""

    def __init__(self, board):
        self._board = board
        self._wall_s = self._board_s = 0.0

    def next_event_s(self):
        return self._wall_s + SLICE_S

    def exchange(self, received, now_s):
        self._board_s += min(now_s - self._wall_s, 5 * SLICE_S)
        self._wall_s = now_s
        return self._board.exchange(received, self._board_s)


@contextmanager
def on_a_port(board):
    """Put its UART on a pseudo-terminal, and give the port's name."""
    endpoint, done = default_endpoint(), threading.Event()
    thread = threading.Thread(target=serve, args=(_Unhurried(board), endpoint, lambda: not done.is_set(), lambda: None))
    thread.start()
    try:
        yield endpoint.port
    finally:
        done.set()
        thread.join()
