"""Tests that need compilers or other programs skip without them, unless EVOSWEEP_NEED_TOOLCHAIN=1."""

import os
import shutil
from glob import glob

import pytest


def require(needs):
    """`needs` maps each Debian package to a program, or a pattern of paths, that it installs."""
    missing = [package for package, sign in needs.items() if not (shutil.which(sign) or glob(sign))]  # noqa: PTH207
    if missing:
        give_up = pytest.fail if os.environ.get("EVOSWEEP_NEED_TOOLCHAIN") == "1" else pytest.skip
        give_up(f"a program is absent; on Debian: apt-get install {' '.join(missing)}")
