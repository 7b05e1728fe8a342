"""Everything drawn with pygame. `palette`, `backdrop`, `recording`, `tree_layout` and `axes` do without it."""

import os
import warnings

# On import, pygame prints a banner on standard output, and newer setuptools a warning about it.
os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
warnings.filterwarnings("ignore", "pkg_resources is deprecated")
