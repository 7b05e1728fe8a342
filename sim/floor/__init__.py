"""The floor world: a disc with drifting odometry on a floor plan."""
