"""The Arduino library and its example sketch, and writing them out."""
