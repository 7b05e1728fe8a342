"""Serial ports: listing them, opening them, and saying why one will not open."""

import errno
import io
import select
import time
from contextlib import suppress
from typing import NamedTuple

import serial

from robot.errors import ChassisError

READ_BYTES = 4096
WRITE_TIMEOUT_S = 0.25


class PortInfo(NamedTuple):
    port: str
    description: str
    hardware_id: str


def list_ports() -> list[PortInfo]:
    """USB adapters first, since that is how a chassis is usually attached."""
    from serial.tools.list_ports import comports

    ports = sorted(comports(), key=lambda port: (port.vid is None, port.device))
    return [PortInfo(port.device, port.description, port.hwid) for port in ports]


class NoPort:
    """The Link of a chassis that its driver reaches in some other way. It is only a clock."""

    is_virtual = False

    def __init__(self, name: str) -> None:
        self.name = name

    def now_s(self) -> float:
        return time.monotonic()

    def write(self, data: bytes) -> None:
        raise ChassisError(f"{self.name}: its driver used the link, but it has no port. Give it one.", "port_not_open")

    def read(self, timeout_s: float) -> bytes:
        time.sleep(timeout_s)
        return b""

    def set_wake_line(self, asserted: bool) -> None:
        pass

    def close(self) -> None:
        pass


class SerialLink:
    """A Link over a device name or any pyserial URL."""

    is_virtual = False

    def __init__(self, name: str, baud: int) -> None:
        self.name = name
        try:
            self.port = serial.serial_for_url(name, baud, timeout=0, exclusive=True, do_not_open=True)
            if not name.lower().startswith("rfc2217://"):  # which refuses a write timeout
                self.port.write_timeout = WRITE_TIMEOUT_S
            self.port.open()
        except (OSError, ValueError) as error:
            raise ChassisError(f"{name}: {_why_not_open(error)}", "port_not_open") from error

    def now_s(self) -> float:
        return time.monotonic()

    def write(self, data: bytes) -> None:
        try:
            self.port.write(data)
        except OSError as error:
            raise self._lost(error) from error

    def read(self, timeout_s: float) -> bytes:
        deadline_s = self.now_s() + timeout_s
        try:
            while not (data := self.port.read(READ_BYTES)) and (left_s := deadline_s - self.now_s()) > 0:
                try:
                    select.select([self.port], [], [], left_s)
                except io.UnsupportedOperation:  # Windows ports and some URLs have nothing to wait on
                    time.sleep(0.001)
        except OSError as error:
            raise self._lost(error) from error
        return data

    def set_wake_line(self, asserted: bool) -> None:
        with suppress(OSError):
            self.port.rts = asserted
        with suppress(OSError):
            self.port.dtr = asserted

    def close(self) -> None:
        with suppress(OSError):
            self.port.close()

    def _lost(self, error: OSError) -> ChassisError:
        return ChassisError(
            f"{self.name}: the port was lost ({error}). Check the cable and the chassis's power, "
            "and that no other program is using the port.",
            "port_lost",
        )


def _why_not_open(error: Exception) -> str:
    number, text = getattr(error, "errno", None), str(error)
    # pyserial on Windows gives no number, only the name of the cause. There, a port in use is "access denied".
    if number == errno.ENOENT or "FileNotFoundError" in text:
        return "no such port. Plug the chassis in, and run `evosweep ports` to see its name."
    if number in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in text:
        return "the port is busy. Close the program that has it open, such as another run or a serial monitor."
    if number in (errno.EACCES, errno.EPERM):
        return "permission denied. On Linux, run `sudo usermod -aG dialout $USER`, then log out and in again."
    if "refused" in text:
        return "nothing is listening there. Start the emulator or the serial server, and check the address."
    return f"cannot open it as a serial port ({text}). Run `evosweep ports`, or give a URL such as socket://HOST:PORT."
