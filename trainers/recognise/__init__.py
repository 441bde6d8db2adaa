"""Recognisers: a base, and one file for each method."""

METHODS = {"crnn": ".crnn:Crnn", "rare": ".rare:Rare"}
"""Where each is defined. A method is imported only when it is asked for."""
