"""Makes a map of a home from the bumps in its logs."""
