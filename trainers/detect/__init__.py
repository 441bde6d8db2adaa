"""Detectors: a base, and one file for each method."""

METHODS = {
    "east": ".east:East",
    "wordsup": "..wordsup.model:WordSup",
}
"""Where each is defined. A method is imported only when it is asked for."""
