"""Variation, selection, the generation loop and checkpoints. Scoring is passed in."""
