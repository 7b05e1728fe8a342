"""The Roomba emulator's own faults: the quirks that owners report, and the events that end a run."""

import math
from collections import defaultdict

from firmware_bridge.chassis import Fault

_CHANCES = {
    "quirks": "1 for all the quirks of its firmware and its stream",
    "split": "the chance that part of a frame comes late, joined to the next",
    "sensor-corrupt": "the chance that a byte from the robot is changed",
    "encoder-wrap": "1 for encoders that start just short of their wrap",
    "mode-offset": "1 for a mode that is streamed one too high",
    "old-frames": "1 for one more frame of the old list after a pause or a new list",
    "long-frames": "the chance that a frame of more than 70 bytes is damaged in Safe mode",
    "old-firmware": "1 for wrong packets 19, 20 and 40, and no opcodes 7 and 173",
    "asleep": "1 for a robot that starts asleep",
    "no-brc": "1 for a cable with nothing on the wake line",
    "wrong-baud": "1 for a robot at another baud rate than the host",
    "docked": "1 for a robot that starts on its dock",
    "drained": "the share of its battery that is used up at the start",
    "dead-gauge": "1 for a charge that reads 0, whatever is in the battery",
    "wrapped-gauge": "1 for a charge that reads 65,500 mAh, whatever is in the battery",
    "dirty-stasis": "1 for a stasis sensor that reports that it is dirty",
    "no-echo": "1 for a robot that does not report the speeds that it was asked for",
    "carpet": "1 for deep carpet, which keeps a light bumper lit",
    "dock-misses": "the chance that a search for the dock is given up just short of it",
    "dock-refuses-safe": "1 for a robot that refuses Safe mode on its dock, and does not only fall out of it",
    "cliff-refuses-safe": "1 for a robot that refuses Safe mode at a cliff",
    "slip": "the share of its grip that the left wheel has lost",
    "distance-error": "the share by which it drives farther than it counts",
    "distance-shortfall": "the share by which it drives less far than it counts",
    "turn-error": "the share by which it turns farther than it counts",
    "turn-shortfall": "the share by which it turns less far than it counts",
    "dead-left-bumper": "the left bumper never reports",
    "dead-right-bumper": "the right bumper never reports",
}
_AMOUNTS = {
    "text": "lines of text between frames, each second",
    "implausible": "frames with a sound checksum and a wild value, each second",
    "sluggish": "how much longer the wheels take to change speed: 1 is twice as long",
    "virtual-wall": "the metres from the start to a virtual wall across its way",
    "thresholds": "times that a wheel hangs for a moment, in each minute of driving",
    "brush-stalls": "times that the side brush stalls for a moment, in each minute of driving",
    "lift": "the seconds of work after which it is lifted",
    "stall": "the seconds of work after which its wheels jam",
    "beach": "the seconds of work after which it runs aground, and its wheels spin freely",
    "snag": "the seconds of work after which it runs aground on something that it can back off",
    "lint": "the seconds of work after which its left bumper is held on",
    "dead-stasis": "the seconds of work after which its stasis sensor reports no headway",
    "overcurrent": "the seconds of work after which its main brush jams",
    "button": "the seconds of work after which CLEAN is pressed",
    "low-battery": "the seconds of work after which its battery is nearly flat",
    "mute": "the seconds of work after which it sends nothing, but still obeys",
}
ROOMBA_FAULTS = {name: Fault(text, 1 if name in _CHANCES else math.inf) for name, text in (_CHANCES | _AMOUNTS).items()}

QUIRKS = {
    "text": 1.0,
    "implausible": 0.5,
    "split": 0.2,
    "encoder-wrap": 1.0,
    "mode-offset": 1.0,
    "old-frames": 1.0,
    "long-frames": 0.1,
    "old-firmware": 1.0,
}


def fault_rates(faults: dict[str, float]) -> defaultdict[str, float]:
    """The rate of every fault, which is 0 unless it was asked for."""
    return defaultdict(float, (QUIRKS if faults.get("quirks") else {}) | faults)
