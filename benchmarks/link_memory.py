"""Whether a long emulated run keeps its memory flat.

    python benchmarks/link_memory.py [--hours 10] [--chassis native]

`champion` runs in this process with its log, over a noisy link. The resident size is printed for each robot hour.
"""

import argparse
import tempfile
from pathlib import Path

import psutil

import evosweep

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=int, default=10)
    parser.add_argument("--chassis", default="native")
    arguments = parser.parse_args()
    sizes_mb = []

    def note_size(leg):
        if leg.time_s >= 3600 * (len(sizes_mb) + 1):
            sizes_mb.append(psutil.Process().memory_info().rss / 1e6)
            print(f"hour {len(sizes_mb)}: {sizes_mb[-1]:.1f} MB", flush=True)

    with tempfile.TemporaryDirectory() as folder:
        result = evosweep.run(
            "champion",
            emulated=True,
            chassis=arguments.chassis,
            minutes=60 * arguments.hours,
            fault={"corrupt": 0.002, "drop": 0.002, "noise": 0.002},
            log=Path(folder, "run.mcap"),
            on_leg=note_size,
        )
        print(
            f"{result.steps:,} steps, ended by {result.stop_reason}; log {Path(result.log).stat().st_size / 1e6:.0f} MB"
        )
    print(f"growth after the first hour: {max(sizes_mb) - sizes_mb[0]:.1f} MB")
