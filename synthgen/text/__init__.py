"""What to write."""
