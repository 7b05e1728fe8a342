"""Emulated chassis: building one from settings, and serving one on a port."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from evosweep.scenes import ANY_GRID_POLICY, make_scene, robot_in_scene
from evosweep.settings import EmulateSettings
from firmware_bridge.emulators.building import build_emulator
from firmware_bridge.emulators.serving import Endpoint, TcpEndpoint, default_endpoint, serve
from robot.errors import InputError
from robot.files import storage_error, write_text
from robot.policy import Policy
from robot.profile import read_profile
from sim.body import PathPoint


class Emulator:
    """An emulated chassis in its room. `port` is set while it is served."""

    def __init__(self, settings: EmulateSettings, realtime: bool, policy: Policy | None = None) -> None:
        is_roomba = settings.chassis == "roomba"
        if is_roomba and settings.world == "grid":
            raise InputError("--world grid: the Roomba emulator drives on a floor. Leave --world out.")
        world = settings.world or (policy.world if policy else "floor" if settings.maps else "grid")
        policy = policy or ANY_GRID_POLICY
        self.scene = make_scene(settings, "floor" if is_roomba and world == "grid" else world, policy)
        profile = settings.robot or (read_profile("roomba") if is_roomba else policy.robot)
        self.profile = robot_in_scene(profile, self.scene, settings.blind)
        self.device = build_emulator(settings.chassis, self.scene, self.profile, settings.fault, realtime)
        self.port = ""
        self.true_path: list[PathPoint] = []  # kept only by `emulate`
        self._truth_file = settings.truth
        if self._truth_file:
            write_text(self._truth_file, "time_s,x_m,y_m\n")

    @property
    def moving(self) -> bool:
        return self.device.moving

    def take_true_path(self) -> list[PathPoint]:
        """The true path since the last call, which is also added to the truth file."""
        path = self.device.take_path()
        if path and self._truth_file:
            try:
                with Path(self._truth_file).open("a", encoding="utf-8", newline="") as file:
                    file.write("".join(f"{time_s:.4f},{x_m:.5f},{y_m:.5f}\n" for time_s, x_m, y_m in path))
            except OSError as error:
                raise storage_error(self._truth_file, error) from error
        return path

    def listen(self, tcp_port: int | None) -> Endpoint:
        """Open a pseudo-terminal, or a loopback TCP port (0 is any free one)."""
        endpoint = default_endpoint() if tcp_port is None else TcpEndpoint(tcp_port)
        self.port = endpoint.port
        return endpoint

    def serve(self, endpoint: Endpoint, keep_going: Callable[[], bool], keep_path: bool) -> None:
        def note_path() -> None:
            path = self.take_true_path()
            self.true_path += path if keep_path else []

        serve(self.device, endpoint, keep_going, note_path)


@contextmanager
def emulate(*, tcp: bool = False, realtime: bool = False, **settings: Any) -> Iterator[Emulator]:
    """Serve an emulated chassis from a thread, for as long as the `with` lasts. Open its `.port` like a robot's.

    The settings are the flags of `evosweep emulate`.
    """
    emulator = Emulator(EmulateSettings.from_arguments(settings), realtime)
    done = threading.Event()
    arguments = emulator.listen(0 if tcp else None), lambda: not done.is_set(), True
    thread = threading.Thread(target=emulator.serve, args=arguments, daemon=True)
    thread.start()
    try:
        yield emulator
    finally:
        done.set()
        thread.join()
