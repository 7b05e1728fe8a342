"""What runs on the robot's computer: trees, tapes, senses, motions and the policy file."""
