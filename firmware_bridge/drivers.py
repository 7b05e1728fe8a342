"""Picks the driver for a chassis."""

from random import Random
from typing import Literal

from firmware_bridge.chassis import Chassis
from firmware_bridge.link import Link
from firmware_bridge.native.driver import NativeChassis, draw_connection

ChassisKind = Literal["native", "roomba"]


def make_driver(kind: ChassisKind, link: Link, repeatable: bool = False) -> Chassis:
    """`repeatable` fixes the connection id, so that every run of an emulator in this process passes the same bytes."""
    if kind == "roomba":
        from firmware_bridge.roomba.driver import open_roomba

        return open_roomba(link)
    return NativeChassis(link, draw_connection(Random(0 if repeatable else None)))
