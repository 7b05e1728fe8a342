"""Joins the views of `sim.drawing` to policies, logs and training. See docs/studio.md."""
