"""The floor plan, and maps of where the robot has been, in numpy alone."""
