"""Text to ink and cluster boxes."""
