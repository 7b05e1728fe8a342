"""Emulated chassis: building one from settings, and serving one on a port."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from evosweep.scenes import ANY_GRID_POLICY, make_scene, robot_in_scene
from evosweep.settings import EmulateSettings
from firmware_bridge.emulators.building import build_emulator
from firmware_bridge.emulators.serving import Endpoint, TcpEndpoint, default_endpoint, serve
from robot.errors import InputError
from robot.file_kinds import Kind
from robot.files import storing
from robot.outputs import check_outputs, save
from robot.policy import Policy
from robot.profile import read_profile
from sim.body import PathPoint
from sim.maps import paths


class Emulator:
    """An emulated chassis in its room. `port` is set while it is served."""

    def __init__(self, settings: EmulateSettings, realtime: bool, policy: Policy | None = None) -> None:
        check_outputs([(settings.truth, Kind.PATH)], settings.map_files)
        is_roomba = settings.chassis == "roomba"
        if is_roomba and settings.world == "grid":
            raise InputError("--world grid: the Roomba emulator drives on a floor. Leave --world out.")
        world = settings.world or (policy.world if policy else "floor" if settings.maps else "grid")
        profile = settings.robot_over(read_profile("roomba") if is_roomba else (policy or ANY_GRID_POLICY).robot)
        self.scene = make_scene(settings, "floor" if is_roomba and world == "grid" else world, policy, profile)
        self.profile = robot_in_scene(profile, self.scene, settings.blind)
        self.device = build_emulator(settings.chassis, self.scene, self.profile, settings.fault, realtime)
        self.port = ""
        self.true_path: list[PathPoint] = []  # kept only by `emulate`
        self._truth_file = settings.truth
        self._truth: IO[str] | None = None

    @property
    def moving(self) -> bool:
        return self.device.moving

    @contextmanager
    def writing_truth(self) -> Iterator[None]:
        """Enter this once nothing can refuse the command any more. Raises StorageError."""
        if not self._truth_file:
            yield
            return
        save(self._truth_file, Kind.PATH, paths.HEADER)
        with storing(self._truth_file):
            self._truth = Path(self._truth_file).open("a", encoding="utf-8", newline="")  # noqa: SIM115
        try:
            yield
        finally:
            with suppress(OSError):  # it only repeats an error that has been raised
                self._truth.close()

    def take_true_path(self) -> list[PathPoint]:
        """The true path since the last call, which is also added to the truth file."""
        path = self.device.take_path()
        if path and self._truth:
            with storing(self._truth.name):
                self._truth.write(paths.path_lines(path))
                self._truth.flush()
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
    with emulator.writing_truth():
        thread.start()
        try:
            yield emulator
        finally:
            done.set()
            thread.join()
