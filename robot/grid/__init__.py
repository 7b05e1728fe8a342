"""The grid world as the robot knows it: moves, the 3x3 dirt sense and the blind map."""
