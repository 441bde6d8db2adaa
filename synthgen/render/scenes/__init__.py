"""Text on the surfaces of a photo."""
