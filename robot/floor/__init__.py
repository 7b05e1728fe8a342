"""The floor world as the robot knows it: senses, leaves, the guard and the controller."""
