"""The watchdog that a Roomba lacks: a detached process, fed by the control loop, that stops it when the food stops."""

import io
import subprocess
import sys
import threading
from contextlib import suppress

from firmware_bridge.ports import SerialLink
from firmware_bridge.roomba import guardian_process
from firmware_bridge.roomba.codec import BRUSHES_OFF, PADDING, SIGN_OFF, START, STOP_WHEELS
from firmware_bridge.roomba.guardian_process import DISMISSED, MOVING, READY, RESTING, TRIPPED, send_stop
from robot.errors import ChassisError

_STOP_COMMANDS = [PADDING + STOP_WHEELS + BRUSHES_OFF + START, SIGN_OFF]
# A merely detached Python would get a console of its own, which a user could close.
_WINDOWS_FLAGS = 0x0800_0000 | 0x200  # CREATE_NO_WINDOW and CREATE_NEW_PROCESS_GROUP


def _shareable_descriptor(link: SerialLink) -> int | None:
    with suppress(io.UnsupportedOperation):
        return None if sys.platform == "win32" else link.port.fileno()
    return None


class Guardian:
    """It writes to the very port that the driver has open, and so shares its lock.

    Where a port cannot be shared, it opens the port anew once the driver's process is dead. While that process only
    hangs, one of its own threads sends the stop.
    """

    def __init__(self, link: SerialLink) -> None:
        self.tripped = False
        self._link = link
        self._descriptor = _shareable_descriptor(link)
        shared = [] if self._descriptor is None else [self._descriptor]
        commands = ",".join(command.hex() for command in _STOP_COMMANDS)
        port = [str(self._descriptor)] if shared else [link.name, str(link.port.baudrate)]
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", guardian_process.__file__, commands, *port],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                pass_fds=shared,
                start_new_session=True,  # out of reach of Ctrl-C, Ctrl-Z and the terminal's hang-up
                creationflags=_WINDOWS_FLAGS if sys.platform == "win32" else 0,
            )
        except OSError as error:
            raise self._not_started() from error
        assert self._process.stdin and self._process.stdout
        self._food, self._word = self._process.stdin, self._process.stdout
        if self._word.read(1) != READY:
            raise self._not_started()
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def _not_started(self) -> ChassisError:
        return ChassisError(
            f"{self._link.name}: the guardian process, which stops the robot if this one dies, did not start. "
            f"Check that {sys.executable} can start other processes.",
            "no_guardian",
        )

    def _listen(self) -> None:
        word = self._word.read(1)  # or nothing, if it has died, and that also ends the run
        self.tripped = True
        if word == TRIPPED and self._descriptor is None:
            send_stop(self._link.port.write, _STOP_COMMANDS)
            self._process.kill()

    def feed(self, moving: bool) -> None:
        self._say(MOVING if moving else RESTING)

    def _say(self, word: bytes) -> None:
        try:
            self._food.write(word)
        except OSError:
            self.tripped = True

    def close(self, robot_stopped: bool) -> None:
        """End the process, which first tries its own stop unless the robot is known to have stopped."""
        if robot_stopped:
            self._say(DISMISSED)
        self._food.close()
        self._process.wait()
        self._listener.join()
        self._word.close()
