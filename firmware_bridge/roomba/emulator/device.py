"""A Roomba's firmware: its modes, its commands and its own safety rules. No I/O."""

import math
import struct
from collections.abc import Callable
from functools import lru_cache, partial
from random import Random

from firmware_bridge.link import Device
from firmware_bridge.roomba.codec import (
    AXLE_MM,
    BUMP_LEFT,
    FRAME_S,
    FULL,
    OFF,
    PASSIVE,
    SAFE,
    TOP_SPEED_MM_S,
    Opcode,
    drive_direct,
)
from firmware_bridge.roomba.emulator import behaviours
from firmware_bridge.roomba.emulator.body import RoombaBody
from firmware_bridge.roomba.emulator.drivetrain import wheel_speed_mm_s
from firmware_bridge.roomba.emulator.faults import fault_rates
from firmware_bridge.roomba.emulator.packets import Packet, first_command
from firmware_bridge.roomba.emulator.sensors import SLOW_FRAMES, Sensors
from firmware_bridge.roomba.emulator.transmitter import BOOT_TEXT, WAKING_TEXT, Transmitter
from robot.motion import PathPoint
from robot.profile import RobotProfile
from sim.floor.scene import FloorScene

SLEEP_AFTER_S = 300.0
BOOT_S = 3.0

_PATH_STEP_M = 0.035
_PRESS_S = 0.3
_STRAIGHT_RADII = (-0x8000, 0x7FFF, 0)
_WIDEST_RADIUS_MM = 2000
_ALL_BRUSHES, _NO_BRUSHES = (1.0, 1.0, 1.0), (0.0, 0.0, 0.0)
_EVENTS = ("lift", "stall", "beach", "snag", "overcurrent", "button", "low-battery", "mute", "lint", "dead-stasis")
_HANGING_FRAMES, _BRUSH_STALL_S = (2, 12), (0.6, 1.5)  # the least and the most
_TWO_WORDS = struct.Struct(">hh")

Cycle = Callable[[RoombaBody, Random], behaviours.Behaviour]
Handler = Callable[[bytes], object]


@lru_cache(1024)
def _direct_drive(data: bytes) -> tuple[bytes, tuple[int, ...], float, float]:
    """The whole command, the speeds that it asks for, and those that the right and left wheels settle at."""
    asked = _TWO_WORDS.unpack(data)
    return drive_direct(*asked), asked, wheel_speed_mm_s(asked[0]), wheel_speed_mm_s(asked[1])


class RoombaEmulator(Device):
    """Commands for lights, the clock and the schedule are read and change nothing that a host can see."""

    def __init__(self, scene: FloorScene, profile: RobotProfile, faults: dict[str, float]) -> None:
        rates = self._rates = fault_rates(faults)
        self._random = Random(f"roomba {scene.seed}")
        self.body = RoombaBody(scene, profile, rates, Random(f"roomba body {scene.seed}"))
        self.sensors = Sensors(self.body, rates, self._random)
        self.mode, self.asleep = OFF, bool(rates["asleep"])
        self.cliffs_met = 0
        self._transmitter = Transmitter(self.sensors, rates, self._random)
        self._unheard = b""  # a command waits without limit for its remaining bytes
        self._in_force = b""  # the latest drive command, for as long as to repeat it would change nothing
        self._frame, self._tick_s = 1, FRAME_S  # that comes next
        self._now_s = self._worked_s = self._active_s = 0.0
        self._boots_at_s = self._song_ends_s = self._released_s = 0.0
        self._wake_line = False
        self._floor_is_rough = bool(rates["thresholds"] or rates["brush-stalls"])
        self._right_mm_s = self._left_mm_s = 0.0
        self._behaviour: behaviours.Behaviour | None = None
        self._song_lengths_s: dict[int, float] = {}
        self._events = sorted(((rates[name], name) for name in _EVENTS if rates[name]), reverse=True)
        self._latest_point: PathPoint = (0.0, self.body.x_m, self.body.y_m)
        self._path = [self._latest_point]
        self._seek_dock: Cycle = partial(behaviours.seek_dock, miss_chance=rates["dock-misses"])
        self._handlers = self._handlers_by_mode()

    def _handlers_by_mode(self) -> list[dict[int, Handler]]:
        off: dict[int, Handler] = {
            Opcode.START: lambda _: self._enter(PASSIVE),
            Opcode.RESET: lambda _: self.restart(self._now_s),
        }
        passive: dict[int, Handler] = off | {
            Opcode.STOP: lambda _: self._enter(OFF),
            Opcode.CONTROL: lambda _: self._enter_safe(),
            Opcode.SAFE: lambda _: self._enter_safe(),
            Opcode.FULL: lambda _: self._enter(FULL),
            Opcode.POWER: lambda _: self._begin_cycle(None),
            Opcode.SPOT: lambda _: self._begin_cycle(behaviours.spot),
            Opcode.CLEAN: lambda _: self._begin_cycle(behaviours.clean),
            Opcode.MAX: lambda _: self._begin_cycle(behaviours.clean),
            Opcode.DOCK: lambda _: self._begin_cycle(self._seek_dock),
            Opcode.BUTTONS: lambda data: self._push(data[0]),
            Opcode.SONG: self._store_song,
            Opcode.SENSORS: self._transmitter.reply,
            Opcode.QUERY: lambda data: self._transmitter.reply(data[1:]),
            Opcode.STREAM: lambda data: self._transmitter.stream(data[1:]),
            Opcode.RESUME_STREAM: lambda data: self._transmitter.pause(data[0] == 0),
        }
        if self._rates["old-firmware"]:
            del off[Opcode.RESET], passive[Opcode.RESET], passive[Opcode.STOP]
        driving: dict[int, Handler] = passive | {
            Opcode.DRIVE: self._drive,
            Opcode.DRIVE_DIRECT: self._drive_direct,
            Opcode.DRIVE_PWM: self._drive_by_pwm,
            Opcode.MOTORS: self._switch_brushes,
            Opcode.MOTORS_PWM: self._power_brushes,
            Opcode.PLAY: self._play,
        }
        return [off, passive, driving, driving]

    @property
    def moving(self) -> bool:
        return bool(self.body.left_mm_s or self.body.right_mm_s)

    def next_event_s(self) -> float:
        return self._tick_s

    def exchange(self, received: bytes, now_s: float) -> bytes:
        while self._tick_s <= now_s:
            self._tick()
        if received and received != self._in_force:
            self._hear(received)
        return self._transmitter.take(now_s)

    def _hear(self, received: bytes) -> None:
        if self._rates["wrong-baud"]:
            self._transmitter.send(received[::8])  # stands for whatever it makes of the noise
        elif not self.asleep:
            heard, self._unheard = self._unheard + received, b""
            while heard and self._boots_at_s == 0.0:
                self._in_force = b""
                if (command := first_command(heard, self.mode != OFF)) is None:
                    self._unheard = heard
                    break
                opcode, data, heard = command
                if (handler := self._handlers[self.mode].get(opcode)) is not None:
                    handler(data)

    def set_wake_line(self, asserted: bool, now_s: float) -> None:
        if asserted and not self._wake_line and not self._rates["no-brc"]:
            self._wake(now_s)
        self._wake_line = asserted

    def _wake(self, now_s: float) -> None:
        if self.asleep:
            self._transmitter.send(WAKING_TEXT)
        self.asleep, self._active_s = False, now_s

    def restart(self, now_s: float) -> None:
        """Lose power for an instant, as the reset command also does."""
        self._begin_cycle(None)
        self._enter(OFF)
        self._unheard = b""
        self._song_lengths_s.clear()
        self.sensors.forget_counts()
        self._transmitter.send(BOOT_TEXT)
        self.asleep, self._active_s, self._boots_at_s = False, now_s, now_s + BOOT_S

    def _tick(self) -> None:
        body, self._now_s = self.body, self._tick_s
        if self._behaviour is not None:
            self._behave(self._behaviour)
        rolling = self._right_mm_s != 0.0 or self._left_mm_s != 0.0 or self.moving or body.hangs
        if rolling or self.mode >= SAFE:
            self._worked_s, self._active_s = self._worked_s + FRAME_S, self._now_s
            if self._events and self._events[-1][0] <= self._worked_s:
                self._strike(self._events.pop()[1])
            if rolling:
                self._roll()
        if self.mode == SAFE:
            if body.wheel_drops or (1 in body.cliffs and self._heads_into_cliffs()):
                self.cliffs_met += not body.wheel_drops
                self._enter(PASSIVE)
            elif self.sensors.values[Packet.CHARGERS]:
                self._enter(PASSIVE)
        if not self._frame % SLOW_FRAMES:
            self._tick_slowly()
        self._transmitter.tick(self.asleep)
        self._frame += 1
        self._tick_s = self._frame * FRAME_S

    def _roll(self) -> None:
        body = self.body
        _, x_m, y_m = self._latest_point
        body.step(self._right_mm_s, self._left_mm_s)
        self.sensors.refresh()
        has_stopped = body.left_mm_s == 0.0 and body.right_mm_s == 0.0 and not body.jammed
        if has_stopped or math.hypot(body.x_m - x_m, body.y_m - y_m) > _PATH_STEP_M:
            self._latest_point = self._worked_s, body.x_m, body.y_m
            self._path.append(self._latest_point)

    def _heads_into_cliffs(self) -> bool:
        """Only reversing on a radius wider than its own is allowed at a cliff."""
        forward_mm_s, spin_mm_s = self._right_mm_s + self._left_mm_s, self._right_mm_s - self._left_mm_s
        return forward_mm_s > 0 or -forward_mm_s * AXLE_MM / 2 < abs(spin_mm_s) * self.body.radius_m * 1000

    def _tick_slowly(self) -> None:
        values, now_s = self.sensors.values, self._now_s
        if self._floor_is_rough and self.body.left_mm_s > 0 and self.body.right_mm_s > 0:
            self._meet_floor()
        self.sensors.refresh_slowly(can_charge=self.mode < SAFE)
        values[Packet.PLAYING], values[Packet.BUTTONS] = now_s < self._song_ends_s, now_s < self._released_s
        if now_s >= self._boots_at_s:
            self._boots_at_s = 0.0
        if values[Packet.CHARGING] and now_s % 1 < SLOW_FRAMES * FRAME_S and self._rates["text"]:
            mv, ma, mah = values[Packet.VOLTAGE], values[Packet.CURRENT], values[Packet.CHARGE]
            minutes, seconds = divmod(int(now_s), 60)
            text = f"bat:   min {minutes}  sec {seconds}  mV {mv}  mA {ma}  tenths-deg-C 250  mAH {mah}  state 5\n\r"
            self._transmitter.send(text.encode())
        # It stays awake while Off: on a pseudo-terminal, nobody could wake it for the next run.
        if (self.mode == PASSIVE and now_s - self._active_s > SLEEP_AFTER_S) or not self.sensors.charge_mah:
            self._begin_cycle(None)
            self._enter(OFF)
            self.asleep = True

    def _meet_floor(self) -> None:
        rates, random, minutes = self._rates, self._random, SLOW_FRAMES * FRAME_S / 60
        if rates["thresholds"] and random.random() < rates["thresholds"] * minutes and not self.body.beached:
            self.body.hang_wheel(random.randint(*_HANGING_FRAMES))
        if rates["brush-stalls"] and random.random() < rates["brush-stalls"] * minutes:
            self.sensors.side_brush_stall_s = random.uniform(*_BRUSH_STALL_S)

    def _strike(self, event: str) -> None:
        if event == "lift":
            self.body.lift()
            self.sensors.refresh()
        elif event == "snag":
            self.body.snag()
        elif event == "lint":
            self.body.held_bumpers = BUMP_LEFT
        elif event == "dead-stasis":
            self.sensors.stasis_works = False
        elif event == "stall":
            self.body.jammed = True
        elif event == "beach":
            self.body.beached = True
        elif event == "overcurrent":
            self.sensors.brush_jammed = True
        elif event == "button":
            self._released_s = self._now_s + _PRESS_S
        elif event == "low-battery":
            self.sensors.charge_mah = 0.1 * self.sensors.values[Packet.CAPACITY]
        else:
            self._transmitter.muted = True

    def _enter(self, mode: int) -> None:
        if self.mode >= SAFE > mode or (mode >= SAFE and self._behaviour):
            self._stop_motors()
        if mode == OFF:
            self._transmitter.stream(b"")
        self.mode = self.sensors.values[Packet.MODE] = mode
        self._active_s = self._now_s

    def _enter_safe(self) -> None:
        body, rates = self.body, self._rates
        refused = (body.chargers and rates["dock-refuses-safe"]) or (any(body.cliffs) and rates["cliff-refuses-safe"])
        if not (refused or body.wheel_drops):
            self._enter(SAFE)

    def _stop_motors(self) -> None:
        self._behaviour, self.sensors.brushes = None, _NO_BRUSHES
        self._set_speeds(0, 0)
        self.sensors.values[Packet.SPEED : Packet.WHEEL_SPEEDS.stop] = 0, 0, 0, 0

    def _begin_cycle(self, cycle: Cycle | None) -> None:
        self._enter(PASSIVE)
        self._stop_motors()
        if cycle:
            self._behaviour = cycle(self.body, self._random)
            self.sensors.brushes = _NO_BRUSHES if cycle is self._seek_dock else _ALL_BRUSHES

    def _behave(self, behaviour: behaviours.Behaviour) -> None:
        if (self.body.wheel_drops and not self.body.hangs) or (speeds := next(behaviour, None)) is None:
            self._stop_motors()
        else:
            self._set_speeds(*speeds)

    def _push(self, buttons: int) -> None:
        """CLEAN, SPOT and DOCK start their cycles, or end the one under way, unless a host is in control."""
        if self.mode == PASSIVE and buttons & 0b111:
            cycle = behaviours.clean if buttons & 1 else behaviours.spot if buttons & 2 else self._seek_dock
            self._begin_cycle(None if self._behaviour else cycle)

    def _set_speeds(self, right_mm_s: float, left_mm_s: float) -> None:
        self._right_mm_s, self._left_mm_s = wheel_speed_mm_s(right_mm_s), wheel_speed_mm_s(left_mm_s)
        self._in_force = b""

    def _drive(self, data: bytes) -> None:
        speed_mm_s, radius_mm = _TWO_WORDS.unpack(data)
        values = self.sensors.values
        values[Packet.SPEED], values[Packet.RADIUS] = speed_mm_s, 0 if self._rates["old-firmware"] else radius_mm
        speed_mm_s = min(max(speed_mm_s, -TOP_SPEED_MM_S), TOP_SPEED_MM_S)
        if abs(radius_mm) == 1:
            self._set_speeds(speed_mm_s * radius_mm, -speed_mm_s * radius_mm)
        elif radius_mm in _STRAIGHT_RADII:
            self._set_speeds(speed_mm_s, speed_mm_s)
        else:
            bend = AXLE_MM / 2 / min(max(radius_mm, -_WIDEST_RADIUS_MM), _WIDEST_RADIUS_MM)
            scale = min(1.0, TOP_SPEED_MM_S / max(1.0, abs(speed_mm_s) * (1 + abs(bend))))
            self._set_speeds(speed_mm_s * scale * (1 + bend), speed_mm_s * scale * (1 - bend))

    def _drive_direct(self, data: bytes) -> None:
        self._in_force, asked, self._right_mm_s, self._left_mm_s = _direct_drive(data)
        if not self._rates["no-echo"]:
            self.sensors.values[Packet.WHEEL_SPEEDS] = asked

    def _drive_by_pwm(self, data: bytes) -> None:
        self._set_speeds(*(power * TOP_SPEED_MM_S / 255 for power in _TWO_WORDS.unpack(data)))

    def _switch_brushes(self, data: bytes) -> None:
        side, vacuum, main, side_reversed, main_reversed = (data[0] >> bit & 1 for bit in range(5))
        self.sensors.brushes = main * (1 - 2 * main_reversed), side * (1 - 2 * side_reversed), vacuum

    def _power_brushes(self, data: bytes) -> None:
        main, side, vacuum = struct.unpack("bbb", data)
        self.sensors.brushes = main / 127, side / 127, max(0, vacuum) / 127

    def _store_song(self, data: bytes) -> None:
        self._song_lengths_s[data[0]] = sum(data[3::2]) / 64

    def _play(self, data: bytes) -> None:
        if data[0] in self._song_lengths_s and self._now_s >= self._song_ends_s:
            self._song_ends_s = self._now_s + self._song_lengths_s[data[0]]
            self.sensors.values[Packet.SONG], self.sensors.values[Packet.PLAYING] = data[0], 1
