"""Quick, seeded runs of the fuzz targets for both ends of the native protocol."""

import subprocess
from pathlib import Path
from random import Random

from firmware_bridge.arduino.export import LIBRARY
from tests.fuzz.fuzz_native import check
from tests.toolchain import require


def test_the_python_decoder_driver_and_emulator():
    random = Random(0)
    for _ in range(600):
        welcome = b"\x07\x00\x01\x03\x00\x00" if random.random() < 0.7 else b""
        pieces = (random.randbytes(random.choice([2, 3, 20, 40, 150])) for _ in range(random.randrange(12)))
        check(b"\xff\x00".join([welcome, *pieces]))


def test_the_arduino_library_under_sanitizers(tmp_path):
    require({"clang": "clang++", "libclang-rt-dev": "/usr/lib/clang/*/lib/*/libclang_rt.fuzzer*"})
    sources = [Path(__file__).with_name("fuzz_firmware.cpp"), *LIBRARY.glob("src/*.cpp")]
    sanitizers = ["-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"]
    subprocess.run(["clang++", *sanitizers, "-I", LIBRARY / "src", *sources, "-o", tmp_path / "fuzz"], check=True)
    subprocess.run(
        [tmp_path / "fuzz", "-seed=1", "-runs=5000", "-max_len=200", "-len_control=0"], cwd=tmp_path, check=True
    )
