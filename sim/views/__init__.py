"""What the windows show: a training, a live run, and recordings for the player. See docs/studio.md."""
