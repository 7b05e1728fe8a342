"""What a Roomba puts on the wire, with the flaws that owners have seen there. No I/O."""

from collections import defaultdict
from random import Random

from firmware_bridge.emulators.link_faults import Wire
from firmware_bridge.roomba.codec import FRAME_S, SAFE, byte_sum
from firmware_bridge.roomba.emulator.packets import Layout, Packet, layout_of
from firmware_bridge.roomba.emulator.sensors import Sensors

BOOT_TEXT = b"bl-start\r\nSTR730\r\nRoomba by iRobot!\r\nr3-robot/tags/release-stm32-3.7.7:6913 CLEAN\r\n"
WAKING_TEXT = b"key-wakeup\r\nslept for 5 minutes 0 seconds\r\n"

_STRAY_TEXT = b"    Flash CRC successful: 0x0 (0x0)\n\r"
_SLOT_BYTES = 172  # what fits in 15 ms at 115200 baud
_LONG_FRAME_BYTES = 70
_CHECKSUMS = [bytes([-total % 256]) for total in range(256)]
_STREAM_FLAWS = ("text", "implausible", "split", "mode-offset", "old-frames")
_WILD_PACKETS = (Packet.LEFT_COUNTS, Packet.RIGHT_COUNTS, Packet.VOLTAGE, Packet.CHARGE)


class Transmitter:
    def __init__(self, sensors: Sensors, rates: defaultdict[str, float], random: Random) -> None:
        self.muted = False
        self._sensors, self._random, self._rates = sensors, random, rates
        corrupt = 1.0 if rates["wrong-baud"] else rates["sensor-corrupt"]
        self._wire = Wire({"corrupt": corrupt}, random, None) if corrupt else None
        self._text_chance, self._wild_chance = rates["text"] * FRAME_S, rates["implausible"] * FRAME_S
        self._split_chance, self._mode_offset = rates["split"], int(rates["mode-offset"] > 0)
        self._is_flawed = any(rates[name] for name in _STREAM_FLAWS)
        self._sent = self._held_back = b""
        self._layout: Layout | None = None
        self._last_layout: Layout | None = None  # sent once more, in place of the list in force
        self._paused = False

    def send(self, data: bytes) -> None:
        self._sent, self._held_back = self._sent + self._held_back + data, b""

    def take(self, now_s: float) -> bytes:
        if not (sent := self._sent):
            return sent
        self._sent = b""
        if self.muted:
            return b""
        return sent if self._wire is None else self._wire.carry(sent, now_s)

    def reply(self, packets: bytes) -> None:
        self.send(self._sensors.read(layout_of(packets, False)))

    def stream(self, packets: bytes) -> None:
        self.pause(False)
        self._layout = layout_of(packets, True) if packets else None
        self._sensors.values[Packet.STREAMED] = len(packets)

    def pause(self, paused: bool) -> None:
        if self._rates["old-frames"] and not self._paused:
            self._last_layout = self._layout
        self._paused = paused

    def tick(self, asleep: bool) -> None:
        layout = None if self._paused else self._layout
        if self._is_flawed:
            self._tick_with_flaws(layout, asleep)
        elif layout is not None:
            self._sent += self._sealed(self._sensors.read(layout))

    def _tick_with_flaws(self, layout: Layout | None, asleep: bool) -> None:
        self._sent, self._held_back = self._sent + self._held_back, b""
        draw = self._random.random
        if self._text_chance and not asleep and draw() < self._text_chance:
            self._sent += _STRAY_TEXT
        layout, self._last_layout = self._last_layout or layout, None
        if layout:
            frame = self._sealed(self._misread(layout))
            if self._split_chance and draw() < self._split_chance:
                cut = self._random.randrange(len(frame))
                frame, self._held_back = frame[:cut], frame[cut:]
            self._sent += frame

    def _misread(self, layout: Layout) -> bytes:
        values, random = self._sensors.values, self._random
        values[Packet.MODE] += self._mode_offset
        if self._wild_chance and random.random() < self._wild_chance:
            packet = random.choice(_WILD_PACKETS)
            true_value, values[packet] = values[packet], random.randrange(0x10000)
            frame, values[packet] = self._sensors.read(layout), true_value
        else:
            frame = self._sensors.read(layout)
        values[Packet.MODE] -= self._mode_offset
        return frame

    def _sealed(self, frame: bytes) -> bytes:
        """With its checksum. A long one does not always come out whole."""
        frame += _CHECKSUMS[byte_sum(frame)]
        if len(frame) <= _LONG_FRAME_BYTES:
            return frame
        if self._sensors.values[Packet.MODE] == SAFE and self._random.random() < self._rates["long-frames"]:
            lost = self._random.randrange(len(frame))
            frame = frame[:lost] + frame[lost + 1 :]
        return frame[:_SLOT_BYTES]
