"""Word crops."""
