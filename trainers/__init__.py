"""Training code. Everything here needs torch."""
