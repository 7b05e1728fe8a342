"""A Roomba driver joined to the emulator on a virtual clock."""

import math
import tempfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from firmware_bridge.emulators.building import build_emulator
from firmware_bridge.emulators.suite import Rig, box_scene
from firmware_bridge.emulators.virtual import VirtualLink
from firmware_bridge.kinds import find_kind, find_profile
from firmware_bridge.logs.records import RunHeader
from firmware_bridge.roomba.driver import open_roomba
from firmware_bridge.roomba.waking import listen
from firmware_bridge.run import Run
from robot.motion import Pose
from robot.policy import load_policy
from robot.signals import StopRequest

ROOMBA = find_profile("roomba")


def roomba_rig(faults=None, scene=None):
    """The rig, and the emulator behind any faults of the link."""
    device = build_emulator(find_kind("roomba"), scene or box_scene(), ROOMBA, faults or {}, realtime=True)
    robot, link = getattr(device, "device", device), VirtualLink(device)
    place, moving = (lambda: robot.body.pose[:2]), (lambda: robot.moving)
    return Rig(open_roomba(link), link, place, moving, lambda seconds: listen(link, seconds), has_watchdog=False), robot


def stairs_scene(heading_deg=0.0):
    """`box_scene`, with a drop from x = 0.5 m on."""
    scene = box_scene()
    cliff = scene.plan.free.copy()
    cliff[:, :31] = False
    plan = replace(scene.plan, free=scene.plan.free & ~cliff, cliff=cliff)
    return replace(scene, plan=plan, start=Pose(0, 0, math.radians(heading_deg)))


def started(faults=None, scene=None):
    rig, robot = roomba_rig(faults, scene)
    rig.start()
    return rig, robot


def roomba_run(policy, faults, scene, seconds, profile=ROOMBA):
    """A whole run, with the emulator and its true path."""
    rig, robot = roomba_rig(faults, scene)
    names = {"chassis": "roomba", "chassis_name": rig.chassis.connect().name, "port": rig.link.name}
    limits = {"started_ns": 0, "blind": False, "seed": scene.seed, "max_steps": None, "max_s": seconds}
    header = RunHeader(policy=load_policy(policy), profile=profile, **names, **limits)
    with tempfile.TemporaryDirectory() as folder:
        run = Run(rig.chassis, rig.link, header, Path(folder) / "run.mcap", StopRequest())
        end = run.drive()
    path = np.array(rig.link.device.take_path())
    return SimpleNamespace(end=end, robot=robot, path=path, progress=run.progress, now_s=rig.link.now_s())
