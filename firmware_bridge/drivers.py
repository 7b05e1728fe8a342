"""Picks the driver for a chassis."""

import secrets
from typing import Literal

from firmware_bridge.chassis import Chassis
from firmware_bridge.link import Link
from firmware_bridge.native.driver import NativeChassis

ChassisKind = Literal["native", "roomba"]


def make_driver(kind: ChassisKind, link: Link, repeatable: bool = False) -> Chassis:
    """`repeatable` fixes the connection id, so that every run of an emulator in this process passes the same bytes."""
    if kind == "roomba":
        from firmware_bridge.roomba.driver import open_roomba

        return open_roomba(link)
    return NativeChassis(link, connection=1 if repeatable else 1 + secrets.randbelow(2**32 - 1))
