"""Compiles sketches as the Arduino IDE does, and the board that runs them."""

import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from firmware_bridge.arduino.export import write_firmware

CORE = Path("/usr/share/arduino/hardware/arduino/avr")
BOOTLOADERS = CORE / "bootloaders"
TOOLCHAIN = {
    "gcc": "gcc",
    "gcc-avr": "avr-g++",
    "avr-libc": "/usr/lib/avr/include/avr/io.h",
    "arduino-core-avr": str(CORE),
    "arduino-builder": "arduino-builder",
    "libsimavr-dev": "/usr/include/simavr",
    "libelf-dev": "/usr/include/libelf.h",
}


class Model(NamedTuple):
    name: str  # as the builder knows it
    chip: str
    pins: str  # the port and bit of D2, D3, D5, D6 and D8 to D12, by the board's pinout
    bootloader: Path


UNO = Model("uno", "atmega328p", "D2 D3 D5 D6 B0 B1 B2 B3 B4", BOOTLOADERS / "optiboot/optiboot_atmega328.hex")
MEGA = Model(
    "mega:cpu=atmega2560",
    "atmega2560",
    "E4 E5 E3 H3 H5 H6 B4 B5 B6",
    BOOTLOADERS / "stk500v2/stk500boot_v2_mega2560.hex",
)


class Build(NamedTuple):
    model: Model
    elf: Path
    flash_bytes: int
    warnings: list[str]  # about our own files


def run_tool(*command):
    """All that it printed."""
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout[-6000:]}")
    return done.stdout


class Workshop:
    """What `evosweep firmware` writes, in a folder where nothing is compiled twice."""

    def __init__(self, folder):
        self.folder = folder
        self.firmware = write_firmware(folder)
        self._builds = {}

    def simulator(self):
        source, library = Path(__file__).with_name("board.c"), self.folder / "board.so"
        run_tool("gcc", "-O2", "-shared", "-fPIC", source, "-lsimavr", "-o", library)
        return library

    def compile(self, sketch, model, *options):
        objects, cores = self.folder / f"{sketch.stem}-{model.name.partition(':')[0]}", self.folder / "cores"
        for folder in (objects, cores):
            folder.mkdir(exist_ok=True)
        printed = run_tool(
            "arduino-builder",
            "-compile",
            "-hardware=/usr/share/arduino/hardware",
            "-hardware=/usr/share/arduino-builder",
            "-tools=/usr/bin",
            f"-fqbn=arduino:avr:{model.name}",
            "-warnings=all",
            "-prefs=compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__",  # Debian's gcc-avr lacks it
            f"-build-path={objects}",
            f"-build-cache={cores}",
            *options,
            sketch,
        )
        warnings = [line for line in printed.splitlines() if "warning:" in line and not line.startswith("/usr/")]
        return Build(model, objects / f"{sketch.name}.elf", int(re.search(r"uses (\d+) bytes", printed)[1]), warnings)

    def example(self, model=UNO, *edits, portable=False):
        """A stepper sketch, after each (old, new) edit of it."""
        if (key := (model, edits, portable)) not in self._builds:
            sketch = Path(self.firmware.portable_sketch if portable else self.firmware.sketch)
            original = text = sketch.read_text()
            for old, new in edits:
                assert old in text
                text = text.replace(old, new)
            sketch.write_text(text)
            try:
                build = self.compile(sketch, model)
            finally:
                sketch.write_text(original)
            kept = shutil.copyfile(build.elf, self.folder / f"{len(self._builds)}.elf")
            self._builds[key] = build._replace(elf=kept)
        return self._builds[key]
