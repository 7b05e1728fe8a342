"""Checks that a logged run did what its policy and the simulator say it should."""
