"""Scores for boxes and for texts. They need no torch."""
