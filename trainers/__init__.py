"""Detectors and recognisers on one training loop. All but scoring needs the `train` extra."""
