"""Colour, light and the camera: arrays in, arrays out."""
