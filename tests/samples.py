"""Trees, strategies and waiting that many tests share."""

import time
from pathlib import Path

from hypothesis import strategies as st

from robot.grid.cells import EXACTLY_CLEAN, FULL_DIRT, MOVE_NAMES, SENSE_NAMES
from robot.policy import Policy
from robot.tree import Branch

FLAT = Path(__file__).parents[1] / "examples" / "maps" / "flat.txt"
# Up while it can, else right, else down, else left: it spirals through the whole default room.
SPIRAL_DATA = ["dirt:0,-1", 1e-9, ["dirt:1,0", 1e-9, ["dirt:0,1", 1e-9, "left", "down"], "right"], "up"]
SPIRAL = Policy(world="grid", tree=SPIRAL_DATA)

thresholds = st.one_of(
    st.sampled_from([EXACTLY_CLEAN, 0.0, 1.0, 1.5, -1.0]),
    st.integers(0, FULL_DIRT).map(lambda level: level / FULL_DIRT),
    st.floats(0, 1),
)
grid_trees = st.recursive(
    st.sampled_from(MOVE_NAMES),
    lambda sides: st.builds(Branch, st.sampled_from(SENSE_NAMES), thresholds, sides, sides),
    max_leaves=20,
)


def wait_until(condition, timeout_s=60):
    deadline_s = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline_s, "it never happened"
        time.sleep(0.01)
