"""Worlds, maps, compiled batch evaluation and drawing."""
