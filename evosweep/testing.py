"""The tests that every chassis must pass. They need pytest. See docs/own-chassis.md."""

from firmware_bridge.emulators.suite import ChassisSuite, Rig

__all__ = ["ChassisSuite", "Rig"]
