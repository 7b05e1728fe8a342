"""Puts an emulator on a pseudo-terminal or a loopback TCP port, in real time."""

import os
import select
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

from firmware_bridge.link import Device
from robot.errors import ChassisError, InputError

LONGEST_WAIT_S = 0.05
READ_BYTES = 4096
MAX_UNSENT_BYTES = 65_536  # beyond this nobody is listening, and bytes are lost as on a real wire


class Endpoint(Protocol):
    port: str  # what a host opens

    def wait(self, timeout_s: float, to_send: bool) -> bytes:
        """What the host has sent. Returns early when there is some, or room to send if that is asked for."""

    def send(self, data: bytes) -> int:
        """Send what fits without waiting, and say how many bytes are dealt with."""

    def close(self) -> None: ...


class TcpEndpoint:
    """Serves one host at a time, and hangs up on any other."""

    def __init__(self, tcp_port: int = 0) -> None:
        try:
            self._listener = socket.create_server(("127.0.0.1", tcp_port))
        except (OSError, OverflowError) as error:
            raise InputError(f"TCP port {tcp_port}: cannot listen on it ({error}). Choose another.") from error
        self._host: socket.socket | None = None
        self.port = f"socket://127.0.0.1:{self._listener.getsockname()[1]}"

    def wait(self, timeout_s: float, to_send: bool) -> bytes:
        hosts = [self._host] if self._host else []
        ready = select.select([self._listener, *hosts], hosts if to_send else [], [], timeout_s)[0]
        if self._host in ready:
            with suppress(OSError):
                if data := self._host.recv(READ_BYTES):
                    return data
            self._host.close()
            self._host = None
        if self._listener in ready:
            caller = self._listener.accept()[0]
            if self._host:
                caller.close()
            else:
                caller.setblocking(False)
                caller.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._host = caller
        return b""

    def send(self, data: bytes) -> int:
        try:
            return self._host.send(data) if self._host else len(data)
        except BlockingIOError:
            return 0
        except OSError:
            return len(data)

    def close(self) -> None:
        self._listener.close()
        if self._host:
            self._host.close()


if sys.platform == "win32":

    def default_endpoint() -> Endpoint:
        return TcpEndpoint()

else:
    import tty

    class PtyEndpoint:
        def __init__(self) -> None:
            # The host's side stays open here too, or ours would fail whenever no host has it open.
            self._ours, self._hosts = os.openpty()
            tty.setraw(self._hosts)
            os.set_blocking(self._ours, False)
            self.port = os.ttyname(self._hosts)

        def wait(self, timeout_s: float, to_send: bool) -> bytes:
            with suppress(BlockingIOError):
                if select.select([self._ours], [self._ours] if to_send else [], [], timeout_s)[0]:
                    return os.read(self._ours, READ_BYTES)
            return b""

        def send(self, data: bytes) -> int:
            try:
                return os.write(self._ours, data)
            except BlockingIOError:
                return 0

        def close(self) -> None:
            os.close(self._ours)
            os.close(self._hosts)

    def default_endpoint() -> Endpoint:
        return PtyEndpoint()


def serve(
    device: Device, endpoint: Endpoint, keep_going: Callable[[], bool], after_exchange: Callable[[], None]
) -> None:
    """Pass bytes until `keep_going` says no, or the device is unplugged. Closes the endpoint."""
    began_s = time.monotonic()
    unsent = b""
    try:
        while keep_going():
            due_s = device.next_event_s() - (time.monotonic() - began_s)
            received = endpoint.wait(min(max(due_s, 0.0), LONGEST_WAIT_S), bool(unsent))
            unsent = (unsent + device.exchange(received, time.monotonic() - began_s))[-MAX_UNSENT_BYTES:]
            after_exchange()  # first, so that the true path is never behind what the host has heard
            if unsent:
                unsent = unsent[endpoint.send(unsent) :]
    except ChassisError:
        return
    finally:
        endpoint.close()
