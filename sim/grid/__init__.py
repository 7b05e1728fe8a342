"""The grid world: rooms of dirt, and their simulation."""
