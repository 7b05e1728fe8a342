"""The floor world as the robot knows it: senses, manoeuvres, the odometry map and the guard."""
