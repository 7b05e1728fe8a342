"""Where the robot is, from the outcomes of its motions alone."""
