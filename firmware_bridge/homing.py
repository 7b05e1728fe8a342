"""Sends a chassis to its dock after a run, if that has left it able to drive."""

from firmware_bridge.chassis import Chassis
from firmware_bridge.logs.records import RunEnd
from robot.errors import ChassisError, note
from robot.navigation.mission import Mission
from robot.signals import StopRequest

FENCED_SEARCH_S = 90.0  # with its dock before it
# After any other end that cuts a run short, somebody has stopped the robot, or it or its link has failed.
HARMLESS = ("battery", "no_way_back", "watchdog", "log_not_written")


def may_seek_dock(chassis: Chassis, end: RunEnd, mission: Mission | None, is_home: bool) -> bool:
    """The robot's own search knows no zones, so where there are any, it must have its dock before it."""
    if mission and mission.avoid and not (mission.faces_dock and is_home):
        return False
    return not end.cut_short or end.stop_reason in HARMLESS or (end.stop_reason == "overcurrent" and chassis.can_drive)


def seek_dock(chassis: Chassis, mission: Mission | None, stop: StopRequest) -> bool | None:
    """Whether it is on its charger, or None if it cannot tell."""
    chassis.longest_search_s = FENCED_SEARCH_S if mission and mission.avoid else type(chassis).longest_search_s
    note("Waiting for the robot to find its dock. Ctrl-C stops it.")
    try:
        chassis.dock()
    except ChassisError as error:
        note("%s", error)
        return False
    if (docked := chassis.wait_for_dock(stop)) is False:
        note("The robot did not get on to its charger. Put it there, and check that the dock has power.")
    return docked
